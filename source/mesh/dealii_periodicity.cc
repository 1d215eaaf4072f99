#include "dealii_periodicity.h"

#include <algorithm>
#include <cmath>

#include "sumac/base/mpi.h"
#include "tensor_grid.h"

namespace sumac::detail {
namespace {

/// The axis that is most nearly normal to a face.
template <int dim, class Face>
int axis_across(const Face& face) {
  dealii::Tensor<1, dim> normal;
  if constexpr (dim == 2)
    normal = dealii::cross_product_2d(face->vertex(1) - face->vertex(0));
  else
    normal = dealii::cross_product_3d(face->vertex(3) - face->vertex(0),
                                      face->vertex(2) - face->vertex(1));
  int axis = 0;
  for (int d = 1; d < dim; ++d)
    if (std::abs(normal[d]) > std::abs(normal[axis])) axis = d;
  return axis;
}

/// Whether a periodic face of a coarse cell is a translate of its partner, and is joined to it
/// without a twist.
template <int dim>
bool is_translated(const typename DealiiForest<dim>::Cell& cell, int face) {
  const auto& links = cell->get_triangulation().get_periodic_face_map();
  const auto& link = links.at({cell, face});
  const auto& neighbor = link.first.first;
  const auto neighbor_face = link.first.second;
  const auto ours = cell->face(face);
  const auto theirs = neighbor->face(neighbor_face);

  const auto shift_at = [&](int v) {
    return neighbor->vertex(periodic_vertex<dim>(cell, face, v, neighbor, neighbor_face)) -
           cell->vertex(v);
  };
  const auto corners = face_indices(dim, 2, face);
  const auto shift = shift_at(corners[0]);
  for (const int v : corners)
    if ((shift_at(v) - shift).norm() > 1e-6 * ours->diameter()) return false;

  // deal.II has compared the vertices in one of the two directions, and inverted that result.
  const int axis = axis_across<dim>(ours);
  return meet_as_given(link.second, ours, theirs, axis, shift) ||
         meet_as_given(links.at(link.first).second, theirs, ours, axis, -shift);
}

}  // namespace

template <int dim>
int periodic_vertex(const typename DealiiForest<dim>::Cell& cell, int face, int v,
                    const typename DealiiForest<dim>::Cell& neighbor, int neighbor_face) {
  const auto image =
      cell->vertex(v) + (neighbor->face(neighbor_face)->center() - cell->face(face)->center());
  const auto corners = face_indices(dim, 2, neighbor_face);
  return *std::min_element(corners.begin(), corners.end(), [&](int a, int b) {
    return image.distance(neighbor->vertex(a)) < image.distance(neighbor->vertex(b));
  });
}

template <int dim>
std::string find_periodic_refusal(const DealiiForest<dim>& forest) {
  bool is_turned = false;
  bool is_unbalanced = false;
  for (const auto& [side, link] : forest.triangulation().get_periodic_face_map()) {
    const auto& cell = side.first;
    if (cell->level() == 0 && !is_translated<dim>(cell, side.second)) is_turned = true;
    if (cell->is_active() && cell->is_locally_owned() &&
        cell->level() > link.first.first->level() + 1)
      is_unbalanced = true;
  }
  if (mpi::max(forest.comm, is_turned) > 0)
    return "the triangulation joins periodic sides by more than a translation. Mesh the whole "
           "domain, or use continuous elements with constraints.";
  if (mpi::max(forest.comm, is_unbalanced) > 0)
    return "cells of the triangulation differ by two levels or more across a periodic side. Call "
           "add_periodicity before refining.";
  return {};
}

template int periodic_vertex<2>(const DealiiForest<2>::Cell&, int, int,
                                const DealiiForest<2>::Cell&, int);
template int periodic_vertex<3>(const DealiiForest<3>::Cell&, int, int,
                                const DealiiForest<3>::Cell&, int);
template std::string find_periodic_refusal(const DealiiForest<2>&);
template std::string find_periodic_refusal(const DealiiForest<3>&);

}  // namespace sumac::detail
