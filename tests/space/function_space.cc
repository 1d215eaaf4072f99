#include <algorithm>
#include <set>

#include "base/exchange.h"
#include "mesh/mesh_state.h"
#include "mesh/shapes.h"
#include "space/cell_values.h"
#include "support/host_checks.h"

namespace sumac::testing {
namespace {

/// Checks u . A u, with deal.II's matrix and constraints, against the norms of u with ours.
template <int dim>
void expect_same_energy(const FunctionSpace<dim>& space, double tolerance = 1e-11) {
  const Reference<dim> reference(space, space.degree() + 2);
  const auto u = noise(space);
  const auto norms = integrate(*space.arrays(), to_local_values(*space.arrays(), u));
  Form<dim> mass;
  Form<dim> laplace;
  mass.mass = laplace.diffusion = [](const Point<dim>&) { return 1; };
  const auto expect_norm = [&](const Form<dim>& form, double norm) {
    EXPECT_NEAR(std::sqrt(global_dot(u, reference.apply(form, u))), norm, tolerance * norm);
  };
  expect_norm(mass, norms.l2_norm);
  expect_norm(laplace, norms.h1_seminorm);
}

TEST(FunctionSpace, AgreesWithDealiiOnTheLadder) {
  for_each_ladder_mesh([](const auto& mesh, const std::string& name) {
    for (int degree = 1; degree <= (name == "twisted_ring" ? 2 : 4); ++degree)
      expect_same_energy(FunctionSpace(mesh, degree), name == "far_away" ? 1e-8 : 1e-11);
  });
}

TEST(FunctionSpace, AgreesWithDealiiAtHighDegreesAndWithComponents) {
  for (int degree = 5; degree <= 8; ++degree)
    expect_same_energy(
        FunctionSpace<2>(ladder_mesh<2>("hanging_rotated"), degree, 3, dirichlet({"xmin"}, {1})));
  expect_same_energy(FunctionSpace<3>(ladder_mesh<3>("hanging_rotated"), 5));
  expect_same_energy(FunctionSpace<3>(ladder_mesh<3>("ball"), 8));
  expect_same_energy(
      FunctionSpace<3>(ladder_mesh<3>("hanging"), 3, 3, dirichlet({"ymax"}, {0, 2})));
  expect_same_energy(
      FunctionSpace<3>(ladder_mesh<3>("hanging_periodic"), 2, 2, dirichlet_everywhere()));
}

TEST(FunctionSpace, AgreesWithDealiiOnALocallyRefinedMeshFromAFile) {
  auto mesh = Mesh<3>::read(data_file("bracket.msh"));
  refine_scattered(mesh, 0, 0.99);
  refine_scattered(mesh, 1, 0.999);
  expect_same_energy(FunctionSpace<3>(mesh, 3, dirichlet({"clamp"})));
}

/// The unit box, periodic in the first `n_periodic` directions, or else tiled three times along
/// them.
template <int dim>
Mesh<dim> patterned_box(int n_cells, int n_periodic, bool is_tiled) {
  Point<dim> lower{};
  Point<dim> upper{};
  std::array<int, dim> counts{};
  std::array<bool, dim> periodic{};
  for (int d = 0; d < dim; ++d) {
    const int margin = is_tiled && d < n_periodic;
    lower[d] = -margin;
    upper[d] = 1 + margin;
    counts[d] = n_cells * (1 + 2 * margin);
    periodic[d] = !is_tiled && d < n_periodic;
  }
  auto mesh = Mesh<dim>::box(lower, upper, counts, periodic);
  // Refining toward a corner makes faces, edges and corners hang across the periodic sides.
  for (int level = 0; level < 3; ++level)
    mesh.refine_where([=](const Point<dim>& x) {
      for (int d = 0; d < dim; ++d)
        if ((d == 1 ? std::ceil(x[d]) - x[d] : x[d] - std::floor(x[d])) * n_cells >
            std::ldexp(1.0, -level))
          return false;
      return true;
    });
  return mesh;
}

/// A weighted sum of the nodal values, in the cells of the unit box, of a periodic interpolant.
template <int dim>
double checksum_in_unit_box(const FunctionSpace<dim>& space) {
  const auto wave = [](const double* x, int) {
    const double k = 2 * std::acos(-1.0);
    return std::sin(1 + k * (x[0] + 3 * x[1])) + std::cos(2 + k * (2 * x[dim - 1] - x[0]));
  };
  const auto values = interpolant(space, wave);
  const detail::MeshArrays& mesh = *space.arrays()->mesh;
  detail::CellReader read(*space.arrays(), values);
  double sum = 0;
  for (std::size_t cell = 0; cell < mesh.n_cells; ++cell) {
    const double* corner = geometry_of(mesh, cell);
    if (!std::all_of(corner, corner + dim, [](double x) { return x > -1e-9 && x < 1 - 1e-9; }))
      continue;
    double weight = 0;
    for (const double value : read(cell)) sum += std::sqrt(++weight) * value * value;
  }
  return mpi::sum(MPI_COMM_WORLD, sum);
}

template <int dim>
void expect_same_as_tiled(int n_cells, int n_periodic) {
  SCOPED_TRACE(::testing::Message()
               << dim << "D, " << n_cells << " cells, " << n_periodic << " periodic");
  const auto periodic_mesh = patterned_box<dim>(n_cells, n_periodic, false);
  const auto tiled_mesh = patterned_box<dim>(n_cells, n_periodic, true);
  for (int degree = 1; degree <= 3; ++degree) {
    const FunctionSpace<dim> periodic(periodic_mesh, degree);
    const FunctionSpace<dim> tiled(tiled_mesh, degree);
    const double expected = checksum_in_unit_box(tiled);
    EXPECT_NEAR(checksum_in_unit_box(periodic), expected, 1e-12 * expected);

    const auto is_free = noise(tiled);
    const auto x = owned_node_coordinates(*tiled.arrays());
    std::size_t n_free = 0;
    for (std::size_t i = 0; i < is_free.size(); ++i)
      n_free += is_free[i] != 0 && std::all_of(&x[i * dim], &x[i * dim] + n_periodic,
                                               [](double t) { return t > -1e-9 && t < 1 - 1e-9; });
    EXPECT_EQ(n_free_dofs(periodic), global_count(n_free));
  }
}

TEST(FunctionSpace, IsOneTileOfARepeatedMeshWhenPeriodicSidesHang) {
  for (int n_cells = 1; n_cells <= 3; ++n_cells) {
    for (int n_periodic = 1; n_periodic <= 2; ++n_periodic)
      expect_same_as_tiled<2>(n_cells, n_periodic);
    for (int n_periodic = 1; n_periodic <= 3; ++n_periodic)
      expect_same_as_tiled<3>(n_cells, n_periodic);
  }
}

TEST(FunctionSpace, KeepsThePromisesOfItsArrays) {
  for_each_ladder_mesh([](const auto& mesh, const std::string&) {
    const FunctionSpace space(mesh, 2, 2, dirichlet_everywhere({1}));
    const detail::SpaceArrays& arrays = *space.arrays();
    const IndexMap& map = *arrays.index_map;
    LocalIndex n_touched = 0;
    const std::size_t per_cell = detail::power(3, arrays.mesh->dim);
    const auto cell_nodes = arrays.cell_nodes.expanded();
    for (std::size_t first = 0; first < cell_nodes.size(); first += per_cell) {
      const LocalIndex* of_cell = &cell_nodes[first];
      for (const LocalIndex node : std::set(of_cell, of_cell + per_cell))
        if (2 * node < map.n_owned() && node >= n_touched) {
          EXPECT_EQ(node, n_touched++);
        }
      EXPECT_EQ(of_cell[per_cell / 2] + 1, n_touched) << "The interior comes last.";
    }
    EXPECT_EQ(2 * n_touched, map.n_owned());

    const auto& nodes = arrays.constraints.nodes;
    EXPECT_TRUE(std::is_sorted(nodes.begin(), nodes.end()));
    EXPECT_EQ(map.n_stored(), map.n_local() + 4 * nodes.size());
    for (const LocalIndex master : arrays.constraints.masters)
      EXPECT_FALSE(std::binary_search(nodes.begin(), nodes.end(), master / 2));
    for (const LocalIndex node : nodes) EXPECT_FALSE(arrays.is_dirichlet[2 * node + 1]);
  });
}

TEST(FunctionSpace, TellsHangingNodesFromPeriodicOnes) {
  const auto kinds = [](const std::string& name) {
    const FunctionSpace<2> space(ladder_mesh<2>(name), 2);
    const auto& flags = space.arrays()->constraints.is_hanging;
    const auto has = [&](int flag) {
      return global_count(std::count(flags.begin(), flags.end(), flag)) > 0;
    };
    return std::pair(has(1), has(0));
  };
  EXPECT_EQ(kinds("hanging"), std::pair(true, false));
  EXPECT_EQ(kinds("periodic"), std::pair(false, true));
  EXPECT_EQ(kinds("hanging_periodic"), std::pair(true, true));
}

TEST(FunctionSpace, CombinesDirichletConditionsByGroupAndComponent) {
  const auto mesh = Mesh<3>::box({}, {1, 1, 1}, {3, 2, 2});
  const auto n_fixed = [&](const Dirichlet& conditions) {
    const FunctionSpace<3> space(mesh, 2, 3, conditions);
    return space.n_dofs() - n_free_dofs(space);
  };
  EXPECT_EQ(n_fixed({}), 0);
  EXPECT_EQ(n_fixed(dirichlet({"xmin", "xmax"}, {0, 2})), 2 * 2 * 25);
  EXPECT_EQ(n_fixed(dirichlet({"xmin"}) + dirichlet({"ymax"}, {1})), 3 * 25 + 35 - 5);
  EXPECT_EQ(n_fixed(dirichlet_everywhere()), 3 * (7 * 25 - 5 * 9));
  EXPECT_EQ(n_fixed(dirichlet_except({"xmin"}, {0})), 7 * 25 - 6 * 9);
}

TEST(FunctionSpace, FlagsGhostsAndNodesWhoseFaceIsOnAnotherRank) {
  auto mesh = Mesh<3>::read(data_file("bracket.msh"));
  refine_scattered(mesh, 0, 0.95);
  const FunctionSpace<3> space(mesh, 2, dirichlet({"clamp"}));
  const auto& flags = space.arrays()->is_dirichlet;
  auto from_owners = flags;
  detail::import_ghosts(*space.index_map(), from_owners);
  EXPECT_EQ(flags, from_owners);

  // The reference's matrix is the identity exactly on its own Dirichlet and hanging DoFs.
  const auto diagonal = Reference<3>(space, 1).diagonal({});
  const auto values = noise(space);
  for (std::size_t i = 0; i < values.size(); ++i) EXPECT_EQ(values[i] == 0, diagonal[i] == 1);
}

TEST(FunctionSpace, FixesACoarseEdgeAlongWhichADirichletGroupEnds) {
  auto cells = detail::box_cells(3, {}, {2, 1, 1}, {2, 1, 1});
  cells.boundaries[2].members.resize(1);
  Mesh<3> mesh(detail::make_mesh_state(cells, MPI_COMM_WORLD));
  mesh.refine_where([](const Point<3>& x) { return x[0] < 1; });
  const FunctionSpace<3> space(mesh, 3, dirichlet({"ymin"}));

  const auto values = to_local_values(*space.arrays(), noise(space));
  const auto x = owned_node_coordinates(*space.arrays());
  for (std::size_t i = 0; i < x.size() / 3; ++i)
    EXPECT_EQ(values[i] == 0, x[3 * i] <= 1 && x[3 * i + 1] == 0);
}

TEST(FunctionSpace, SharesALayoutOnlyWithTheSameMeshAndElement) {
  auto mesh = ladder_mesh<2>("hanging");
  const FunctionSpace<2> space(mesh, 2);
  const auto shares_with = [&](const FunctionSpace<2>& other) {
    return space.index_map()->same_layout(*other.index_map());
  };
  EXPECT_TRUE(shares_with({mesh, 2, dirichlet_everywhere()}));
  EXPECT_FALSE(shares_with({mesh, 2, 2}));
  EXPECT_FALSE(shares_with({ladder_mesh<2>("hanging_curved"), 2}));

  auto cube = Mesh<2>::cube();
  const FunctionSpace<2> quadratic(cube, 2);
  cube.refine();
  EXPECT_FALSE(quadratic.index_map()->same_layout(*FunctionSpace<2>(cube, 1).index_map()));
}

TEST(FunctionSpace, SharesALayoutOnlyWithTheSameNumbering) {
  auto cube = Mesh<3>::cube();
  cube.refine();
  const auto box = Mesh<3>::box({}, {1, 1, 1}, {2, 2, 2});
  for (const int degree : {1, 2, 3}) {
    const FunctionSpace<3> a(cube, degree);
    const FunctionSpace<3> b(box, degree);
    const double distance =
        max_difference(owned_node_coordinates(*a.arrays()), owned_node_coordinates(*b.arrays()));
    EXPECT_TRUE(distance < 1e-14 || !a.index_map()->same_layout(*b.index_map())) << degree;
  }
}

TEST(FunctionSpace, RefusesBadArguments) {
  const auto mesh = Mesh<3>::cube();
  expect_input_error("degree is 0", [&] { FunctionSpace<3>(mesh, 0); });
  expect_input_error("degree is 9", [&] { FunctionSpace<3>(mesh, 9); });
  expect_input_error("one component", [&] { FunctionSpace<3>(mesh, 1, 0); });
  expect_input_error("component 3",
                     [&] { FunctionSpace<3>(mesh, 1, 3, dirichlet({"xmin"}, {3})); });
  expect_input_error(R"("clamp". The mesh has "xmin", "xmax")",
                     [&] { FunctionSpace<3>(mesh, 1, dirichlet({"clamp"})); });
  expect_input_error("more ranks", [&] { FunctionSpace<3>(mesh, 8, 5000000); });
}

}  // namespace
}  // namespace sumac::testing
