#include <numeric>

#include "sumac/fields/adaptivity.h"
#include "sumac/fields/interpolate.h"
#include "support/testing.h"
#include "support/user_discontinuous.h"

namespace sumac::testing::periodic_faces {

template <int dim>
double count_periodic(const FunctionSpace<dim>& space) {
  double count = 0;
  for (const detail::FacePair& pair : space.arrays()->faces->pairs)
    count += pair.is_periodic ? 1 : 0;
  return mpi::sum(space.communicator(), count);
}

template <int dim, class Function>
double squared_estimate(const FunctionSpace<dim>& space, const Function& function) {
  Vector<double> u(space.index_map());
  interpolate(space, function, u);
  const auto indicators = kelly_indicator(space, u);
  return mpi::sum(space.communicator(), std::inner_product(indicators.begin(), indicators.end(),
                                                           indicators.begin(), 0.0));
}

TEST(PeriodicFaces, AreFlaggedWhetherTheyHangOrNot) {
  EXPECT_EQ(
      count_periodic(discontinuous_space(Mesh<2>::box({0, 0}, {1, 1}, {1, 1}, {true, true}), 1)),
      2);
  auto mesh = Mesh<3>::box({0, 0, 0}, {2, 3, 1}, {2, 3, 1}, {true, false, false});
  EXPECT_EQ(count_periodic(discontinuous_space(mesh, 1)), 3);
  mesh.refine_where([](const Point<3>& x) { return x[0] < 1 && x[1] < 1; });
  EXPECT_EQ(count_periodic(discontinuous_space(mesh, 1)), 2 + 4);
}

TEST(PeriodicFaces, MustBeTranslatesEvenIfTheyTouch) {
  // The ring closes at one end of its periodic sides, and gapes at the other.
  for (const double closed_radius : {1, 2}) {
    auto mesh = Mesh<2>::box({1, 0}, {2, 1}, {1, 8}, {false, true});
    mesh.transform([closed_radius](const Point<2>& x) {
      const double angle = x[1] * (2 * M_PI - 0.3 * std::abs(x[0] - closed_radius));
      return x[0] * Point<2>{std::cos(angle), std::sin(angle)};
    });
    EXPECT_THAT(message_of<InputError>([&] { discontinuous_space(mesh, 1); }),
                ::testing::HasSubstr("no translation"));
  }
}

// The two cubes reach from x = 0 to 2. A jump of one along a face adds p (p + 1) / (2 h) times its
// area on either side, which is 6 for a whole side of a cube and 12 for its four quarters.
TEST(PeriodicFaces, OfAUsersTriangulationCountInKellysIndicator) {
  const auto across = [](const Point<3>& x) { return x[1] + 3 * x[2] * x[2] + x[1] * x[2]; };
  // The step is 1 at x = 2, and has no slope at either end.
  const auto step = [&](const Point<3>& x) { return across(x) + x[0] * x[0] * (3 - x[0]) / 4; };
  // The kink's slope jumps by 4, which adds 16 h / (2 p) times the area.
  const auto kink = [&](const Point<3>& x) { return across(x) + x[0] * (2 - x[0]); };
  for (int orientation = 0; orientation < 8; ++orientation) {
    const int refined = orientation % 3 - 1;
    with_turned_cubes_from_dealii(
        {orientation, refined, /*is_curved=*/false}, [&](const FaceReference<3>& reference) {
          SCOPED_TRACE(orientation);
          const FunctionSpace<3>& space = reference.fields()[0];
          const bool hangs = refined >= 0;
          EXPECT_EQ(count_periodic(space), hangs ? 4 : 1);
          EXPECT_NEAR(squared_estimate(space, across), 0, 1e-20);
          EXPECT_NEAR(squared_estimate(space, step), hangs ? 6 + 12 : 6 + 6, 1e-10);
          EXPECT_NEAR(squared_estimate(space, kink), (hangs ? 1.5 : 2) * 16 / 6, 1e-10);
        });
  }
}

}  // namespace sumac::testing::periodic_faces
