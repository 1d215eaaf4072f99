#pragma once

#include "problem/problem.h"
#include "run/solve.h"

namespace sumac::cli {

/// How the mesh changes after a cycle of adaptivity.
struct Refinement {
  enum Kind { everywhere, as_marked, stop };
  Kind kind = everywhere;
  std::vector<Mark> marks{};
  /// Says why, if this is not what the problem file asks for.
  std::string note{};
};

/// Collective.
template <int dim>
Refinement plan_refinement(const Problem& problem, const FunctionSpace<dim>& space,
                           const Solution& solution, const Results& results);

}  // namespace sumac::cli
