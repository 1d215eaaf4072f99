#include "coupled/flow_iterations.h"
#include "coupled/spaces.h"
#include "sumac/fields/interpolate.h"

namespace sumac::testing {
namespace {

using ::testing::HasSubstr;
using Planar = MatrixFree<TaylorHood<2>>;

Mesh<2> strip(int length, int n_refinements) {
  auto mesh = Mesh<2>::box({0, 0}, {1.0 * length, 1}, {length, 1});
  mesh.refine(n_refinements);
  return mesh;
}

Planar cavity(int n_refinements) {
  return Planar(flow_space(strip(1, n_refinements), dirichlet_everywhere()));
}

Planar channel(int length, int n_refinements) {
  return Planar(flow_space(strip(length, n_refinements), dirichlet_except({"xmax"})));
}

/// A vortex in the unit square, whose largest speed is one.
Vector<double> vortex(const Planar& matrix_free) {
  auto u = matrix_free.create_vector();
  const auto velocity = [](const Point<2>& x) {
    const auto part = [](double a, double b) {
      return std::pow(std::sin(M_PI * a), 2) * std::sin(2 * M_PI * b);
    };
    return Point<2>{part(x[0], x[1]), -part(x[1], x[0])};
  };
  interpolate(matrix_free.space().field(0), velocity, u.block(0));
  return u;
}

TEST(FlowPreconditioner, TakesAsManyIterationsOnEachMesh) {
  for (const auto stress : {ViscousStress::laplace, ViscousStress::symmetric})
    for (const int n_refinements : {3, 5})
      EXPECT_LE(flow_iterations(cavity(n_refinements), stokes(1.0, stress)), 22);
}

TEST(FlowPreconditioner, CopesWithAnyUnits) {
  for (const double size : {1e-6, 1e6}) {
    auto mesh = Mesh<2>::box({0, 0}, {size, size}, {1, 1});
    mesh.refine(4);
    const Planar matrix_free(flow_space(mesh, dirichlet_everywhere()));
    for (const double viscosity : {1e-3 * size, 1e20})
      EXPECT_LE(flow_iterations(matrix_free, stokes(viscosity)), 25) << size << ", " << viscosity;
  }
  EXPECT_LE(flow_iterations(cavity(4), stokes(1e-6)), 35);
}

TEST(FlowPreconditioner, CopesWithLongChannels) {
  EXPECT_LE(flow_iterations(channel(64, 1), stokes()), 25);
}

TEST(FlowPreconditioner, CopesWithConstraintsAndCurvedCells) {
  auto curved = ladder_mesh<2>("hanging_curved");
  curved.refine(1);
  EXPECT_LE(flow_iterations(Planar(taylor_hood_space(curved)), stokes()), 25);

  auto periodic = Mesh<2>::box({0, 0}, {2, 1}, {8, 4}, {true, false});
  periodic.refine_where([](const Point<2>& x) { return x[0] + x[1] < 1; });
  periodic.refine(1);
  for (const auto& walls : {dirichlet({"ymin"}), dirichlet({"ymin"}) + dirichlet({"ymax"}, {1})})
    EXPECT_LE(flow_iterations(Planar(flow_space(periodic, walls)), stokes()), 25);

  auto mesh = strip(1, 4);
  mesh.add_node_group("corner", [](const Point<2>& x) { return norm(x) < 1e-9; });
  const MixedSpace pinned(FunctionSpace<2>(mesh, 2, 2, dirichlet_everywhere()),
                          FunctionSpace<2>(mesh, 1, dirichlet({"corner"})));
  EXPECT_LE(flow_iterations(Planar(pinned), stokes()), 35);
}

TEST(FlowPreconditioner, CopesWithAViscosityThatVariesByTenThousand) {
  const Planar matrix_free = cavity(4);
  const auto iterations = [&](const auto& viscosity) {
    return flow_iterations(matrix_free, stokes(matrix_free.tabulate(viscosity)));
  };
  for (const double contrast : {1e4, 1e-4}) {
    EXPECT_LE(iterations([&](const Point<2>& x) { return std::pow(contrast, x[0]); }), 30);
    EXPECT_LE(iterations([&](const Point<2>& x) {
                return std::max(std::abs(x[0] - 0.375), std::abs(x[1] - 0.625)) < 0.125 ? contrast
                                                                                        : 1;
              }),
              30);
  }
}

TEST(FlowPreconditioner, FactorizesIfTheViscosityJumpsWithinCells) {
  const Planar matrix_free = cavity(4);
  MultigridOptions options;
  options.max_direct_dofs = 1000;
  for (const double interface : {0.5, 0.52}) {
    const auto viscosity = [&](const Point<2>& x) { return x[0] < interface ? 1e4 : 1; };
    const auto form = stokes(matrix_free.tabulate(viscosity));
    const FlowPreconditioner preconditioner(options, matrix_free, form);
    EXPECT_EQ(preconditioner.is_direct(), interface > 0.5);
    EXPECT_LE(iterations_with(matrix_free, Operator(matrix_free, form), preconditioner), 30);
  }
}

TEST(FlowPreconditioner, FollowsAFieldInAnUpdate) {
  const Planar matrix_free = cavity(4);
  const FunctionSpace<2>& scalar = matrix_free.space().field(1);
  Vector<double> viscosity(scalar.index_map());
  viscosity.fill(1);
  const auto form = stokes(coefficient(scalar, viscosity));
  FlowPreconditioner preconditioner(iterative_options(), matrix_free, form);
  interpolate(
      scalar, [](const Point<2>& x) { return std::pow(1e4, x[1]); }, viscosity);
  preconditioner.update();
  EXPECT_LE(iterations_with(matrix_free, Operator(matrix_free, form), preconditioner), 30);
}

TEST(FlowPreconditioner, CopesWithAnyPoissonRatio) {
  auto membrane = Mesh<2>::cube();
  membrane.transform([](const Point<2>& x) {
    return Point<2>{48 * x[0], 44 * x[0] + x[1] * (44 - 28 * x[0])};
  });
  membrane.refine(3);
  for (const auto& mesh : {membrane, strip(30, 1)}) {
    const Planar matrix_free(flow_space(mesh, dirichlet({"xmin"})));
    for (const double nu : {-0.5, 0.3, 0.5})
      EXPECT_LE(flow_iterations(matrix_free, mixed_elasticity(0.5 / (1 + nu), 3 - 6 * nu)), 52);
  }
}

TEST(FlowPreconditioner, CopesWithAnyTimeStep) {
  for (const Planar& matrix_free : {cavity(4), channel(4, 3)}) {
    double shift = 0;
    const auto u = matrix_free.create_vector();
    const auto form = detail::add_mass(jacobian(navier_stokes(1.0), u), std::cref(shift), 2.0);
    FlowPreconditioner preconditioner(iterative_options(), matrix_free, form);
    for (const double step : {1e3, 1e-3, 1e-12}) {
      shift = 1 / step;
      preconditioner.update();
      EXPECT_LE(iterations_with(matrix_free, Operator(matrix_free, form), preconditioner), 25);
    }
  }
}

TEST(FlowPreconditioner, IncludesTheFormsOnTheVelocity) {
  const Planar matrix_free = channel(2, 3);
  const std::vector friction{on_field<0>(mass(1e6))};
  EXPECT_LE(flow_iterations(matrix_free, friction, stokes()), 30);
}

TEST(FlowPreconditioner, IteratesOnModerateConvection) {
  const Planar matrix_free = cavity(4);
  const auto u = vortex(matrix_free);
  const auto form = jacobian(navier_stokes(0.02), u);
  EXPECT_LE(flow_iterations(matrix_free, detail::add_mass(form, 0.0, 1.0)), 55);
  // At a Courant number of a half, the Reynolds number does not matter.
  const auto inviscid = jacobian(navier_stokes(1e-5), u);
  EXPECT_LE(flow_iterations(matrix_free, detail::add_mass(inviscid, 64.0, 1.0)), 30);
}

TEST(FlowPreconditioner, FactorizesOnlyWhileConvectionDominates) {
  const Planar matrix_free = cavity(4);
  auto u = matrix_free.create_vector();
  const auto form = detail::add_mass(jacobian(navier_stokes(1e-3), u), 0.0, 1.0);
  MultigridOptions options;
  options.max_direct_dofs = 1000;
  FlowPreconditioner preconditioner(options, matrix_free, form);
  for (const double speed : {1.0, 0.01}) {
    EXPECT_EQ(preconditioner.is_direct(), speed < 1);
    u.scale_and_add(0, speed, vortex(matrix_free));
    preconditioner.update();
    EXPECT_LE(iterations_with(matrix_free, Operator(matrix_free, form), preconditioner),
              speed == 1 ? 2 : 35);
  }
  EXPECT_FALSE(preconditioner.is_direct());

  u.scale(100);
  options.max_direct_dofs = 5;
  EXPECT_FALSE(FlowPreconditioner(options, matrix_free, form).is_direct());
  EXPECT_TRUE(FlowPreconditioner(matrix_free, stokes()).is_direct()) << "as it is small";
}

TEST(FlowPreconditioner, TakesTheNullSpaceOfAPeriodicBox) {
  auto mesh = Mesh<2>::box({0, 0}, {1, 1}, {2, 2}, {true, true});
  mesh.refine(3);
  const Planar matrix_free(flow_space(mesh, {}));
  std::vector<Vector<double>> modes;
  for (int c = 0; c < 3; ++c) {
    Vector<double>& mode = modes.emplace_back(matrix_free.create_vector());
    const auto translation = [c](const Point<2>&) {
      return Point<2>{c == 0 ? 1.0 : 0.0, c == 1 ? 1.0 : 0.0};
    };
    interpolate(matrix_free.space().field(0), translation, mode.block(0));
    mode.block(1).fill(c == 2 ? 1 : 0);
    matrix_free.zero_constrained(mode);
  }
  MultigridOptions options = iterative_options();
  options.null_space = NullSpace<double>(std::move(modes));
  GMRES<double> gmres({/*relative_tolerance=*/1e-8});
  gmres.flexible = true;
  gmres.null_space = options.null_space;
  auto x = matrix_free.create_vector();
  const auto result = gmres.solve(Operator(matrix_free, stokes()), x, stirring(matrix_free),
                                  FlowPreconditioner(options, matrix_free, stokes()));
  EXPECT_TRUE(result.converged());
  EXPECT_LE(result.iterations, 25);
}

TEST(FlowPreconditioner, IsTheIdentityOnConstrainedRows) {
  const Planar matrix_free(taylor_hood_space(ladder_mesh<2>("hanging")));
  auto constrained = matrix_free.create_vector();
  constrained.fill(2);
  auto free = constrained.clone();
  matrix_free.zero_constrained(free);
  constrained.add(-1, free);
  MultigridOptions options;
  options.max_direct_dofs = 0;
  auto result = matrix_free.create_vector();
  FlowPreconditioner(options, matrix_free, stokes()).vmult(result, constrained);
  result.add(-1, constrained);
  EXPECT_EQ(result.max_norm(), 0);
}

TEST(FlowPreconditioner, RefusesBadInput) {
  const Planar matrix_free = cavity(1);
  EXPECT_THAT(message_of<InputError>([&] { FlowPreconditioner(matrix_free, stokes(0.0)); }),
              HasSubstr("must be positive"));
  EXPECT_THAT(
      message_of<InputError>([&] { FlowPreconditioner(matrix_free, mixed_elasticity(1.0, -1.0)); }),
      HasSubstr("compressibility"));
  const FlowPreconditioner preconditioner(matrix_free, stokes());
  auto x = matrix_free.create_vector();
  EXPECT_THAT(message_of<UsageError>([&] { preconditioner.vmult(x, x); }), HasSubstr("different"));
  EXPECT_THAT(message_of<UsageError>([&] { preconditioner.vmult(x, x.block(0).clone()); }),
              HasSubstr("The input of FlowPreconditioner"));
}

}  // namespace
}  // namespace sumac::testing
