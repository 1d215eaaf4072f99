#include "coupled/matrix_checks.h"
#include "sumac/matrix_free/cell_team.h"
#include "sumac/operators/helmholtz.h"
#include "support/simplex_meshes.h"

namespace sumac::testing {
namespace {

/// (k u + grad p) . v + (grad u - 2 p I) : grad v + (u_0 + 3 p) q + (u + grad p) . grad q. The
/// factor k takes a detour through the scratch.
struct DarcyLikeKernel {
  static constexpr int scratch_per_point = 1;

  template <class Cell, class Source, class Target, class Data>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source src, Target dst, Data k) const {
    const CellTeam team(cell);
    const auto copy_of_k = team.scratch(team.n_points);
    team.copy(copy_of_k, team.view(k));
    FEEvaluation u(field_of<0>(cell));
    FEEvaluation p(field_of<1>(cell));
    p.read_dof_values(src);
    u.read_dof_values(src);
    p.evaluate(values | gradients);
    u.evaluate(values | gradients);
    cell.for_each_q_point([&](auto q) {
      const auto velocity = u.get_value(q);
      const auto pressure = p.get_value(q);
      const auto slope = p.get_gradient(q);
      u.submit_value(copy_of_k(q.index) * velocity + slope, q);
      u.submit_gradient(u.get_gradient(q) - diagonal_matrix<Cell::dim>(2 * pressure), q);
      p.submit_value(velocity[0] + 3 * pressure, q);
      p.submit_gradient(velocity + slope, q);
    });
    u.integrate(values | gradients);
    p.integrate(values | gradients);
    p.distribute_local_to_global(dst);
    u.distribute_local_to_global(dst);
  }
};

/// (u + p n) . v + (2 u . n + 3 p) q
struct PorousWallKernel {
  template <class Face, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Face& face, Source src, Target dst) const {
    FEFaceEvaluation u(field_of<0>(face));
    FEFaceEvaluation p(field_of<1>(face));
    u.read_dof_values(src);
    p.read_dof_values(src);
    u.evaluate(values);
    p.evaluate(values);
    face.for_each_q_point([&](auto q) {
      const auto velocity = u.get_value(q);
      const auto pressure = p.get_value(q);
      u.submit_value(velocity + pressure * face.normal(q), q);
      p.submit_value(2 * dot(velocity, face.normal(q)) + 3 * pressure, q);
    });
    u.integrate(values);
    p.integrate(values);
    u.distribute_local_to_global(dst);
    p.distribute_local_to_global(dst);
  }
};

template <int dim>
Jet<dim> darcy_like(const CoupledPoint<dim>& at, const Jet<dim>& u) {
  Jet<dim> v = u;
  for (int c = 0; c < dim; ++c) {
    v.values[c] = wavy(at.x) * u.values[c] + u.gradients[dim][c];
    v.gradients[c][c] -= 2 * u.values[dim];
    v.gradients[dim][c] += u.values[c];
  }
  v.values[dim] = u.values[0] + 3 * u.values[dim];
  return v;
}

template <int dim>
Jet<dim> porous_wall(const CoupledPoint<dim>& at, const Jet<dim>& u) {
  Jet<dim> v;
  v.values[dim] = 3 * u.values[dim];
  for (int c = 0; c < dim; ++c) {
    v.values[c] = u.values[c] + u.values[dim] * at.normal[c];
    v.values[dim] += 2 * u.values[c] * at.normal[c];
  }
  return v;
}

template <class Mixed>
void expect_all_matrices(const Mesh<Mixed::dim>& mesh, const MatrixFreeOptions& options = {},
                         double allowed = tolerance<double>()) {
  constexpr int dim = Mixed::dim;
  // The pressure is Dirichlet on another group than the velocity.
  const auto groups = mesh.boundary_names();
  const MixedSpace space(
      taylor_hood_space(mesh).field(0),
      FunctionSpace<dim>(mesh, 1, groups.size() < 2 ? Dirichlet{} : dirichlet({groups.back()})));
  const CoupledReference<dim> reference(space);
  const MatrixFree<Mixed> matrix_free(space, options);
  expect_flow_matrices(matrix_free, reference, allowed);
  const Operator kernels(matrix_free, boundary_term({}, PorousWallKernel()),
                         cell_term(DarcyLikeKernel(), coefficient(wavy)));
  expect_equal(kernels, reference, {darcy_like<dim>, porous_wall<dim>}, allowed);
}

class CoupledLadder : public ::testing::TestWithParam<std::string> {};

TEST_P(CoupledLadder, HasTheMatricesOfDealii) {
  const double allowed = tolerance<double>(GetParam());
  expect_all_matrices<TaylorHood<2>>(ladder_mesh<2>(GetParam()), {}, allowed);
  expect_all_matrices<TaylorHood<3>>(ladder_mesh<3>(GetParam()), {}, allowed);
}

INSTANTIATE_TEST_SUITE_P(, CoupledLadder, ::testing::ValuesIn(ladder_names(2)), parameter_as_name);

TEST(CoupledMatrix, IsThatOfDealiiOnSimplices) {
  const auto sheared = [](auto mesh) {
    mesh.transform([](auto x) {
      x[0] += 0.3 * x[1] * (1 + x[0]);
      return x;
    });
    return mesh;
  };
  expect_all_matrices<SimplexTaylorHood<2>>(sheared(simplex_box<2>(1)));
  expect_all_matrices<SimplexTaylorHood<2>>(sheared(simplex_box<2>(4)));
  expect_all_matrices<SimplexTaylorHood<3>>(sheared(simplex_box<3>(2)));
}

TEST(CoupledMatrix, IsTheSameWithEachOption) {
  using Options = MatrixFreeOptions;
  for (const auto option : {&Options::use_coloring, &Options::classify_cells,
                            &Options::overlap_communication, &Options::zero_lazily}) {
    Options options;
    options.*option = !(options.*option);
    for (const char* name : {"mixed", "hanging_periodic"})
      expect_all_matrices<TaylorHood<2>>(ladder_mesh<2>(name), options);
  }
}

TEST(CoupledMatrix, IsThatOfDealiiInSinglePrecision) {
  const auto space = taylor_hood_space(ladder_mesh<2>("hanging_curved"));
  using Single = MixedElement<Element<2, 2, 2, 3, float>, Element<2, 1, 1, 2, float>>;
  expect_stokes_matrix(MatrixFree<Single>(space), CoupledReference<2>(space));
}

TEST(CoupledMatrix, IsThatOfDealiiOnATwistedRing) {
  const auto space = taylor_hood_space(ladder_mesh<3>("twisted_ring"));
  expect_stokes_matrix(MatrixFree<TaylorHood<3>>(space), CoupledReference<3>(space));
}

// From degree 3 on, the order of an edge's or a face's nodes depends on its orientation.
TEST(CoupledMatrix, IsThatOfDealiiForCubicVelocitiesOnRotatedFaces) {
  const auto space = taylor_hood_space(ladder_mesh<3>("hanging_rotated"), 3);
  expect_stokes_matrix(MatrixFree<TaylorHood<3, 3>>(space), CoupledReference<3>(space));
}

/// A scalar s, a vector w, and a scalar t.
struct ThreeFieldLaw {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto flux(const U& u, const Gradient& grad, const At& at) const {
    const auto& [s, w, t] = u;
    const auto& [grad_s, grad_w, grad_t] = grad;
    return PerField{(2 + t) * grad_s, at.coefficient() * grad_w + diagonal_matrix<2>(s),
                    grad_t + 3 * w};
  }

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION auto source(const U& u, const Gradient& grad, const At& /*at*/) const {
    const auto& [s, w, t] = u;
    return PerField{NoTerm(), t * w, -dot(w, grad.template get<0>())};
  }
};

/// The derivative of `ThreeFieldLaw`, with a mass of 4 on t.
Jet<2> three_field_jacobian(const CoupledPoint<2>& at, const Jet<2>& u) {
  const Jet<2>& state = at.state;
  Jet<2> v;
  v.gradients[0] = (2 + state.values[3]) * u.gradients[0] + u.values[3] * state.gradients[0];
  v.gradients[3] = u.gradients[3];
  v.values[3] = 4 * u.values[3];
  for (int d = 0; d < 2; ++d) {
    const int w = 1 + d;
    v.gradients[w] = wavy(at.x) * u.gradients[w];
    v.gradients[w][d] += u.values[0];
    v.gradients[3][d] += 3 * u.values[w];
    v.values[w] = -state.values[3] * u.values[w] - u.values[3] * state.values[w];
    v.values[3] += u.values[w] * state.gradients[0][d] + state.values[w] * u.gradients[0][d];
  }
  return v;
}

TEST(CoupledMatrix, IsThatOfDealiiForALawOfThreeFields) {
  using Three = MixedElement<Element<2, 1>, Element<2, 3, 2>, Element<2, 2>>;
  for (const std::string& name : ladder_names(2)) {
    SCOPED_TRACE(name);
    const auto mesh = ladder_mesh<2>(name);
    const MixedSpace space(ladder_space<Element<2, 1>>(name), taylor_hood_space(mesh, 3).field(0),
                           FunctionSpace<2>(mesh, 2));
    const auto state = random_state(space.index_map());
    const Operator J(MatrixFree<Three>(space), on_field<2>(mass(4.0)),
                     jacobian(physics(ThreeFieldLaw(), coefficient(wavy)), state));
    expect_equal(J, CoupledReference<2>(space), {three_field_jacobian}, tolerance<double>(name));
  }
}

struct KeepPressure {
  static constexpr int flops_per_point = 1000;

  template <class Cell, class Source, class Data>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source u, Data pressure) const {
    FEEvaluation p(field_of<1>(cell));
    p.read_dof_values_plain(u);
    p.evaluate(values);
    cell.for_each_q_point([&](auto q) { pressure.set(q, 0, p.get_value(q)); });
  }
};

TEST(CoupledKernel, RunsInEachKindOfLoop) {
  const MatrixFree<TaylorHood<2>> matrix_free(taylor_hood_space(ladder_mesh<2>("hanging")));
  const auto src = random_state(matrix_free.space().index_map());
  const auto k = matrix_free.tabulate(wavy);
  auto looped = src.clone();
  matrix_free.cell_loop(DarcyLikeKernel(), src, looped, k);
  Boundary(matrix_free).face_loop(PorousWallKernel(), src, looped);
  auto expected = matrix_free.create_vector();
  Operator(matrix_free, cell_term(DarcyLikeKernel(), k), boundary_term({}, PorousWallKernel()))
      .vmult(expected, src);
  matrix_free.zero_constrained(expected);
  EXPECT_LE(relative_difference(looped, expected.copy_to_host()), tolerance<double>());

  looped.block(1).fill(3);
  const Log log;
  matrix_free.for_each(KeepPressure(), looped, k);
  const double flops = log.event("cell_loop").flops;
  const double n_points = k.copy_to_host().size();
  EXPECT_EQ(flops > 1000 * n_points, n_points > 0) << "the sweeps count too";
  EXPECT_LE(flops, 1020 * n_points);
  EXPECT_NEAR(k.min(), 3, 1e-14);
  EXPECT_NEAR(k.max(), 3, 1e-14);
}

}  // namespace
}  // namespace sumac::testing
