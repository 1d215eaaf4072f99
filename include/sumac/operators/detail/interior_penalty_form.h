#pragma once

#include <numeric>

#include "sumac/operators/detail/cellwise_penalty_term.h"

namespace sumac::detail {

template <class Element>
constexpr bool check_takes_penalty() {
  require_one_field<Element>();
  static_assert(!is_any_element<Element>,
                "sumac: the interior penalty form needs an element that names its degree");
  if constexpr (is_mixed<Element> || is_any_element<Element>) {
    return false;
  } else {
    static_assert(!is_simplex<Element>,
                  "sumac: the interior penalty form needs quadrilaterals or hexahedra");
    return !is_simplex<Element>;
  }
}

template <class K>
struct InteriorPenaltyForm : Form {
  K k;
  Dirichlet walls;
  double penalty_factor;
  /// The penalty is that of this degree, if the element's is lower.
  int least_degree = 0;

  double penalty_for(int degree) const {
    return unit_penalty(std::max(degree, least_degree), penalty_factor);
  }

  static constexpr unsigned cell_geometry(int n_components) {
    return HelmholtzForm<K, Absent>::cell_geometry(n_components);
  }

  template <class Element, class Inputs, class Number = typename Element::Number>
  std::unique_ptr<Term<Number>> bind(const MatrixFree<Element>& matrix_free, Inputs& inputs) const {
    if constexpr (check_takes_penalty<Element>()) {
      const auto& cells = matrix_free.domain();
      const double penalty = penalty_for(Element::degree);
      Walls other_walls(*cells->space, walls);
      const auto bound = resolve_coefficient<Element::dim>(cells, inputs, k);
      auto term = bind_interior<Element>(cells, bound, penalty, other_walls);
      term->append(std::make_unique<PenaltyWallTerm<Element>>(*cells, bound, penalty, other_walls));
      return term;
    } else {
      return nullptr;
    }
  }

  /// The terms on the cells and between them. The walls that these terms also cover are removed
  /// from `remaining_walls`.
  template <class Element, class Number>
  static std::unique_ptr<Term<Number>> bind_interior(const DomainPointer<Number>& cells,
                                                     const StockCoefficient<Number>& bound,
                                                     [[maybe_unused]] double penalty,
                                                     [[maybe_unused]] Walls& remaining_walls) {
    std::unique_ptr<Term<Number>> term;
    std::vector<LocalIndex> faces;
    if constexpr (Element::is_discontinuous && is_uniform<K>) {
      SortedFaces interior = sort_interior_faces(*cells);
      SortedFaces boundary = sort_walls(*cells, remaining_walls);
      remaining_walls.positions = std::move(boundary.regular);
      term = std::make_unique<CellwisePenaltyTerm<Element>>(
          cells, bound, penalty, std::move(interior.regular), remaining_walls);
      remaining_walls.positions = std::move(boundary.others);
      faces = std::move(interior.others);
    } else {
      term = std::make_unique<HelmholtzTerm<Element, KindOf<K, Number>, Absent>>(cells, bound,
                                                                                 Absent());
      faces.resize(Element::is_discontinuous ? cells->space->faces->pairs.size() : 0);
      std::iota(faces.begin(), faces.end(), 0);
    }
    if constexpr (Element::is_discontinuous)
      term->append(std::make_unique<PenaltyFaceTerm<Element>>(*cells, bound, penalty, faces));
    return term;
  }
};

/// On skewed cells, a lower degree's own penalty may leave a level indefinite. With the finest
/// degree's penalty, each level has the same form on a smaller space.
template <class K>
InteriorPenaltyForm<K> form_for_levels(InteriorPenaltyForm<K> form, int finest_degree) {
  form.least_degree = finest_degree;
  return form;
}

}  // namespace sumac::detail
