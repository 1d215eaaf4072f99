#pragma once

#include "run/memory_model.h"

namespace sumac::cli {

/// Collective on all ranks. The least share that any of them has of its machine's memory.
double host_bytes();

/// Collective on all ranks. Refuses a mesh on which the estimate of the problem's memory exceeds
/// what a machine, or its GPU, has.
void require_memory(const Problem& problem, const MeshSize& mesh);

}  // namespace sumac::cli
