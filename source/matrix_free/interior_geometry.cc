#include "interior_geometry.h"

#include <fmt/format.h>

#include "face_metric.h"
#include "sumac/base/detail/point_basis.h"

namespace sumac::detail {
namespace {

/// The 1D basis of the mapping at some points of a whole face, of its lower half and of its upper
/// half, as [part][point][node]. Slopes are derivatives by the part's own coordinate.
struct PartTables {
  PartTables(int degree, const Rule& rule) : n_nodes(degree + 1), n_points(rule.points.size()) {
    const auto nodes = gauss_lobatto_rule(n_nodes).points;
    std::vector<double> points = rule.points;
    for (const int half : {0, 1})
      for (const double x : in_half(rule.points, half)) points.push_back(x);
    auto derivatives = lagrange_derivatives(nodes, points);
    for (std::size_t i = derivatives.size() / 3; i < derivatives.size(); ++i) derivatives[i] /= 2;

    values = upload("mapping_table", lagrange_values(nodes, points));
    slopes = upload("mapping_table", derivatives);
    end_slopes = upload("mapping_table", lagrange_derivatives(nodes, {0}));
    weights = upload("mapping_table", rule.weights);
  }

  int n_nodes;
  int n_points;
  DeviceArray<double> values;
  DeviceArray<double> slopes;
  DeviceArray<double> end_slopes;
  DeviceArray<double> weights;
};

/// One cell's map along a line of points of a face, which runs along the face's first coordinate.
template <int dim>
class MapOnLine {
 public:
  SUMAC_FUNCTION MapOnLine(const PartTables& tables, const double* nodes, FaceFrame frame,
                           bool is_coarse, int line)
      : tables_(tables) {
    const int n = tables.n_nodes;
    const auto first_row = [&](int t) {
      return is_coarse ? (frame.is_upper_half(t) ? 2 : 1) * tables.n_points : 0;
    };
    first_row_ = first_row(0);
    const int row = (first_row(1) + line) * n;

    // Differences keep small cells far from the origin accurate.
    const NodeSteps steps = frame.steps(dim, n);
    for (int d = 0; d < dim; ++d) origin_[d] = nodes[steps.first * dim + d];
    const auto node = [&](int i, int j, int k) {
      const int index = steps.first + i * steps.along[0] + j * steps.along[1] + k * steps.inward;
      Point<dim> x;
      for (int d = 0; d < dim; ++d) x[d] = nodes[index * dim + d] - origin_[d];
      return x;
    };

    for (int i = 0; i < n; ++i) {
      Jet& jet = jets_[i] = {};
      for (int j = 0; j < (dim == 3 ? n : 1); ++j) {
        const double value = dim == 3 ? tables.values(row + j) : 1;
        jet.point += value * node(i, j, 0);
        if (dim == 3) jet.across += tables.slopes(row + j) * node(i, j, 0);
        for (int k = 0; k < n; ++k) jet.inward += (value * tables.end_slopes(k)) * node(i, j, k);
      }
    }
  }

  SUMAC_FUNCTION Point<dim> point(int q) const {
    return origin_ + sum(tables_.values, q, &Jet::point);
  }

  SUMAC_FUNCTION FaceMetric<dim> metric(int q) const {
    Matrix<double, dim> tangents;
    tangents[0] = sum(tables_.slopes, q, &Jet::point);
    if (dim == 3) tangents[1] = sum(tables_.values, q, &Jet::across);
    tangents[dim - 1] = sum(tables_.values, q, &Jet::inward);
    return FaceMetric<dim>(tangents);
  }

 private:
  /// The map at a node of the line, and its derivatives across the line and into the cell.
  struct Jet {
    Point<dim> point;
    Point<dim> across;
    Point<dim> inward;
  };

  SUMAC_FUNCTION Point<dim> sum(const DeviceArray<double>& table, int q,
                                Point<dim> Jet::*part) const {
    Point<dim> result{};
    for (int i = 0; i < tables_.n_nodes; ++i)
      result += table((first_row_ + q) * tables_.n_nodes + i) * (jets_[i].*part);
    return result;
  }

  const PartTables& tables_;
  int first_row_;
  Point<dim> origin_;
  Jet jets_[PointBasis::max_degree + 1];
};

/// Computes the geometry of interior faces, in those of its arrays that are not null. A work item
/// takes a line of points of one face.
template <int dim, class Number>
struct MapInteriorFaces {
  PartTables tables;
  const FacePair* pairs;
  const double* own_nodes;
  const double* ghost_nodes;
  std::size_t n_own_cells;

  Simd<Number>* q_points = nullptr;
  /// The quadrature points in double, as [face][point][dim].
  double* listed_points = nullptr;
  /// `JxW`, `normals` and `normal_slopes` are all set, or all null.
  Simd<Number>* JxW = nullptr;
  Simd<Number>* normals = nullptr;
  Simd<Number>* normal_slopes = nullptr;
  Simd<Number>* dual_tangents = nullptr;

  SUMAC_FUNCTION int n_lines() const { return dim == 3 ? tables.n_points : 1; }

  SUMAC_FUNCTION const double* nodes_of(std::size_t cell) const {
    const std::size_t size = power(tables.n_nodes, dim) * dim;
    return cell < n_own_cells ? own_nodes + cell * size : ghost_nodes + (cell - n_own_cells) * size;
  }

  SUMAC_FUNCTION void operator()(std::size_t item) const {
    constexpr int width = Simd<Number>::width;
    const int Q = tables.n_points;
    const std::size_t face = item / n_lines();
    const int line = item % n_lines();
    const auto store = [&](Simd<Number>* packs, int n_entries, int q, int entry, double value) {
      const std::size_t pack =
          pack_offset(Q * n_lines(), n_entries, face / width, line * Q + q, entry);
      reinterpret_cast<Number*>(packs + pack)[face % width] = value;
    };
    const auto store_vector = [&](Simd<Number>* packs, int n_vectors, int q, int i,
                                  const Point<dim>& vector) {
      for (int d = 0; d < dim; ++d) store(packs, n_vectors * dim, q, i * dim + d, vector[d]);
    };

    const FacePair pair = pairs[face];
    const MapOnLine<dim> inner(tables, nodes_of(pair.inner), pair.inner_frame, false, line);
    for (int q = 0; q_points && q < Q; ++q) store_vector(q_points, 1, q, 0, inner.point(q));
    for (int q = 0; listed_points && q < Q; ++q) {
      const Point<dim> x = inner.point(q);
      for (int d = 0; d < dim; ++d) listed_points[(item * Q + q) * dim + d] = x[d];
    }
    if (!JxW) return;

    const MapOnLine<dim> outer(tables, nodes_of(pair.outer), pair.outer_frame, pair.hangs, line);
    for (int q = 0; q < Q; ++q) {
      const FaceMetric<dim> metric = inner.metric(q);
      const Point<dim> normal = metric.outward_normal();
      store(JxW, 1, q, 0, metric.area * tables.weights(q) * (dim == 3 ? tables.weights(line) : 1));
      store_vector(normals, 1, q, 0, normal);
      store_vector(normal_slopes, 2, q, 0, metric.normal_slopes(normal));
      store_vector(normal_slopes, 2, q, 1, outer.metric(q).normal_slopes(normal));
      for (int t = 0; dual_tangents && t < dim - 1; ++t)
        store_vector(dual_tangents, dim - 1, q, t, metric.dual_tangent(normal, t));
    }
  }

  void run(std::size_t n_faces) const {
    Kokkos::parallel_for("interior_geometry", range(n_faces * n_lines()), *this);
    ExecutionSpace().fence();  // The tables must outlive the kernel.
  }
};

template <int dim, class Number>
void map_faces(const MeshArrays& mesh, const double* own_nodes, const double* ghost_nodes,
               const DeviceArray<const FacePair>& pairs, const Rule& rule, Color<Number>& color) {
  const auto kernel_for = [&](const Rule& points) {
    return MapInteriorFaces<dim, Number>{PartTables(mesh.mapping_degree, points), pairs.data(),
                                         own_nodes, ghost_nodes, mesh.n_cells};
  };
  const bool is_affine = color.cell_class != CellClass::curved;
  auto kernel = kernel_for(is_affine ? Rule{{0.5}, {1}} : rule);
  const int n_stored = power(kernel.tables.n_points, dim - 1);
  const std::size_t n_packs = std::size_t{color.n_batches} * n_stored;

  color.JxW = allocate_packs<Number>("face_JxW", color.n_batches, n_stored, 1);
  color.normals = allocate_packs<Number>("face_normals", color.n_batches, n_stored, dim);
  color.normal_slopes = allocate<Simd<Number>>("normal_slopes", n_packs * 2 * dim);
  if ((color.update_flags & update_gradients) != 0)
    color.dual_tangents = allocate<Simd<Number>>("dual_tangents", n_packs * (dim - 1) * dim);
  if ((color.update_flags & update_quadrature_points) != 0)
    color.q_points = allocate_packs<Number>("face_points", color.n_batches,
                                            power(rule.points.size(), dim - 1), dim);

  kernel.JxW = color.JxW.data();
  kernel.normals = color.normals.data();
  kernel.normal_slopes = color.normal_slopes.data();
  kernel.dual_tangents = color.dual_tangents.data();
  if (is_affine) {
    kernel.run(pairs.size());
    if (color.q_points.size() == 0) return;
    kernel = kernel_for(rule);
  }
  kernel.q_points = color.q_points.data();
  kernel.run(pairs.size());
}

template <int dim>
DeviceArray<double> map_points(const MeshArrays& mesh, const double* own_nodes,
                               const DeviceArray<const FacePair>& pairs, const Rule& rule) {
  auto points =
      allocate<double>("face_points", pairs.size() * power(rule.points.size(), dim - 1) * dim);
  MapInteriorFaces<dim, double> kernel{PartTables(mesh.mapping_degree, rule), pairs.data(),
                                       own_nodes,
                                       /*ghost_nodes=*/nullptr, mesh.n_cells};
  kernel.listed_points = points.data();
  kernel.run(pairs.size());
  return points;
}

}  // namespace

InteriorGeometry::InteriorGeometry(const MeshArrays& mesh, const FacePairs& faces)
    : mesh_(mesh),
      own_nodes_(borrow("geometry_nodes", mesh.geometry_nodes)),
      ghost_nodes_(borrow("ghost_geometry", faces.ghost_geometry)) {
  if (mesh.mapping_degree > PointBasis::max_degree)
    throw InputError(fmt::format("The mapping degree is {}, and the limit is {}.",
                                 mesh.mapping_degree, int{PointBasis::max_degree}));
}

template <class Number>
void InteriorGeometry::add(const std::vector<FacePair>& pairs, const Rule& rule,
                           Color<Number>& color) const {
  (mesh_.dim == 2 ? map_faces<2, Number>
                  : map_faces<3, Number>)(mesh_, own_nodes_.data(), ghost_nodes_.data(),
                                          borrow("face_pairs", pairs), rule, color);
}

template <class Number>
DeviceArray<double> InteriorGeometry::list_points(const Domain<Number>& faces,
                                                  const Color<Number>& color) const {
  const std::vector<FacePair> pairs = pairs_of_lanes(faces, color);
  return (mesh_.dim == 2 ? map_points<2> : map_points<3>)(mesh_, own_nodes_.data(),
                                                          borrow("face_pairs", pairs),
                                                          faces.rule.line);
}

template DeviceArray<double> InteriorGeometry::list_points(const Domain<double>&,
                                                           const Color<double>&) const;
template DeviceArray<double> InteriorGeometry::list_points(const Domain<float>&,
                                                           const Color<float>&) const;
template void InteriorGeometry::add(const std::vector<FacePair>&, const Rule&,
                                    Color<double>&) const;
template void InteriorGeometry::add(const std::vector<FacePair>&, const Rule&, Color<float>&) const;

}  // namespace sumac::detail
