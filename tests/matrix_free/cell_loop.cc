// The loop around the kernels: constraints, lifetimes, repeatability, and misuse.

#include <map>
#include <numeric>

#include "matrix_free/coloring.h"
#include "sumac/fields/interpolate.h"
#include "sumac/matrix_free/data_host.h"
#include "support/kernels.h"
#include "support/operator_checks.h"

namespace sumac::testing {
namespace {

using ::testing::HasSubstr;
using Quadratic = Element<3, 2>;

Form<3> laplace_form() {
  Form<3> form;
  form.diffusion = constant(1);
  return form;
}

void expect_laplace(const MatrixFree<Quadratic>& matrix_free) {
  expect_equal(Operator(matrix_free, LaplaceKernel{}), reference_for(matrix_free), laplace_form());
}

TEST(CellLoop, WorksWhereRanksHaveNoCells) {
  expect_laplace(MatrixFree<Quadratic>({Mesh<3>::cube(), 2, dirichlet({"zmax"})}));
}

TEST(CellLoop, WritesAllOfTheOutputWhenEveryDofIsConstrained) {
  const MatrixFree<Element<2, 1>> matrix_free({Mesh<2>::cube(), 1, dirichlet_everywhere()});
  auto src = matrix_free.create_vector();
  auto dst = matrix_free.create_vector();
  src.fill(2);
  dst.fill(std::nan(""));
  matrix_free.cell_loop(LaplaceKernel{}, src, dst);
  EXPECT_EQ(dst.l2_norm(), 0);
  Operator(matrix_free, LaplaceKernel{}).vmult(dst, src);
  EXPECT_EQ(dst.copy_to_host(), src.copy_to_host());
}

// A linear function is harmonic, so only its boundary values can cancel the interior ones.
TEST(CellLoop, PlainReadsSeeDirichletValuesThroughHangingNodes) {
  const FunctionSpace<3> space(ladder_mesh<3>("hanging"), 2, dirichlet_everywhere());
  const MatrixFree<Quadratic> matrix_free(space);
  const Operator laplacian(matrix_free, LaplaceKernel{});
  auto u = matrix_free.create_vector();
  auto result = matrix_free.create_vector();
  interpolate(
      space, [](const Point<3>& x) { return 1 + x[0] - 2 * x[2]; }, u);
  laplacian.vmult_plain(result, u);
  EXPECT_LT(result.max_norm(), 1e-14);
  matrix_free.cell_loop(LaplaceKernel{}, u, result);
  EXPECT_GT(result.max_norm(), 0.01);
}

TEST(CellLoop, DistributingConstraintsRestoresHangingValues) {
  const FunctionSpace<3> space(ladder_mesh<3>("hanging"), 2, dirichlet({"xmin"}));
  const MatrixFree<Quadratic> matrix_free(space);
  auto u = matrix_free.create_vector();
  interpolate(
      space, [](const Point<3>& x) { return 1 + x[0] * x[1] * x[2] * x[2]; }, u);
  const auto exact = u.copy_to_host();
  auto spoiled = exact;
  for (const LocalIndex node : space.arrays()->constraints.nodes)
    if (node < spoiled.size()) spoiled[node] = 100;
  u.copy_from_host(spoiled);
  matrix_free.distribute_constraints(u);
  EXPECT_LT(relative_difference(u, exact), 1e-14);
}

TEST(CellLoop, StaleGhostsInTheDestinationDoNoHarm) {
  const MatrixFree<Quadratic> matrix_free(ladder_space<Quadratic>("hanging"));
  const auto& map = matrix_free.space().index_map();
  const auto src = noise(*map);
  auto dst = to_device<double>(map, noise(*map, 2));
  dst.update_ghost_values();
  Operator(matrix_free, LaplaceKernel{}).vmult(dst, to_device<double>(map, src));
  EXPECT_LE(relative_difference(dst, reference_for(matrix_free).apply(laplace_form(), src)),
            tolerance<double>());
}

// On several ranks, the boundary and the hanging nodes add to entries whose cells come last.
TEST(CellLoop, ZeroingLazilyLosesNothingAndLeavesNothing) {
  auto mesh = Mesh<3>::cube();
  mesh.refine(3);
  std::vector<Mark> marks(mesh.n_local_cells(), Mark::keep);
  for (std::size_t cell = 0; cell < marks.size(); cell += 29) marks[cell] = Mark::refine;
  mesh.adapt(marks);
  const FunctionSpace<3> space(mesh, 2, dirichlet({"xmin"}));
  const auto src = to_device<double>(space.index_map(), noise(*space.index_map()));
  const auto product = [&](bool zero_lazily) {
    MatrixFreeOptions options;
    options.zero_lazily = zero_lazily;
    Vector<double> dst(space.index_map());
    dst.fill(std::nan(""));
    Operator(MatrixFree<Quadratic>(space, options),
             boundary_term({}, RobinKernel{}, coefficient(wavy)), LaplaceKernel{}, LaplaceKernel{})
        .vmult(dst, src);
    return dst;
  };
  EXPECT_LE(relative_difference(product(true), product(false).copy_to_host()), tolerance<double>());
}

TEST(CellLoop, ColoringRepeatsBitForBit) {
  auto mesh = ladder_mesh<3>("hanging_periodic");
  mesh.refine();
  MatrixFreeOptions options;
  options.use_coloring = true;
  const MatrixFree<Quadratic> matrix_free({mesh, 2}, options);
  const Operator laplacian(matrix_free, LaplaceKernel{});
  const auto src = to_device<double>(laplacian.index_map(), noise(*laplacian.index_map()));
  auto first = matrix_free.create_vector();
  auto again = matrix_free.create_vector();
  laplacian.vmult(first, src);
  for (int repetition = 0; repetition < 10; ++repetition) {
    laplacian.vmult(again, src);
    EXPECT_EQ(again.copy_to_host(), first.copy_to_host());
  }
  EXPECT_EQ(laplacian.diagonal().copy_to_host(), laplacian.diagonal().copy_to_host());
}

TEST(CellLoop, ChunksOfAColorShareNoDof) {
  MatrixFreeOptions options;
  options.use_coloring = true;
  auto mesh = ladder_mesh<3>("hanging");
  mesh.refine();
  const MatrixFree<Quadratic> matrix_free({mesh, 2}, options);
  EXPECT_GT(mpi::max(mesh.communicator(), matrix_free.n_colors()), 3);
  for (std::size_t color = 0; color < matrix_free.n_colors(); ++color) {
    const auto data = matrix_free.get_data(color);
    const auto host = copy_mf_data_to_host(data, update_nothing);
    std::map<LocalIndex, std::size_t> chunk_of_dof;
    for (std::size_t cell = 0; cell < host.n_cells; ++cell) {
      const std::size_t chunk = cell / Simd<double>::width / data.batches_per_chunk;
      for (int i = 0; i < host.dofs_per_cell; ++i)
        ASSERT_EQ(chunk_of_dof.emplace(host.local_to_global(cell, i), chunk).first->second, chunk);
    }
  }
}

TEST(CellLoop, TheRegionsOfThreadsShareNoNodeAndHoldMostCells) {
  auto mesh = ladder_mesh<2>("hanging_periodic", MPI_COMM_SELF);
  mesh.refine(3);
  const FunctionSpace<2> space(mesh, 1);
  const auto& nodes = space.arrays()->cell_nodes;
  std::vector<LocalIndex> all(nodes.n_cells());
  std::iota(all.begin(), all.end(), 0);
  auto rest = all;
  const auto regions =
      detail::Coloring(std::vector{detail::NodesInSpace{space.arrays().get(), &nodes}})
          .take_separate_parts(rest, 3, 8);
  ASSERT_EQ(regions.size() % 24, 0);
  EXPECT_GT(regions.size(), rest.size());

  std::map<LocalIndex, std::size_t> region_at;
  for (std::size_t i = 0; i < 4 * regions.size(); ++i) {
    const std::size_t region = i / 4 / (regions.size() / 3);
    EXPECT_EQ(region_at.try_emplace(nodes(regions[i / 4], i % 4), region).first->second, region);
  }
  rest.insert(rest.end(), regions.begin(), regions.end());
  std::sort(rest.begin(), rest.end());
  EXPECT_EQ(rest, all);
}

TEST(Boundary, RefusesAListOfGroupsThatTurnedOutEmpty) {
  const MatrixFree<Quadratic> matrix_free({ladder_mesh<3>("cube"), 2});
  EXPECT_THAT(message_of<InputError>([&] { Boundary(matrix_free, std::vector<std::string>()); }),
              HasSubstr("write {} for the whole boundary"));
}

// The closed constraints hold the Dirichlet values (1, 3), and u_1 = u_0 + 2 at one node.
TEST(CellLoop, FollowsTheConstraintsOfASpaceFromDealii) {
  const auto space = hanging_space_from_dealii();
  const MatrixFree<Element<2, 2, 2>> matrix_free(space);
  const Operator laplacian(matrix_free, LaplaceKernel{});
  auto u = matrix_free.create_vector();
  auto result = matrix_free.create_vector();
  const auto expect_harmonic = [&] {
    laplacian.vmult_plain(result, u);
    EXPECT_LT(result.max_norm(), 1e-13);
  };
  interpolate(
      space,
      [](const Point<2>&) {
        return Point<2>{1, 3};
      },
      u);
  set_dirichlet_values(
      space, {}, [](const Point<2>&) { return Point<2>{}; }, u);
  set_dirichlet_values(space, u);
  expect_harmonic();
  interpolate(
      space,
      [](const Point<2>& x) {
        return Point<2>{x[0] - x[1], x[0] - x[1] + 2};
      },
      u);
  expect_harmonic();
  interpolate(
      space,
      [](const Point<2>&) {
        return Point<2>{1, 1};
      },
      u);
  laplacian.vmult_plain(result, u);
  EXPECT_GT(result.max_norm(), 0.1);
}

TEST(CellLoop, ABoundaryTermOnOneGroupMatchesItsDiagonal) {
  const MatrixFree<Quadratic> matrix_free({ladder_mesh<3>("hanging"), 2, dirichlet({"xmin"})});
  auto form = laplace_form();
  form.robin = wavy;
  form.robin_groups = {"ymax"};
  expect_equal(Operator(matrix_free, LaplaceKernel{},
                        boundary_term({"ymax"}, RobinKernel{}, coefficient(wavy))),
               reference_for(matrix_free), form);
}

TEST(MatrixFree, ObjectsWithDifferentBasesLiveSideBySide) {
  const FunctionSpace<3> space(ladder_mesh<3>("curved"), 2);
  const MatrixFree<Quadratic> gauss(space);
  const MatrixFree<Element<3, 2, 1, 3, double, Quadrature::gauss_lobatto>> lobatto(space);
  expect_equal(Operator(lobatto, LaplaceKernel{}), reference_for(lobatto), laplace_form());
  expect_laplace(gauss);
}

TEST(MatrixFree, AssigningAnotherEqualsAFreshOne) {
  MatrixFree<Quadratic> matrix_free(ladder_space<Quadratic>("hanging_curved"));
  const auto reference = reference_for(matrix_free);
  const Operator earlier(matrix_free, LaplaceKernel{});
  matrix_free = MatrixFree<Quadratic>(ladder_space<Quadratic>("periodic"));
  expect_laplace(matrix_free);
  expect_equal(earlier, reference, laplace_form());
}

TEST(MatrixFree, StaysValidWhenItsMeshChanges) {
  auto mesh = ladder_mesh<3>("trilinear");
  const MatrixFree<Quadratic> matrix_free({mesh, 2});
  mesh.refine();
  mesh.transform([](const Point<3>& x) { return 2 * x; });
  expect_laplace(matrix_free);
}

TEST(MatrixFree, SetUpUploadsEachArrayOnce) {
  auto mesh = ladder_mesh<3>("curved", MPI_COMM_SELF);
  const auto uploads = [&] {
    const FunctionSpace<3> space(mesh, 2);
    const Log log;
    const MatrixFree<Quadratic> matrix_free(space);
    const LogCounts counts = log.total();
    // The geometry at the points, which is most of what is kept, never passes through the host.
    EXPECT_LT(counts.cpu_to_gpu_bytes, 0.5 * matrix_free.bytes());
    EXPECT_EQ(counts.cpu_to_gpu_count > 0, on_gpu);
    return counts.cpu_to_gpu_count;
  };
  const double on_few_cells = uploads();
  mesh.refine();
  EXPECT_EQ(uploads(), on_few_cells);
}

TEST(MatrixFree, OffsetsOfPointDataHaveSixtyFourBits) {
  EXPECT_EQ(detail::pack_offset(216, 6, 4'000'000, 0, 0), std::size_t{5'184'000'000});
}

TEST(MatrixFree, RefusesASpaceOfAnotherElement) {
  const auto refusal = [](int degree, int n_components) {
    return message_of<UsageError>([&] {
      MatrixFree<Quadratic>({Mesh<3>::cube(), degree, n_components});
    });
  };
  EXPECT_THAT(refusal(3, 1), HasSubstr("compiled for degree 2, but its space has degree 3"));
  EXPECT_THAT(refusal(2, 3), HasSubstr("compiled for 1 components, but its space has 3"));
}

TEST(MatrixFree, RefusesACellThatIsInvertedBetweenItsNodes) {
  // The slope is positive at the nodes 0, 0.28, 0.72 and 1 of a cubic, and negative at 0.5.
  auto mesh = Mesh<3>::cube();
  const auto fold = [](Point<3> x) {
    x[0] = std::pow(x[0] - 0.5, 3) - 0.01 * x[0];
    return x;
  };
  EXPECT_THAT(message_of<InputError>([&] {
                mesh.transform(fold, 3);
                MatrixFree<Quadratic>({mesh, 2});
              }),
              HasSubstr("inverted"));
}

TEST(CellLoop, RefusesWhatDoesNotBelongToIt) {
  const auto mesh = ladder_mesh<3>("cube");
  const MatrixFree<Quadratic> matrix_free({mesh, 2});
  const MatrixFree<Quadratic> twin(matrix_free.space());
  auto u = matrix_free.create_vector();
  auto v = matrix_free.create_vector();
  Vector<double> other(FunctionSpace<3>(mesh, 1).index_map());
  const auto refusal = [&](const auto& src, auto& dst) {
    return message_of<UsageError>([&] { matrix_free.cell_loop(LaplaceKernel{}, src, dst); });
  };
  EXPECT_THAT(refusal(other, v), HasSubstr("source vector"));
  EXPECT_THAT(refusal(u, other), HasSubstr("destination vector"));
  EXPECT_THAT(refusal(u, u), HasSubstr("Use two vectors"));
  EXPECT_THAT(message_of<UsageError>([&] {
                matrix_free.cell_loop(HelmholtzKernel{1}, u, v, twin.create_point_data());
              }),
              HasSubstr("another MatrixFree"));
  EXPECT_THAT(message_of<InputError>([&] { Boundary(matrix_free, {"roof"}); }), HasSubstr("zmax"));
  EXPECT_THAT(message_of<InputError>([&] {
                matrix_free.tabulate([](const Point<3>& x) { return std::sqrt(x[0] - 0.2); });
              }),
              HasSubstr("must be finite"));
}

TEST(CellLoop, AKernelThatLacksGeometryNamesTheFlag) {
  if (on_gpu) GTEST_SKIP() << "A GPU ends the program with the message.";
  const MatrixFree<Quadratic> matrix_free({ladder_mesh<3>("curved", MPI_COMM_SELF), 2},
                                          {update_JxW_values});
  auto dst = matrix_free.create_vector();
  EXPECT_THAT(message_of<UsageError>([&] {
                matrix_free.cell_loop(LaplaceKernel{}, matrix_free.create_vector(), dst);
              }),
              HasSubstr("update_gradients"));
}

struct ForgetfulKernel {
  int skipped;

  template <class Cell, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source src, Target dst) const {
    FEEvaluation phi(cell);
    if (skipped != 0) phi.read_dof_values(src);
    if (skipped != 1) phi.evaluate(values);
    if (skipped != 2) cell.for_each_q_point([&](auto q) { phi.submit_value(phi.get_value(q), q); });
    if (skipped != 3) phi.integrate(values);
    phi.distribute_local_to_global(dst);
  }
};

TEST(CellLoop, AKernelThatSkipsAStepIsRefused) {
  if (on_gpu) GTEST_SKIP() << "A GPU ends the program with the message.";
  // Ranks without the one cell get the error too.
  const MatrixFree<Element<2, 1>> matrix_free({Mesh<2>::cube(), 1});
  const auto refusal = [&](int step) {
    return message_of<UsageError>([&] { Operator(matrix_free, ForgetfulKernel{step}).diagonal(); });
  };
  EXPECT_THAT(refusal(0), HasSubstr("Call read_dof_values"));
  EXPECT_THAT(refusal(1), HasSubstr("not evaluated"));
  EXPECT_THAT(refusal(2), HasSubstr("not submitted"));
  EXPECT_THAT(refusal(3), HasSubstr("without integrate"));
}

TEST(PointData, SinglePrecisionIsTabulatedAtExactPoints) {
  const MatrixFree<Element<2, 1, 1, 2, float>> matrix_free(
      {Mesh<2>::box({1e6, 0}, {1e6 + 1e-3, 1}, {1, 1}), 1});
  const auto expect_inside = [](const Point<2>& x) {
    EXPECT_GT(x[0], 1e6 + 1e-4);
    return 1;
  };
  matrix_free.tabulate(expect_inside);
  Boundary(matrix_free, {"ymax"}).tabulate(expect_inside);
}

}  // namespace
}  // namespace sumac::testing
