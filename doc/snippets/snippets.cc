// The code of the manual that no example has. It is compiled, and never linked or run.
// tests/project/check_manual.py compares it with the pages.

#include <sumac/solvers/cg.h>
#include <sumac/space/function_space.h>
#include <sumac/sumac.h>

#include <iostream>

// One small element keeps this file quick to compile.
using MatrixFree = sumac::MatrixFree<sumac::Element<2, 1>>;
using Operator = sumac::Operator<double>;
using Space = sumac::FunctionSpace<2>;
using Vector = sumac::Vector<double>;

namespace meshes {

void make_space() {
  auto mesh = sumac::Mesh<3>::read("bracket.msh");
  mesh.refine();
  const sumac::FunctionSpace<3> space(mesh, /*degree=*/3, /*n_components=*/3,
                                      sumac::dirichlet({"clamp"}));
}

}  // namespace meshes

namespace kernels {

struct Laplace {
  template <class Cell, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source src, Target dst) const {
    sumac::FEEvaluation phi(cell);
    phi.read_dof_values(src);
    phi.evaluate(sumac::gradients);
    cell.for_each_q_point([&](auto q) { phi.submit_gradient(phi.get_gradient(q), q); });
    phi.integrate(sumac::gradients);
    phi.distribute_local_to_global(dst);
  }
};

void apply(const Space& space, const Vector& src, Vector& dst) {
  const sumac::MatrixFree<sumac::Element</*dim=*/2, /*degree=*/1>> matrix_free(space);
  matrix_free.cell_loop(Laplace{}, src, dst);       // Overwrites dst.
  const sumac::Operator A(matrix_free, Laplace{});  // For solvers.
}

struct Reaction {
  static constexpr int flops_per_point = 3;  // Need not be static.

  template <class Cell, class Source, class Target, class Coefficient>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source src, Target dst, Coefficient k,
                                 Source u_old) const {
    sumac::FEEvaluation phi(cell);
    sumac::FEEvaluation old(cell);
    phi.read_dof_values(src);
    old.read_dof_values_plain(u_old);
    phi.evaluate(sumac::values);
    old.evaluate(sumac::values);
    cell.for_each_q_point([&](auto q) {
      const typename Cell::Value rate = k(q) * old.get_value(q);
      phi.submit_value(rate * phi.get_value(q), q);
    });
    phi.integrate(sumac::values);
    phi.distribute_local_to_global(dst);
  }
};

void pass_arguments(const MatrixFree& matrix_free, const Reaction& kernel, const Vector& src,
                    Vector& dst, const Vector& u_old) {
  const auto k = matrix_free.tabulate([](sumac::Point<2> x, int /*material*/) { return 1 + x[0]; });
  matrix_free.cell_loop(kernel, src, dst, k, u_old);  // kernel(cell, src, dst, k, u_old)
}

struct Outflow {
  template <class Face, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Face& face, Source src, Target dst) const {
    sumac::FEFaceEvaluation phi(face);
    phi.read_dof_values(src);
    phi.evaluate(sumac::values);
    face.for_each_q_point([&](auto q) { phi.submit_value(phi.get_value(q), q); });
    phi.integrate(sumac::values);
    phi.distribute_local_to_global(dst);
  }
};

void loop_over_faces(const MatrixFree& matrix_free, const Outflow& kernel, const Vector& src,
                     Vector& dst) {
  const sumac::Boundary outlet(matrix_free, {"outlet"});
  outlet.face_loop(kernel, src, dst);  // Adds to dst.
}

double local_volume(const MatrixFree& matrix_free) {
  double volume = 0;  // The volume of this rank's cells.
  for (std::size_t color = 0; color < matrix_free.n_colors(); ++color) {
    const auto host = sumac::copy_mf_data_to_host(matrix_free.get_data(color));
    for (std::size_t cell = 0; cell < host.n_cells; ++cell)
      for (int q = 0; q < host.n_q_points; ++q) volume += host.JxW(cell, q);
  }
  return volume;
}

}  // namespace kernels

namespace scratch {

struct FadingMemory {
  static constexpr int scratch_per_point = 2;
  bool commits;

  template <class Cell, class Source, class Target, class History>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source src, Target dst, History history) const {
    const sumac::CellTeam team(cell);
    const auto committed = team.view(history, 2);
    const auto trial = team.scratch(team.n_points, 2);
    team.copy(trial, committed);

    sumac::FEEvaluation phi(cell);
    phi.read_dof_values(src);
    phi.evaluate(sumac::gradients);
    cell.for_each_q_point([&](auto q) {
      auto flux = phi.get_gradient(q);
      for (int d = 0; d < 2; ++d) {
        flux[d] += 0.9 * trial(q.index, d);
        trial(q.index, d) = flux[d];
      }
      phi.submit_gradient(flux, q);
    });
    phi.integrate(sumac::gradients);
    phi.distribute_local_to_global(dst);
    if (commits) team.copy(committed, trial);
  }
};

void keep_history(const MatrixFree& matrix_free, const Vector& u, Vector& residual) {
  const auto history = matrix_free.create_point_data(2);
  matrix_free.cell_loop(FadingMemory{/*commits=*/false}, u, residual, history);
}

}  // namespace scratch

namespace physics {

void solve(sumac::NonlinearProblem& problem, Vector& u) {
  sumac::CG cg;
  sumac::Newton(cg).solve(problem, u).require_success();  // u holds the Dirichlet values
}

void linearize(const MatrixFree& matrix_free, Vector& r, const Vector& u, const double& t) {
  const auto cells = sumac::laplace();
  const auto faces = sumac::robin({"hole"}, 5, 2);

  const sumac::Residual F(matrix_free, cells, faces);
  F.evaluate(r, u, t);  // reads the Dirichlet values in u; r is zero on constrained rows

  sumac::Operator J(matrix_free, sumac::jacobian(cells, u, std::cref(t)),
                    sumac::jacobian(faces, u, std::cref(t)));
  J.update();  // after u, t or a coefficient has changed
}

}  // namespace physics

namespace solvers {

void solve(const Operator& A, const Vector& b) {
  sumac::Vector<double> x(A.index_map());  // zeros
  const sumac::Jacobi jacobi(A.diagonal());
  sumac::CG<double> cg({/*relative_tolerance=*/1e-12});
  const sumac::SolverResult result = cg.solve(A, x, b, jacobi);
  result.require_success();  // or test result.converged(), and print result.message()
}

void declare_null_space(const MatrixFree& matrix_free, sumac::CG<double>& cg) {
  auto constants = matrix_free.create_vector();
  constants.fill(1);
  matrix_free.zero_constrained(constants);
  cg.null_space = sumac::NullSpace(constants);  // or from a std::vector of vectors

  sumac::MultigridOptions options;
  options.null_space = cg.null_space;
  const sumac::Multigrid multigrid(options, matrix_free, sumac::laplace());
}

void solve_directly(const Operator& A, Vector& x, const Vector& b) {
  const sumac::DirectSolver direct(A);  // assembles and factorizes; keeps a reference to A
  direct.solve(x, b).require_success();
}

void smooth(const Operator& A, Vector& x, const Vector& b) {
  sumac::ChebyshevOptions options;
  options.degree = 5;
  const sumac::Chebyshev smoother(A, A.diagonal(), options);  // keeps a reference to A

  smoother.vmult(x, b);  // from zero, with degree - 1 applies
  smoother.step(x, b);   // from x, with degree applies
}

using Jacobian = Operator;
using Preconditioner = sumac::Jacobi<double>;

struct Problem {
  // r is zero on constrained rows
  void residual(sumac::Vector<double>& r, const sumac::Vector<double>& u);
  void linearize(const sumac::Vector<double>& u);
  const Jacobian& jacobian() const;
  const Preconditioner& preconditioner() const;  // either may also return by value
};

bool solve(Problem& problem, Vector& u) {
  sumac::CG<double> cg;
  sumac::Newton newton(cg);
  const sumac::NewtonResult result = newton.solve(problem, u);  // adds linear_iterations
  return result.converged();
}

}  // namespace solvers

namespace time_stepping {

void advance(sumac::TransientProblem& problem, const sumac::Mesh<2>& mesh, const Space& space,
             Vector& u) {
  sumac::TimeStepper stepper(problem, {sumac::TimeScheme::sdirk2, /*step=*/0.01});
  sumac::TimeSeries series("heat.pvd", mesh);
  for (const double time : {0.0, 0.5, 1.0}) {
    stepper.advance(u, time).require_success();
    series.write(time, mesh, {{"u", space, u}});
  }
}

}  // namespace time_stepping

namespace eigenvalues {

void find_modes(const Space& space, const Operator& K, const Operator& M,
                const sumac::Multigrid& multigrid) {
  const auto result = sumac::LOBPCG().solve(K, M, space.index_map(), /*count=*/6, multigrid);
  result.require_success();
}

void find_modes_on_a_grid(const Space& space, const Operator& K, const Operator& M, int count,
                          const sumac::Multigrid& multigrid) {
  const sumac::ProcessGrid grid(2, 5);  // or ProcessGrid::parse("2x5")
  const auto mesh = sumac::Mesh<2>::read("part.msh", grid.column_communicator());
  // Build the space, the operators and the preconditioner as usual.
  const auto result = sumac::LOBPCG().solve(grid, K, M, space.index_map(), count, multigrid);
  if (grid.column() == 0) sumac::write_vtu("mode.vtu", mesh, {{"u", space, result.modes[0]}});
}

void transpose(const sumac::ProcessGrid& grid, std::size_t n_local_rows, int n_columns,
               int n_components) {
  sumac::Transposer<double> transposer(grid, n_local_rows, n_columns, n_components);
  auto block = transposer.create_linear_algebra_block(n_columns);
  auto transposed = transposer.create_columns_rows_block(n_columns);
  transposer.to_columns_rows(transposed, block);
  transposer.to_linear_algebra(block, transposed);
}

}  // namespace eigenvalues

namespace logging {

void react(Vector& state);

void add_an_event(Vector& state, int n) {
  const sumac::LogStage stage("time loop");  // A section of the table.
  const sumac::LogEvent event("chemistry");  // A row in it.
  react(state);
  sumac::log_flops(40.0 * n);
}

double count_downloads(sumac::TimeStepper& stepper, Vector& u) {
  const sumac::Log log;
  stepper.advance(u, 1).require_success();
  const double downloads = log.event("time step").gpu_to_cpu_count;  // On this rank.
  std::cout << log.table(MPI_COMM_WORLD);                            // Collective.
  return downloads;
}

}  // namespace logging

namespace clusters {

void join_a_host_program(int argc, char** argv, bool takes_part) {
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, takes_part ? 0 : 1, 0, &part);
  if (takes_part) {
    const sumac::Runtime runtime(argc, argv, part);
    const auto mesh = sumac::Mesh<3>::read("bracket.msh", part);
    // Build and solve as usual.
  }
  MPI_Comm_free(&part);
}

}  // namespace clusters
