// A steady problem has a unique solution if its conditions see every mode of zero energy. They do
// if the Gram matrix of those modes, taken over the points that are held, is regular.

#include <numeric>

#include "problem/layout.h"
#include "sumac/base/mpi.h"

namespace sumac::cli {
namespace {

/// Three translations, and the rotations about three axes.
constexpr int n_modes = 6;
using Gram = Matrix<double, n_modes>;

/// The modes' values in one component at `x`. With a `weight` of zero, their change along `x`.
void hold(Gram& gram, const Point<3>& x, int component, double weight = 1) {
  Tensor<double, n_modes> modes{};
  modes[component] = weight;
  modes[3 + (component + 1) % 3] = x[(component + 2) % 3];
  modes[3 + (component + 2) % 3] = -x[(component + 1) % 3];
  for (int i = 0; i < n_modes; ++i) gram[i] += modes[i] * modes;
}

bool is_regular(Gram gram, const std::vector<int>& modes) {
  const double noise = 1e-13 * trace(gram);
  for (const int i : modes) {
    if (gram[i][i] <= noise) return false;
    for (const int j : modes)
      if (j > i) gram[j] -= gram[j][i] / gram[i][i] * gram[i];
  }
  return true;
}

std::vector<int> free_modes(const Layout& layout) {
  std::vector<int> modes(layout.n_components);
  std::iota(modes.begin(), modes.end(), 0);
  for (int axis = layout.dim == 2 ? 2 : 0; axis < 3 && layout.problem.is_elasticity; ++axis)
    modes.push_back(3 + axis);
  return modes;
}

/// Whether the terms without a gradient change when a constant is added to u.
bool ties_down(const Formulas& data, Variables at) {
  for (const auto& [key, formula] : data) {
    const Expression& term = formula.expression;
    if (key == "diffusivity") continue;
    at[variable_u] = 0;
    const double at_zero = term(at);
    at[variable_u] = 1;
    if (!term.is_affine() || term(at) != at_zero || (key == "coefficient" && at_zero != 0))
      return true;
  }
  return false;
}

}  // namespace

bool is_anchored(const Layout& layout, const detail::MeshState& state) {
  const detail::RootedForest& forest = state.own_forest();
  const detail::MeshArrays& mesh = *state.arrays();
  std::vector<Gram> grams(forest.roots->n_parts);
  const auto gram_of = [&](std::size_t cell) -> Gram& {
    return grams[forest.trees()[forest.keys[cell].tree].part];
  };
  const Bounds bounds(mesh, forest.comm);
  HostQuadrature quadrature(mesh, layout.problem.degree + 1);

  for (const Patch& patch : layout.patches)
    for (const LocalIndex face : patch.faces)
      quadrature.on_face(face, [&](const double* point, double /*JxW*/) {
        const Variables at = variables_at(mesh.dim, point);
        if (!patch.input->is_dirichlet && !ties_down(patch.input->data, at)) return;
        const Point<3> x = (Point<3>{at[0], at[1], at[2]} - bounds.lower) / bounds.diameter();
        for (int c = 0; c < layout.n_components; ++c)
          if (!patch.input->is_free[c]) hold(gram_of(mesh.boundary_faces[face].cell), x, c);
      });
  for (const auto& [part, shift] : forest.roots->periods)
    for (int c = 0; c < layout.n_components && layout.problem.is_elasticity; ++c)
      hold(grams[part], shift / bounds.diameter(), c, 0);
  const auto sum_over_ranks = [&] {
    mpi::sum(forest.comm, grams[0][0].entries, static_cast<int>(grams.size()) * n_modes * n_modes);
  };
  sum_over_ranks();
  for (std::size_t cell = 0; cell < mesh.n_cells && layout.n_components == 1; ++cell)
    if (gram_of(cell)[0][0] == 0)
      quadrature.on_cell(cell, [&](const double* point, double /*JxW*/) {
        if (ties_down(layout.materials.at(mesh.materials[cell]), variables_at(mesh.dim, point)))
          hold(gram_of(cell), {}, 0);
      });
  sum_over_ranks();

  const auto modes = free_modes(layout);
  return std::all_of(grams.begin(), grams.end(),
                     [&](const Gram& gram) { return is_regular(gram, modes); });
}

}  // namespace sumac::cli
