#include "text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <locale>
#include <numeric>
#include <utility>

namespace sumac::cli {
namespace {

/// The Levenshtein distance.
std::size_t distance(const std::string& a, const std::string& b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j)
      diagonal = std::exchange(
          row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)}));
  }
  return row.back();
}

bool is_blank(char32_t code) {
  return code == ' ' || (code >= '\t' && code <= '\r') || code == 0xa0 ||
         (code >= 0x2000 && code <= 0x200a) || code == 0x202f || code == 0x205f || code == 0x3000;
}

bool is_dash(char32_t code) { return code == 0x2212 || (code >= 0x2010 && code <= 0x2014); }

/// 1 for a single quotation mark, 2 for a double one, and else 0.
int strokes_of_quote(char32_t code) {
  if (code == '\'' || (code >= 0x2018 && code <= 0x201a)) return 1;
  return code == '"' || (code >= 0x201c && code <= 0x201e) ? 2 : 0;
}

/// A character with the bytes that it was read from.
struct Character {
  std::string_view bytes;
  /// Zero for a byte that is not UTF-8.
  char32_t code;
};

std::vector<Character> characters_of(std::string_view text) {
  std::vector<Character> characters;
  while (!text.empty()) {
    const std::string_view before = text;
    const char32_t code = take_character(text);
    characters.push_back({before.substr(0, before.size() - text.size()), code});
  }
  return characters;
}

}  // namespace

char32_t take_character(std::string_view& text) {
  // This facet decodes UTF-8 in any locale.
  using Decoder = std::codecvt<char32_t, char, std::mbstate_t>;
  static const Decoder& decoder = std::use_facet<Decoder>(std::locale::classic());
  std::mbstate_t state{};
  char32_t code = 0;
  const char* read = nullptr;
  char32_t* written = nullptr;
  decoder.in(state, text.data(), text.data() + text.size(), read, &code, &code + 1, written);
  const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
  const bool is_valid = written != &code && !is_surrogate;
  text.remove_prefix(is_valid ? read - text.data() : 1);
  return is_valid ? code : 0;
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result)
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  return result;
}

std::string_view trim(std::string_view text) {
  const auto characters = characters_of(text);
  for (auto c = characters.begin(); c != characters.end() && is_blank(c->code); ++c)
    text.remove_prefix(c->bytes.size());
  for (auto c = characters.rbegin(); !text.empty() && is_blank(c->code); ++c)
    text.remove_suffix(c->bytes.size());
  return text;
}

std::string plain(std::string_view text) {
  std::string result;
  for (const auto& [bytes, code] : characters_of(text))
    result += is_blank(code) ? std::string_view(" ") : is_dash(code) ? "-" : bytes;
  return result;
}

std::size_t quotation_size(std::string_view text) {
  if (text.empty()) return 0;
  std::string_view rest = text;
  const int strokes = strokes_of_quote(take_character(rest));
  while (strokes > 0 && !rest.empty())
    if (strokes_of_quote(take_character(rest)) == strokes) return text.size() - rest.size();
  return 0;
}

std::string_view unquote(std::string_view text) {
  text = trim(text);
  if (text.empty() || quotation_size(text) != text.size()) return text;
  const auto characters = characters_of(text);
  text.remove_prefix(characters.front().bytes.size());
  text.remove_suffix(characters.back().bytes.size());
  return text;
}

std::string name_foreign_character(std::string_view text) {
  for (const auto& [bytes, code] : characters_of(text)) {
    const unsigned first_byte = static_cast<unsigned char>(bytes[0]);
    if (first_byte < 0x80) continue;
    if (code == 0)
      return fmt::format("The byte 0x{:X} is not UTF-8. Save the text in that encoding. ",
                         first_byte);
    return fmt::format("The {} \"{}\" (U+{:04X}) is not ASCII. ",
                       is_blank(code)  ? "no-break or other Unicode space"
                       : is_dash(code) ? "Unicode minus or dash"
                                       : "character",
                       bytes, static_cast<unsigned>(code));
  }
  return "";
}

std::string suggest(const std::string& word, const std::vector<std::string>& known) {
  if (known.empty()) return "There is none to choose from.";
  const std::string* nearest = nullptr;
  std::size_t least = std::min(word.size(), 2 + word.size() / 3);
  const std::string typed = lower_case(plain(word));
  for (const std::string& candidate : known)
    if (const std::size_t d = distance(typed, lower_case(candidate)); d < least) {
      least = d;
      nearest = &candidate;
    }
  if (!nearest) return fmt::format("Choose from: {}.", fmt::join(known, ", "));
  // A word with a foreign character may look the same as the suggestion.
  const bool is_ascii = name_foreign_character(*nearest).empty();
  return fmt::format("{}Did you mean \"{}\"?", is_ascii ? name_foreign_character(word) : "",
                     *nearest);
}

}  // namespace sumac::cli
