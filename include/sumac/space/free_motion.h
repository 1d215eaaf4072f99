#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "sumac/space/function_space.h"

namespace sumac {

/// The functions to which an operator without supports gives no energy.
enum class Motions : std::uint8_t {
  constants,  ///< A constant in each component, as in diffusion.
  rigid       ///< Translations and rotations, as in elasticity. The space has `dim` components.
};

/// Where terms without a gradient hold all components, as a Robin condition or a spring does.
template <int dim>
struct Supports {
  /// Whether a support acts at a quadrature point. An empty predicate is true everywhere.
  using Predicate = std::function<bool(const Point<dim>&)>;

  struct Faces {
    BoundaryGroups groups;
    Predicate holds_at{};
  };
  struct Cells {
    int material_tag;
    Predicate holds_at{};
  };

  std::vector<Faces> faces{};
  std::vector<Cells> cells{};
};

/// Why a steady problem has no unique solution.
template <int dim>
struct FreeMotion {
  /// Whether parts that share only vertices or edges turn against each other. If not, a connected
  /// piece of the mesh moves as a whole, or its parts turn about their periodic sides.
  bool is_mechanism = false;
  /// A vertex of a part that moves. In a mechanism, it is one that this part shares.
  Point<dim> point{};
};

/// Finds one of `motions` that the space's Dirichlet conditions, its periodic sides and `supports`
/// leave free on some part of the mesh. On a discontinuous space only faces join cells, and weak
/// Dirichlet conditions are among the `supports`. Collective. It refuses a space from deal.II.
template <int dim>
std::optional<FreeMotion<dim>> find_free_motion(const FunctionSpace<dim>& space, Motions motions,
                                                const Supports<dim>& supports = {});

}  // namespace sumac
