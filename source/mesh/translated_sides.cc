#include "translated_sides.h"

#include <fmt/format.h>

#include "sumac/base/detail/polynomials.h"
#include "sumac/base/error.h"
#include "sumac/base/mpi.h"
#include "tensor_grid.h"

namespace sumac::detail {
namespace {

/// The geometry nodes on one side of a face, in the coordinates of that face.
class SideNodes {
 public:
  SideNodes(const MeshArrays& mesh, const double* cell_nodes, FaceFrame frame)
      : dim_(mesh.dim), nodes_(cell_nodes), steps_(frame.steps(dim_, mesh.mapping_degree + 1)) {}

  Point<3> operator()(int i, int j) const {
    Point<3> x{};
    const int node = steps_.first + i * steps_.along[0] + j * steps_.along[1];
    std::copy_n(nodes_ + node * dim_, dim_, x.entries);
    return x;
  }

 private:
  int dim_;
  const double* nodes_;
  NodeSteps steps_;
};

/// The Lagrange polynomials of the mapping, at the nodes of its lower and of its upper half.
std::array<std::vector<double>, 2> values_on_halves(int degree) {
  const std::vector<double> nodes = element_nodes(degree);
  return {lagrange_values(nodes, in_half(nodes, 0)), lagrange_values(nodes, in_half(nodes, 1))};
}

void check_sides(const Forest& forest, const MeshArrays& mesh, const FacePairs& faces) {
  const int last = mesh.mapping_degree;
  const int n = last + 1;
  const int n_lines = mesh.dim == 3 ? n : 1;
  const auto halves = values_on_halves(last);
  for (const FacePair& pair : faces.pairs) {
    if (!pair.is_periodic) continue;
    // deal.II puts the nodes of a fine face on its manifold, and so beside the coarse face.
    if (pair.hangs && forest.is_users_triangulation) continue;
    const FaceFrame frame = pair.outer_frame;
    const SideNodes inner(mesh, geometry_of(mesh, pair.inner), pair.inner_frame);
    const SideNodes outer(mesh, faces.geometry(mesh, pair.outer), frame);
    const auto shift_at = [&](int i, int j) {
      if (!pair.hangs) return outer(i, j) - inner(i, j);
      Point<3> sum{};
      for (int l = 0; l < n_lines; ++l) {
        const double weight = n_lines == 1 ? 1 : halves[frame.is_upper_half(1)][j * n + l];
        for (int k = 0; k < n; ++k)
          sum += weight * halves[frame.is_upper_half(0)][i * n + k] * (outer(k, l) - inner(i, j));
      }
      return sum;
    };

    const Point<3> origin = inner(0, 0);
    const Point<3> shift = shift_at(0, 0);
    const double tolerance =
        1e-4 * norm(inner(last, n_lines - 1) - origin) + 1e-14 * (norm(origin) + norm(shift));
    for (int j = 0; j < n_lines; ++j)
      for (int i = 0; i < n; ++i)
        if (norm(shift_at(i, j) - shift) > tolerance)
          throw InputError(fmt::format(
              "A discontinuous space is not possible, as no translation carries the periodic face "
              "at {} onto its partner. Give both sides the same shape and direction, or mesh the "
              "whole domain.",
              describe_point(mesh.dim, origin.entries)));
  }
}

}  // namespace

void require_translated_sides(const Forest& forest, const MeshArrays& mesh,
                              const FacePairs& faces) {
  mpi::fail_together(forest.comm, [&] {
    if (!forest.periodic_refusal.empty())
      throw InputError("A discontinuous space is not possible, as " + forest.periodic_refusal);
    check_sides(forest, mesh, faces);
  });
}

}  // namespace sumac::detail
