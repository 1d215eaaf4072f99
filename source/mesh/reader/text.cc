#include "mesh/reader/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace sumac::detail::reader {

std::size_t line_number(std::string_view text, std::size_t offset) {
  const char line_end = text.find('\n') == std::string_view::npos ? '\r' : '\n';
  return 1 + std::count(text.begin(), text.begin() + offset, line_end);
}

std::string excerpt(std::string_view text) {
  std::string shown(text.substr(0, 40));
  std::replace_if(
      shown.begin(), shown.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  return shown;
}

std::string describe_bad_number(std::string_view what, std::string_view found,
                                std::string_view fix) {
  const std::string fault = fmt::format("Expected {}, but found \"{}\"", what, excerpt(found));
  for (const auto& [bytes, name] : {std::pair{"\xE2\x88\x92", "Unicode minus"},
                                    {"\xE2\x80\x93", "Unicode dash"},
                                    {"\xC2\xA0", "no-break space"}})
    if (found.find(bytes) != std::string_view::npos)
      return fmt::format("{}, which has a {}. Replace it by the one of ASCII.", fault, name);
  return fmt::format("{}. {}", fault, fix);
}

}  // namespace sumac::detail::reader
