#pragma once

#include "sumac/space/mixed_space.h"
#include "support/operator_checks.h"

namespace sumac::testing {

/// A velocity that is Dirichlet on the first boundary group, and a pressure of one degree less.
template <int dim>
MixedSpace<dim> taylor_hood_space(const Mesh<dim>& mesh, int degree = 2) {
  const auto groups = mesh.boundary_names();
  return {FunctionSpace<dim>(mesh, degree, dim,
                             groups.empty() ? Dirichlet{} : dirichlet({groups.front()})),
          FunctionSpace<dim>(mesh, degree - 1)};
}

template <int dim, int degree = 2>
using TaylorHood = MixedElement<Element<dim, degree, dim>, Element<dim, degree - 1>>;

template <int dim, int degree = 2>
using SimplexTaylorHood =
    MixedElement<SimplexElement<dim, degree, dim>, SimplexElement<dim, degree - 1>>;

}  // namespace sumac::testing
