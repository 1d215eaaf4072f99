#pragma once

namespace sumac::detail {

/// A `Runtime` calls this once it has started MPI. The mesh code sets it, if it is linked.
extern void (*after_mpi_has_started)();

/// Does what deal.II's MPI_InitFinalize would, unless the program has one.
void start_mesh_libraries();

}  // namespace sumac::detail
