#include "run/csv.h"

#include <fmt/format.h>

#include <cmath>

namespace sumac::cli {
namespace {

std::string as_csv_text(std::string name) {
  // A spreadsheet would take these for the start of a formula, even within quotation marks. It may
  // also split at semicolons and tabs, and trim spaces.
  for (std::size_t field = 0; field != std::string::npos;) {
    const std::size_t first = name.find_first_not_of(' ', field);
    if (first != std::string::npos && name.find_first_of("=+-@\t\r", first) == first)
      name.insert(field, "'");
    field = name.find_first_of(";\t", field);
    if (field != std::string::npos) ++field;
  }
  if (name.find_first_of("\",;\t\r\n") == std::string::npos) return name;
  std::string quoted = "\"";
  for (const char c : name) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace

std::string csv_header(const std::vector<std::string>& names) {
  std::string line;
  for (std::size_t i = 0; i < names.size(); ++i)
    line += as_csv_text(names[i]) + (i + 1 < names.size() ? ',' : '\n');
  return line;
}

std::string csv_row(const std::vector<double>& numbers, std::size_t n_columns) {
  std::string line;
  for (std::size_t i = 0; i < n_columns; ++i) {
    // Adding zero keeps "-0" out of the file.
    if (i < numbers.size() && std::isfinite(numbers[i]))
      line += fmt::format("{}", numbers[i] + 0.0);
    line += i + 1 < n_columns ? ',' : '\n';
  }
  return line;
}

std::vector<std::string> column_names(const std::string& name, int n_components) {
  std::vector<std::string> names(n_components, name);
  for (int c = 0; c < n_components && n_components > 1; ++c) names[c] += {'_', "xyz"[c]};
  return names;
}

}  // namespace sumac::cli
