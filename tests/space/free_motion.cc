#include "sumac/space/free_motion.h"

#include "space/group_checks.h"

namespace sumac::testing {
namespace {

template <int dim>
bool moves_rigidly(const Mesh<dim>& mesh, const Dirichlet& held) {
  return find_free_motion(FunctionSpace<dim>(mesh, 1, dim, held), Motions::rigid).has_value();
}

TEST(FreeMotion, ACubeNeedsSixHeldComponents) {
  auto mesh = Mesh<3>::cube();
  mesh.refine();
  for (const auto& [name, corner] :
       {std::pair{"a", Point<3>{0, 0, 0}}, {"b", {1, 0, 0}}, {"c", {0, 1, 0}}})
    mesh.add_node_group(name, [at = corner](const Point<3>& x) { return norm(x - at) < 1e-9; });
  mesh.add_node_group("axis", [](const Point<3>& x) { return is_near(x[1] + x[2], 0); });
  const Dirichlet hinged = dirichlet({"a"}) + dirichlet({"b"}, {1, 2});
  EXPECT_TRUE(moves_rigidly(mesh, hinged));
  EXPECT_TRUE(moves_rigidly(mesh, hinged + dirichlet({"c"}, {0, 1})));
  EXPECT_FALSE(moves_rigidly(mesh, hinged + dirichlet({"c"}, {2})));
  EXPECT_TRUE(moves_rigidly(mesh, dirichlet({"axis"})));
  EXPECT_FALSE(moves_rigidly(mesh, dirichlet({"axis", "c"})));
  EXPECT_TRUE(moves_rigidly(mesh, dirichlet({"zmin"}, {2})));
  EXPECT_FALSE(moves_rigidly(mesh, dirichlet({"zmin"})));
}

TEST(FreeMotion, EachComponentHasItsOwnConstant) {
  const auto is_free = [](const Dirichlet& held) {
    return find_free_motion(FunctionSpace<2>(Mesh<2>::cube(), 1, 7, held), Motions::constants)
        .has_value();
  };
  const Dirichlet most = dirichlet({"xmin"}, {0, 1, 2, 3, 4, 5});
  EXPECT_TRUE(is_free(most));
  EXPECT_FALSE(is_free(most + dirichlet({"ymax"}, {6})));
}

TEST(FreeMotion, SupportsHoldWhereTheirPredicatesSaySo) {
  auto mesh = Mesh<2>::box({0, 0}, {1, 1}, {4, 4});
  mesh.add_material("right", [](const Point<2>& x) { return x[0] > 0.5; });
  const FunctionSpace<2> space(mesh, 2);
  const auto is_free = [&](const Supports<2>& supports) {
    return find_free_motion(space, Motions::constants, supports).has_value();
  };
  const auto on_left = [](const Point<2>& x) { return x[0] < 0.1; };
  Supports<2> supports;
  EXPECT_TRUE(is_free(supports));
  supports.faces.push_back({{"xmax"}, on_left});
  supports.cells.push_back({mesh.material_tag("right"), on_left});
  EXPECT_TRUE(is_free(supports));
  supports.cells.push_back({0, on_left});
  EXPECT_FALSE(is_free(supports));
  supports.cells.clear();
  supports.faces.push_back({{"ymin"}});
  EXPECT_FALSE(is_free(supports));

  supports.cells.push_back({5});
  expect_input_error("tag 5, and the cells have 0, 1", [&] { is_free(supports); });
  EXPECT_THAT(message_of<UsageError>([&] { find_free_motion(space, Motions::rigid); }),
              HasSubstr("have 2 components"));
}

TEST(FreeMotion, TellsWhereAPartMoves) {
  // The second square touches the first at (1, 1), and the third touches nothing.
  auto mesh = mesh_from_text<2>(
      "*NODE\n1, 0, 0\n2, 1, 0\n3, 1, 1\n4, 0, 1\n5, 2, 1\n6, 2, 2\n7, 1, 2\n"
      "8, 5, 0\n9, 6, 0\n10, 6, 1\n11, 5, 1\n*ELEMENT, TYPE=CPS4\n1, 1, 2, 3, 4\n"
      "*ELEMENT, TYPE=CPS4, ELSET=arm\n2, 3, 5, 6, 7\n*ELEMENT, TYPE=CPS4\n3, 8, 9, 10, 11\n"
      "*NSET, NSET=first\n1, 4\n*NSET, NSET=third\n8, 9\n*NSET, NSET=tip\n6\n");
  mesh.transform([](const Point<2>& x) { return 10.0 * x; });
  const auto loose =
      find_free_motion(FunctionSpace<2>(mesh, 1, dirichlet({"first"})), Motions::constants);
  ASSERT_TRUE(loose);
  EXPECT_FALSE(loose->is_mechanism);
  EXPECT_GT(loose->point[0], 49);

  const FunctionSpace<2> space(mesh, 1, 2, dirichlet({"first", "third"}));
  EXPECT_FALSE(find_free_motion(space, Motions::constants));
  const auto hinge = find_free_motion(space, Motions::rigid);
  ASSERT_TRUE(hinge);
  EXPECT_TRUE(hinge->is_mechanism);
  EXPECT_NEAR(norm(hinge->point - Point<2>{10, 10}), 0, 1e-12);

  Supports<2> springs;
  springs.cells.push_back({mesh.material_tag("arm")});
  EXPECT_FALSE(find_free_motion(space, Motions::rigid, springs));
  EXPECT_FALSE(moves_rigidly(mesh, dirichlet({"first", "third"}) + dirichlet({"tip"}, {0})));
}

}  // namespace
}  // namespace sumac::testing
