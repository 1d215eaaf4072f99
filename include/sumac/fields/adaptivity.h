#pragma once

// Estimate, mark, adapt. These functions run on the host and are collective.

#include "sumac/fields/detail/adaptivity.h"
#include "sumac/fields/detail/field.h"
#include "sumac/matrix_free/matrix_free.h"

namespace sumac {
namespace detail {

template <class Number>
Vector<Number> from_local_values(const SpaceArrays& space, const std::vector<double>& values) {
  Vector<Number> vector(space.index_map);
  vector.copy_from_host({values.data(), values.data() + space.index_map->n_owned()});
  return vector;
}

template <class Number>
void require_replaceable(const Vector<Number>& vector) {
  if (vector.is_block())
    throw UsageError(
        "adapt cannot replace a block(i), which is part of a larger vector. Give it the MixedSpace "
        "and the whole vector, or a clone() of the block.");
}

template <int dim, class Number>
Vector<Number> carry_over(const FunctionSpace<dim>& from, const FunctionSpace<dim>& to,
                          const Vector<Number>& u) {
  return from_local_values<Number>(*to.arrays(),
                                   transfer(from, to, local_values(*from.arrays(), u)));
}

template <int dim, class Number>
Vector<Number> carry_over(const MixedSpace<dim>& from, const MixedSpace<dim>& to,
                          const Vector<Number>& u) {
  u.require_layout(*from.index_map(), "The vector");
  Vector<Number> carried(to.index_map());
  for (int i = 0; i < from.n_fields(); ++i) {
    // A field may have been made on an equal mesh, from which the adapted one does not descend.
    const FunctionSpace<dim> field(from.mesh(), from.field(i).arrays());
    carried.block(i).copy_from(carry_over(field, to.field(i), u.block(i)));
  }
  return carried;
}

template <class Element, class Number>
Vector<Number> carry_over(const MatrixFree<Element>& from, const MatrixFree<Element>& to,
                          const Vector<Number>& u) {
  require_replaceable(u);
  return carry_over(from.space(), to.space(), u);
}

template <class Element, class Number>
PointData<Number> carry_over(const MatrixFree<Element>& from, const MatrixFree<Element>& to,
                             const PointData<Number>& data) {
  data.require_domain(*from.domain());
  const auto old_numbers = data.copy_to_host();
  const auto numbers =
      transfer_points(from.space().mesh().state(), to.space().mesh().state(), from.domain()->rule,
                      data.n_entries(), {old_numbers.begin(), old_numbers.end()});
  auto carried = to.create_point_data(data.n_entries());
  carried.copy_from_host({numbers.begin(), numbers.end()});
  return carried;
}

}  // namespace detail

/// Kelly's error indicator for each of this rank's cells. Its square sums h / (2 degree) times the
/// integral of the squared jump of du/dn over the cell's inner and periodic faces. All are zero if
/// `u` is constant to nine digits, as the jumps are then a solver's noise. Refuses triangles and
/// tetrahedra, which cannot be refined locally.
///
/// On a discontinuous space it adds degree (degree + 1) / (2 h) times the squared jump of u.
template <int dim, class Number>
std::vector<double> kelly_indicator(const FunctionSpace<dim>& space, const Vector<Number>& u) {
  return detail::kelly_indicator(space, detail::local_values(*space.arrays(), u));
}

/// Marks for refinement the fewest cells whose squared `indicators` add up to `refine_fraction` of
/// the total, and for coarsening the most that stay within `coarsen_fraction` of it. It also
/// refines a cell without neighbors whose indicator is zero, and passes over cells at the limit of
/// refinement.
template <int dim>
std::vector<Mark> mark_cells(const Mesh<dim>& mesh, const std::vector<double>& indicators,
                             double refine_fraction, double coarsen_fraction = 0) {
  return detail::mark_cells(mesh.state(), indicators, refine_fraction, coarsen_fraction).marks;
}

/// Marks as above, and tells all ranks whether a cell that the indicators select is at the limit of
/// refinement. The largest errors then stay, however often the mesh is adapted.
template <int dim>
std::vector<Mark> mark_cells(const Mesh<dim>& mesh, const std::vector<double>& indicators,
                             double refine_fraction, double coarsen_fraction, bool& has_met_limit) {
  detail::Marking marking =
      detail::mark_cells(mesh.state(), indicators, refine_fraction, coarsen_fraction);
  has_met_limit = marking.has_met_limit;
  return std::move(marking.marks);
}

/// The same space on the mesh that `Mesh::adapt` makes of the marks. Each of `vectors` is replaced
/// by its interpolant there. `space`, and all that is built on it, stays as it is. On triangles and
/// tetrahedra, all marks must be equal. The same marks give the same mesh, so another space on that
/// mesh follows by a call of its own.
///
/// On a discontinuous space, merged cells get the L2 projection, which keeps the integral.
template <int dim, class... Numbers>
[[nodiscard]] FunctionSpace<dim> adapt(const FunctionSpace<dim>& space,
                                       const std::vector<Mark>& marks,
                                       Vector<Numbers>&... vectors) {
  (detail::require_replaceable(vectors), ...);
  std::vector<std::vector<double>> functions{detail::local_values(*space.arrays(), vectors)...};
  FunctionSpace<dim> adapted = detail::adapt(space, marks, functions);
  [[maybe_unused]] const std::vector<double>* next = functions.data();
  ((vectors = detail::from_local_values<Numbers>(*adapted.arrays(), *next++)), ...);
  return adapted;
}

/// Adapts all fields of a `MixedSpace`, and vectors that have them all.
template <int dim, class... Numbers>
[[nodiscard]] MixedSpace<dim> adapt(const MixedSpace<dim>& space, const std::vector<Mark>& marks,
                                    Vector<Numbers>&... vectors) {
  (detail::require_replaceable(vectors), ...);
  Mesh<dim> mesh = space.mesh();
  mesh.adapt(marks);
  std::vector<FunctionSpace<dim>> fields;
  fields.reserve(space.n_fields());
  for (int i = 0; i < space.n_fields(); ++i)
    fields.push_back(detail::same_space_on(mesh, space.field(i)));
  MixedSpace<dim> adapted(std::move(fields));
  std::tuple<Vector<Numbers>...> carried{detail::carry_over(space, adapted, vectors)...};
  std::tie(vectors...) = std::move(carried);
  return adapted;
}

/// Adapts a `MatrixFree`, and keeps its options. Each of `data` is a `Vector`, or a `PointData` of
/// `matrix_free`, and is replaced by one of the result. A point gets the entries of the nearest old
/// point, so cells that are kept keep their numbers, and no new extremes arise.
template <class Element, class... Arrays>
[[nodiscard]] MatrixFree<Element> adapt(const MatrixFree<Element>& matrix_free,
                                        const std::vector<Mark>& marks, Arrays&... data) {
  MatrixFree<Element> adapted(adapt(matrix_free.space(), marks), matrix_free.options());
  // Nothing is replaced until all has been carried over. Braces order the collective calls.
  std::tuple<Arrays...> carried{detail::carry_over(matrix_free, adapted, data)...};
  std::tie(data...) = std::move(carried);
  return adapted;
}

}  // namespace sumac
