// The inverse mass matrix, and the explicit steps that are built on it.

#include "sumac/base/mpi.h"
#include "sumac/fields/interpolate.h"
#include "sumac/fields/norms.h"
#include "sumac/problems/low_storage_runge_kutta.h"
#include "sumac/solvers/cg.h"
#include "support/meshes.h"
#include "support/testing.h"

namespace sumac::testing {
namespace {

using ::testing::HasSubstr;
using Pair = DiscontinuousElement<2, 2, 2>;

struct MassKernel {
  template <class Cell, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source src, Target dst) const {
    FEEvaluation phi(cell);
    phi.read_dof_values(src);
    phi.evaluate(values);
    cell.for_each_q_point([&](auto q) { phi.submit_value(phi.get_value(q), q); });
    phi.integrate(values);
    phi.distribute_local_to_global(dst);
  }
};

/// Two coupled ordinary equations, which u = (1 / (1 + t^2), exp(sin t)) solves.
struct Reactions {
  template <class U, class At>
  SUMAC_FUNCTION U source(const U& u, const At& at) const {
    const auto t = at.time();
    return {-2 * t * u[0] * u[0], cos(t) * u[1] * u[0] * (1 + t * t)};
  }
};

/// Carries both components along (1, 0.5), and adds `supply` to each.
struct Drift {
  double supply = 0;

  template <class U, class At>
  SUMAC_FUNCTION auto flux(const U& u, const At& /*at*/) const {
    return outer(u, Point<2>{-1, -0.5});
  }
  template <class U, class At>
  SUMAC_FUNCTION U source(const U& /*u*/, const At& /*at*/) const {
    return {supply, supply};
  }
  template <class U, class At>
  SUMAC_FUNCTION auto numerical_flux(const U& u_inner, const U& u_outer, const At& at) const {
    const auto speed = dot(Point<2>{1, 0.5}, at.normal());
    return -(max(speed, 0) * u_inner + min(speed, 0) * u_outer);
  }
};

template <class Element>
MatrixFree<Element> cells_of(const Mesh<Element::dim>& mesh,
                             const MatrixFreeOptions& options = {}) {
  return MatrixFree<Element>(discontinuous_space(mesh, Element::degree, Element::n_components),
                             options);
}

Vector<double> rough_vector(const std::shared_ptr<const IndexMap>& map) {
  std::vector<double> entries(map->n_owned());
  for (std::size_t i = 0; i < entries.size(); ++i)
    entries[i] = 1 + std::sin(std::pow(static_cast<double>(map->first_owned() + i), 1.5));
  Vector<double> vector(map);
  vector.copy_from_host(entries);
  return vector;
}

template <class Number>
double relative_distance(const Vector<Number>& found, const Vector<double>& expected) {
  Vector<double> difference(expected.index_map());
  difference.copy_from(found);
  difference.add(-1, expected);
  return difference.max_norm() / expected.max_norm();
}

template <class Element>
void expect_inverse_on_ladder() {
  for (const auto& name : ladder_names(Element::dim)) {
    SCOPED_TRACE(name);
    const auto cells = cells_of<Element>(ladder_mesh<Element::dim>(name));
    const auto x = rough_vector(cells.space().index_map());
    auto product = cells.create_vector();
    cells.cell_loop(MassKernel(), x, product);
    const InverseMass inverse(cells);
    auto result = x.clone();
    inverse.vmult(result, product);
    EXPECT_LT(relative_distance(result, x), 1e-12);
    inverse.vmult(product, product);
    EXPECT_EQ(product.copy_to_host(), result.copy_to_host());
  }
}

TEST(InverseMass, UndoesTheMassMatrixOnEveryMesh) {
  expect_inverse_on_ladder<Pair>();
  expect_inverse_on_ladder<DiscontinuousElement<3, 3>>();
}

TEST(InverseMass, IsTheSameForAnyQuadratureFlagsAndPrecision) {
  const auto space = discontinuous_space(ladder_mesh<2>("mixed"), 2, 2);
  const auto x = rough_vector(space.index_map());
  const auto result_on = [&](const auto& cells) {
    auto result = cells.create_vector();
    result.copy_from(x);
    InverseMass(cells).vmult(result, result);
    return result;
  };
  const auto expected = result_on(MatrixFree<Pair>(space));
  MatrixFreeOptions all_curved{update_nothing};
  all_curved.classify_cells = false;
  using Finer = DiscontinuousElement<2, 2, 2, 5>;
  using Lobatto = DiscontinuousElement<2, 2, 2, 3, double, Quadrature::gauss_lobatto>;
  using Single = DiscontinuousElement<2, 2, 2, 3, float>;
  EXPECT_LT(relative_distance(result_on(MatrixFree<Pair>(space, all_curved)), expected), 1e-12);
  EXPECT_LT(relative_distance(result_on(MatrixFree<Finer>(space)), expected), 1e-12);
  EXPECT_LT(relative_distance(result_on(MatrixFree<Lobatto>(space)), expected), 1e-12);
  EXPECT_LT(relative_distance(result_on(MatrixFree<Single>(space)), expected), 1e-5);
}

TEST(InverseMass, LetsCGSolveInOneIteration) {
  const auto cells = cells_of<Pair>(ladder_mesh<2>("curved"));
  const auto b = rough_vector(cells.space().index_map());
  auto x = cells.create_vector();
  const auto result =
      CG<double>({1e-10}).solve(Operator(cells, MassKernel()), x, b, InverseMass(cells));
  result.require_success();
  EXPECT_EQ(result.iterations, 1);
}

/// The error at t = 1.5 of `Reactions` that start at t = 0.5.
template <class Element>
double error_of_reactions(int n_steps) {
  const auto exact_at = [](double t) {
    return [t](const Point<2>& /*x*/) { return Point<2>{1 / (1 + t * t), std::exp(std::sin(t))}; };
  };
  const auto cells = cells_of<Element>(ladder_mesh<2>("mixed"));
  LowStorageRungeKutta stepper(cells, physics(Reactions()));
  auto u = cells.create_vector();
  interpolate(cells.space(), exact_at(0.5), u);
  for (int i = 0; i < n_steps; ++i) stepper.step(u, 0.5 + 1.0 * i / n_steps, 1.0 / n_steps);
  Vector<double> exact(u.index_map());
  interpolate(cells.space(), exact_at(1.5), exact);
  return relative_distance(u, exact);
}

TEST(LowStorageRungeKutta, HasOrderFourWithDataThatDependsOnTime) {
  const double fine = error_of_reactions<Pair>(160);
  EXPECT_NEAR(std::log2(error_of_reactions<Pair>(80) / fine), 4, 0.1);
  EXPECT_LT(fine, 1e-10);
  EXPECT_LT((error_of_reactions<Pair::WithNumber<float>>(20)), 2e-5);
}

TEST(LowStorageRungeKutta, StepsEachFieldOfAMixedSpace) {
  const auto mesh = ladder_mesh<2>("hanging_periodic");
  const MixedSpace space(discontinuous_space(mesh, 1), discontinuous_space(mesh, 2, 2));
  const MatrixFree<MixedElement<DiscontinuousElement<2, 1>, Pair>> cells(space);
  auto u = rough_vector(space.index_map());
  auto decayed = u.block(0).clone();
  auto drifted = u.block(1).clone();
  constexpr double dt = 1e-3;
  LowStorageRungeKutta(cells, on_field<0>(MassKernel()), on_field<1>(physics(Drift())))
      .step(u, 0, dt);
  decayed.scale(std::exp(-dt));
  LowStorageRungeKutta(MatrixFree<Pair>(space.field(1)), physics(Drift())).step(drifted, 0, dt);
  EXPECT_LT(relative_distance(u.block(0), decayed), 1e-13);
  EXPECT_LT(relative_distance(u.block(1), drifted), 1e-13);
}

TEST(LowStorageRungeKutta, KeepsTheIntegralByItsOwnPointsOnCurvedCells) {
  const auto cells = cells_of<Pair>(ladder_mesh<2>("hanging_curved"));
  auto u = cells.create_vector();
  auto weights = cells.create_vector();
  u.fill(1);
  cells.cell_loop(MassKernel(), u, weights);
  u = rough_vector(u.index_map());
  const double before = weights.dot(u);
  // Without a term on the boundary, nothing flows through it.
  LowStorageRungeKutta stepper(cells, physics(Drift()));
  for (int i = 0; i < 10; ++i) stepper.step(u, i * 1e-3, 1e-3);
  EXPECT_NEAR(weights.dot(u), before, 1e-14 * before);
}

/// A rough state on a mesh that has hanging and periodic faces, and no boundary.
class DriftingState : public ::testing::Test {
 protected:
  void take_steps(Vector<double>& state, int count, double dt) {
    for (int i = 0; i < count; ++i) stepper.step(state, i * dt, dt);
  }

  MatrixFree<Pair> cells = cells_of<Pair>(ladder_mesh<2>("hanging_periodic"));
  LowStorageRungeKutta<double> stepper{cells, physics(Drift())};
  Vector<double> u = rough_vector(cells.space().index_map());
};

TEST_F(DriftingState, KeepsItsIntegralAndLosesEnergyAtTheEstimatedStep) {
  const Norms before = norms(cells.space(), u);
  take_steps(u, 100, stepper.stable_step(u));
  const Norms after = norms(cells.space(), u);
  EXPECT_THAT(after.integrals,
              ::testing::Pointwise(::testing::DoubleNear(1e-13), before.integrals));
  EXPECT_LT(after.l2_norm, 0.99 * before.l2_norm);
}

TEST_F(DriftingState, BlowsUpWithAnErrorAtTwiceTheEstimatedStep) {
  const double dt = 2 * stepper.stable_step(u);
  const auto start = u.clone();
  EXPECT_THAT(message_of<SolverError>([&] { take_steps(u, 2000, dt); }),
              HasSubstr("Take shorter steps"));
  EXPECT_THROW(stepper.stable_step(u), SolverError);
  u.copy_from(start);
  EXPECT_NO_THROW(take_steps(u, 1, dt / 2));
}

TEST_F(DriftingState, HasOneEstimateAtAnyScaleOfStateAndSource) {
  const double expected = stepper.stable_step(u);
  for (const double supply : {0.0, 1.0, 1e20})
    for (const double scale : {0.0, 1e-30, 1e30}) {
      auto state = u.clone();
      state.scale(scale);
      const double found = LowStorageRungeKutta(cells, physics(Drift{supply})).stable_step(state);
      EXPECT_NEAR(found / expected, 1, 0.05) << supply << " " << scale;
    }
  EXPECT_EQ(LowStorageRungeKutta(cells, load(Point<2>{1, 2})).stable_step(u), HUGE_VAL);
}

/// A law whose first component must stay positive, as a density must.
struct RootAndDecay {
  template <class U, class At>
  SUMAC_FUNCTION U source(const U& u, const At& /*at*/) const {
    return {-2 * sqrt(u[0]), -3 * u[1]};
  }
};

TEST_F(DriftingState, HasAnEstimateIfItsComponentsDifferInSize) {
  std::vector<double> entries = u.copy_to_host();
  for (std::size_t i = 0; i < entries.size(); ++i) entries[i] = i % 2 == 0 ? 1 : 1e10;
  u.copy_from_host(entries);
  EXPECT_NEAR(LowStorageRungeKutta(cells, physics(RootAndDecay())).stable_step(u), 2.9 / 3, 0.05);
}

TEST_F(DriftingState, RepeatsBitForBitWithoutAllocationsOrTransfers) {
  namespace tools = Kokkos::Tools::Experimental;
  auto again = u.clone();
  take_steps(again, 1, 1e-3);
  again.copy_from(u);
  take_steps(u, 3, 1e-3);

  // On a GPU, Kokkos reports an allocation of no bytes with each launch of teams.
  static std::uint64_t allocated_bytes;
  allocated_bytes = 0;
  const Log log;
  tools::set_allocate_data_callback([](Kokkos::Tools::SpaceHandle, const char*, const void*,
                                       std::uint64_t bytes) { allocated_bytes += bytes; });
  take_steps(again, 3, 1e-3);
  tools::set_allocate_data_callback(nullptr);

  EXPECT_EQ(allocated_bytes, 0U);
  EXPECT_EQ(log.event("time step").count, 3);
  EXPECT_EQ(log.event("time residual").count, 15);
  // Between ranks, face data may have to pass through the host.
  if (mpi::size(MPI_COMM_WORLD) == 1) {
    EXPECT_EQ(log.total().cpu_to_gpu_count + log.total().gpu_to_cpu_count, 0);
  }
  EXPECT_EQ(again.copy_to_host(), u.copy_to_host());
}

TEST_F(DriftingState, RefusesBadArguments) {
  const auto start = u.copy_to_host();
  for (const double dt : {0.0, -1.0, HUGE_VAL, std::nan("")})
    EXPECT_THAT(message_of<InputError>([&] { stepper.step(u, 0, dt); }), HasSubstr("dt is"));
  EXPECT_THAT(message_of<InputError>([&] { stepper.step(u, std::nan(""), 1); }),
              HasSubstr("time is"));
  EXPECT_THROW(stepper.stable_step(u, HUGE_VAL), InputError);
  Vector<double> other(discontinuous_space(cells.space().mesh(), 1).index_map());
  EXPECT_THAT(message_of<UsageError>([&] { stepper.step(other, 0, 1); }), HasSubstr("The state u"));
  EXPECT_THROW(stepper.stable_step(other), UsageError);
  EXPECT_THROW(InverseMass(cells).vmult(u, other), UsageError);
  EXPECT_THROW(InverseMass(cells).vmult(other, u), UsageError);
  EXPECT_EQ(u.copy_to_host(), start);
}

}  // namespace
}  // namespace sumac::testing
