// Writes the files that check_vtu.py reads. The argument is a 2D mesh with two materials.

#include "sumac/base/detail/host_function.h"
#include "sumac/base/runtime.h"
#include "sumac/io/output.h"
#include "sumac/space/mixed_space.h"
#include "support/host_checks.h"
#include "support/simplex_meshes.h"

namespace sumac::testing {
namespace {

/// A polynomial of the points as they were before 0.3 y^`bend`, if not 0, was added to x.
template <int dim>
void set_polynomial(const FunctionSpace<dim>& space, Vector<double>& u, int bend = 0) {
  const int degree = space.degree();
  auto values = interpolant(space, [=](const double* x, int c) {
    auto unbent = detail::point_at<dim>(x);
    if (bend > 0) unbent[0] -= 0.3 * std::pow(x[1], bend);
    return polynomial<dim>(degree)(unbent.entries, c);
  });
  values.resize(space.index_map()->n_owned());
  u.copy_from_host(values);
}

template <int dim>
detail::NamedField field(const std::string& name, const Mesh<dim>& mesh, int degree,
                         int n_components, int bend = 0) {
  const FunctionSpace<dim> space(mesh, degree, n_components);
  Vector<double> u(space.index_map());
  set_polynomial(space, u, bend);
  return OutputField(name, space, u);
}

/// Writes NAME.vtu, and a file for each choice of options.
template <int dim>
void write_all_ways(const std::string& name, const Mesh<dim>& mesh,
                    const std::vector<detail::NamedField>& fields,
                    std::optional<double> time = {}) {
  detail::write_vtu(name + ".vtu", mesh, fields, time);
  detail::write_vtu(name + "_single.vtu", mesh, fields, time, {true, false});
  detail::write_vtu(name + "_compressed.vtu", mesh, fields, time, {false, true});
  detail::write_vtu(name + "_single_compressed.vtu", mesh, fields, time, {true, true});
}

/// Fields, and then meshes, on both sides of what floats can hold.
void write_extremes() {
  const auto mesh = Mesh<2>::box({0, 0}, {1, 1}, {4, 4});
  const FunctionSpace<2> space(mesh, 2, 2);
  // Only the second component is extreme.
  const auto ramp = [&](const std::string& name, double mean, double slope, double peak = 0) {
    auto values = interpolant(space, [=](const double* x, int c) {
      return c == 0 ? x[1] : mean + slope * x[0] + (x[0] + x[1] > 1.99 ? peak : 0);
    });
    values.resize(space.index_map()->n_owned());
    Vector<double> u(space.index_map());
    u.copy_from_host(values);
    return OutputField(name, space, u);
  };
  write_all_ways("extremes", mesh,
                 {ramp("zero", 0, 0), ramp("constant", 0.1, 0), ramp("warm", 293, 1),
                  ramp("large", 0, 1e38), ramp("small", 0, 1e-37), ramp("spike", 0, 1, -1e39),
                  ramp("tiny", 0, 1e-44), ramp("ripple", 101325, 0.01)});
  write_all_ways("far", Mesh<2>::box({5e6, 0}, {5e6 + 1, 1}, {4, 4}), {});
  for (const auto& [name, corner] : {std::pair{"fine_at_origin", 0.0}, {"fine_elsewhere", 1.0}}) {
    auto graded = Mesh<2>::cube();
    for (int level = 0; level < 26; ++level)
      graded.refine_where([level, at = corner](const Point<2>& x) {
        return std::abs(x[0] - at) + std::abs(x[1] - at) < std::ldexp(1.5, -level);
      });
    write_all_ways(name, graded, {});
  }
}

/// Polynomials that are doubled beyond x = 1/2, alone and beside a continuous field of more nodes.
template <int dim>
void write_jumps(const std::string& name) {
  auto mesh = Mesh<dim>::cube();
  mesh.refine(1);
  mesh.refine_where([](const Point<dim>& x) { return norm(x) < 0.5; });
  const auto space = discontinuous_space(mesh, 2, dim);
  auto values = interpolant(space, polynomial<dim>(2));
  const std::size_t dofs_per_cell = space.arrays()->element().dofs_per_cell();
  for (std::size_t i = 0; i < values.size(); ++i)
    if (*detail::geometry_of(*mesh.arrays(), i / dofs_per_cell) > 0.49) values[i] *= 2;
  Vector<double> u(space.index_map());
  u.copy_from_host(values);
  write_vtu(name + ".vtu", mesh, {{"u", space, u}});
  detail::write_vtu(name + "_beside.vtu", mesh,
                    {OutputField("u", space, u), field("p", mesh, 3, 1)});
}

template <int dim>
void write_samples() {
  const auto stem = [&](const std::string& name) { return name + "_" + std::to_string(dim) + "d"; };
  auto sheared = Mesh<dim>::cube();
  sheared.transform([](Point<dim> x) {
    x[0] += 0.4 * x[1] - 0.2 * x[dim - 1];
    return x;
  });
  sheared.refine(2);
  refine_scattered(sheared, 0);
  write_all_ways(stem("sheared"), sheared,
                 {field("u", sheared, 4, 1), field("<\"flow\" & \u03c3>", sheared, 2, dim)}, 0.25);
  const MixedSpace mixed(FunctionSpace<dim>(sheared, 3, dim), FunctionSpace<dim>(sheared, 2));
  Vector<double> u(mixed.index_map());
  for (int i = 0; i < 2; ++i) set_polynomial(mixed.field(i), u.block(i));
  write_vtu(stem("mixed") + ".vtu", sheared,
            {{"u", mixed.field(0), u.block(0)}, {"p", mixed.field(1), u.block(1)}});
  write_jumps<dim>(stem("jumps"));
  const auto cube = Mesh<dim>::cube();
  write_all_ways(stem("cube"), cube, {field("u", cube, 1, 1)});
  detail::write_vtu(stem("ball") + ".vtu", Mesh<dim>::ball({}, 1, 6), {});

  for (const auto& [degree, mapping_degree] :
       {std::pair{1, 1}, {1, 2}, {3, 1}, {4, 2}, {2, 5}, {3, 8}}) {
    auto bent = simplex_box<dim>(2);
    bent.transform(
        [bend = mapping_degree](Point<dim> x) {
          x[0] += 0.3 * std::pow(x[1], bend);
          return x;
        },
        mapping_degree);
    write_all_ways(
        stem("simplices_" + std::to_string(degree) + "_" + std::to_string(mapping_degree)), bent,
        {field("u", bent, degree, 1, mapping_degree), field("v", bent, 1, dim, mapping_degree)});
  }
}

}  // namespace
}  // namespace sumac::testing

int main(int argc, char** argv) {
  if (argc != 2) return 1;
  const sumac::Runtime runtime(argc, argv);
  sumac::testing::write_samples<2>();
  sumac::testing::write_samples<3>();
  sumac::detail::write_vtu("materials.vtu", sumac::Mesh<2>::read(argv[1]), {});
  sumac::testing::write_extremes();
  // On three ranks, each writes its points in several chunks.
  const auto large = sumac::Mesh<2>::box({0, 0}, {1, 1}, {200, 200});
  sumac::testing::write_all_ways("large", large, {sumac::testing::field("u", large, 4, 1)});
}
