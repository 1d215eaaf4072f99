#pragma once

#include <mpi.h>

#include <memory>

namespace sumac {
namespace detail {
class LogRequest;
}

/// Starts MPI and Kokkos unless the program already has, and ends what it started. Create one
/// before any other sumac object, and let it outlive them.
///
/// While it lives, an exception that nothing catches prints its message and ends every rank. If it
/// started MPI and Kokkos, so does a rank that catches an error of its own and exits with a
/// failure.
///
/// It takes `-log_view` and `-log_view_gpu_time` out of `argv`, and reads `SUMAC_PROFILE`; see
/// doc/log.md.
class Runtime {
 public:
  /// Collective. A program that has started MPI may pass a `comm` with only some of its ranks.
  Runtime(int& argc, char**& argv, MPI_Comm comm = MPI_COMM_WORLD);
  ~Runtime();
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  /// Whether this is rank 0, which usually does the printing.
  bool is_root() const { return is_root_; }

 private:
  bool owns_mpi_ = false;
  bool owns_kokkos_ = false;
  bool is_root_ = false;
  std::unique_ptr<detail::LogRequest> log_;
};

}  // namespace sumac
