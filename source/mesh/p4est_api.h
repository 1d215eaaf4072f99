#pragma once

#include <p4est_algorithms.h>
#include <p4est_extended.h>
#include <p4est_io.h>
#include <p8est_algorithms.h>
#include <p8est_extended.h>
#include <p8est_io.h>

#include <memory>

#include "root_summary.h"

namespace sumac::detail {

/// p4est's types and functions, which have other names in 2D than in 3D.
template <int dim>
struct P4estApi;

template <>
struct P4estApi<2> {
  using Connectivity = p4est_connectivity_t;
  using Cells = p4est_t;
  using Tree = p4est_tree_t;
  using Quadrant = p4est_quadrant_t;
  static constexpr int coordinate_bits = P4EST_MAXLEVEL;
  static constexpr auto across_corners = P4EST_CONNECT_FULL;
  static constexpr auto create = p4est_new_ext;
  static constexpr auto inflate = p4est_inflate;
  static constexpr auto copy = p4est_copy;
  static constexpr auto destroy = p4est_destroy;
  static constexpr auto refine = p4est_refine;
  static constexpr auto coarsen = p4est_coarsen;
  static constexpr auto balance = p4est_balance;
  static constexpr auto partition = p4est_partition;
  static constexpr auto partition_given = p4est_partition_given;
};

template <>
struct P4estApi<3> {
  using Connectivity = p8est_connectivity_t;
  using Cells = p8est_t;
  using Tree = p8est_tree_t;
  using Quadrant = p8est_quadrant_t;
  static constexpr int coordinate_bits = P8EST_MAXLEVEL;
  static constexpr auto across_corners = P8EST_CONNECT_FULL;
  static constexpr auto create = p8est_new_ext;
  static constexpr auto inflate = p8est_inflate;
  static constexpr auto copy = p8est_copy;
  static constexpr auto destroy = p8est_destroy;
  static constexpr auto refine = p8est_refine;
  static constexpr auto coarsen = p8est_coarsen;
  static constexpr auto balance = p8est_balance;
  static constexpr auto partition = p8est_partition;
  static constexpr auto partition_given = p8est_partition_given;
};

/// How all trees meet, across periodic sides too.
template <int dim>
struct TreeConnections {
  std::shared_ptr<typename P4estApi<dim>::Connectivity> connectivity;
  /// A pinch is a corner or an edge whose trees are not all connected by the faces around it. p4est
  /// cannot balance across one, so the connectivity takes its sides to be apart.
  bool has_pinches = false;
};

/// Collective.
template <int dim>
TreeConnections<dim> connect_trees(const RootSummary& roots, MPI_Comm comm);

}  // namespace sumac::detail
