#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "../base/utf8.h"

namespace sumac::detail {

/// Whether XML can hold `text`: valid UTF-8 without control characters, U+FFFE and U+FFFF.
inline bool is_printable(const std::string& text) {
  for (std::string_view rest = text; !rest.empty();)
    if (const char32_t code = take_character(rest).value_or(0);
        code < 0x20 || code == 0xfffe || code == 0xffff)
      return false;
  return true;
}

inline std::string escaped(const std::string& text) {
  std::string result;
  for (const char c : text)
    result += std::string_view("<>&\"'").find(c) == std::string_view::npos
                  ? std::string(1, c)
                  : fmt::format("&#{};", static_cast<int>(c));
  return result;
}

}  // namespace sumac::detail
