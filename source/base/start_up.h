#pragma once

namespace sumac::detail {

/// A `Runtime` calls this once it has started MPI. The mesh code sets it, if it is linked.
extern void (*after_mpi_has_started)();

}  // namespace sumac::detail
