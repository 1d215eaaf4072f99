#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sumac::detail::reader::msh {

/// The file being read. Places in it are byte offsets, and become line numbers only in an error.
struct SourceFile {
  std::string_view contents;
  std::string name;
  bool binary = false;

  std::string locate(std::size_t offset) const;
  [[noreturn]] void fail(const std::string& message) const;
  [[noreturn]] void fail_at(std::size_t offset, const std::string& message) const;
};

/// Reads words and numbers. Each `what` says what is expected, for the error message.
class Scanner {
 public:
  explicit Scanner(const SourceFile& source);

  /// Whether numbers are now raw bytes. Even a binary file has parts in text.
  bool binary() const { return binary_; }
  void begin_binary();

  /// The offset at which the next item starts.
  std::size_t next_offset();
  bool at_end() { return next_offset() == text_.size(); }

  std::string_view word();
  std::string_view rest_of_line();
  int integer(const char* what);
  std::uint64_t size(const char* what);
  double real(const char* what);
  void skip_real(const char* what);

  /// Checks that the text read since `start` is one whole line.
  void end_line(std::size_t start, const char* what);
  void end_section(std::string_view name);
  /// Returns what it skipped.
  std::string_view skip_section(std::string_view name);

  /// Fails at the item that was read last.
  [[noreturn]] void fail(const std::string& message) const { source_.fail_at(last_, message); }

 private:
  template <class Number>
  Number number(const char* what);
  [[noreturn]] void fail_to_find(std::string_view what, std::string_view found) const;

  const SourceFile& source_;
  std::string_view text_;
  std::size_t position_;
  std::size_t last_ = 0;
  bool binary_ = false;
};

}  // namespace sumac::detail::reader::msh
