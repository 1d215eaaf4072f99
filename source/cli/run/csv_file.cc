#include "run/csv_file.h"

#include <fmt/format.h>

#include <cerrno>
#include <cmath>
#include <cstring>

#include "sumac/base/error.h"
#include "sumac/base/mpi.h"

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

CsvFile::CsvFile(std::string path, const std::vector<std::string>& names, MPI_Comm comm)
    : path_(std::move(path)), comm_(comm), n_columns_(names.size()) {
  if (mpi::rank(comm) == 0) {
    stream_.open(path_);
    for (std::size_t i = 0; i < names.size(); ++i)
      stream_ << as_csv_text(names[i]) << (i + 1 < names.size() ? ',' : '\n');
    note_failure();
  }
  refuse_failure();
}

void CsvFile::add_row(const std::vector<double>& numbers) {
  if (!stream_.is_open()) return;
  for (std::size_t i = 0; i < n_columns_; ++i) {
    // Adding zero keeps "-0" out of the file.
    if (i < numbers.size() && std::isfinite(numbers[i]))
      stream_ << fmt::format("{}", numbers[i] + 0.0);
    stream_ << (i + 1 < n_columns_ ? ',' : '\n');
  }
  note_failure();
}

void CsvFile::flush() {
  if (stream_.is_open()) stream_.flush();
  note_failure();
}

void CsvFile::close() {
  if (stream_.is_open()) stream_.close();
  note_failure();
  refuse_failure();
}

void CsvFile::note_failure() {
  if (stream_.fail() && first_error_ == 0) first_error_ = errno != 0 ? errno : EIO;
}

void CsvFile::refuse_failure() const {
  mpi::fail_together(comm_, [&] {
    if (first_error_ != 0)
      throw InputError(fmt::format("Cannot write {}: {}.", path_, std::strerror(first_error_)));
  });
}

std::vector<std::string> column_names(const std::string& name, int n_components) {
  std::vector<std::string> names(n_components, name);
  for (int c = 0; c < n_components && n_components > 1; ++c) names[c] += {'_', "xyz"[c]};
  return names;
}

}  // namespace sumac::cli
