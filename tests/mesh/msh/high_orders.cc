#include <cmath>

#include "mesh/cell_polynomial.h"
#include "mesh/msh/samples.h"
#include "sumac/base/error.h"
#include "support/testing.h"

namespace sumac::testing {
namespace {

using detail::CoarseMesh;
using ::testing::HasSubstr;

/// These cells count as straight only if each node is where Gmsh's order has it.
TEST(MshOrders, NodesAreInTheOrderOfGmsh) {
  for (const char* name : {"orders/solids3.msh", "orders/solids4.msh", "orders/solids5.msh"}) {
    SCOPED_TRACE(name);
    const CoarseMesh mesh = parse(contents_of(data_file(name)));
    EXPECT_EQ(mesh.geometry_degree, 1);
    const Measures found = check_and_measure(mesh);
    EXPECT_NEAR(found.volume, 1 + 3 + 6, 1e-9);
    EXPECT_NEAR(found.boundaries.at(1), found.surface, 1e-12);
  }
}

TEST(MshOrders, RoundShapesAreMetToTheirOrder) {
  const struct {
    const char* name;
    Simplices simplices;
    int order;
    double volume, surface, tolerance;
  } cases[] = {{"orders/cylinder_order3.msh", Simplices::keep, 3, M_PI, 4 * M_PI, 5e-4},
               {"orders/cylinder_order3.msh", Simplices::split, 3, M_PI, 4 * M_PI, 5e-4},
               {"orders/disk_order4.msh", Simplices::keep, 4, M_PI, 2 * M_PI, 1e-6},
               {"tube/tri21_quad36.msh", Simplices::split, 5, 0.75 * M_PI, 2 + 1.5 * M_PI, 1e-7}};
  for (const auto& [name, simplices, order, volume, surface, tolerance] : cases) {
    SCOPED_TRACE(name);
    const CoarseMesh mesh = parse(contents_of(data_file(name)), simplices);
    EXPECT_EQ(mesh.geometry_degree, order);
    const Measures found = check_and_measure(mesh);
    EXPECT_NEAR(found.volume, volume, tolerance * volume);
    EXPECT_NEAR(found.surface, surface, tolerance * surface);
  }
}

TEST(MshOrders, CellThatFoldsOnlyInsideIsRefused) {
  MshContents triangle{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, {{2, 1, {1, 2, 3}}}};
  triangle.raise_to(3);
  triangle.nodes.back() = {0.6, 0.6, 0};
  for (const Simplices simplices : {Simplices::split, Simplices::keep})
    EXPECT_THAT(message_of<InputError>([&] { parse(triangle.text(), simplices); }),
                HasSubstr("Element 1 is bent"));
}

TEST(MshOrders, OrdersMayDifferOnlyInAStraightMesh) {
  MshContents square{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}}, {{2, 1, {1, 2, 3}}}};
  square.raise_to(3);
  square.elements.push_back({2, 1, {2, 4, 3}});
  EXPECT_DOUBLE_EQ(check_and_measure(parse(square.text())).volume, 1);
  square.nodes[4][1] = -0.05;
  EXPECT_THAT(message_of<InputError>([&] { parse(square.text()); }),
              HasSubstr("Element 2 is of order 1 in a curved mesh of order 3"));
}

TEST(CellPolynomial, ReproducesAPolynomialOfItsDegree) {
  constexpr int n = detail::CellPolynomial::max_points_1d;
  const double points[n] = {0, 0.03, 0.1, 0.25, 0.4, 0.55, 0.7, 0.9, 1};
  for (int degree = 1; degree <= detail::CellPolynomial::max_degree; ++degree) {
    const auto sample = [&](int size, const auto& place) {
      std::vector<double> values;
      for (int i = 0; i < size * size * size; ++i) {
        const double x = place(i % size), y = place(i / size % size), z = place(i / size / size);
        values.insert(values.end(), {std::pow(x + y, degree), std::pow(x * y * z - 1, degree), z});
      }
      return values;
    };
    const auto nodes = sample(degree + 1, [&](int i) { return 1.0 * i / degree; });
    const auto expected = sample(n, [&](int i) { return points[i]; });
    std::vector<double> found(expected.size());
    detail::CellPolynomial{3, degree, nodes.data()}.sample({points, points, points}, n,
                                                           found.data());
    EXPECT_THAT(found, ::testing::Pointwise(::testing::DoubleNear(1e-12), expected));
  }
}

}  // namespace
}  // namespace sumac::testing
