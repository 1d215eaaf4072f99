#pragma once

#include <optional>
#include <string_view>

namespace sumac::detail {

/// Removes the first character from `text`, which is not empty, and returns its code point. Where
/// the text is not valid UTF-8, it removes one byte and returns nothing.
inline std::optional<char32_t> take_character(std::string_view& text) {
  const unsigned char lead = text[0];
  text.remove_prefix(1);
  if (lead < 0x80) return lead;
  const std::size_t n_more = 1 + (lead >= 0xe0) + (lead >= 0xf0);
  if (lead < 0xc0 || lead >= 0xf8 || text.size() < n_more) return {};
  char32_t code = lead & (0x3f >> n_more);
  for (const unsigned char byte : text.substr(0, n_more)) {
    if ((byte & 0xc0) != 0x80) return {};
    code = code << 6 | (byte & 0x3f);
  }
  constexpr char32_t least_of_length[] = {0x80, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
  if (code < least_of_length[n_more - 1] || code > 0x10ffff || is_surrogate) return {};
  text.remove_prefix(n_more);
  return code;
}

}  // namespace sumac::detail
