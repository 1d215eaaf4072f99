#include "discontinuous/law_checks.h"
#include "sumac/fields/interpolate.h"
#include "sumac/fields/on_device.h"

namespace sumac::testing::laws {

struct ByMaterial {
  double weight;

  SUMAC_FUNCTION double operator()(const Point<2>& x, int material) const {
    return x[0] + 2 * x[1] * x[1] + weight * material;
  }
};

TEST(InteriorFaceData, IsTabulatedAtThePointsThatKernelsSee) {
  for (const char* name : {"hanging_rotated", "hanging_curved"}) {
    const InteriorFaces faces(
        MatrixFree<DiscontinuousElement<3, 2>>(discontinuous_space(ladder_mesh<3>(name), 2)));
    const auto data = faces.tabulate([](const Point<3>& x) { return x; });
    const auto tabulated = detail::download(detail::flatten(data.values()));
    std::size_t next = 0;
    for (const auto& color : faces.domain()->colors)
      for (const auto& seen : detail::download(detail::flatten(color.q_points))) {
        for (int lane = 0; lane < Simd<double>::width; ++lane)
          ASSERT_NEAR(tabulated[next][lane], seen[lane], 1e-14) << name;
        ++next;
      }
    EXPECT_EQ(next, tabulated.size());
  }
}

TEST(InteriorFaceData, HasOneValueOrIsRefused) {
  auto mesh = ladder_mesh<2>("hanging_curved");
  mesh.add_material("right", [](const Point<2>& x) { return x[0] > 0.5; });
  const auto space = discontinuous_space(mesh, 2);
  const MatrixFree<Scalar> matrix_free(space);
  const InteriorFaces faces(matrix_free);
  EXPECT_THAT(faces.tabulate(on_device(ByMaterial{0})).copy_to_host(),
              ::testing::Pointwise(::testing::DoubleNear(1e-13),
                                   faces.tabulate(ByMaterial{0}).copy_to_host()));
  EXPECT_THAT(message_of<UsageError>([&] { faces.tabulate(ByMaterial{1}); }),
              HasSubstr("two values"));
  EXPECT_THAT(message_of<UsageError>([&] { faces.tabulate(on_device(ByMaterial{1})); }),
              HasSubstr("two values"));

  const auto u = matrix_free.create_vector();
  const FunctionSpace<2> continuous(mesh, 1);
  const Vector<double> field(continuous.index_map());
  for (const auto& two_valued : {coefficient(space, u), coefficient(continuous, field, gradients)})
    EXPECT_THAT(message_of<UsageError>([&] { detail::follow_field(faces.domain(), two_valued); }),
                HasSubstr("two values"));
}

}  // namespace sumac::testing::laws
