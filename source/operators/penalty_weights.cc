// A k that varies is known at the points of the cells. It may jump between them, so each side of a
// face extrapolates its own. Weighting each side's flux by the other side's share of k then leaves
// the harmonic mean of the two as the only factor. With the same weights in the mean of the inverse
// sizes, the method is stable for any contrast.

#include <fmt/format.h>

#include "sumac/base/mpi.h"
#include "sumac/operators/detail/penalty_faces.h"

namespace sumac::detail {
namespace {

/// The values of a scalar `PointData` by the cells of the mesh, and by the ghost sides after those.
template <class Number>
struct ValuesOfCells {
  struct OfCell {
    const Number* first;
    std::size_t stride;

    SUMAC_FUNCTION double operator[](int point) const { return first[point * stride]; }
  };

  const Number* own;
  /// For each cell, its batch among those of all colors times the width, plus its lane.
  DeviceArray<LocalIndex> places;
  std::size_t n_points;
  const Number* ghosts = nullptr;

  SUMAC_FUNCTION OfCell of(std::size_t cell) const {
    constexpr std::size_t width = Simd<Number>::width;
    if (cell >= places.size()) return {ghosts + (cell - places.size()) * n_points, 1};
    return {own + places(cell) / width * n_points * width + places(cell) % width, width};
  }
};

template <class Number>
ValuesOfCells<Number> values_of_cells(const PointData<Number>& data) {
  const Domain<Number>& cells = data.domain();
  std::vector<LocalIndex> places(cells.space->mesh->n_cells);
  for (const auto& color : cells.colors) {
    const auto members = download(color.mesh_cell);
    for (LocalIndex i = 0; i < color.n_cells; ++i)
      places[members[i]] = color.first_batch * Simd<Number>::width + i;
  }
  return {reinterpret_cast<const Number*>(data.values().data()), upload("cell_places", places),
          static_cast<std::size_t>(cells.n_points())};
}

template <class Number>
struct PackSharedCells {
  ValuesOfCells<Number> values;
  DeviceArray<const BoundaryFace> sides;
  Number* messages;

  SUMAC_FUNCTION void operator()(std::size_t i) const {
    messages[i] = values.of(sides(i / values.n_points).cell)[i % values.n_points];
  }
};

/// Collective. A vector whose ghosts are the values in the cell of each ghost side.
template <class Number>
Vector<Number> import_ghost_cells(const ValuesOfCells<Number>& values, const FacePairs& faces,
                                  MPI_Comm communicator) {
  std::vector<GlobalIndex> ghosts;
  ghosts.reserve(faces.ghost_sides.size() * values.n_points);
  for (const auto& side : faces.ghost_sides)
    for (std::size_t q = 0; q < values.n_points; ++q)
      ghosts.push_back(side.shared_side * values.n_points + q);
  const std::size_t n_sent = faces.shared_sides.size() * values.n_points;
  Vector<Number> messages(
      std::make_shared<const IndexMap>(communicator, n_sent, std::move(ghosts)));

  const PackSharedCells<Number> pack{values, borrow("shared_sides", faces.shared_sides),
                                     messages.storage().data()};
  Kokkos::parallel_for("pack_shared_cells", range(n_sent), pack);
  ExecutionSpace().fence();
  messages.update_ghost_values();
  return messages;
}

/// A work item takes one point of one face of a color.
template <class Number>
struct ComputePenaltyWeights {
  /// k at a point of a face, and its least value at the cell's points behind that point.
  struct Side {
    double k;
    double least;
  };

  ValuesOfCells<Number> values;
  int dim;
  int Q;
  int n_sides;
  double penalty;
  /// See `stability`.
  double margin;
  /// The Lagrange polynomials of the points: at zero, and then at the points of each half.
  DeviceArray<double> tables;

  DeviceArray<FacePair> pairs = {};
  const Simd<Number>* normal_slopes = nullptr;
  bool is_affine = false;
  Simd<Number>* stored = nullptr;

  /// A polynomial overshoots where k jumps within a cell, and might even turn negative.
  static SUMAC_FUNCTION double bounded(double value, double least, double most) {
    return std::fmin(std::fmax(value, least / 2), 2 * most);
  }

  /// In the layer of points at `depth`, k at the place of point `at` of the face.
  SUMAC_FUNCTION Side in_layer(LocalIndex cell, FaceFrame frame, bool is_coarse, const int* at,
                               int depth) const {
    const auto k = values.of(cell);
    const NodeSteps steps = frame.steps(dim, Q);
    const int first = steps.first + depth * steps.inward;
    if (!is_coarse) {
      const double value = k[first + at[0] * steps.along[0] + at[1] * steps.along[1]];
      return {value, value};
    }

    const auto weight = [&](int t, int i) {
      return t < dim - 1 ? tables((1 + (frame.is_upper_half(t) ? Q : 0) + at[t]) * Q + i) : 1.0;
    };
    double sum = 0;
    double least = k[first];
    double most = least;
    for (int j = 0; j < (dim == 3 ? Q : 1); ++j)
      for (int i = 0; i < Q; ++i) {
        const double value = k[first + i * steps.along[0] + j * steps.along[1]];
        sum += weight(0, i) * weight(1, j) * value;
        least = std::fmin(least, value);
        most = std::fmax(most, value);
      }
    return {bounded(sum, least, most), least};
  }

  SUMAC_FUNCTION Side extrapolate(LocalIndex cell, FaceFrame frame, bool is_coarse, int q) const {
    const int at[2] = {q % Q, q / Q};
    const Side nearest = in_layer(cell, frame, is_coarse, at, 0);
    Side result{tables(0) * nearest.k, nearest.least};
    for (int depth = 1; depth < Q; ++depth) {
      const Side layer = in_layer(cell, frame, is_coarse, at, depth);
      result = {result.k + tables(depth) * layer.k, std::fmin(result.least, layer.least)};
    }
    return {bounded(result.k, nearest.k, nearest.k), result.least};
  }

  /// The cell term must outweigh the flux. The usual penalty ensures that until k on the face
  /// exceeds k in the cell by the `margin`. From there on the penalty grows by this factor.
  SUMAC_FUNCTION double stability(const Side& side) const {
    return std::fmax(1.0, side.k / (margin * side.least));
  }

  SUMAC_FUNCTION void operator()(std::size_t item) const {
    constexpr std::size_t width = Simd<Number>::width;
    const int n_points = power(Q, dim - 1);
    const std::size_t face = item / n_points;
    const int q = item % n_points;
    const auto inverse_size = [&](int side) {
      const std::size_t pack = pack_offset(is_affine ? 1 : n_points, n_sides * dim, face / width,
                                           is_affine ? 0 : q, side * dim + dim - 1);
      return std::fabs(reinterpret_cast<const Number*>(normal_slopes + pack)[face % width]);
    };
    const auto store = [&](int entry, double value) {
      const std::size_t pack = pack_offset(n_points, 2, face / width, q, entry);
      reinterpret_cast<Number*>(stored + pack)[face % width] = value;
    };

    const FacePair pair = pairs(face);
    const Side inner = extrapolate(pair.inner, pair.inner_frame, false, q);
    const Side outer =
        n_sides == 1 ? inner : extrapolate(pair.outer, pair.outer_frame, pair.hangs, q);
    const double inner_share = inner.k / (inner.k + outer.k);
    const double outer_share = outer.k / (inner.k + outer.k);
    const double k = 2 * inner.k * outer_share;
    store(0, k);
    store(1, k * penalty *
                 (outer_share * stability(inner) * inverse_size(0) +
                  inner_share * stability(outer) * inverse_size(n_sides - 1)));
  }
};

DeviceArray<double> extrapolation_tables(const std::vector<double>& points) {
  std::vector<double> targets{0};
  for (const int half : {0, 1})
    for (const double x : in_half(points, half)) targets.push_back(x);
  return upload("extrapolation_tables", lagrange_values(points, targets));
}

}  // namespace

template <class Number>
void compute_penalty_weights(const PointData<Number>& k, double penalty,
                             const Domain<Number>& faces, const PackView<Number>& stored) {
  if (const double least = k.min(); !(least > 0))
    throw InputError(fmt::format(
        "The coefficient k of interior_penalty_laplace is {:g} somewhere, but must be positive.",
        least));

  const bool is_interior = faces.kind == EntityKind::interior_face;
  const std::vector<double>& points = faces.rule.line.points;
  const int degree = faces.space->degree;
  ComputePenaltyWeights<Number> kernel{values_of_cells(k),
                                       faces.space->mesh->dim,
                                       static_cast<int>(points.size()),
                                       is_interior ? 2 : 1,
                                       penalty,
                                       (degree + 1.0) / degree,
                                       extrapolation_tables(points)};
  Vector<Number> messages;
  if (is_interior && mpi::size(faces.communicator()) > 1) {
    messages = import_ghost_cells(kernel.values, *faces.pairs, faces.communicator());
    kernel.values.ghosts = messages.storage().data() + messages.index_map()->n_owned();
  }

  for (const auto& color : faces.colors) {
    kernel.pairs = pairs_of_color(faces, color);
    kernel.normal_slopes = color.normal_slopes.data();
    kernel.is_affine = color.cell_class != CellClass::curved;
    kernel.stored = stored.data() + pack_offset(faces.n_points(), 2, color.first_batch, 0, 0);
    Kokkos::parallel_for("penalty_weights", range(kernel.pairs.size() * faces.n_points()), kernel);
    ExecutionSpace().fence();  // The arrays must outlive the kernel.
  }
}

template void compute_penalty_weights(const PointData<double>&, double, const Domain<double>&,
                                      const PackView<double>&);
template void compute_penalty_weights(const PointData<float>&, double, const Domain<float>&,
                                      const PackView<float>&);

}  // namespace sumac::detail
