#pragma once

#include "sumac/matrix_free/detail/vector_handle.h"

namespace sumac::detail {

/// Moves values and slopes between a vector and faces whose nodes are listed: boundary faces, and
/// all faces of a continuous field. `SideAccess` serves the others. The slopes need a list that
/// goes on through the whole cell.
template <class Side>
class ListedSideAccess {
  using Element = typename Side::Element;
  using Number = typename Element::Number;
  using Value = typename Side::Value;
  using Team = typename Side::Team;
  using OwnLines = typename Team::OwnLines;
  static constexpr int n_components = Element::n_components;
  static constexpr int n_face_nodes =
      ReferenceCell{Element::family, Team::dim}.n_nodes(Element::degree);

 public:
  SUMAC_FUNCTION ListedSideAccess(const Side& side, const NodeMap& map)
      : side_(side), nodes_(side.team, map, side.batch) {}

  SUMAC_FUNCTION void gather(const Source<Number>& src, OwnLines* values) const {
    nodes_.gather(src.values, src.plain, values);
  }

  SUMAC_FUNCTION void gather_slopes(const Source<Number>& src, const OwnLines* /*values*/,
                                    OwnLines* slopes) const {
    // On a hypercube, only the line of nodes behind a node contributes to its slope.
    constexpr int n_terms = is_simplex<Element> ? Element::n_nodes : Element::degree + 1;
    for_each_face_node([&](int i, std::size_t own) {
      Tensor<Value, n_components> sum{};
      SUMAC_NO_UNROLL
      for (int k = 0; k < n_terms; ++k)
        sum += weight(i, k) *
               nodes_.read(src.values, src.plain, is_simplex<Element> ? k : k * n_face_nodes + i);
      for (int c = 0; c < n_components; ++c) slopes[c].entries[own] = sum[c];
    });
  }

  /// `slopes` may be null.
  SUMAC_FUNCTION void scatter_add(const OwnLines* values, const OwnLines* slopes,
                                  const Target<Number>& dst) const {
    nodes_.scatter_add(values, side_.n_lanes, dst.values);
    if (slopes == nullptr) return;
    const auto slope_at = [&](std::size_t own) {
      Tensor<Value, n_components> slope;
      for (int c = 0; c < n_components; ++c) slope[c] = slopes[c].entries[own];
      return slope;
    };

    if constexpr (is_simplex<Element>) {
      const Team& team = side_.team;
      Tensor<Value, n_components> copy[Team::n_threads > 1 ? 1 : n_face_nodes];
      auto* all = Team::n_threads > 1 ? reinterpret_cast<decltype(+copy)>(team.tile()) : copy;
      team.barrier();
      for_each_face_node([&](int i, std::size_t own) { all[i] = slope_at(own); });
      team.barrier();
      for (int k = team.thread(); k < Element::n_nodes; k += Team::n_threads) {
        Tensor<Value, n_components> sum{};
        for (int i = 0; i < n_face_nodes; ++i) sum += weight(i, k) * all[i];
        nodes_.add(sum, side_.n_lanes, dst.values, k);
      }
    } else {
      for_each_face_node([&](int i, std::size_t own) {
        SUMAC_NO_UNROLL
        for (int k = 0; k <= Element::degree; ++k)
          nodes_.add(weight(i, k) * slope_at(own), side_.n_lanes, dst.values, k * n_face_nodes + i);
      });
    }
  }

 private:
  SUMAC_FUNCTION Value weight(int face_node, int term) const {
    const int row = is_simplex<Element> ? face_node * Element::n_nodes : 0;
    return load_constant(side_.data.inward_slopes.data() + row + term);
  }

  template <class Visit>
  SUMAC_FUNCTION void for_each_face_node(const Visit& visit) const {
    if constexpr (is_simplex<Element>) {
      side_.team.template for_each<n_face_nodes>(visit);
    } else {
      constexpr int P = Element::n_nodes_1d;
      side_.team.template for_each_line<P, P>([&](int a, int b) {
        SUMAC_UNROLL_ON_GPU
        for (int c = 0; c < P; ++c)
          visit(lexicographic<Team::dim, P>(a, b, c), OwnLines::index(a, b, c));
      });
    }
  }

  const Side& side_;
  NodeAccess<Team, Element> nodes_;
};

}  // namespace sumac::detail
