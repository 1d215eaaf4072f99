#pragma once

#include <cmath>

#include "sumac/fields/detail/host_fields.h"
#include "sumac/multigrid/multigrid.h"
#include "sumac/solvers/cg.h"
#include "support/meshes.h"
#include "support/testing.h"

namespace sumac::testing {

/// Hooke's law for steel, with both Lame constants equal.
struct Elasticity {
  template <class Cell, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source src, Target dst) const {
    FEEvaluation phi(cell);
    phi.read_dof_values(src);
    phi.evaluate(gradients);
    cell.for_each_q_point([&](auto q) {
      auto stress = 2 * phi.get_symmetric_gradient(q);
      const auto pressure = phi.get_divergence(q);
      for (int d = 0; d < Cell::dim; ++d) stress[d][d] += pressure;
      phi.submit_gradient(2e11 * stress, q);
    });
    phi.integrate(gradients);
    phi.distribute_local_to_global(dst);
  }
};

/// k (1 + w^2) grad u . grad v + speed du/dx v, for point data k and a vector w.
struct Transport {
  double speed;

  template <class Cell, class Source, class Target, class Data>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source src, Target dst, Data k,
                                 Source state) const {
    FEEvaluation phi(cell);
    FEEvaluation w(cell);
    w.read_dof_values_plain(state);
    w.evaluate(values);
    phi.read_dof_values(src);
    phi.evaluate(gradients);
    cell.for_each_q_point([&](auto q) {
      const auto gradient = phi.get_gradient(q);
      phi.submit_gradient(k(q) * (1 + w.get_value(q) * w.get_value(q)) * gradient, q);
      phi.submit_value(speed * gradient[0], q);
    });
    phi.integrate(values | gradients);
    phi.distribute_local_to_global(dst);
  }
};

/// `inside` on the middle one of 3 by 3 cells, and one on the others.
template <class Element>
PointData<double> inclusion(const MatrixFree<Element>& matrix_free, double inside) {
  return matrix_free.tabulate([&](const Point<2>& x) {
    return std::max(std::abs(x[0] - 0.5), std::abs(x[1] - 0.5)) < 1.0 / 6 ? inside : 1.0;
  });
}

/// Entries from -1 to 1 without a pattern. `seed` picks one of many such vectors.
template <class Number, int dim>
Vector<Number> noise(const FunctionSpace<dim>& space, int seed = 0) {
  const IndexMap& map = *space.index_map();
  std::vector<Number> entries(map.n_owned());
  for (std::size_t i = 0; i < entries.size(); ++i)
    entries[i] = std::fmod(1e5 * std::sin(1.0 + seed + map.to_global(i)), 1.0);
  Vector<Number> vector(space.index_map());
  vector.copy_from_host(entries);
  return vector;
}

template <class Number, int dim>
Vector<Number> zero_where_constrained(const FunctionSpace<dim>& space, Vector<Number> vector) {
  detail::DeviceConstraints<Number>(*space.arrays()).fill_constrained(vector, 0);
  return vector;
}

template <int dim>
Mesh<dim> refined(Mesh<dim> mesh, int times) {
  mesh.refine(times);
  return mesh;
}

/// Options under which even a small mesh has several levels.
inline MultigridOptions deep() {
  MultigridOptions options;
  options.max_direct_dofs = 60;
  return options;
}

/// Options under which the last level is coarsened algebraically.
inline MultigridOptions algebraic() {
  MultigridOptions options;
  options.max_direct_dofs = 0;
  return options;
}

/// The iterations until the residual of a rough right-hand side has fallen by `tolerance`.
template <int dim>
int iterations(const FunctionSpace<dim>& space, const Operator<double>& A, const Multigrid& mg,
               LinearSolver<double>&& solver = CG<double>(), double tolerance = 1e-9) {
  const auto b = zero_where_constrained(space, noise<double>(space));
  Vector<double> x(space.index_map());
  solver.rule.relative_tolerance = tolerance;
  solver.rule.max_iterations = 100;
  const auto result = solver.solve(A, x, b, mg);
  result.require_success();
  return result.iterations;
}

template <class Element, class... Forms>
int iterations(const MultigridOptions& options, const MatrixFree<Element>& matrix_free,
               const Forms&... forms) {
  return iterations(matrix_free.space(), Operator(matrix_free, forms...),
                    Multigrid(options, matrix_free, forms...));
}

/// The `iterations` for a singular operator, whose null space `vectors` span.
template <class Element, class Form>
int singular_iterations(MultigridOptions options, const MatrixFree<Element>& matrix_free,
                        const Form& form, std::vector<Vector<double>> vectors) {
  for (auto& vector : vectors)
    vector = zero_where_constrained(matrix_free.space(), std::move(vector));
  CG<double> cg;
  cg.null_space = NullSpace<double>(std::move(vectors));
  options.null_space = cg.null_space;
  const Multigrid mg(options, matrix_free, form);
  return iterations(matrix_free.space(), Operator(matrix_free, form), mg, std::move(cg));
}

/// The vector that holds `function(x, component)` at the nodes.
template <class Number, int dim, class Function>
Vector<Number> at_nodes(const FunctionSpace<dim>& space, const Function& function) {
  const auto x = detail::owned_node_coordinates(*space.arrays());
  const std::size_t n = space.n_components();
  std::vector<Number> entries(space.index_map()->n_owned());
  for (std::size_t i = 0; i < entries.size(); ++i)
    entries[i] = function(detail::point_at<dim>(&x[i / n * dim]), static_cast<int>(i % n));
  Vector<Number> vector(space.index_map());
  vector.copy_from_host(entries);
  return vector;
}

}  // namespace sumac::testing
