#pragma once

// The lines of a table, as RFC 4180 quotes them.

#include <string>
#include <vector>

namespace sumac::cli {

/// The first line, escaped so that a spreadsheet reads each of `names` as text.
std::string csv_header(const std::vector<std::string>& names);

/// A line of numbers, each of which reads back exactly. The columns that are left over stay empty.
std::string csv_row(const std::vector<double>& numbers, std::size_t n_columns);

/// The columns of a scalar, which has the name alone, or of a vector: "name_x" and so on.
std::vector<std::string> column_names(const std::string& name, int n_components);

}  // namespace sumac::cli
