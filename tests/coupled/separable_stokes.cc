#include "coupled/spaces.h"
#include "sumac/physics/flow.h"

namespace sumac::testing {
namespace {

template <class Mixed>
void expect_same_on_cartesian_cells(const char* mesh_name) {
  const auto space =
      taylor_hood_space(ladder_mesh<Mixed::dim>(mesh_name), Mixed::template Field<0>::degree);
  const auto form = add_mass(stokes(0.7, ViscousStress::laplace), 3.0, 2.0);
  MatrixFreeOptions all_curved;
  all_curved.classify_cells = false;
  const auto src = to_device<double>(space.index_map(), noise(*space.index_map()));
  Vector<double> separable(space.index_map());
  Vector<double> general(space.index_map());
  Operator(MatrixFree<Mixed>(space), form).vmult_plain(separable, src);
  Operator(MatrixFree<Mixed>(space, all_curved), form).vmult_plain(general, src);
  for (int field = 0; field < 2; ++field)
    EXPECT_LE(relative_difference(separable.block(field), general.block(field).copy_to_host()),
              tolerance<double>())
        << mesh_name << ", field " << field;
}

TEST(SeparableStokes, EqualsTheKernelForAllCells) {
  for (const char* name : {"stretched", "hanging", "mixed"}) {
    expect_same_on_cartesian_cells<TaylorHood<2, 3>>(name);
    expect_same_on_cartesian_cells<TaylorHood<3, 2>>(name);
  }
}

}  // namespace
}  // namespace sumac::testing
