#pragma once

#include <mpi.h>

namespace sumac {

/// Starts MPI and Kokkos unless the program already has, and ends what it started. Create one
/// before any other sumac object, and let it outlive them.
///
/// While it lives, an exception that nothing catches prints its message and ends every rank.
class Runtime {
 public:
  Runtime(int& argc, char**& argv);
  ~Runtime();
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  /// Whether this is rank 0 of `MPI_COMM_WORLD`, which usually does the printing.
  bool is_root() const { return is_root_; }

 private:
  bool owns_mpi_ = false;
  bool owns_kokkos_ = false;
  bool is_root_ = false;
};

}  // namespace sumac
