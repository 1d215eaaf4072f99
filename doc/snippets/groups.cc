// The manual's code on groups that a predicate chooses, and on free motions.

#include <sumac/space/free_motion.h>

#include <cmath>
#include <iostream>

namespace groups {

void hold_a_beam() {
  using Point = sumac::Point<2>;
  auto mesh = sumac::Mesh<2>::box({0, 0}, {4, 1}, {16, 4});
  mesh.add_boundary_group("load", [](const Point& x) { return x[0] > 3 && x[1] > 1 - 1e-9; });
  mesh.add_material("core", [](const Point& x) { return std::abs(x[1] - 0.5) < 0.25; });
  mesh.add_node_group("pin", [](const Point& x) { return norm(x) < 1e-9; });
  mesh.refine(2);
  const sumac::FunctionSpace<2> space(mesh, /*degree=*/2, /*n_components=*/2,
                                      sumac::dirichlet({"pin"}));

  sumac::Supports<2> springs;
  springs.faces.push_back({{"xmax"}});
  if (const auto motion = sumac::find_free_motion(space, sumac::Motions::rigid, springs))
    std::cout << "The part at x = " << motion->point[0] << " can move.\n";
}

void count_wall_faces(const sumac::Mesh<2>& mesh) {
  const auto walls = sumac::BoundaryGroups().except({"xmin", "xmax"});
  std::cout << mesh.n_faces(walls) << '\n';
}

}  // namespace groups
