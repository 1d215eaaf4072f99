#pragma once

#include <mpi.h>

#include <memory>
#include <string>

namespace sumac {

/// The ranks of a communicator as a grid of R rows and C columns. Rank `r * C + c` sits in row r
/// and column c. Making a grid is collective, and copies share their communicators.
///
/// A grid must outlive all that is built on its communicators, and `comm` must outlive the grid.
class ProcessGrid {
 public:
  /// One column that holds all ranks.
  explicit ProcessGrid(MPI_Comm comm = MPI_COMM_WORLD);
  /// Throws an InputError unless `comm` has `n_rows * n_columns` ranks.
  ProcessGrid(int n_rows, int n_columns, MPI_Comm comm = MPI_COMM_WORLD);
  /// Reads a shape such as "2x5". Throws an InputError if it is none, or does not fit `comm`.
  static ProcessGrid parse(const std::string& shape, MPI_Comm comm = MPI_COMM_WORLD);

  int n_rows() const { return n_rows_; }
  int n_columns() const { return n_columns_; }
  /// This rank's place.
  int row() const { return rank_ / n_columns_; }
  int column() const { return rank_ % n_columns_; }

  /// All R * C ranks.
  MPI_Comm communicator() const { return comm_; }
  /// The R ranks of this rank's column. Build the mesh on these.
  MPI_Comm column_communicator() const { return *column_comm_; }
  /// The C ranks of this rank's row.
  MPI_Comm row_communicator() const { return *row_comm_; }

 private:
  int n_rows_;
  int n_columns_;
  int rank_;
  MPI_Comm comm_;
  std::shared_ptr<MPI_Comm> column_comm_;
  std::shared_ptr<MPI_Comm> row_comm_;
};

}  // namespace sumac
