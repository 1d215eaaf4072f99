#pragma once

#include <functional>

#include "sumac/base/mpi.h"

namespace sumac::detail {

/// Collective. Rank 0 does the work, and all ranks throw its error.
inline void do_on_root(MPI_Comm comm, const std::function<void()>& work) {
  mpi::fail_together(comm, [&] {
    if (mpi::rank(comm) == 0) work();
  });
}

}  // namespace sumac::detail
