#pragma once

#include "bench.h"
#include "sumac/multigrid/multigrid.h"

namespace sumac::bench {

using Function = double (*)(const sumac::Point<3>&);

/// Poisson's equation with degree + 1 Gauss points.
struct Poisson {
  Operator<double> A;
  Vector<double> load;
  std::function<Multigrid(const MultigridOptions&)> make_multigrid;
};

template <int degree>
struct PoissonOfDegree {
  static Poisson make(const FunctionSpace<3>& space, Function source);
};

/// Builds `Poisson` with the interior penalty method, whose load includes the boundary values.
template <int degree>
struct SipPoissonOfDegree {
  static Poisson make(const FunctionSpace<3>& space, Function source, Function on_walls,
                      double penalty_factor);
};

/// Adds `solve` to the `bench` command.
void add_solve_command(CLI::App& bench);

}  // namespace sumac::bench
