// Writes the files that check_vtu.py reads. The argument is a 2D mesh with two materials.

#include "sumac/base/runtime.h"
#include "sumac/io/output.h"
#include "support/host_checks.h"

namespace sumac::testing {
namespace {

template <int dim>
detail::NamedField field(const std::string& name, const Mesh<dim>& mesh, int degree,
                         int n_components) {
  const FunctionSpace<dim> space(mesh, degree, n_components);
  auto values = interpolant(space, polynomial<dim>(degree));
  values.resize(space.index_map()->n_owned());
  Vector<double> u(space.index_map());
  u.copy_from_host(values);
  return OutputField(name, space, u);
}

template <int dim>
void write_samples() {
  const auto path = [&](const std::string& name) {
    return name + "_" + std::to_string(dim) + "d.vtu";
  };
  auto sheared = Mesh<dim>::cube();
  sheared.transform([](Point<dim> x) {
    x[0] += 0.4 * x[1] - 0.2 * x[dim - 1];
    return x;
  });
  sheared.refine(2);
  refine_scattered(sheared, 0);
  detail::write_vtu(path("sheared"), sheared,
                    {field("u", sheared, 4, 1), field("<\"flow\" & \u03c3>", sheared, 2, dim)},
                    0.25);
  const auto cube = Mesh<dim>::cube();
  detail::write_vtu(path("cube"), cube, {field("u", cube, 1, 1)});
  detail::write_vtu(path("ball"), Mesh<dim>::ball({}, 1, 6), {});
}

}  // namespace
}  // namespace sumac::testing

int main(int argc, char** argv) {
  if (argc != 2) return 1;
  const sumac::Runtime runtime(argc, argv);
  sumac::testing::write_samples<2>();
  sumac::testing::write_samples<3>();
  sumac::detail::write_vtu("materials.vtu", sumac::Mesh<2>::read(argv[1]), {});
  // On three ranks, each writes its points in several chunks.
  const auto large = sumac::Mesh<2>::box({0, 0}, {1, 1}, {200, 200});
  sumac::detail::write_vtu("large.vtu", large, {sumac::testing::field("u", large, 4, 1)});
}
