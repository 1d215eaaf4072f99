#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "row_shape.h"
#include "sumac/base/mpi.h"

namespace sumac::detail {

/// An HDF5 file that all ranks write at once. It takes its name only when it is whole and on the
/// disk. All members are collective, and throw an InputError if a write fails on any rank.
class Hdf5Writer {
 public:
  Hdf5Writer(std::string path, MPI_Comm comm);
  ~Hdf5Writer();
  Hdf5Writer(const Hdf5Writer&) = delete;
  Hdf5Writer& operator=(const Hdf5Writer&) = delete;

  MPI_Comm communicator() const { return comm_; }

  void add_group(const std::string& group);

  // These give an object an attribute with rank 0's value.
  void set_integer(const std::string& object, const std::string& name, std::int64_t value);
  void set_number(const std::string& object, const std::string& name, double value);
  void set_text(const std::string& object, const std::string& name, std::string value);

  /// Adds a dataset with the rows of each rank in turn, and with its checksum.
  template <class T>
  void add_rows(const std::string& dataset, const T* entries, std::size_t n_entries,
                const RowShape& row = {});
  template <class T>
  void add_rows(const std::string& dataset, const std::vector<T>& entries,
                const RowShape& row = {}) {
    add_rows(dataset, entries.data(), entries.size(), row);
  }

  /// Adds a dataset with rank 0's rows, where all ranks have a copy of them.
  template <class T>
  void add_rows_of_root(const std::string& dataset, const std::vector<T>& entries,
                        const RowShape& row = {}) {
    add_rows(dataset, entries.data(), mpi::rank(comm_) == 0 ? entries.size() : 0, row);
  }

  void commit();
  /// Leaves the file open, since closing it would wait for the other ranks. It is for a rank that
  /// has failed alone, and is not collective.
  void abandon();

 private:
  struct OpenFile;

  /// Runs calls of HDF5 on all ranks.
  void attempt(const std::function<void()>& work) const;
  /// Reserves disk space for one more object with `n_bytes` of data.
  void reserve(std::size_t n_bytes);
  void read_back() const;
  void set_attribute(const std::string& object, const std::string& name, std::int64_t type,
                     const void* value);

  std::string path_;
  MPI_Comm comm_;
  std::size_t n_reserved_ = 0;
  /// False on rank 0 once the file system has turned out to set no room aside.
  bool can_reserve_ = true;
  std::unique_ptr<OpenFile> open_;
};

}  // namespace sumac::detail
