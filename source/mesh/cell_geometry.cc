#include "cell_geometry.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "../base/exchange.h"
#include "cell_polynomial.h"
#include "simplex_map.h"
#include "sumac/base/detail/huge_pages.h"
#include "sumac/base/detail/simplex.h"
#include "sumac/base/mpi.h"
#include "tensor_grid.h"

namespace sumac::detail {
namespace {

/// Whether a node of the given child lies on any of the parts that `Forest::hanging_parts` names.
bool is_on_part(int dim, const Point<3>& xi, int child, int parts) {
  int on_outer_side = 0;
  for (int d = 0; d < dim; ++d)
    if (xi[d] == (child >> d & 1)) on_outer_side |= 1 << d;
  for (int normals = 1; normals < 1 << dim; ++normals)
    if ((parts >> normals & 1) != 0 && (normals & ~on_outer_side) == 0) return true;
  return false;
}

/// Transforms points that are given as [point][dim].
void apply_maps(const MeshMapping& mapping, int dim, std::size_t n_points, double* coordinates) {
  for (std::size_t i = 0; mapping.moves_points() && i < n_points; ++i) {
    Point<3> x{};
    std::copy_n(coordinates + i * dim, dim, x.entries);
    x = mapping(x);
    std::copy_n(x.entries, dim, coordinates + i * dim);
  }
}

/// Writes the points of a hypercube on a tensor grid with `n` to a side, as [point][dim].
void sample_cell(const RootedForest& forest, const MeshMapping& mapping, const CellKey& cell,
                 const std::array<const double*, 3>& xi, int n, double* result) {
  const int dim = forest.dimension;
  const auto position = cell.position(dim);
  const double size = 1.0 / static_cast<double>(std::int64_t{1} << cell.level);
  double in_root[3][CellPolynomial::max_points_1d];
  for (int d = 0; d < dim; ++d)
    for (int i = 0; i < n; ++i) in_root[d][i] = (position[d] + xi[d][i]) * size;
  CellPolynomial{dim, forest.roots->geometry_degree, forest.trees().nodes(cell.tree)}.sample(
      {in_root[0], in_root[1], in_root[2]}, n, result);
  apply_maps(mapping, dim, power(n, dim), result);
}

/// Writes the images of reference `points` in simplices, as [cell][point][dim]. A child's map has
/// its parent's degree, so its nodes follow from the parent's and keep the root's shape.
void sample_simplices(const RootedForest& forest, const MeshMapping& mapping,
                      const std::vector<CellKey>& cells, const std::vector<Point<3>>& points,
                      double* result) {
  const int dim = forest.dimension;
  const int degree = forest.roots->geometry_degree;
  std::vector<SimplexMap> to_children;
  for (int child = 0; child < 1 << dim; ++child) {
    auto nodes = simplex_nodes(dim, degree);
    for (Point<3>& xi : nodes) xi = in_parent_simplex(dim, child, xi);
    to_children.emplace_back(dim, degree, nodes);
  }
  const SimplexMap to_points(dim, degree, points);

  const std::size_t size = n_simplex_nodes(dim, degree) * dim;
  std::vector<double> by_level((forest.max_level + 1) * size);
  const CellKey* previous = nullptr;
  for (const CellKey& key : cells) {
    int level = first_new_level(dim, std::exchange(previous, &key), key);
    if (level == 0) std::copy_n(forest.trees().nodes(key.tree), size, &by_level[size * level++]);
    for (; level <= key.level; ++level)
      to_children[key.child_number(dim, level)].write_points(&by_level[size * (level - 1)],
                                                             &by_level[size * level]);
    to_points.write_points(&by_level[size * key.level], result);
    apply_maps(mapping, dim, points.size(), result);
    result += points.size() * dim;
  }
}

bool is_positive(double volume) { return volume > 0 && std::isfinite(volume); }

/// At the corners of a multilinear cell, the tangents are its edges.
template <int dim>
bool has_positive_corners(const double* vertices) {
  bool result = true;
  SUMAC_UNROLL
  for (int v = 0; v < 1 << dim; ++v) {
    Matrix<double, dim> edges;
    for (int d = 0; d < dim; ++d)
      for (int e = 0; e < dim; ++e)
        edges[d][e] = vertices[(v | 1 << d) * dim + e] - vertices[(v & ~(1 << d)) * dim + e];
    result &= is_positive(determinant(edges));
  }
  return result;
}

void sample_hypercubes(const RootedForest& forest, const MeshMapping& mapping,
                       const std::vector<CellKey>& cells, double* nodes) {
  const auto nodes_1d = element_nodes(mapping.degree);
  const std::array xi{nodes_1d.data(), nodes_1d.data(), nodes_1d.data()};
  const std::size_t cell_size = forest.cell().n_nodes(mapping.degree) * forest.dimension;
  for (std::size_t k = 0; k < cells.size(); ++k)
    sample_cell(forest, mapping, cells[k], xi, mapping.degree + 1, nodes + k * cell_size);
}

// Where a cell meets a coarser one it must follow that cell's polynomial, and not the maps, or gaps
// would open. On that face or edge, its own parent has the coarser cell's polynomial.
void follow_coarser_cells(const RootedForest& forest, const MeshMapping& mapping,
                          std::vector<double>& nodes) {
  const int dim = forest.dimension;
  const auto hanging_parts = forest.hanging_parts();
  std::vector<CellKey> parents;
  for (std::size_t cell = 0; cell < forest.keys.size(); ++cell)
    if (hanging_parts[cell] != 0) parents.push_back(forest.keys[cell].parent(dim));
  sort_unique(parents);
  const std::vector<double> parent_nodes = nodes_of_cells(forest, mapping, parents);

  const auto reference_nodes = grid_points(dim, element_nodes(mapping.degree));
  const std::size_t cell_size = reference_nodes.size() * dim;
  auto from_parent = child_evaluators(dim, mapping.degree, dim);
  for (std::size_t cell = 0; cell < forest.keys.size(); ++cell) {
    if (hanging_parts[cell] == 0) continue;
    const CellKey& key = forest.keys[cell];
    const int child = key.child_number(dim, key.level);
    const auto& inherited =
        from_parent[child].values(&parent_nodes[position_of(key.parent(dim), parents) * cell_size]);
    for (std::size_t i = 0; i < reference_nodes.size(); ++i)
      if (is_on_part(dim, reference_nodes[i], child, hanging_parts[cell]))
        std::copy_n(&inherited[i * dim], dim, &nodes[cell * cell_size + i * dim]);
  }
}

[[noreturn]] void refuse_cell(int dim, const double* center, double volume, const double* node) {
  throw InputError(
      fmt::format("The cell around {} is inverted or degenerate: its Jacobian is {:.3g} at {}. "
                  "Check the mesh and its transformations, or refine it.",
                  describe_point(dim, center), volume, describe_point(dim, node)));
}

void refuse_inverted_simplices(const MeshArrays& mesh) {
  const int dim = mesh.dim;
  const int degree = mesh.mapping_degree;
  const SimplexMap at_nodes(dim, degree, simplex_nodes(dim, degree));
  const int n_nodes = mesh.nodes_per_cell();
  for (std::size_t cell = 0; cell < mesh.n_cells; ++cell) {
    const double* nodes = &mesh.geometry_nodes[cell * n_nodes * dim];
    for (int i = 0; i < (degree == 1 ? 1 : n_nodes); ++i) {
      const double volume = determinant(at_nodes.jacobian(nodes, i));
      if (is_positive(volume)) continue;
      Point<3> center{};
      SimplexMap(dim, degree, {reference_center(mesh.cell())}).write_points(nodes, center.entries);
      refuse_cell(dim, center.entries, volume, nodes + i * dim);
    }
  }
}

}  // namespace

Point<3> point_in_cell(const RootedForest& forest, const MeshMapping& mapping, const CellKey& cell,
                       const Point<3>& xi) {
  Point<3> x{};
  if (forest.cell().is_simplex())
    sample_simplices(forest, mapping, {cell}, {xi}, x.entries);
  else
    sample_cell(forest, mapping, cell, {&xi[0], &xi[1], &xi[2]}, 1, x.entries);
  return x;
}

std::vector<Point<3>> points_in_cells(const RootedForest& forest, const MeshMapping& mapping,
                                      const std::vector<CellKey>& cells, const Point<3>& xi) {
  std::vector<Point<3>> points(cells.size());
  if (!forest.cell().is_simplex()) {
    for (std::size_t k = 0; k < cells.size(); ++k)
      points[k] = point_in_cell(forest, mapping, cells[k], xi);
    return points;
  }
  const int dim = forest.dimension;
  std::vector<double> coordinates(cells.size() * dim);
  sample_simplices(forest, mapping, cells, {xi}, coordinates.data());
  for (std::size_t k = 0; k < cells.size(); ++k)
    std::copy_n(&coordinates[k * dim], dim, points[k].entries);
  return points;
}

std::vector<Point<3>> interpolated_points(const Forest& forest, const MeshArrays& mesh,
                                          const std::vector<CellKey>& cells, const Point<3>& xi) {
  const int dim = mesh.dim;
  const std::array<std::vector<double>, 3> grid{{{xi[0]}, {xi[1]}, {xi[2]}}};
  auto at_xi = mesh.cell().is_simplex()
                   ? GridEvaluator::on_simplex(dim, mesh.mapping_degree, dim, {xi})
                   : GridEvaluator(dim, mesh.mapping_degree, dim, grid);
  std::vector<Point<3>> points(cells.size());
  for (std::size_t k = 0; k < cells.size(); ++k)
    std::copy_n(at_xi.values(geometry_of(mesh, position_of(cells[k], forest.keys))).data(), dim,
                points[k].entries);
  return points;
}

std::vector<double> nodes_of_cells(const RootedForest& forest, const MeshMapping& mapping,
                                   const std::vector<CellKey>& cells) {
  if (mapping.samples) return mapping.samples->nodes_of(cells);
  const int dim = forest.dimension;
  std::vector<double> nodes;
  mpi::fail_together(forest.comm, [&] {
    const std::size_t size = cells.size() * forest.cell().n_nodes(mapping.degree) * dim;
    reserve_huge(nodes, size);
    nodes.resize(size);
    if (forest.cell().is_simplex())
      sample_simplices(forest, mapping, cells, simplex_nodes(dim, mapping.degree), nodes.data());
    else
      sample_hypercubes(forest, mapping, cells, nodes.data());
  });
  return nodes;
}

MeshMapping::Map map_of_root_vertices(const RootedForest& forest, const MeshMapping& mapping) {
  if (!mapping.samples) return mapping;
  const RootMesh* whole = forest.roots->whole.get();
  std::vector<CellKey> roots(whole ? whole->roots.size() : 0);
  for (std::uint32_t tree = 0; tree < roots.size(); ++tree) roots[tree].tree = tree;
  const std::vector<double> nodes = mapping.samples->nodes_of(roots);

  const ReferenceCell cell = forest.cell();
  const auto key_of = [](const Point<3>& x) { return std::array{x[0], x[1], x[2]}; };
  std::map<std::array<double, 3>, Point<3>> images;
  for (std::size_t root = 0; whole && root < roots.size(); ++root)
    for (int v = 0; v < cell.n_vertices(); ++v) {
      const std::size_t node =
          root * cell.n_nodes(mapping.degree) + cell.vertex_node(mapping.degree, v);
      std::copy_n(&nodes[node * cell.dim], cell.dim,
                  images[key_of(whole->vertex(root, v))].entries);
    }
  return [images = std::move(images), key_of](const Point<3>& x) { return images.at(key_of(x)); };
}

std::vector<double> geometry_nodes(const RootedForest& forest, const MeshMapping& mapping) {
  std::vector<double> nodes = nodes_of_cells(forest, mapping, forest.keys);
  if (mapping.moves_points() && forest.min_level < forest.max_level)
    follow_coarser_cells(forest, mapping, nodes);
  return nodes;
}

void refuse_inverted_cells(const MeshArrays& mesh) {
  if (mesh.cell().is_simplex()) return refuse_inverted_simplices(mesh);
  const int dim = mesh.dim;
  const std::size_t cell_size = power(mesh.mapping_degree + 1, dim) * dim;
  GridEvaluator geometry(dim, mesh.mapping_degree, dim, element_nodes(mesh.mapping_degree));
  std::vector<Matrix<double, 3>> jacobians;
  for (std::size_t cell = 0; cell < mesh.n_cells; ++cell) {
    const double* nodes = &mesh.geometry_nodes[cell * cell_size];
    if (mesh.mapping_degree == 1 &&
        (dim == 2 ? has_positive_corners<2>(nodes) : has_positive_corners<3>(nodes)))
      continue;
    compute_jacobians(dim, geometry, nodes, jacobians);
    for (std::size_t i = 0; i < jacobians.size(); ++i) {
      const double volume = determinant(jacobians[i]);
      if (is_positive(volume)) continue;
      GridEvaluator center(dim, mesh.mapping_degree, dim, std::vector{0.5});
      refuse_cell(dim, center.values(nodes).data(), volume, nodes + i * dim);
    }
  }
}

}  // namespace sumac::detail
