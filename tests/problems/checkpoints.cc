// Runs in time that are resumed from checkpoint files.

#include <cmath>
#include <optional>

#include "io/checkpoint_support.h"
#include "sumac/sumac.h"
#include "support/repeats.h"

namespace sumac::testing {
namespace {

using Plate = MatrixFree<AnyElement<2>>;

struct RadiatingPlate {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto flux(const U& /*u*/, const Gradient& grad_u, const At& /*at*/) const {
    return 0.01 * grad_u;
  }

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto source(const U& u, const Gradient& /*grad_u*/, const At& at) const {
    return 3 * cos(4 * at.time()) * at.point()[1] - u * u * u;
  }
};

struct WarmingWall {
  SUMAC_FUNCTION double operator()(const Point<2>& x, double t) const {
    return std::sin(5 * t) * (1 + x[1]);
  }
};

Plate plate_on(const Mesh<2>& mesh) { return Plate({mesh, 2, dirichlet({"xmin"})}); }

/// A mesh whose coarsest level is large enough to be aggregated.
Mesh<2> with_hanging_nodes(MPI_Comm comm = MPI_COMM_WORLD) {
  auto mesh = Mesh<2>::box({0, 0}, {1, 1}, {9, 7}, {}, comm);
  mesh.refine_where([](const Point<2>& x) { return x[0] + x[1] < 0.3; });
  return mesh;
}

/// All that a program makes for one mesh. A file holds the velocity even if the scheme has none.
struct PlateRun {
  PlateRun(const Plate& plate, const TimeOptions& options, GlobalIndex max_direct_dofs = 5000)
      : has_velocity(options.scheme == TimeScheme::generalized_alpha),
        cells(plate),
        problem(MultigridOptions{4, 20, max_direct_dofs}, cells, physics(RadiatingPlate{})),
        stepper(problem, options) {
    problem.dirichlet_values.add(cells.space(), {}, WarmingWall());
  }

  std::vector<CheckpointItem> items() {
    const FunctionSpace<2>& space = cells.space();
    return {{"stepper", space, stepper}, {"u", space, u}, {"velocity", space, velocity}};
  }
  void save(const std::string& path) { save_checkpoint(path, cells.space().mesh(), items()); }
  void load(const Checkpoint& file) { file.load(cells.space().mesh(), items()); }

  /// Has the monitor save after so many further steps.
  void save_after(int n_steps, const std::string& path) {
    stepper.monitor = [this, n_steps, path](double, const Vector<double>&) mutable {
      if (--n_steps == 0) save(path);
    };
  }

  /// Returns the numbers of steps, rejected steps, Newton iterations and linear iterations.
  std::array<std::int64_t, 4> advance(double end) {
    const TimeResult r = has_velocity ? stepper.advance(u, velocity, end) : stepper.advance(u, end);
    EXPECT_EQ(r.failure, "");
    return {r.steps, r.rejected_steps, r.newton_iterations, r.linear_iterations};
  }

  bool has_velocity;
  Plate cells;
  TransientProblem problem;
  TimeStepper stepper;
  Vector<double> u = cells.create_vector();
  Vector<double> velocity = cells.create_vector();
};

TimeOptions controlled_steps() {
  TimeOptions options{TimeScheme::bogacki_shampine, /*step=*/0.1};
  options.relative_tolerance = options.absolute_tolerance = 1e-3;
  return options;
}

using ResumeFromFile = CheckpointTest;

TEST_F(ResumeFromFile, GivesTheSameBitsWithMultigridOnHangingNodes) {
  const std::pair<TimeOptions, GlobalIndex> cases[] = {
      {{TimeScheme::bdf2, 0.05}, 0},
      {{TimeScheme::generalized_alpha, 0.05}, 5000},
      {controlled_steps(), 5000}};
  for (const auto& [options, max_direct_dofs] : cases) {
    SCOPED_TRACE(static_cast<int>(options.scheme));
    PlateRun first(plate_on(with_hanging_nodes()), options, max_direct_dofs);
    first.save_after(2, path);
    const Log log;
    const auto counts = first.advance(0.2);
    const bool is_implicit = options.relative_tolerance == 0;
    EXPECT_EQ(log.event("Multigrid set-up").count, is_implicit ? 2 : 0);
    EXPECT_EQ(log.event("algebraic levels").count > 0, max_direct_dofs == 0);

    const Checkpoint file(path);
    PlateRun second(plate_on(file.mesh<2>()), options, max_direct_dofs);
    second.load(file);
    EXPECT_LT(second.stepper.time(), 0.2);
    expect_repeated_counts(second.advance(0.2), counts);
    expect_repeated(second.u.copy_to_host(), first.u.copy_to_host());
    expect_repeated(second.velocity.copy_to_host(), first.velocity.copy_to_host());
  }
}

/// Adapts the mesh to the solution, and makes all anew on it.
void adapt_run(std::optional<PlateRun>& run, TimeOptions options) {
  const FunctionSpace<2> space = run->cells.space();
  Vector<double> u = std::move(run->u);
  const Plate cells =
      adapt(run->cells, mark_cells(space.mesh(), kelly_indicator(space, u), 0.5, 0.01), u);
  options.start_time = run->stepper.time();
  run.emplace(cells, options);
  run->u = std::move(u);
}

TEST_F(ResumeFromFile, GivesTheSameBitsWhileTheMeshIsAdapted) {
  const TimeOptions options{TimeScheme::bdf2, 0.05};
  // The first file is from just after an adaptation, and the second from a step later.
  std::optional<PlateRun> first;
  first.emplace(plate_on(Mesh<2>::box({0, 0}, {1, 1}, {3, 3})), options);
  const auto finish = [&](std::optional<PlateRun>& run) {
    run->advance(0.2);
    adapt_run(run, options);
    return run->advance(0.3);
  };
  first->advance(0.1);
  adapt_run(first, options);
  first->save(path);
  first->save_after(1, other_path);
  const auto counts = finish(first);
  EXPECT_GT(first->cells.space().mesh().n_cells(), 12);

  for (const std::string& name : {path, other_path}) {
    const Checkpoint file(name);
    std::optional<PlateRun> second;
    second.emplace(plate_on(file.mesh<2>()), options);
    second->load(file);
    if (name == path) second->save_after(1, folder / "third.h5");
    expect_repeated_counts(finish(second), counts);
    expect_repeated(second->u.copy_to_host(), first->u.copy_to_host());
  }
}

TEST_F(ResumeFromFile, AgreesToTheSolversToleranceOnOtherRanks) {
  // The last rank resumes alone, and the others together.
  const int rank = mpi::rank(MPI_COMM_WORLD);
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank + 1 == mpi::size(MPI_COMM_WORLD) ? 1 : 0, rank, &part);
  for (const TimeScheme scheme : {TimeScheme::bdf2, TimeScheme::generalized_alpha}) {
    PlateRun first(plate_on(with_hanging_nodes()), {scheme, 0.05});
    first.save_after(2, path);
    const std::int64_t steps = first.advance(0.2)[0];
    const double expected = l2_norm(first.cells.space(), first.u);

    const Checkpoint file(path, part);
    PlateRun second(plate_on(file.mesh<2>()), {scheme, 0.05});
    second.load(file);
    EXPECT_EQ(second.advance(0.2)[0], steps);
    EXPECT_NEAR(l2_norm(second.cells.space(), second.u), expected, 1e-8 * expected);

    // A run that had lost its history would be much further off.
    PlateRun restarted(second.cells, {scheme, 0.05, /*start_time=*/0.1});
    file.load(restarted.cells.space().mesh(),
              {{"u", restarted.cells.space(), restarted.u},
               {"velocity", restarted.cells.space(), restarted.velocity}});
    restarted.advance(0.2);
    EXPECT_GT(std::abs(l2_norm(restarted.cells.space(), restarted.u) - expected), 1e-7 * expected);
  }
  MPI_Comm_free(&part);
}

TEST_F(ResumeFromFile, ProblemsTakeUpTheCoefficientsOfStockForms) {
  const Plate plate = plate_on(with_hanging_nodes());
  const FunctionSpace<2>& space = plate.space();
  auto u = plate.create_vector();
  interpolate(
      space, [](const Point<2>& x) { return x[0] * x[1]; }, u);
  const auto residuals = [&](double slope, bool saves) {
    const auto k = plate.tabulate([slope](const Point<2>& x) { return 1 + slope * x[0]; });
    NonlinearProblem steady(WithJacobi(), plate, laplace(k));
    TransientProblem transient(WithJacobi(), plate, laplace(k));
    TimeStepper stepper(transient, {TimeScheme::bdf2, 0.1});
    const std::vector<CheckpointItem> items{
        {"steady", space, steady}, {"stepper", space, stepper}, {"k", k}};
    if (saves)
      save_checkpoint(path, space.mesh(), items);
    else
      Checkpoint(path).load(space.mesh(), items);
    auto r = plate.create_vector();
    steady.residual(r, u);
    const double first = r.l2_norm();
    transient.residual(r, 0, u);
    return std::vector{first, r.l2_norm()};
  };
  const auto expected = residuals(3, true);
  expect_repeated(residuals(1, false), expected);
}

TEST_F(ResumeFromFile, NamesTheFileAndTheItemOfAnotherEquation) {
  const Plate plate = plate_on(Mesh<2>::box({0, 0}, {1, 1}, {2, 2}));
  PlateRun(plate, {TimeScheme::bdf2, 0.1}).save(path);
  PlateRun wave(plate, {TimeScheme::generalized_alpha, 0.1});
  EXPECT_THAT(message_of<InputError>([&] { wave.load(Checkpoint(path)); }),
              ::testing::ContainsRegex("first.h5.*stepper.*such as sdirk2"));
}

}  // namespace
}  // namespace sumac::testing
