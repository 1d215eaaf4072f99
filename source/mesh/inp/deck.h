#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mesh/coarse_mesh.h"

namespace sumac::detail::reader::inp {

/// A piece of one of the deck's files. Its address tells the file and the line.
using Text = std::string_view;

/// A keyword line with the data lines that follow it.
struct Block {
  struct Parameter {
    std::string name;  ///< In capitals, without blanks.
    Text value;
  };

  Text title;           ///< The keyword as written, such as "*End Part".
  std::string keyword;  ///< In capitals, without blanks, such as "ENDPART".
  std::vector<Parameter> parameters;
  std::vector<Text> lines;

  /// The value of a parameter, which the file may abbreviate. A flag's value is empty.
  std::optional<Text> find(std::string_view parameter) const;
};

/// The name without its quotes.
std::string unquoted(Text name);

/// The form that all spellings of a name share: unquoted, and in capitals.
std::string canonical(Text name);

/// Splits a line at the commas outside quotes, trims the fields, and drops empty ones at the end.
std::vector<Text> fields_of(Text line);

/// An input file and all that it includes, as one list of blocks without comments.
class Deck {
 public:
  Deck(const std::string& contents, const std::string& name, const ReadFile& read_file);
  Deck(const Deck&) = delete;
  Deck& operator=(const Deck&) = delete;

  const std::vector<Block>& blocks() const { return blocks_; }

  /// The value of a parameter that the keyword needs.
  Text require(const Block& block, std::string_view parameter) const;
  /// Refuses any parameter that is not listed, since it might change the mesh.
  void allow(const Block& block, std::initializer_list<std::string_view> parameters) const;

  /// The number of a node or an element. `what` says what is expected, for the error message.
  std::uint64_t label(Text field, const char* what) const;
  /// The real number in a field, or zero if the field is empty.
  double real(Text field) const;

  /// A few lines can repeat files, parts and sets without end. So whatever makes such a copy first
  /// counts its bytes here, and fails at `cause` once they pass the limit.
  void count_bytes(double n_bytes, Text cause);

  /// The file and the line of a text, or the main file for a text that is in none.
  std::string locate(Text place) const;
  [[noreturn]] void fail(Text place, const std::string& message) const;

 private:
  void read(const std::string& name, Text contents);
  Block read_keyword(Text line, Text& rest) const;
  void include(const Block& block);
  Text load(const std::string& path);
  [[noreturn]] void fail_to_find(const char* what, Text field) const;

  std::string name_;
  const ReadFile& read_file_;
  std::map<std::string, std::string> included_;  ///< The contents, by path.
  std::map<std::string, Text> files_;            ///< Views of those and of the main file.
  std::vector<std::string> open_files_;          ///< The chain of includes being read.
  std::vector<Block> blocks_;
  double bytes_left_;
};

}  // namespace sumac::detail::reader::inp
