// A clamped bracket under its weight and a traction, in linear elasticity.
// Usage: example-elasticity [mesh.msh]

#include <fmt/format.h>
#include <sumac/sumac.h>

int main(int argc, char** argv) {
  const sumac::Runtime runtime(argc, argv);
  constexpr int degree = 2;
  const auto mesh = sumac::Mesh<3>::read(argc > 1 ? argv[1] : EXAMPLE_MESHES "/bracket.msh");
  const sumac::FunctionSpace<3> space(mesh, degree, /*n_components=*/3,
                                      sumac::dirichlet({"clamp"}));
  const sumac::MatrixFree<sumac::Element<3, degree, 3>> matrix_free(space);

  const auto f = sumac::load_vector(matrix_free, sumac::load(sumac::Point<3>{0, 0, -0.1}),
                                    sumac::traction({"load"}, sumac::Point<3>{0.2, 0.1, -1}));
  auto u = matrix_free.create_vector();

  const auto stiffness = sumac::elasticity(sumac::lame(/*youngs_modulus=*/1000, 0.3));
  const sumac::Operator K(matrix_free, stiffness);
  sumac::CG cg({/*relative_tolerance=*/1e-12});
  const auto result = cg.solve(K, u, f, sumac::Multigrid(matrix_free, stiffness));
  result.require_success();

  const double norm = sumac::l2_norm(space, u);
  const double compliance = f.dot(u);
  sumac::write_vtu("elasticity.vtu", mesh, {{"displacement", space, u}});
  if (runtime.is_root())
    fmt::print("{}\nL2 norm: {:.12g}\nCompliance: {:.12g}\n", result.message(), norm, compliance);
}
