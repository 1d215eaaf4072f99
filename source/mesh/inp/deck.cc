#include "mesh/inp/deck.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <functional>

#include "mesh/reader/mesh_file.h"
#include "mesh/reader/text.h"
#include "sumac/base/error.h"

namespace sumac::detail::reader::inp {

namespace {

constexpr int free_megabytes = 128;
constexpr int max_growth = 16;
constexpr std::size_t max_include_depth = 32;
constexpr std::size_t max_name_size = 256;
constexpr double bytes_per_include = 4096;

Text trimmed(Text text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

bool starts_with(Text text, Text start) { return text.substr(0, start.size()) == start; }

/// Abaqus ignores blanks and case in the names of keywords and parameters.
std::string canonical_keyword(Text word) {
  std::string result = canonical(word);
  result.erase(std::remove_if(result.begin(), result.end(), is_space), result.end());
  return result;
}

bool abbreviates(Text word, Text whole) { return word.size() >= 2 && starts_with(whole, word); }

/// Takes the next line off `rest` that is neither blank nor a comment. The result is empty at the
/// end of the file.
Text next_line(Text& rest) {
  while (!rest.empty()) {
    const std::size_t size = std::find_if(rest.begin(), rest.end(), ends_line) - rest.begin();
    const Text line = trimmed(without_byte_order_mark(rest.substr(0, size)));
    rest.remove_prefix(std::min(size + 1, rest.size()));
    if (!line.empty() && !starts_with(line, "**")) return line;
  }
  return {};
}

/// A keyword line that ends with a comma goes on in the next, but some programs put that comma
/// before data too.
bool holds_parameters(Text line) {
  if (line.empty() || line[0] == '*') return false;
  const std::string first = canonical_keyword(line.substr(0, line.find(',')));
  return line.find('=') != Text::npos || first == "GENERATE" || first == "INTERNAL" ||
         first == "UNSORTED" || first == "TIED";
}

}  // namespace

std::string unquoted(Text name) {
  std::string result(name);
  result.erase(std::remove(result.begin(), result.end(), '"'), result.end());
  return result;
}

std::string canonical(Text name) {
  std::string result = unquoted(name);
  for (char& c : result)
    if (c >= 'a' && c <= 'z') c += 'A' - 'a';
  return result;
}

std::vector<Text> fields_of(Text line) {
  std::vector<Text> fields;
  fields.reserve(16);
  bool in_quotes = false;
  for (std::size_t start = 0, i = 0; i <= line.size(); ++i) {
    if (i == line.size() || (line[i] == ',' && !in_quotes)) {
      fields.push_back(trimmed(line.substr(start, i - start)));
      start = i + 1;
    } else if (line[i] == '"') {
      in_quotes = !in_quotes;
    }
  }
  while (fields.size() > 1 && fields.back().empty()) fields.pop_back();
  return fields;
}

std::optional<Text> Block::find(std::string_view parameter) const {
  for (const auto& [name, value] : parameters)
    if (abbreviates(name, parameter)) return value;
  return std::nullopt;
}

Deck::Deck(const std::string& contents, const std::string& name, const ReadFile& read_file)
    : name_(name),
      read_file_(read_file),
      files_{{name, contents}},
      bytes_left_(free_megabytes * 1e6 + 1.0 * max_growth * contents.size()) {
  read(name, contents);
}

void Deck::read(const std::string& name, Text contents) {
  if (const std::size_t zero = contents.find('\0'); zero != Text::npos)
    fail(contents.substr(zero),
         "This is not plain text. Unpack the file if it is compressed, or save it as UTF-8.");
  open_files_.push_back(std::filesystem::path(name).lexically_normal());
  for (Text line; !(line = next_line(contents)).empty();) {
    count_bytes(line.size() + sizeof(Text), line);
    if (line[0] != '*') {
      if (blocks_.empty())
        fail(line, "This line comes before any keyword. Start it with ** to make it a comment.");
      blocks_.back().lines.push_back(line);
      continue;
    }
    const Block block = read_keyword(line, contents);
    // The lines of an included file may be data of the keyword before.
    if (block.keyword != "INCLUDE") blocks_.push_back(block);
    if (block.keyword == "INCLUDE" ||
        ((block.keyword == "NODE" || block.keyword == "ELEMENT") && block.find("INPUT")))
      include(block);
  }
  open_files_.pop_back();
}

Block Deck::read_keyword(Text line, Text& rest) const {
  const Text title = fields_of(line)[0];
  Block block{title, canonical_keyword(title.substr(1)), {}, {}};
  while (true) {
    if (std::count(line.begin(), line.end(), '"') % 2 != 0)
      fail(line, "A quote in this line is not closed. Add the closing one.");
    for (const Text field : fields_of(line)) {
      if (field.empty() || field.data() == title.data()) continue;
      const std::size_t equals = std::min(field.find('='), field.size());
      block.parameters.push_back({canonical_keyword(field.substr(0, equals)),
                                  trimmed(field.substr(std::min(equals + 1, field.size())))});
    }
    if (line.back() != ',') return block;
    Text ahead = rest;
    line = next_line(ahead);
    if (!holds_parameters(line)) return block;
    rest = ahead;
  }
}

void Deck::include(const Block& block) {
  namespace fs = std::filesystem;
  std::string given = unquoted(require(block, "INPUT"));
  std::replace(given.begin(), given.end(), '\\', '/');
  count_bytes(bytes_per_include, block.title);
  if (open_files_.size() > max_include_depth)
    fail(block.title, fmt::format("Files may include one another at most {} deep. Join some.",
                                  max_include_depth));

  // Abaqus starts a relative path where the job runs, and other programs at the including file.
  std::string problem;
  for (const std::string& neighbor : {name_, open_files_.back()}) {
    const std::string path = (fs::path(neighbor).parent_path() / given).lexically_normal();
    if (std::count(open_files_.begin(), open_files_.end(), path) > 0) {
      problem = fmt::format("{} would include itself. Remove this line.", path);
      continue;
    }
    Text contents;
    try {
      contents = load(path);
    } catch (const InputError& error) {
      if (problem.empty())
        problem = fmt::format("{} Put the file there, or correct INPUT.", error.what());
      continue;
    }
    count_bytes(contents.size(), block.title);
    return read(path, contents);
  }
  fail(block.title, problem);
}

Text Deck::load(const std::string& path) {
  if (included_.count(path) == 0) {
    const Text contents = included_.emplace(path, read_file_(path)).first->second;
    files_.emplace(path, contents);
    bytes_left_ += 1.0 * max_growth * contents.size();
  }
  return included_.at(path);
}

Text Deck::require(const Block& block, std::string_view parameter) const {
  const Text value = block.find(parameter).value_or(Text{});
  if (value.find_first_not_of('"') == Text::npos)
    fail(block.title,
         fmt::format("{} lacks a parameter. Add \", {}=...\".", excerpt(block.title), parameter));
  if (value.size() > max_name_size && parameter != "INPUT")
    fail(value, fmt::format("A name may have at most {} characters. Shorten it.", max_name_size));
  return value;
}

void Deck::allow(const Block& block, std::initializer_list<std::string_view> parameters) const {
  for (const Block::Parameter& given : block.parameters)
    if (std::none_of(parameters.begin(), parameters.end(),
                     [&](Text known) { return abbreviates(given.name, known); }))
      fail(block.title,
           fmt::format("The parameter \"{}\" of {} is not supported. Correct it, or write the "
                       "mesh without it.",
                       excerpt(given.name), excerpt(block.title)));
}

std::uint64_t Deck::label(Text field, const char* what) const {
  std::uint64_t value = 0;
  if (!parse_number(field, value)) fail_to_find(what, field);
  return value;
}

double Deck::real(Text field) const {
  double value = 0;
  if (!field.empty() && !parse_number(field, value)) fail_to_find("a number", field);
  if (!(std::abs(value) <= max_coordinate))
    fail(field, fmt::format("The number {} must be finite, and at most {} in size. Write the mesh "
                            "again.",
                            value, max_coordinate));
  return value;
}

void Deck::fail_to_find(const char* what, Text field) const {
  fail(field, describe_bad_number(what, field,
                                  starts_with(field, "<")
                                      ? "*PARAMETER is not evaluated: put the value in its place."
                                      : "Correct it, and put a comma between any two numbers."));
}

void Deck::count_bytes(double n_bytes, Text cause) {
  bytes_left_ -= n_bytes;
  if (bytes_left_ < 0)
    fail(cause, fmt::format("With its includes, instances, ranges and sets written out, the model "
                            "would pass the limit of {} MB plus {} times the size of its files. "
                            "Narrow this range, or repeat less.",
                            free_megabytes, max_growth));
}

std::string Deck::locate(Text place) const {
  const std::less_equal<> in_order;
  for (const auto& [name, contents] : files_)
    if (in_order(contents.data(), place.data()) &&
        in_order(place.data(), contents.data() + contents.size()))
      return fmt::format("{}:{}", name, line_number(contents, place.data() - contents.data()));
  return name_;
}

void Deck::fail(Text place, const std::string& message) const {
  throw InputError(fmt::format("{}: {}", locate(place), message));
}

}  // namespace sumac::detail::reader::inp
