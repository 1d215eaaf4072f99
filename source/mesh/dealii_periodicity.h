#pragma once

// The sides that a user has joined with deal.II's add_periodicity.

#include "dealii_forest.h"

#include <string>

namespace sumac::detail {

/// The vertex of `neighbor` that is nearest to the image of vertex v of `cell`, under the
/// translation from one periodic face to the other. Both cells are on one level.
template <int dim>
int periodic_vertex(const typename DealiiForest<dim>::Cell& cell, int face, int v,
                    const typename DealiiForest<dim>::Cell& neighbor, int neighbor_face);

/// Collective. The text for `Forest::periodic_refusal`, which is empty if all sides are usable.
template <int dim>
std::string find_periodic_refusal(const DealiiForest<dim>& forest);

}  // namespace sumac::detail
