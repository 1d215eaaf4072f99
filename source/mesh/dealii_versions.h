#pragma once

// The first include of each of our files that use deal.II, and the one place that knows how its
// versions differ.

#if defined(KOKKOS_VERSION) && !defined(DEAL_II_VERSION_MAJOR)
#error "This file includes Kokkos and then deal.II, which may be built on another Kokkos."
#endif

#include <deal.II/base/config.h>
#include <deal.II/base/index_set.h>
#include <deal.II/fe/mapping_q.h>
#include <deal.II/grid/grid_tools.h>
#include <mpi.h>

#include <vector>

namespace sumac::detail {

/// Empties an `AffineConstraints`, and lets it hold rows for the `relevant` indices.
template <class Constraints>
void reserve_rows(Constraints& constraints, [[maybe_unused]] const dealii::IndexSet& owned,
                  const dealii::IndexSet& relevant) {
#if DEAL_II_VERSION_GTE(9, 6, 0)
  constraints.reinit(owned, relevant);
#else
  constraints.reinit(relevant);
#endif
}

template <class Triangulation>
MPI_Comm communicator_of(const Triangulation& triangulation) {
#if DEAL_II_VERSION_GTE(9, 7, 0)
  return triangulation.get_mpi_communicator();
#else
  return triangulation.get_communicator();
#endif
}

/// Whether two faces meet with the `given` orientation once the first is moved by `shift`.
/// Coordinates along `axis` do not count.
template <class Orientation, class Face, class Shift>
bool meet_as_given(const Orientation& given, const Face& first, const Face& second, int axis,
                   const Shift& shift) {
  using dealii::GridTools::orthogonal_equality;
#if DEAL_II_VERSION_GTE(9, 6, 0)
  return orthogonal_equality(first, second, axis, shift) == given;
#else
  Orientation found;
  return orthogonal_equality(found, first, second, axis, shift) && found == given;
#endif
}

/// A `MappingQ` whose support points come from a derived class.
template <int dim>
class MappingByPoints : public dealii::MappingQ<dim> {
 public:
  using Cell = typename dealii::Triangulation<dim>::cell_iterator;
  using dealii::MappingQ<dim>::MappingQ;

 private:
  virtual std::vector<dealii::Point<dim>> support_points(const Cell& cell) const = 0;

#if DEAL_II_VERSION_GTE(9, 8, 0)
  void compute_mapping_support_points(
      const Cell& cell,
      boost::container::small_vector<dealii::Point<dim>, 200>& points) const override {
    const auto given = support_points(cell);
    points.assign(given.begin(), given.end());
  }
#else
  std::vector<dealii::Point<dim>> compute_mapping_support_points(const Cell& cell) const override {
    return support_points(cell);
  }
#endif
};

}  // namespace sumac::detail
