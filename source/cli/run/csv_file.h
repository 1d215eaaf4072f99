#pragma once

#include <mpi.h>

#include <fstream>
#include <string>
#include <vector>

namespace sumac::cli {

/// A table that the first rank writes, as RFC 4180 quotes it. The other ranks' rows are ignored.
class CsvFile {
 public:
  /// Collective. Replaces the file. A spreadsheet reads each of `names` as text.
  CsvFile(std::string path, const std::vector<std::string>& names, MPI_Comm comm);

  /// Each number reads back exactly. The columns that are left over stay empty.
  void add_row(const std::vector<double>& numbers);
  /// Has the rows so far outlast an early end.
  void flush();
  /// Collective. Throws if any write has failed.
  void close();

 private:
  void note_failure();
  void refuse_failure() const;

  std::string path_;
  MPI_Comm comm_;
  std::size_t n_columns_;
  std::ofstream stream_;
  int first_error_ = 0;
};

/// The columns of a scalar, which has the name alone, or of a vector: "name_x" and so on.
std::vector<std::string> column_names(const std::string& name, int n_components);

}  // namespace sumac::cli
