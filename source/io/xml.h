#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace sumac::detail {

/// Whether XML can hold it: UTF-8 without control characters.
inline bool is_printable(const std::string& text) {
  int n_pending = 0;
  for (const unsigned char byte : text) {
    const bool continues = (byte & 0xc0) == 0x80;
    if (continues != (n_pending > 0) || byte < 0x20 || byte > 0xf4) return false;
    n_pending = continues ? n_pending - 1 : (byte >= 0xc0) + (byte >= 0xe0) + (byte >= 0xf0);
  }
  return n_pending == 0;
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
