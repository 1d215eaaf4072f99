#include "text.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace sumac::cli {
namespace {

/// Levenshtein's.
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

}  // namespace

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result)
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  return result;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n\v\f";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string suggest(const std::string& word, const std::vector<std::string>& known) {
  if (known.empty()) return "There is none to choose from.";
  const std::string* nearest = nullptr;
  std::size_t least = std::min(word.size(), 2 + word.size() / 3);
  for (const std::string& candidate : known)
    if (const std::size_t d = distance(lower_case(word), lower_case(candidate)); d < least) {
      least = d;
      nearest = &candidate;
    }
  return nearest ? fmt::format("Did you mean \"{}\"?", *nearest)
                 : fmt::format("Choose from: {}.", fmt::join(known, ", "));
}

}  // namespace sumac::cli
