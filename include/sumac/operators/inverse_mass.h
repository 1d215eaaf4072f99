#pragma once

#include "sumac/matrix_free/matrix_free.h"
#include "sumac/operators/detail/inverse_mass_kernel.h"

namespace sumac {

/// The inverse of the mass matrix M of a discontinuous space, which it applies cell by cell.
/// Solvers take it as a preconditioner.
///
/// M has `degree + 1` Gauss points per direction, whatever the element's quadrature. That is the
/// exact mass matrix on affine cells, and on all cells of a 2D mesh with straight edges.
template <class Number>
class InverseMass {
 public:
  /// The element is a `DiscontinuousElement`, or a `MixedElement` of such. Collective.
  template <class Element>
  explicit InverseMass(const MatrixFree<Element>& matrix_free)
      : index_map_(matrix_free.space().index_map()) {
    if constexpr (detail::is_mixed<Element>)
      add_fields<Element>(*matrix_free.domain(), detail::FieldIndices<Element>());
    else
      add_field<Element>(*matrix_free.domain());
  }

  /// dst = M^-1 src. The two may be one vector. It sends no message.
  void vmult(Vector<Number>& dst, const Vector<Number>& src) const;

  const std::shared_ptr<const IndexMap>& index_map() const { return index_map_; }

  /// \cond INTERNAL
  /// u += factor M^-1 r, and then r *= r_factor, in one pass through both.
  void add_and_scale(Vector<Number>& u, Number factor, Vector<Number>& r, Number r_factor) const;
  /// \endcond

 private:
  using Launch = void (*)(const Color<Number>&, const detail::InverseMassPass<Number>&);

  struct Field {
    /// The colors of the `MatrixFree`, but curved ones have JxW at the points of M.
    std::vector<Color<Number>> colors;
    Launch launch;
  };

  template <class Mixed, int... i>
  void add_fields(const detail::Domain<Number>& cells, std::integer_sequence<int, i...> /*all*/) {
    (add_field<typename Mixed::template Field<i>>(cells.field(i)), ...);
  }

  template <class Given>
  void add_field(const detail::Domain<Number>& cells) {
    static_assert(Given::is_discontinuous,
                  "sumac: only the mass matrix of a DiscontinuousElement can be inverted cell by "
                  "cell. For a continuous field, solve with mass() by CG, and step in time with "
                  "TimeStepper.");
    if constexpr (Given::is_discontinuous) {
      using Scalar = Element<Given::dim, Given::degree, 1, Given::degree + 1, Number>;
      fields_.push_back(
          {colors_for(cells), detail::launch_inverse_mass<Scalar, Given::n_components>});
    }
  }

  static std::vector<Color<Number>> colors_for(const detail::Domain<Number>& cells);

  std::shared_ptr<const IndexMap> index_map_;
  std::vector<Field> fields_;
};

template <class Element>
InverseMass(const MatrixFree<Element>&) -> InverseMass<typename Element::Number>;

}  // namespace sumac
