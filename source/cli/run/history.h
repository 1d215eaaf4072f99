#pragma once

#include <fstream>
#include <vector>

#include "run/disk.h"

namespace sumac::cli {

/// A CSV file that grows by a row in each step, and whose first column is the time. The first rank
/// writes it. All calls but `add` are collective.
class History {
 public:
  /// What a checkpoint knows of the rows before it.
  struct Extent {
    std::int64_t n_bytes = 0;
    std::uint32_t checksum = empty_checksum;
  };

  /// Touches no file yet.
  History(std::string path, const std::vector<std::string>& columns, MPI_Comm comm);

  /// Replaces the file.
  void start();
  /// Appends a row and flushes it, so that it outlasts an early end.
  void add(const std::vector<double>& row);
  /// Throws if any write has failed.
  void close();

  /// Puts the rows so far safely on the disk, or throws.
  Extent secure();

  /// Whether the file starts with the `saved` rows. If it does not, it must hold nothing from
  /// before `time`, and is refused otherwise.
  bool starts_with(const Extent& saved, double time) const;
  /// Drops the rows after the `saved` ones.
  void resume(const Extent& saved);

 private:
  void open(std::ios::openmode mode);
  void append(const std::string& line);
  void note_failure();
  void refuse_failure() const;

  std::string path_;
  MPI_Comm comm_;
  std::string header_;
  std::size_t n_columns_;
  std::ofstream stream_;
  Extent extent_;
  int first_error_ = 0;
};

}  // namespace sumac::cli
