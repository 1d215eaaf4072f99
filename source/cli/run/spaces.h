#pragma once

#include <optional>
#include <variant>

#include "problem/layout.h"
#include "sumac/space/mixed_space.h"

namespace sumac::cli {

/// The space of a state: a vector whose block 0 is u, and whose block 1 is the pressure, if any.
using StateSpace = std::variant<FunctionSpace<2>, FunctionSpace<3>, MixedSpace<2>, MixedSpace<3>>;

/// The spaces of a problem's unknowns on a mesh.
template <int dim>
struct Spaces {
  /// Collective.
  Spaces(const Layout& layout, const Mesh<dim>& mesh)
      : u(mesh, layout.problem.degree, layout.n_components, layout.dirichlet) {
    if (layout.problem.has_pressure) mixed.emplace(u, FunctionSpace<dim>(mesh, u.degree() - 1));
  }

  const FunctionSpace<dim>& pressure() const { return mixed.value().field(1); }
  StateSpace state() const { return mixed ? StateSpace(*mixed) : StateSpace(u); }
  const std::shared_ptr<const IndexMap>& index_map() const {
    return mixed ? mixed->index_map() : u.index_map();
  }

  FunctionSpace<dim> u;
  /// The space of u and the pressure, if there is one.
  std::optional<MixedSpace<dim>> mixed;
};

}  // namespace sumac::cli
