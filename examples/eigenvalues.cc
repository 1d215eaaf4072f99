// Finds the six lowest modes of a clamped, L-shaped membrane: -div grad u = lambda u.
// Usage: example-eigenvalues [grid of ranks, as in 2x2 [refinements]]

#include <fmt/format.h>

#include <sumac/sumac.h>

int main(int argc, char** argv) {
  const sumac::Runtime runtime(argc, argv);
  const auto grid = argc > 1 ? sumac::ProcessGrid::parse(argv[1]) : sumac::ProcessGrid();

  // Each column of the grid builds the whole problem, and will apply it to a share of the vectors.
  constexpr int degree = 3;
  auto mesh = sumac::Mesh<2>::read(EXAMPLE_MESHES "/lshape.msh", grid.column_communicator());
  mesh.refine(argc > 2 ? std::stoi(argv[2]) : 3);
  const sumac::FunctionSpace<2> space(mesh, degree, sumac::dirichlet({"boundary"}));
  const sumac::MatrixFree<sumac::Element<2, degree>> matrix_free(space);
  const sumac::Operator K(matrix_free, sumac::laplace());
  const sumac::Operator M(matrix_free, sumac::mass());
  const sumac::Multigrid multigrid(matrix_free, sumac::laplace());

  sumac::LOBPCG lobpcg;
  lobpcg.rule.max_iterations = 40;  // Multigrid keeps the count from growing under refinement.
  const auto result = lobpcg.solve(grid, K, M, space.index_map(), /*count=*/6, multigrid);
  result.require_success();

  if (grid.column() == 0) {
    std::vector<sumac::OutputField> fields;
    fields.reserve(result.modes.size());
    for (const auto& mode : result.modes)
      fields.emplace_back(fmt::format("mode_{}", fields.size() + 1), space, mode);
    sumac::write_vtu("eigenvalues.vtu", mesh, fields);
  }
  if (runtime.is_root()) {
    fmt::print("{} cells, {} DoFs. {}\n", mesh.n_cells(), space.n_dofs(), result.message());
    for (std::size_t i = 0; i < result.eigenvalues.size(); ++i)
      fmt::print("Eigenvalue {}: {:.12f}\n", i + 1, result.eigenvalues[i]);
    fmt::print("Wrote eigenvalues.vtu\n");
  }
}
