#pragma once

#include "problem/problem.h"

namespace sumac::cli {

/// What the memory of a run depends on, apart from the problem file.
struct MeshSize {
  int dim = 0;
  double n_cells = 0;
  /// The cells before any refinement.
  double n_roots = 0;
  int mapping_degree = 1;
  bool has_simplices = false;
};

/// The memory of a run in bytes, over all ranks. Without a GPU, both parts are the host's.
struct MemoryNeeds {
  double on_host = 0;
  double on_device = 0;
  /// The part of `on_device` that a lower `restart` would shrink.
  double of_gmres = 0;
};

/// Estimates the peak of a run. It leaves out the program itself, and a factorization.
MemoryNeeds memory_needs(const Problem& problem, const MeshSize& mesh);

}  // namespace sumac::cli
