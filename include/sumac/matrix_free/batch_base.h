#pragma once

#include "sumac/matrix_free/detail/geometry.h"
#include "sumac/matrix_free/detail/own_scratch.h"
#include "sumac/matrix_free/detail/rolled_loops.h"
#include "sumac/matrix_free/detail/simplex_team.h"

namespace sumac {
namespace detail {

/// What a kernel gets for each quadrature point. Its type depends on the cell's class.
template <class Mapping>
struct QPoint {
  Mapping mapping;
  std::size_t index;  ///< The point's number within the cell.
  std::size_t own;    ///< The point's place in the thread's `OwnLines`.
  std::size_t batch;
  int n_lanes;
};

/// The most components that a team interpolates to the quadrature points at once.
template <class Element>
inline constexpr int components_of_team = Element::n_components;

/// The threads for the points of an element's cells or faces.
template <class Element, int entity_dim, CellFamily = Element::family>
struct TeamOf {
  using type = Team<Simd<typename Element::Number>, entity_dim, Element::n_points_1d>;
};

template <class Element, int entity_dim>
struct TeamOf<Element, entity_dim, CellFamily::simplex> {
  using type = SimplexTeam<Simd<typename Element::Number>, entity_dim,
                           n_points_in<Element>(entity_dim), components_of_team<Element>>;
};

}  // namespace detail

/// What cells and faces share. Only its members are for users.
template <class Element_, int entity_dim,
          class Team_ = typename detail::TeamOf<Element_, entity_dim>::type>
class BatchBase {
 public:
  using Element = Element_;
  static constexpr int dim = Element::dim;
  static constexpr int n_components = Element::n_components;
  /// The type to compute with.
  using Value = Simd<typename Element::Number>;

  /// The material tag, as in `select(cell.material() == 2, copper, steel)`.
  SUMAC_FUNCTION Value material() const { return detail::load_pack(data.material.data() + batch); }

  template <class Point>
  SUMAC_FUNCTION Value JxW(const Point& q) const {
    require<update_JxW_values>();
    return q.mapping.JxW();
  }

  /// \cond INTERNAL
  // The rest serves the evaluators.
  using Team = Team_;
  /// The element of `data`. On a mixed space it is the first field's.
  using DataElement = Element_;

  SUMAC_FUNCTION BatchBase(const Data<Element>& data, const Team& team, std::size_t batch,
                           int n_lanes, detail::OwnScratch<Value> own_scratch = {})
      : data(data), team(team), batch(batch), n_lanes(n_lanes), own_scratch(own_scratch) {}

  template <unsigned flags>
  SUMAC_FUNCTION void require() const {
    if (const unsigned missing = flags & ~data.update_flags)
      detail::refuse(detail::missing_flag_message(missing));
  }

  template <class Geometry, class Visit>
  SUMAC_FUNCTION void for_each_point_of(const Geometry& geometry, const Visit& visit) const {
    if constexpr (detail::is_simplex<Element>) {
      team.template for_each<Team::n_points>([&](int q, std::size_t own) {
        visit(detail::QPoint<decltype(geometry.at(q))>{geometry.at(q), static_cast<std::size_t>(q),
                                                       own, batch, n_lanes});
      });
    } else {
      constexpr int Q = Element::n_points_1d;
      detail::for_each_line<Element, Q>(team, [&](int a, int b) {
        const int length = detail::line_length<Element, Q>();
        const auto mapping_at = geometry.line(a, b);
        SUMAC_UNROLL_ON_GPU
        for (int c = 0; c < length; ++c) {
          team.visit_point();
          visit(detail::QPoint<decltype(mapping_at(c))>{
              mapping_at(c), detail::lexicographic<entity_dim, Q>(a, b, c),
              Team::OwnLines::index(a, b, c), batch, n_lanes});
        }
      });
    }
  }

  const Data<Element>& data;
  const Team& team;
  std::size_t batch;
  /// The number of lanes that hold a cell of their own. It is zero for the spare threads of a GPU
  /// team, which repeat the last cell.
  int n_lanes;
  detail::OwnScratch<Value> own_scratch;
  /// \endcond
};

}  // namespace sumac
