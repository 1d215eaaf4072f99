// Solves -div grad u + u = 1 in the unit square, with u = 0 on its sides, by PETSc's KSP: once with
// the assembled matrix, and once with the matrix-free operator as a shell, which the matrix
// preconditions.
// Usage: example-petsc [PETSc's options, such as -pc_type hypre -ksp_monitor]

#include <fmt/format.h>
#include <petscksp.h>
#include <sumac/sumac.h>

using Vector = sumac::Vector<double>;

void check(PetscErrorCode code) { PetscCallAbort(PETSC_COMM_WORLD, code); }

// Both libraries give each rank one range of the entries. PETSc's are on the host here, and sumac's
// may be on a GPU, so they are copied.
void copy(Vec from, Vector& to) {
  const PetscScalar* entries = nullptr;
  check(VecGetArrayRead(from, &entries));
  to.copy_from_host({entries, entries + to.index_map()->n_owned()});
  check(VecRestoreArrayRead(from, &entries));
}

void copy(const Vector& from, Vec to) {
  const std::vector<double> owned = from.copy_to_host();
  PetscScalar* entries = nullptr;
  check(VecGetArrayWrite(to, &entries));
  std::copy(owned.begin(), owned.end(), entries);
  check(VecRestoreArrayWrite(to, &entries));
}

Mat assembled_matrix(const sumac::Operator<double>& A) {
  const sumac::CsrMatrix csr = sumac::assemble(A);
  const std::vector<PetscInt> starts(csr.row_starts.begin(), csr.row_starts.end());
  const std::vector<PetscInt> columns(csr.columns.begin(), csr.columns.end());
  const PetscInt n = A.index_map()->n_owned();
  Mat matrix = nullptr;
  check(MatCreateMPIAIJWithArrays(PETSC_COMM_WORLD, n, n, PETSC_DETERMINE, PETSC_DETERMINE,
                                  starts.data(), columns.data(), csr.values.data(), &matrix));
  return matrix;
}

struct Shell {
  const sumac::Operator<double>& A;
  Vector src, dst;
};

PetscErrorCode multiply(Mat matrix, Vec x, Vec y) {
  Shell* shell = nullptr;
  check(MatShellGetContext(matrix, &shell));
  copy(x, shell->src);
  shell->A.vmult(shell->dst, shell->src);
  copy(shell->dst, y);
  return PetscErrorCode{};
}

Mat shell_matrix(Shell& shell) {
  const PetscInt n = shell.A.index_map()->n_owned();
  Mat matrix = nullptr;
  check(MatCreateShell(PETSC_COMM_WORLD, n, n, PETSC_DETERMINE, PETSC_DETERMINE, &shell, &matrix));
  check(MatShellSetOperation(matrix, MATOP_MULT, reinterpret_cast<void (*)()>(multiply)));
  return matrix;
}

// PETSc builds its preconditioner from `entries`.
Vector solve(Mat matrix, Mat entries, const Vector& load) {
  Vec x = nullptr, b = nullptr;
  check(MatCreateVecs(entries, &x, &b));
  copy(load, b);
  KSP ksp = nullptr;
  check(KSPCreate(PETSC_COMM_WORLD, &ksp));
  check(KSPSetOperators(ksp, matrix, entries));
  check(KSPSetType(ksp, KSPCG));
  check(KSPSetTolerances(ksp, 1e-12, 0, PETSC_DEFAULT, PETSC_DEFAULT));
  check(KSPSetErrorIfNotConverged(ksp, PETSC_TRUE));
  check(KSPSetFromOptions(ksp));
  check(KSPSolve(ksp, b, x));
  Vector u(load.index_map());
  copy(x, u);
  check(KSPDestroy(&ksp));
  for (Vec* vector : {&x, &b}) check(VecDestroy(vector));
  return u;
}

int main(int argc, char** argv) {
  const sumac::Runtime runtime(argc, argv);
  check(PetscInitialize(&argc, &argv, nullptr, nullptr));
  auto mesh = sumac::Mesh<2>::cube();
  mesh.refine(6);
  const sumac::FunctionSpace<2> space(mesh, 3, sumac::dirichlet_everywhere());
  const sumac::MatrixFree<sumac::Element<2, 3>> matrix_free(space);
  const sumac::Operator A(matrix_free, sumac::helmholtz(1.0, 1.0));
  const auto b = sumac::load_vector(matrix_free, sumac::load(1));

  Shell context{A, matrix_free.create_vector(), matrix_free.create_vector()};
  Mat matrix = assembled_matrix(A);
  Mat shell = shell_matrix(context);
  const double with_matrix = sumac::integral(space, solve(matrix, matrix, b));
  const Vector u = solve(shell, matrix, b);
  const double with_shell = sumac::integral(space, u);
  sumac::write_vtu("petsc.vtu", mesh, {{"u", space, u}});
  if (runtime.is_root())
    fmt::print("Integral with the matrix: {:.12g}\nIntegral with the shell: {:.12g}\n", with_matrix,
               with_shell);
  for (Mat* one : {&matrix, &shell}) check(MatDestroy(one));
  check(PetscFinalize());
}
