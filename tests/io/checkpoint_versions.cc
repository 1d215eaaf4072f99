// Files that earlier versions of sumac wrote. They must open for ever, so none is ever replaced.

#include "checkpoint_support.h"
#include "sumac/matrix_free/matrix_free.h"
#include "sumac/solvers/time_stepper.h"

namespace sumac {
namespace {

/// du/dt + u = 0, entry by entry.
class Decay final : public TimeProblem {
 public:
  void residual(Vector<double>& r, double /*time*/, const Vector<double>& u) override {
    r.copy_from(u);
  }
  void mass(Vector<double>& m, const Vector<double>& u) override { m.copy_from(u); }
  MassMatrix mass_matrix() override { throw UsageError("An implicit scheme needs none."); }
  OperatorRef<double> linearize(double /*time*/, const Vector<double>& /*u*/,
                                double shift) override {
    factor_ = 1 + shift;
    return *this;
  }
  void vmult(Vector<double>& dst, const Vector<double>& src) const {
    dst.scale_and_add(0, factor_, src);
  }

 private:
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

}  // namespace
}  // namespace sumac
