#include "mesh/msh/scanner.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "sumac/base/error.h"

namespace sumac::detail::msh {

namespace {

bool ends_line(char c) { return c == '\n' || c == '\r'; }
bool is_blank(char c) { return c == ' ' || c == '\t'; }
bool is_space(char c) { return is_blank(c) || ends_line(c); }

/// A piece of the file that is safe to show on a terminal.
std::string excerpt(std::string_view text) {
  std::string shown(text.substr(0, 40));
  std::replace_if(
      shown.begin(), shown.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  return shown;
}

template <class Number>
bool convert(std::string_view digits, Number& value) {
  const char* end = digits.data() + digits.size();
  const auto result = std::from_chars(digits.data() + (digits[0] == '+'), end, value);
  return result.ec == std::errc() && result.ptr == end;
}

/// Fortran writes the exponent with a d.
std::string with_c_exponent(std::string_view digits) {
  std::string result(digits);
  if (const std::size_t letter = result.find_first_of("dD"); letter != std::string::npos)
    result[letter] = 'e';
  return result;
}

}  // namespace

void Source::fail(const std::string& message) const {
  throw InputError(fmt::format("{}: {}", name, message));
}

void Source::fail_at(std::size_t offset, const std::string& message) const {
  if (binary) throw InputError(fmt::format("{}, byte {}: {}", name, offset, message));
  const auto line = 1 + std::count(contents.begin(), contents.begin() + offset, '\n');
  throw InputError(fmt::format("{}:{}: {}", name, line, message));
}

Scanner::Scanner(const Source& source) : source_(source), text_(source.contents) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text_.substr(0, byte_order_mark.size()) == byte_order_mark)
    position_ = byte_order_mark.size();
}

void Scanner::begin_binary() {
  position_ = std::min(text_.find('\n', position_), text_.size() - 1) + 1;
  binary_ = true;
}

std::size_t Scanner::next_offset() {
  while (!binary_ && position_ < text_.size() && is_space(text_[position_])) ++position_;
  return position_;
}

std::string_view Scanner::word() {
  if (at_end()) return {};
  last_ = position_;
  while (position_ < text_.size() && !is_space(text_[position_])) ++position_;
  return text_.substr(last_, position_ - last_);
}

std::string_view Scanner::rest_of_line() {
  while (position_ < text_.size() && is_blank(text_[position_])) ++position_;
  const std::size_t start = position_;
  while (position_ < text_.size() && !ends_line(text_[position_])) ++position_;
  std::string_view line = text_.substr(start, position_ - start);
  while (!line.empty() && is_blank(line.back())) line.remove_suffix(1);
  return line;
}

template <class Number>
Number Scanner::number(const char* what) {
  Number value{};
  if (binary_) {
    last_ = position_;
    if (text_.size() - position_ < sizeof value) fail_to_find(what, {});
    std::memcpy(&value, text_.data() + position_, sizeof value);
    position_ += sizeof value;
    return value;
  }
  const std::string_view digits = word();
  if (digits.empty()) fail_to_find(what, {});
  if (!convert(digits, value) && !convert(with_c_exponent(digits), value))
    fail_to_find(what, digits);
  return value;
}

int Scanner::integer(const char* what) { return number<std::int32_t>(what); }
std::uint64_t Scanner::size(const char* what) { return number<std::uint64_t>(what); }
double Scanner::real(const char* what) { return number<double>(what); }

void Scanner::skip_real(const char* what) {
  // Text is not converted: Gmsh rounds the bounds of an empty entity to beyond the largest double.
  if (binary_ || word().empty()) real(what);
}

void Scanner::end_line(std::size_t start, const char* what) {
  if (binary_) return;
  const bool too_few = std::any_of(text_.begin() + start, text_.begin() + position_, ends_line);
  if (too_few || !rest_of_line().empty())
    source_.fail_at(start, fmt::format("This line has too {} numbers for {}. Save the mesh again.",
                                       too_few ? "few" : "many", what));
}

void Scanner::end_section(std::string_view name) {
  binary_ = false;
  const std::string end = fmt::format("$End{}", name);
  if (const std::string_view found = word(); found != end) fail_to_find(end, found);
}

std::string_view Scanner::skip_section(std::string_view name) {
  const std::size_t start = position_;
  const std::string end = fmt::format("$End{}", name);
  for (std::string_view found = word(); found != end; found = word())
    if (found.empty()) fail_to_find(excerpt(end), found);
  return text_.substr(start, last_ - start);
}

void Scanner::fail_to_find(std::string_view what, std::string_view found) const {
  if (found.empty() || position_ == text_.size())
    fail(fmt::format("The file is truncated: it ends where {} should be. Save or copy it again.",
                     what));
  for (const auto& [bytes, name] : {std::pair{"\xE2\x88\x92", "Unicode minus"},
                                    {"\xE2\x80\x93", "Unicode dash"},
                                    {"\xC2\xA0", "no-break space"}})
    if (!source_.binary && found.find(bytes) != std::string_view::npos)
      fail(fmt::format(
          "Expected {}, but found \"{}\", which has a {}. Replace it by the one of ASCII.", what,
          excerpt(found), name));
  fail(fmt::format("Expected {}, but found \"{}\". The file is damaged; save the mesh again.", what,
                   excerpt(found)));
}

}  // namespace sumac::detail::msh
