#include "sumac/operators/detail/regular_faces.h"

#include <algorithm>
#include <cmath>

#include "../matrix_free/cell_order.h"

namespace sumac::detail {
namespace {

template <class Number>
bool is_cartesian(const Domain<Number>& cells, LocalIndex cell) {
  return (*cells.order->classes)[cell] == CellClass::cartesian;
}

double cartesian_cell_length(const MeshArrays& mesh, LocalIndex cell, int d) {
  const double* x = geometry_of(mesh, cell);
  const int vertex = mesh.mapping_degree * power(mesh.mapping_degree + 1, d);
  return std::abs(x[vertex * mesh.dim + d] - x[d]);
}

/// For each cell of the mesh, its batch times the width plus its lane, if each color starts at the
/// given batch.
template <class Number>
std::vector<LocalIndex> lanes_of_cells(const Domain<Number>& cells,
                                       const std::vector<std::size_t>& first_batches) {
  std::vector<LocalIndex> lanes(cells.space->mesh->n_cells);
  for (std::size_t index = 0; index < cells.colors.size(); ++index) {
    const auto members = download(cells.colors[index].mesh_cell);
    for (LocalIndex i = 0; i < cells.colors[index].n_cells; ++i)
      lanes[members[i]] = first_batches[index] * Simd<Number>::width + i;
  }
  return lanes;
}

template <class Number>
DeviceArray<LocalIndex> list_neighbors(const Domain<Number>& cells,
                                       const std::vector<LocalIndex>& faces) {
  constexpr std::size_t width = Simd<Number>::width;
  const int n_entries = 2 * cells.space->mesh->dim + 1;
  const LocalIndex n_nodes = cells.n_nodes();
  std::vector<LocalIndex> nodes((cells.n_batches() + 1) * n_entries * width);
  const auto entry = [&](std::size_t lane, int face) -> LocalIndex& {
    return nodes[(lane / width * n_entries + face) * width + lane % width];
  };

  std::vector<std::size_t> first_batches;
  for (const auto& color : cells.colors) {
    first_batches.push_back(color.first_batch);
    const auto members = download(color.mesh_cell);
    for (std::size_t i = 0; i < members.size(); ++i)
      for (int face = 0; face < n_entries; ++face)
        entry(color.first_batch * width + i, face) = members[i] * n_nodes;
  }
  const auto lanes = lanes_of_cells(cells, first_batches);
  for (const LocalIndex position : faces) {
    const FacePair& pair = cells.space->faces->pairs[position];
    entry(lanes[pair.inner], pair.inner_frame.face()) = pair.outer * n_nodes;
    entry(lanes[pair.outer], pair.outer_frame.face()) = pair.inner * n_nodes;
  }
  return upload("neighbor_nodes", nodes);
}

/// The `FacesOfCells::weights` of Cartesian cells, to which all `faces` and `walls` belong.
template <class Number>
DeviceArray<Simd<Number>> cartesian_face_weights(const SpaceArrays& space, std::size_t n_batches,
                                                 const std::vector<LocalIndex>& lanes,
                                                 const std::vector<LocalIndex>& faces,
                                                 const Walls& walls) {
  constexpr std::size_t width = Simd<Number>::width;
  const MeshArrays& mesh = *space.mesh;
  const int n = space.n_components;
  std::vector<Simd<Number>> weights(n_batches * 2 * mesh.dim * (1 + n));
  const auto set = [&](LocalIndex cell, int face, int entry, double weight) {
    const std::size_t batch = lanes[cell] / width;
    weights[(batch * 2 * mesh.dim + face) * (1 + n) + entry].set(lanes[cell] % width, weight);
  };

  for (const LocalIndex position : faces) {
    const FacePair& pair = space.faces->pairs[position];
    const int face = pair.inner_frame.face();
    const double ratio = cartesian_cell_length(mesh, pair.inner, face / 2) /
                         cartesian_cell_length(mesh, pair.outer, face / 2);
    for (int entry = 0; entry <= n; ++entry) {
      set(pair.inner, face, entry, entry == 0 ? 0.5 * ratio : 0.5);
      set(pair.outer, face ^ 1, entry, entry == 0 ? 0.5 / ratio : 0.5);
    }
  }
  for (const std::size_t position : walls.positions) {
    const BoundaryFace& wall = mesh.boundary_faces[position];
    for (int c = 0; c < n; ++c) set(wall.cell, wall.face, 1 + c, walls.is_held[position * n + c]);
  }
  return upload("neighbor_weights", weights);
}

/// Stores the weights of `FaceWeightLayout` for the cells at a color of faces. A work item takes
/// one point.
template <class Number>
struct StorePointWeights {
  static constexpr std::size_t width = Simd<Number>::width;

  FaceWeightLayout layout;
  int n_sides;
  DeviceArray<double> line_weights;
  DeviceArray<const LocalIndex> lanes;
  Simd<Number>* weights;

  DeviceArray<FacePair> pairs = {};
  bool is_affine = false;
  const Simd<Number>* JxW = nullptr;
  const Simd<Number>* normal_slopes = nullptr;

  SUMAC_FUNCTION void operator()(std::size_t item) const {
    const int dim = layout.dim;
    const int n_points = power(layout.Q, dim - 1);
    const std::size_t face = item / n_points;
    const int q = item % n_points;
    const int i = q % layout.Q;
    const int j = q / layout.Q;
    const auto read = [&](const Simd<Number>* packs, int n_entries, int entry) -> double {
      const std::size_t pack =
          pack_offset(is_affine ? 1 : n_points, n_entries, face / width, is_affine ? 0 : q, entry);
      return reinterpret_cast<const Number*>(packs + pack)[face % width];
    };
    double share = read(JxW, 1, 0) / n_sides;
    if (is_affine) share *= line_weights(i) * (dim == 3 ? line_weights(j) : 1);

    const FacePair pair = pairs(face);
    for (int side = 0; side < n_sides; ++side) {
      const LocalIndex lane = lanes(side == 0 ? pair.inner : pair.outer);
      const auto store = [&](int which, double weight) {
        const std::size_t pack = layout(lane / width, pair.inner_frame.face() ^ side, i, j, which);
        reinterpret_cast<Number*>(weights + pack)[lane % width] = share * weight;
      };
      // The outer cell's own normal is the opposite of the face's.
      for (int is_neighbor = 0; is_neighbor < n_sides; ++is_neighbor) {
        const int first = (side ^ is_neighbor) * dim;
        store(is_neighbor, std::fabs(read(normal_slopes, n_sides * dim, first + dim - 1)));
        for (int t = 0; t < dim - 1; ++t)
          store(FaceWeightLayout::own_i + 2 * t + is_neighbor,
                (side == 0 ? 1 : -1) * read(normal_slopes, n_sides * dim, first + t));
      }
    }
  }
};

template <class Number>
void store_point_weights(const Domain<Number>& faces, const std::vector<LocalIndex>& lanes,
                         const DeviceArray<Simd<Number>>& weights) {
  if (faces.colors.empty()) return;
  const Rule& rule = faces.rule.line;
  StorePointWeights<Number> kernel{{faces.space->mesh->dim, static_cast<int>(rule.points.size())},
                                   faces.kind == EntityKind::interior_face ? 2 : 1,
                                   upload("line_weights", rule.weights),
                                   borrow("lanes_of_cells", lanes),
                                   weights.data()};
  for (const auto& color : faces.colors) {
    kernel.pairs = pairs_of_color(faces, color);
    kernel.is_affine = color.cell_class != CellClass::curved;
    kernel.JxW = color.JxW.data();
    kernel.normal_slopes = color.normal_slopes.data();
    Kokkos::parallel_for("weigh_face_points", range(std::size_t{color.n_cells} * faces.n_points()),
                         kernel);
    ExecutionSpace().fence();  // The arrays must outlive the kernel.
  }
}

}  // namespace

template <class Number>
SortedFaces sort_interior_faces(const Domain<Number>& cells) {
  const auto is_regular = [&](const FacePair& pair) {
    if (pair.hangs || pair.outer >= cells.space->mesh->n_cells ||
        pair.outer_frame.bits != (pair.inner_frame.bits ^ 1))
      return false;
    if (is_cartesian(cells, pair.inner)) return is_cartesian(cells, pair.outer);
    return !is_cartesian(cells, pair.outer) && pair.inner != pair.outer;
  };
  const std::vector<FacePair>& pairs = cells.space->faces->pairs;
  SortedFaces sorted;
  for (LocalIndex position = 0; position < pairs.size(); ++position)
    (is_regular(pairs[position]) ? sorted.regular : sorted.others).push_back(position);
  return sorted;
}

template <class Number>
SortedFaces sort_walls(const Domain<Number>& cells, const Walls& walls) {
  const std::size_t n = cells.space->n_components;
  SortedFaces sorted;
  for (const LocalIndex position : walls.positions) {
    const std::uint8_t* is_held = &walls.is_held[position * n];
    const bool is_regular = is_cartesian(cells, cells.space->mesh->boundary_faces[position].cell) ||
                            std::count(is_held, is_held + n, 0) == 0;
    (is_regular ? sorted.regular : sorted.others).push_back(position);
  }
  return sorted;
}

template <class Number>
RegularFaces<Number>::RegularFaces(DomainPointer<Number> cells,
                                   const std::vector<LocalIndex>& faces, const Walls& walls)
    : cells_(std::move(cells)), first_nodes_(list_neighbors(*cells_, faces)) {
  const SpaceArrays& space = *cells_->space;
  // The next three arrays have the Cartesian cells first, and then the others.
  std::size_t n_batches[2] = {0, 0};
  std::vector<LocalIndex> faces_of[2];
  Walls walls_of[2] = {walls, walls};
  for (Walls& some : walls_of) some.positions.clear();
  const auto kind_of = [&](LocalIndex cell) { return is_cartesian(*cells_, cell) ? 0 : 1; };
  for (const auto& color : cells_->colors) {
    std::size_t& count = n_batches[color.cell_class == CellClass::cartesian ? 0 : 1];
    first_batches_.push_back(std::exchange(count, count + color.n_batches));
  }
  for (const LocalIndex face : faces)
    faces_of[kind_of(space.faces->pairs[face].inner)].push_back(face);
  for (const LocalIndex wall : walls.positions)
    walls_of[kind_of(space.mesh->boundary_faces[wall].cell)].positions.push_back(wall);

  const auto lanes = lanes_of_cells(*cells_, first_batches_);
  cartesian_weights_ =
      cartesian_face_weights<Number>(space, n_batches[0], lanes, faces_of[0], walls_of[0]);

  const FaceWeightLayout layout{space.mesh->dim, static_cast<int>(cells_->rule.line.points.size())};
  point_weights_ = allocate<Simd<Number>>("face_weights", n_batches[1] * layout.size());
  Kokkos::deep_copy(point_weights_, Simd<Number>{});
  store_point_weights(*make_penalty_domain(*cells_, faces_of[1]), lanes, point_weights_);
  store_point_weights(
      *make_face_domain(*cells_, walls_of[1].positions, /*reaches_into_cells=*/true), lanes,
      point_weights_);
}

template <class Number>
FacesOfCells<Number> RegularFaces<Number>::of(std::size_t index) const {
  const Color<Number>& color = cells_->colors[index];
  const SpaceArrays& space = *cells_->space;
  const int dim = space.mesh->dim;
  const FaceWeightLayout layout{dim, static_cast<int>(cells_->rule.line.points.size())};
  return {
      first_nodes_.data() + std::size_t{color.first_batch} * (2 * dim + 1) * Simd<Number>::width,
      color.cell_class == CellClass::cartesian
          ? cartesian_weights_.data() + first_batches_[index] * 2 * dim * (1 + space.n_components)
          : point_weights_.data() + first_batches_[index] * layout.size()};
}

template SortedFaces sort_interior_faces(const Domain<double>&);
template SortedFaces sort_interior_faces(const Domain<float>&);
template SortedFaces sort_walls(const Domain<double>&, const Walls&);
template SortedFaces sort_walls(const Domain<float>&, const Walls&);
template class RegularFaces<double>;
template class RegularFaces<float>;

}  // namespace sumac::detail
