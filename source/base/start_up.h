#pragma once

namespace sumac::detail {

/// A `Runtime` calls this once it has started MPI. The mesh code sets it, if it is linked.
extern void (*after_mpi_has_started)();

/// Keeps p4est from printing its progress, unless the program has initialized it. p4est works
/// without `p4est_init`, which aborts when it is called twice, so that call is left to the program.
void prepare_p4est();

}  // namespace sumac::detail
