#pragma once

#include <mpi.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "row_shape.h"
#include "sumac/base/detail/huge_pages.h"
#include "sumac/base/mpi.h"

namespace sumac::detail {

/// Reads a file of `Hdf5Writer`, and trusts nothing in it. Rank 0 reads what describes the data,
/// and each rank its own rows. All members but the destructor are collective, and throw an
/// InputError that names the file and the cause.
class Hdf5Reader {
 public:
  Hdf5Reader(std::string path, MPI_Comm comm);
  ~Hdf5Reader();
  Hdf5Reader(const Hdf5Reader&) = delete;
  Hdf5Reader& operator=(const Hdf5Reader&) = delete;

  MPI_Comm communicator() const { return comm_; }

  // These two are not collective.
  [[noreturn]] void refuse(const std::string& reason) const;
  [[noreturn]] void refuse_damage(const std::string& sign) const;

  /// Reads the whole file, and compares each part with its checksum. The other calls then find no
  /// damage halfway through their work.
  void verify() const;

  /// The names of the objects in a group, and of an object's attributes.
  std::vector<std::string> members(const std::string& group) const;
  std::vector<std::string> attributes(const std::string& object) const;
  bool has(const std::string& group, const std::string& member) const {
    const std::vector<std::string> names = members(group);
    return std::find(names.begin(), names.end(), member) != names.end();
  }

  int integer(const std::string& object, const std::string& name, int least, int most) const;
  double number(const std::string& object, const std::string& name) const;
  std::string text(const std::string& object, const std::string& name) const;

  /// The number of rows. Refuses a dataset with another type or row shape, and one that is larger
  /// than the file.
  template <class T>
  std::size_t count_rows(const std::string& dataset, const RowShape& row = {}) const;

  /// Gives each rank in turn the next `n_rows`. Together the ranks must read the whole dataset.
  template <class T>
  void read_rows(const std::string& dataset, T* entries, std::size_t n_rows,
                 const RowShape& row) const;
  template <class T>
  std::vector<T> rows(const std::string& dataset, std::size_t n_rows,
                      const RowShape& row = {}) const {
    std::vector<T> entries;
    mpi::fail_together(comm_, [&] {
      reserve_huge(entries, n_rows * entries_per_row(row));
      entries.resize(n_rows * entries_per_row(row));
    });
    read_rows(dataset, entries.data(), n_rows, row);
    return entries;
  }

  /// Gives rank 0 all rows.
  template <class T>
  std::vector<T> rows_on_root(const std::string& dataset, const RowShape& row = {}) const {
    const std::size_t n_rows = count_rows<T>(dataset, row);
    return rows<T>(dataset, mpi::rank(comm_) == 0 ? n_rows : 0, row);
  }

  /// Gives each rank an even share of the rows.
  template <class T>
  std::vector<T> share_of_rows(const std::string& dataset, const RowShape& row = {}) const {
    return rows<T>(dataset, share_of(count_rows<T>(dataset, row)), row);
  }

 private:
  struct OpenFile;

  /// Runs calls of HDF5 on all ranks, or on rank 0. A failure is blamed on `object`.
  void attempt(const std::string& object, const std::function<void()>& work) const;
  void attempt_on_root(const std::string& object, const std::function<void()>& work) const;
  template <class T>
  T scalar(const std::string& object, const std::string& name) const;
  template <class T>
  void verify_rows(const std::string& dataset, const RowShape& row) const;
  /// This rank's part of `n_rows` that are shared evenly.
  std::size_t share_of(std::size_t n_rows) const;
  void open_file();

  std::string path_;
  MPI_Comm comm_;
  std::size_t file_size_ = 0;
  std::unique_ptr<OpenFile> open_;
};

}  // namespace sumac::detail
