#include "open_boundary.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "../matrix_free/face_nodes.h"
#include "grouping.h"
#include "sumac/linalg/detail/entrywise.h"
#include "sumac/multigrid/detail/flow_block_forms.h"

namespace sumac::detail {
namespace {

/// The plane through the vertices of a boundary face.
struct FacePlane {
  FacePlane(const MeshArrays& mesh, const BoundaryFace& face) {
    const ReferenceCell cell = mesh.cell();
    const int degree = mesh.mapping_degree;
    const auto node = [&](int i) {
      Point<3> x{};
      std::copy_n(geometry_of(mesh, face.cell) + i * mesh.dim, mesh.dim, x.entries);
      return x;
    };
    const auto vertex = [&](int i) {
      return node(cell.face_node(degree, face.face, cell.face().vertex_node(degree, i)));
    };
    const Point<3> a = vertex(1) - vertex(0);
    const Point<3> b = mesh.dim == 3 ? vertex(2) - vertex(0) : Point<3>{0, 0, 1};
    for (int d = 0; d < 3; ++d)
      normal[d] = a[(d + 1) % 3] * b[(d + 2) % 3] - a[(d + 2) % 3] * b[(d + 1) % 3];
    normal = (1 / norm(normal)) * normal;
    for (int i = 0; i < mesh.nodes_per_cell(); ++i)
      height = std::max(height, std::abs(dot(node(i) - vertex(0), normal)));
  }

  Point<3> normal{};
  /// The height of the cell above the plane.
  double height = 0;
};

std::vector<double> entries_at(const double* values, const std::vector<LocalIndex>& indices) {
  const auto from = borrow("indices", indices);
  const auto entries = allocate<double>("entries", indices.size());
  for_each_entry(
      "entries at", indices.size(), KOKKOS_LAMBDA(std::size_t i) { entries(i) = values[from(i)]; });
  return download(entries);
}

/// The penalty on each of the mesh's boundary faces, which is zero on a closed one.
std::vector<double> face_penalties(const SpaceArrays& velocity, const Vector<double>& flow,
                                   const CellNumbers& mobility) {
  const MeshArrays& mesh = *velocity.mesh;
  std::vector<LocalIndex> dofs;
  std::vector<LocalIndex> cells;
  for (const BoundaryFace& face : mesh.boundary_faces) {
    cells.push_back(face.cell);
    for_each_node(velocity, face, [&](LocalIndex node) {
      for (int c = 0; c < mesh.dim; ++c) dofs.push_back(node * mesh.dim + c);
    });
  }
  const std::vector<double> at_dofs = entries_at(flow.with_halo().storage().data(), dofs);
  std::vector<double> penalties = entries_at(mobility.data(), cells);

  // A load on the end of a line moves that this many times as fast as one spread over its cell.
  const double concentration = velocity.degree * (velocity.degree + 1);
  const int n_nodes = velocity.element().nodes_per_face();
  for (std::size_t f = 0; f < penalties.size(); ++f) {
    const FacePlane plane(mesh, mesh.boundary_faces[f]);
    double across = 0;
    for (int node = 0; node < n_nodes; ++node) {
      double sum = 0;
      for (int c = 0; c < mesh.dim; ++c)
        sum +=
            std::abs(at_dofs[(f * n_nodes + node) * mesh.dim + c]) * std::pow(plane.normal[c], 2);
      across = std::max(across, sum);
    }
    const bool is_closed = across < 1e-12 * penalties[f];
    penalties[f] = is_closed ? 0 : concentration * std::min(across, penalties[f]) / plane.height;
  }
  return penalties;
}

/// Sums the values that all ranks have at the owned and ghost entries.
Vector<double> summed_over_ranks(const std::shared_ptr<const IndexMap>& map,
                                 const std::vector<double>& local) {
  Vector<double> sum(map);
  if (!local.empty())
    Kokkos::deep_copy(Vector<double>::View(sum.storage().data(), local.size()),
                      HostSpan<const double>(local.data(), local.size()));
  sum.compress();
  return sum;
}

}  // namespace

double penalize_open_boundary(Vector<double>& nodal, const SpaceArrays& space,
                              const Vector<double>& flow, const CellNumbers& mobility) {
  const std::vector<double> penalties = face_penalties(space.field(0), flow, mobility);
  const auto& map = space.field(1).index_map;
  double unit = penalties.empty() ? 0 : *std::max_element(penalties.begin(), penalties.end());
  unit = mpi::max(map->communicator(), unit);
  nodal.fill(0);
  if (unit == 0) return 0;

  // Each node gets the mean of the open faces around it.
  std::vector<double> sums(map->n_local());
  std::vector<double> counts(map->n_local());
  for (std::size_t f = 0; f < penalties.size(); ++f)
    if (penalties[f] > 0)
      for_each_node(space.field(1), space.mesh->boundary_faces[f], [&](LocalIndex node) {
        sums[node] += penalties[f] / unit;
        counts[node] += 1;
      });
  const Vector<double> all_sums = summed_over_ranks(map, sums);
  const Vector<double> all_counts = summed_over_ranks(map, counts);
  const double* sum = all_sums.view().data();
  const double* count = all_counts.view().data();
  double* mean = nodal.view().data();
  for_each_entry(
      "nodal penalty", map->n_owned(),
      KOKKOS_LAMBDA(std::size_t i) { mean[i] = sum[i] / std::fmax(count[i], 1.0); });
  return unit;
}

template <class Number>
void take_least_on_faces(const PointData<Number>& data, const Vector<Number>& nodal, double unit) {
  prepare_input<Number>(data.domain(), nodal, nullptr);
  const Number* at_nodes = nodal.storage().data();
  const PackView<Number>& at_points = data.values();
  for (const Color<Number>& color : data.domain().colors) {
    const auto nodes = color.local_to_global;
    const std::size_t first_batch = color.first_batch;
    for_each_index(
        "face penalty", color.n_batches, KOKKOS_LAMBDA(std::size_t batch) {
          const auto pack = Simd<Number>::generate([&](int lane) {
            double least = 1;
            for (std::size_t k = 0; k < nodes.extent(1); ++k)
              least = std::fmin(least, double{at_nodes[PackedNode{nodes(batch, k, lane)}.index()]});
            return unit * std::fmax(least, 0.0);
          });
          for (std::size_t q = 0; q < at_points.extent(1); ++q)
            at_points(first_batch + batch, q, 0) = pack;
        });
  }
}

template void take_least_on_faces(const PointData<double>&, const Vector<double>&, double);
template void take_least_on_faces(const PointData<float>&, const Vector<float>&, double);

}  // namespace sumac::detail
