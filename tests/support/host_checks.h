#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "sumac/base/error.h"
#include "sumac/base/mpi.h"
#include "sumac/fields/detail/host_fields.h"
#include "support/host_integrals.h"
#include "support/meshes.h"
#include "support/reference.h"
#include "support/testing.h"

namespace sumac::testing {

using ::testing::HasSubstr;

/// Calls `check(mesh)` for each mesh of the ladder, in 2D and 3D.
template <class Check>
void for_each_ladder_mesh(const Check& check) {
  for (const int dim : {2, 3})
    for (const std::string& name : ladder_names(dim)) {
      SCOPED_TRACE(name + " in " + std::to_string(dim) + "D");
      if (dim == 2)
        check(ladder_mesh<2>(name), name);
      else
        check(ladder_mesh<3>(name), name);
    }
}

/// The local values of the interpolant of `f(x, component)`.
template <int dim, class Function>
std::vector<double> interpolant(const FunctionSpace<dim>& space, const Function& f) {
  const auto coordinates = detail::owned_node_coordinates(*space.arrays());
  std::vector<double> values;
  for (std::size_t k = 0; k < coordinates.size(); k += dim)
    for (int c = 0; c < space.n_components(); ++c) values.push_back(f(&coordinates[k], c));
  return detail::to_local_values(*space.arrays(), values);
}

/// Owned values with no pattern, which are zero where any kind of constraint holds.
template <int dim>
std::vector<double> noise(const FunctionSpace<dim>& space) {
  const detail::SpaceArrays& arrays = *space.arrays();
  std::vector<double> values(arrays.index_map->n_local());
  for (LocalIndex i = 0; i < values.size(); ++i)
    if (!arrays.is_dirichlet[i])
      values[i] = std::sin(std::pow(1 + arrays.index_map->to_global(i), 2));
  for (const LocalIndex node : arrays.constraints.nodes)
    std::fill_n(&values[node * arrays.n_components], arrays.n_components, 0);
  values.resize(arrays.index_map->n_owned());
  return values;
}

inline double global_dot(const std::vector<double>& a, const std::vector<double>& b) {
  return mpi::sum(MPI_COMM_WORLD, std::inner_product(a.begin(), a.end(), b.begin(), 0.0));
}

inline std::int64_t global_count(std::size_t count) {
  return mpi::sum(MPI_COMM_WORLD, static_cast<std::int64_t>(count));
}

template <int dim>
std::int64_t n_free_dofs(const FunctionSpace<dim>& space) {
  const auto values = noise(space);
  return global_count(values.size() - std::count(values.begin(), values.end(), 0));
}

template <class Action>
void expect_input_error(const std::string& part, const Action& action) {
  EXPECT_THAT(message_of<InputError>(action), HasSubstr(part));
}

/// A polynomial of the given total degree that differs for each component.
template <int dim>
auto polynomial(int degree) {
  return [=](const double* x, int c) {
    return std::pow(0.3 + c + x[0] - 0.7 * x[1] + 0.4 * x[dim - 1], degree);
  };
}

/// The largest difference between two functions' local values, on any rank.
inline double max_difference(const std::vector<double>& a, const std::vector<double>& b) {
  double largest = a.size() == b.size() ? 0 : INFINITY;
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i)
    largest = std::max(largest, std::isnan(a[i] - b[i]) ? INFINITY : std::abs(a[i] - b[i]));
  return mpi::max(MPI_COMM_WORLD, largest);
}

template <int dim>
double volume_of(const Mesh<dim>& mesh, int degree = 4) {
  const FunctionSpace<dim> space(mesh, degree);
  const std::vector<double> ones(space.index_map()->n_local(), 1);
  return detail::integrate(*space.arrays(), ones).integral[0];
}

/// Refines scattered cells, the same ones on any number of ranks.
template <int dim>
void refine_scattered(Mesh<dim>& mesh, int seed, double threshold = 0.8) {
  mesh.refine_where([=](const Point<dim>& x) {
    return std::sin(seed + 1234 * x[0] + 567 * x[1] * (1 + x[0]) + 891 * x[dim - 1]) > threshold;
  });
}

}  // namespace sumac::testing
