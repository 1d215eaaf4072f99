// A steady problem has a unique solution if its conditions see every mode of zero energy. They do
// if the Gram matrix of those modes, taken over the points that are held, is regular.

#include <numeric>

#include "problem/layout.h"
#include "sumac/base/log.h"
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

bool is_regular(Gram gram, const std::vector<int>& modes, double tolerance) {
  const double noise = tolerance * trace(gram);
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

/// Whether `ties_down` can be true anywhere.
bool may_tie_down(const Formulas& data) {
  return std::any_of(data.begin(), data.end(), [](const auto& entry) {
    const auto& [key, formula] = entry;
    return key == "coefficient" ? !formula.expression.is_zero()
                                : key != "diffusivity" && formula.expression.uses(variable_u);
  });
}

}  // namespace

bool is_anchored(const Layout& layout, const detail::MeshState& state) {
  const LogEvent event("anchors");
  const detail::RootedForest& forest = state.own_forest();
  const detail::MeshArrays& mesh = *state.arrays();
  const auto modes = free_modes(layout);
  const int n_parts = static_cast<int>(forest.roots->n_parts);
  const auto part_of = [&](std::size_t cell) {
    return forest.trees()[forest.keys[cell].tree].part;
  };
  std::vector<Gram> grams(n_parts);
  // A part that is clearly held needs no more points, so the search mostly ends at its first face.
  std::vector<double> is_held(n_parts);
  // Only rotations depend on the position.
  std::optional<Bounds> bounds;
  if (layout.problem.is_elasticity) bounds.emplace(mesh, forest.comm);
  HostQuadrature quadrature(mesh, layout.problem.degree + 1);

  for (const Patch& patch : layout.patches) {
    const BoundaryInput& input = *patch.input;
    if (!input.is_dirichlet && !may_tie_down(input.data)) continue;
    for (const LocalIndex face : patch.faces) {
      const auto part = part_of(mesh.boundary_faces[face].cell);
      if (is_held[part] > 0) continue;
      quadrature.on_face(face, [&](const double* point, double /*JxW*/) {
        const Variables at = variables_at(mesh.dim, point);
        if (!input.is_dirichlet && !ties_down(input.data, at)) return;
        Point<3> x{};
        if (bounds) x = (Point<3>{at[0], at[1], at[2]} - bounds->lower) / bounds->diameter();
        for (int c = 0; c < layout.n_components; ++c)
          if (!input.is_free[c]) hold(grams[part], x, c);
      });
      is_held[part] = is_regular(grams[part], modes, 1e-8);
    }
  }
  for (const auto& [part, shift] : forest.roots->periods)
    for (int c = 0; c < layout.n_components && bounds; ++c)
      hold(grams[part], shift / bounds->diameter(), c, 0);
  mpi::sum(forest.comm, grams[0][0].entries, n_parts * n_modes * n_modes);
  mpi::sum(forest.comm, is_held.data(), n_parts);

  const bool has_reaction =
      std::any_of(layout.materials.begin(), layout.materials.end(),
                  [](const auto& entry) { return may_tie_down(entry.second); });
  for (std::size_t cell = 0; cell < mesh.n_cells && has_reaction; ++cell) {
    const Formulas& data = layout.materials.at(mesh.materials[cell]);
    double& held = is_held[part_of(cell)];
    if (held == 0 && may_tie_down(data))
      quadrature.on_cell(cell, [&](const double* point, double /*JxW*/) {
        held += ties_down(data, variables_at(mesh.dim, point));
      });
  }
  mpi::sum(forest.comm, is_held.data(), n_parts);

  for (int part = 0; part < n_parts; ++part)
    if (is_held[part] == 0 && !is_regular(grams[part], modes, 1e-13)) return false;
  return true;
}

}  // namespace sumac::cli
