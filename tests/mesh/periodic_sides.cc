#include "../support/host_checks.h"
#include "mesh/mesh_state.h"
#include "mesh/shapes.h"
#include "mesh/tensor_grid.h"
#include "space/cell_values.h"
#include "sumac/fields/detail/adaptivity.h"

namespace sumac::testing {
namespace {

/// [-1, 1]^dim from frusta, with the groups of a box. The cells' axes are turned in different ways,
/// so that opposite sides meet in all orientations.
template <int dim>
Mesh<dim> turned_frusta(int seed) {
  detail::CoarseMesh cells = detail::nested_cubes(dim);
  cells.boundaries.clear();
  for (int face = 0; face < 2 * dim; ++face)
    cells.boundaries.push_back({face + 1, detail::box_side_name(face), {std::uint32_t(face)}});
  for (int cell = 0; cell <= 2 * dim; ++cell)
    for (int turn = 0; turn < cell * seed % 5; ++turn) {
      const auto old = cells.cells;
      for (int v = 0; v < 1 << dim; ++v) {
        const auto [i, j, k] = detail::grid_place(v, 2);
        const int from = dim == 3 && turn % 2 == 0 ? j + 2 * k + 4 * i : 1 - j + 2 * i + 4 * k;
        cells.cells[(cell << dim) + v] = old[(cell << dim) + from];
      }
    }
  return Mesh<dim>(detail::make_mesh_state(cells, MPI_COMM_WORLD));
}

/// The integral of u^2 times a weight without symmetry, over one side of [-1, 1]^dim.
double moment_on_side(const detail::SpaceArrays& space, const std::vector<double>& u, int side) {
  const detail::MeshArrays& mesh = *space.mesh;
  const int dim = mesh.dim;
  const int normal = side / 2;
  const detail::Rule rule = detail::gauss_rule(space.degree + 2);
  const auto weights = detail::grid_weights(dim - 1, rule.weights);
  detail::CellReader read(space, u);
  std::vector<Matrix<double, 3>> jacobians;
  double sum = 0;
  for (int face = 0; face < 2 * dim; ++face) {
    std::array<std::vector<double>, 3> points{rule.points, rule.points, rule.points};
    points[face / 2].assign(1, face % 2);
    detail::GridEvaluator geometry(dim, mesh.mapping_degree, dim, points);
    detail::GridEvaluator field(dim, space.degree, 1, points);
    for (std::size_t cell = 0; cell < mesh.n_cells; ++cell) {
      const auto x = geometry.values(geometry_of(mesh, cell));
      if (std::abs(x[normal] - (side % 2 * 2 - 1)) > 1e-12) continue;
      compute_jacobians(dim, geometry, geometry_of(mesh, cell), jacobians);
      const auto& values = field.values(read(cell).data());
      for (std::size_t q = 0; q < weights.size(); ++q) {
        double weight = weights[q] * norm(transpose(cofactor(jacobians[q]))[face / 2]);
        for (int d = 0; d < dim; ++d) weight *= d == normal ? 1 : 2 + d + x[q * dim + d];
        sum += weight * values[q] * values[q];
      }
    }
  }
  return mpi::sum(MPI_COMM_WORLD, sum);
}

template <int dim>
void expect_periodic_frusta(int seed, int n_periodic) {
  SCOPED_TRACE(::testing::Message() << dim << "D, seed " << seed << ", " << n_periodic);
  auto mesh = turned_frusta<dim>(seed);
  mesh.refine(seed % 2);
  for (int d = 0; d < n_periodic; ++d)
    mesh.make_periodic(detail::box_side_name(2 * d + d % 2),
                       detail::box_side_name(2 * d + 1 - d % 2));
  EXPECT_EQ(mesh.boundary_names().size(), std::size_t(2 * (dim - n_periodic)));
  for (int level = 0; level < 2; ++level) refine_scattered(mesh, seed + level, 0.7);

  const FunctionSpace<dim> space(mesh, 3);
  const detail::SpaceArrays& arrays = *space.arrays();
  const auto u = to_local_values(arrays, noise(space));
  for (int d = 0; d < n_periodic; ++d)
    EXPECT_NEAR(moment_on_side(arrays, u, 2 * d) / moment_on_side(arrays, u, 2 * d + 1), 1, 1e-12);

  // Nothing is constrained that need not be: a function that is periodic already stays as it is.
  const auto wave = [](const double* x, int) {
    return x[0] * (1 - x[0] * x[0]) + 2 * x[dim - 1] * (1 - x[dim - 1] * x[dim - 1]);
  };
  const auto values = interpolant(space, wave);
  const auto exact = [&](const double* x, double* value) { *value = wave(x, 0); };
  EXPECT_LT(detail::integrate(arrays, values, exact).l2_norm, 1e-12);
  // Its gradient is periodic too, so it jumps nowhere if each face finds its neighbor.
  for (const double jump : detail::kelly_indicator(space, values)) EXPECT_LT(jump, 1e-10);
}

TEST(PeriodicSides, JoinCellsOfAnyOrientationAndLevel) {
  for (int seed = 0; seed < 5; ++seed) {
    expect_periodic_frusta<2>(seed, 1 + seed % 2);
    expect_periodic_frusta<3>(seed, 3 - seed % 3);
  }
}

TEST(PeriodicSides, JoinTheGroupsOfAFile) {
  auto mesh = Mesh<2>::read(data_file("periodic_strip.msh"));
  const std::int64_t n_vertices = FunctionSpace<2>(mesh, 1).n_dofs();
  const std::int64_t n_on_top =
      n_vertices - n_free_dofs(FunctionSpace<2>(mesh, 1, dirichlet({"top"})));
  mesh.make_periodic("bottom", "top");
  EXPECT_THAT(mesh.boundary_names(), ::testing::ElementsAre("right", "left"));
  EXPECT_EQ(n_free_dofs(FunctionSpace<2>(mesh, 1)), n_vertices - n_on_top);
}

TEST(PeriodicSides, RefuseGroupsThatAreNoTranslates) {
  auto mesh = Mesh<2>::box({}, {1, 1}, {2, 3});
  expect_input_error("4 and 3 vertices", [&] { mesh.make_periodic("xmin", "ymin"); });
  expect_input_error("same place", [&] { mesh.make_periodic("xmin", "xmin"); });
  expect_input_error("no counterpart", [] { Mesh<2>::cube().make_periodic("xmin", "ymax"); });
  mesh.make_periodic("xmin", "xmax");
  expect_input_error(R"(has "ymin", "ymax")", [&] { mesh.make_periodic("xmax", "ymin"); });
  mesh.refine_where([](const Point<2>& x) { return norm(x) < 0.4; });
  EXPECT_THAT(message_of<UsageError>([&] { mesh.make_periodic("ymin", "ymax"); }),
              HasSubstr("before refining"));
}

}  // namespace
}  // namespace sumac::testing
