#include "mesh/msh/scanner.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "mesh/reader/text.h"
#include "sumac/base/error.h"

namespace sumac::detail::reader::msh {

void SourceFile::fail(const std::string& message) const {
  throw InputError(fmt::format("{}: {}", name, message));
}

std::string SourceFile::locate(std::size_t offset) const {
  if (binary) return fmt::format("{}, byte {}", name, offset);
  return fmt::format("{}:{}", name, line_number(contents, offset));
}

void SourceFile::fail_at(std::size_t offset, const std::string& message) const {
  throw InputError(fmt::format("{}: {}", locate(offset), message));
}

Scanner::Scanner(const SourceFile& source)
    : source_(source),
      text_(source.contents),
      position_(text_.size() - without_byte_order_mark(text_).size()) {}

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
  if (!parse_number(digits, value)) fail_to_find(what, digits);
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
  fail(describe_bad_number(what, source_.binary ? excerpt(found) : found,
                           "The file is damaged; save the mesh again."));
}

}  // namespace sumac::detail::reader::msh
