// What an operator needs, and keeps, to couple the cells of a discontinuous field.

#include "sumac/operators/helmholtz.h"
#include "sumac/physics/advection.h"
#include "sumac/physics/elasticity.h"
#include "sumac/physics/flow.h"
#include "sumac/physics/residual.h"
#include "support/testing.h"

namespace sumac::testing::face_coupling {

using ::testing::HasSubstr;
using Cells = MatrixFree<DiscontinuousElement<2, 1, 2, 3>>;

struct EmptyFaceKernel {
  template <class Face, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Face& /*face*/, Source /*src*/, Target /*dst*/) const {}
};

Mesh<2> square() { return Mesh<2>::box({0, 0}, {1, 1}, {48, 48}); }

/// The refusal of some forms, or nothing. They are not bound, which would take long to compile.
template <class Space, class... Forms>
std::string refusal_of(const Space& space, const Forms&... forms) {
  detail::FaceCoupling coupling;
  (coupling.add(forms), ...);
  try {
    coupling.check(*space.arrays());
  } catch (const UsageError& error) {
    return error.what();
  }
  return "";
}

TEST(FaceCoupling, OperatorsAndResidualsRefuseALoneLaplacian) {
  const Cells cells(discontinuous_space(square(), 1, 2));
  const auto faces = interior_face_term(EmptyFaceKernel());
  EXPECT_THAT(message_of<UsageError>([&] { Operator(cells, laplace()).update(); }),
              HasSubstr("interior_penalty_laplace"));
  EXPECT_THAT(message_of<UsageError>([&] { Residual(cells, laplace()).update(); }),
              HasSubstr("uncoupled"));
  EXPECT_NO_THROW(Operator(cells, laplace(), faces));
}

TEST(FaceCoupling, IsNeededByEachStockFormWithGradients) {
  const auto mesh = square();
  const auto space = discontinuous_space(mesh, 1, 2);
  const auto faces = interior_face_term(EmptyFaceKernel());
  const auto expect_need = [&](const auto& form) {
    EXPECT_NE(refusal_of(space, form), "");
    EXPECT_NE(refusal_of(space, form, upwind_advection(Tensor<double, 2>{1, 0})), "");
    EXPECT_NE(refusal_of(space, form, std::vector(0, faces)), "");
    EXPECT_EQ(refusal_of(space, form, std::vector(1, faces)), "");
    EXPECT_EQ(refusal_of(FunctionSpace<2>(mesh, 1, 2), form), "");
  };
  expect_need(helmholtz(1.0, 1.0));
  expect_need(elasticity(1.0, 1.0));
  expect_need(std::vector{laplace()});
  EXPECT_EQ(refusal_of(space, mass()), "");
}

TEST(FaceCoupling, IsJudgedForEachField) {
  const auto mesh = square();
  const auto scalar = discontinuous_space(mesh, 1);
  const MixedSpace<2> broken(discontinuous_space(mesh, 2, 2), scalar);
  const MixedSpace<2> half_broken(FunctionSpace<2>(mesh, 2, 2), scalar);
  const auto faces = interior_face_term(EmptyFaceKernel());
  EXPECT_EQ(refusal_of(half_broken, stokes(), on_field<0>(laplace())), "");
  EXPECT_THAT(refusal_of(broken, stokes()), HasSubstr("field 0"));
  EXPECT_EQ(refusal_of(broken, stokes(), on_field<1>(laplace()), faces), "");
  EXPECT_THAT(refusal_of(broken, on_field<1>(laplace()), on_field<0>(faces)), HasSubstr("field 1"));
  EXPECT_EQ(refusal_of(broken, on_field<1>(laplace()), on_field<1>(faces)), "");
}

std::int64_t living_bytes = 0;

TEST(FaceCoupling, CountsAmongTheBytesOfAnOperator) {
  if (on_gpu) return;  // Kokkos has allocations of its own there.
  namespace tools = Kokkos::Tools::Experimental;
  const Cells cells(discontinuous_space(square(), 1, 2));
  const auto src = cells.create_vector();
  auto dst = cells.create_vector();

  const auto callbacks = tools::get_callbacks();
  living_bytes = 0;
  tools::set_allocate_data_callback([](Kokkos::Tools::SpaceHandle, const char*, const void*,
                                       std::uint64_t bytes) { living_bytes += bytes; });
  tools::set_deallocate_data_callback([](Kokkos::Tools::SpaceHandle, const char*, const void*,
                                         std::uint64_t bytes) { living_bytes -= bytes; });
  const Operator A(cells, interior_face_term(EmptyFaceKernel()));
  A.vmult(dst, src);
  tools::set_callbacks(callbacks);
  // Kokkos reports some bytes for an empty array. The exchange between two ranks takes over 3000.
  EXPECT_NEAR(static_cast<double>(A.bytes() - cells.bytes()), living_bytes, 1000);
}

}  // namespace sumac::testing::face_coupling
