// Files that earlier versions of sumac wrote. They must open for ever, so none is ever replaced.

#include "checkpoint_support.h"
#include "discontinuous/rough_fields.h"
#include "sumac/matrix_free/matrix_free.h"
#include "sumac/problems/nonlinear_problem.h"
#include "sumac/solvers/time_stepper.h"

namespace sumac {
namespace {

/// du/dt + u = 0 or u'' + u = 0, entry by entry.
class Decay final : public TimeProblem {
 public:
  void residual(Vector<double>& r, double /*time*/, const Vector<double>& u) override {
    r.copy_from(u);
  }
  void mass(Vector<double>& m, const Vector<double>& u) override { m.copy_from(u); }
  MassMatrix mass_matrix() override { return {identity_, {}, /*is_diagonal=*/true}; }
  OperatorRef<double> linearize(double /*time*/, const Vector<double>& /*u*/,
                                double shift) override {
    factor_ = 1 + shift;
    return *this;
  }
  void vmult(Vector<double>& dst, const Vector<double>& src) const {
    dst.scale_and_add(0, factor_, src);
  }

 private:
  struct Identity {
    static void vmult(Vector<double>& dst, const Vector<double>& src) { dst.copy_from(src); }
  };

  Identity identity_;
  double factor_ = 1;
};

Point<3> shear(const Point<3>& x) { return {x[0], x[1] + 0.2 * x[2] * x[2], x[2]}; }

/// Periodic, curved, with hanging nodes and with added groups.
Mesh<3> mesh_of_version_1() {
  auto mesh = Mesh<3>::box({0, 0, 0}, {2, 1, 1}, {2, 1, 1}, {true, false, false});
  mesh.transform(shear, 2);
  mesh.refine_where([](const Point<3>& x) { return x[0] < 1; });
  mesh.add_material("low", [](const Point<3>& x) { return x[2] < 0.3; });
  mesh.add_boundary_group("patch", [](const Point<3>& x) { return x[0] < 0.3 && x[2] > 0.9; });
  return mesh;
}

TEST(CheckpointVersions, One) {
  const Mesh<3> made = mesh_of_version_1();
  const auto where = [](const Point<3>& x) { return x; };
  const Checkpoint checkpoint(testing::data_file("checkpoints/version_1.h5"));
  const auto mesh = checkpoint.mesh<3>();
  EXPECT_EQ(mesh.n_cells(), 9);
  EXPECT_EQ(mesh.boundary_names(), made.boundary_names());
  EXPECT_THAT(mesh.measures().materials, ::testing::ElementsAre(::testing::DoubleNear(0.5, 1e-13)));
  EXPECT_NEAR(mesh.measures().boundaries.back(), 0.5, 1e-13);
  EXPECT_EQ(checkpoint.mesh(made).n_cells(), 9);

  const FunctionSpace<3> space(mesh, 3, 2);
  const MatrixFree<Element<3, 1>> cells(FunctionSpace<3>(mesh, 1));
  const auto points = cells.create_point_data(3);
  Vector<double> u(space.index_map());
  Decay decay;
  TimeStepper stepper(decay, {TimeScheme::bdf2, 0.25});
  double load = 0;
  std::string note;
  checkpoint.load(mesh, {{"u", space, u},
                         {"points", points},
                         {"stepper", space, stepper},
                         {"load", load},
                         {"note", note}});
  EXPECT_EQ(load, 0.1);
  EXPECT_EQ(note, "two steps");
  EXPECT_THAT(points.copy_to_host(), ::testing::Pointwise(::testing::DoubleNear(1e-13),
                                                          cells.tabulate(where).copy_to_host()));

  // The run had started from this field. Without its history, BDF2 would go on otherwise.
  Vector<double> unbroken = testing::uneven_field(space);
  EXPECT_EQ(TimeStepper(decay, {TimeScheme::bdf2, 0.25}).advance(unbroken, 1).steps, 4);
  EXPECT_EQ(stepper.time(), 0.5);
  EXPECT_EQ(stepper.advance(u, 1).steps, 4);
  u.add(-1, unbroken);
  EXPECT_LT(u.max_norm(), 1e-12);
}

template <class Number>
void expect_near(const Vector<Number>& loaded, const Vector<double>& expected,
                 double allowed = 1e-12) {
  auto difference = expected.clone();
  difference.copy_from(loaded);
  difference.add(-1, expected);
  EXPECT_LT(difference.max_norm(), allowed);
}

/// Loads an item that has the positions of the quadrature points.
template <int dim, class Domain>
void expect_positions(const Checkpoint& checkpoint, const Mesh<dim>& mesh, const char* name,
                      const Domain& domain) {
  const auto loaded = domain.create_point_data(dim);
  checkpoint.load(mesh, {{name, loaded}});
  const auto expected = domain.tabulate([](const Point<dim>& x) { return x; });
  EXPECT_THAT(loaded.copy_to_host(),
              ::testing::Pointwise(::testing::DoubleNear(1e-13), expected.copy_to_host()))
      << name;
}

/// The cells of a disk are turned against each other. Some of them hang.
Mesh<2> disk_of_version_1() {
  auto mesh = Mesh<2>::ball({1, 2}, 0.5, 2);
  mesh.refine_where([](const Point<2>& x) { return x[0] > 1.1; });
  mesh.add_node_group("pins", [](const Point<2>& x) { return x[0] < 0.8; });
  return mesh;
}

MixedSpace<2> mixed_space_on(const Mesh<2>& mesh) {
  return {FunctionSpace<2>(mesh, 3, 2), discontinuous_space(mesh, 1, 2)};
}

/// The second field jumps at the faces of most cells.
Vector<double> mixed_field(const MixedSpace<2>& space) {
  Vector<double> u(space.index_map());
  u.block(0).copy_from(testing::uneven_field(space.field(0)));
  u.block(1).copy_from(testing::rough_field(space.field(1)));
  return u;
}

TEST(CheckpointVersions, OneWithDiscontinuousFieldsOnADisk) {
  const Checkpoint checkpoint(testing::data_file("checkpoints/version_1_disk.h5"));
  const auto mesh = checkpoint.mesh<2>();
  EXPECT_EQ(mesh.n_cells(), 8);
  EXPECT_EQ(mesh.node_group_names(), std::vector<std::string>{"pins"});
  auto refined = mesh;
  auto made = disk_of_version_1();
  for (Mesh<2>* one : {&refined, &made}) one->refine();
  EXPECT_NEAR(refined.measures().volume, made.measures().volume, 1e-13);

  const MixedSpace<2> space = mixed_space_on(mesh);
  Vector<double> mixed(space.index_map());
  Vector<float> in_float(space.field(1).index_map());
  std::vector<double> list;
  checkpoint.load(mesh,
                  {{"mixed", space, mixed}, {"float", space.field(1), in_float}, {"list", list}});
  const auto expected = mixed_field(space);
  expect_near(mixed, expected);
  expect_near(in_float, expected.block(1), 1e-6);
  EXPECT_EQ(list, (std::vector{1.5, -2.0}));

  const MatrixFree<DiscontinuousElement<2, 1, 2>> cells(space.field(1));
  expect_positions(checkpoint, mesh, "walls", Boundary(cells));
  expect_positions(checkpoint, mesh, "faces", InteriorFaces(cells));
}

constexpr TimeOptions oscillation{TimeScheme::generalized_alpha, 0.25};
constexpr TimeOptions controlled{TimeScheme::bogacki_shampine, 0.01, 0, 0.5, 1e-4};

struct EmptyKernel {
  template <class Cell, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Cell& /*cell*/, Source /*src*/, Target /*dst*/) const {}
};

// The mesh is from a file of curved triangles, which were split.
TEST(CheckpointVersions, OneWithSolvers) {
  const Checkpoint checkpoint(testing::data_file("checkpoints/version_1_solvers.h5"));
  const auto mesh = checkpoint.mesh<2>();
  const auto made = Mesh<2>::read(testing::data_file("tube/tri6.msh"));
  EXPECT_EQ(mesh.n_cells(), made.n_cells());
  EXPECT_EQ(mesh.boundary_names(), made.boundary_names());
  EXPECT_EQ(mesh.material_tags(), made.material_tags());
  EXPECT_THAT(mesh.notes(), ::testing::Contains(::testing::HasSubstr("were split")));
  EXPECT_NEAR(mesh.measures().volume, made.measures().volume, 1e-12);

  const FunctionSpace<2> space(mesh, 1, 2);
  const Vector<double> start = testing::uneven_field(space);
  Vector<double> u(space.index_map());
  Vector<double> velocity(space.index_map());
  Decay decay;

  // Each run had gone from `start` to time 0.5, and must go on as one that has never stopped.
  TimeStepper second_order(decay, oscillation);
  checkpoint.load(mesh, {{"position", space, u},
                         {"velocity", space, velocity},
                         {"second order", space, second_order}});
  EXPECT_EQ(second_order.advance(u, velocity, 1).steps, 4);
  auto unbroken = start.clone();
  velocity.fill(0);
  TimeStepper(decay, oscillation).advance(unbroken, velocity, 1).require_success();
  expect_near(u, unbroken);

  TimeStepper with_control(decay, controlled);
  checkpoint.load(mesh, {{"decayed", space, u}, {"controlled", space, with_control}});
  TimeStepper never_stopped(decay, controlled);
  unbroken.copy_from(start);
  never_stopped.advance(unbroken, 0.5).require_success();
  EXPECT_EQ(with_control.advance(u, 1).steps, never_stopped.advance(unbroken, 1).steps);
  expect_near(u, unbroken, 1e-4);

  NonlinearProblem problem(WithoutPreconditioner{}, MatrixFree<Element<2, 1, 2>>(space),
                           EmptyKernel());
  checkpoint.load(mesh, {{"problem", space, problem}});
  EXPECT_EQ(problem.time, 0.75);
  problem.roll_back(u);
  expect_near(u, start);
  u.scale(2);
  expect_near(problem.save_state().vectors.at("latest_solution"), u);
}

// The unit cube as six tetrahedra, with a node group at one vertex. It was refined, and sheared.
TEST(CheckpointVersions, OneWithTetrahedra) {
  const Checkpoint checkpoint(testing::data_file("checkpoints/version_1_tetrahedra.h5"));
  const auto mesh = checkpoint.mesh<3>();
  EXPECT_TRUE(mesh.has_simplices());
  EXPECT_EQ(checkpoint.mesh<3>(shear).n_cells(), 48);
  EXPECT_NEAR(mesh.measures().volume, 1, 1e-13);

  const FunctionSpace<3> pinned(mesh, 1, dirichlet({"corner"}));
  Vector<double> at_pin(pinned.index_map());
  set_dirichlet_values(
      pinned, {}, [](const Point<3>& x) { return x[0] + x[1] + x[2]; }, at_pin);
  EXPECT_NEAR(at_pin.l2_norm(), 3.2, 1e-13);

  const FunctionSpace<3> space(mesh, 4, 2);
  Vector<double> u(space.index_map());
  checkpoint.load(mesh, {{"u", space, u}});
  expect_near(u, testing::uneven_field(space));
  const MatrixFree<SimplexElement<3, 1>> cells(FunctionSpace<3>(mesh, 1));
  expect_positions(checkpoint, mesh, "cells", cells);
  expect_positions(checkpoint, mesh, "walls", Boundary(cells));
}

}  // namespace
}  // namespace sumac
