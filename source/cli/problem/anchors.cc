// A steady problem has a unique solution if its conditions rule out every mode of zero energy. Such
// a mode is a constant, or a rigid motion, on each part of the mesh. It vanishes at the points that
// are held, and agrees where parts are joined. These are linear equations in its amplitudes.

#include <fmt/core.h>

#include <numeric>

#include "base/exchange.h"
#include "mesh/bounds.h"
#include "mesh/host_quadrature.h"
#include "mesh/mesh_state.h"
#include "mesh/joints.h"
#include "mesh/signed_classes.h"
#include "problem/block_equations.h"
#include "problem/layout.h"
#include "sumac/base/log.h"
#include "sumac/base/mpi.h"

namespace sumac::cli {
namespace {

/// The modes of one part: a translation for each component, and in elasticity the rotations.
class RigidModes {
 public:
  /// Collective.
  RigidModes(const Layout& layout, const detail::MeshArrays& mesh, MPI_Comm comm)
      : n_components(layout.n_components) {
    if (!layout.problem.is_elasticity) return;
    bounds_.emplace(mesh, comm);
    n_rotations_ = layout.dim == 2 ? 1 : 3;
  }

  std::size_t size() const { return n_components + n_rotations_; }

  /// The value of each mode in one component. They are at most one on the mesh.
  BlockEquations::Row values(const Point<3>& point, int component) const {
    BlockEquations::Row row(size());
    row[component] = 1;
    if (!bounds_) return row;
    Point<3> direction{};
    direction[component] = 1;
    const Point<3> moment = cross((point - bounds_->lower) / bounds_->diameter(), direction);
    std::copy_n(moment.entries + 3 - n_rotations_, n_rotations_, row.begin() + n_components);
    return row;
  }

  const int n_components;

 private:
  std::optional<detail::Bounds> bounds_;
  int n_rotations_ = 0;
};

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

/// What holds the parts of a mesh, and what joins them. Its calls are collective.
class Supports {
 public:
  Supports(const Layout& layout, const detail::MeshState& state)
      : layout_(layout),
        forest_(state.own_forest()),
        mesh_(*state.arrays()),
        modes_(layout, mesh_, forest_.comm),
        quadrature_(mesh_, layout.problem.degree) {
    if (forest_.roots->whole) joints_ = detail::find_joints(*forest_.roots->whole);
  }

  void add_boundaries() {
    for (const Patch& patch : layout_.patches) {
      const BoundaryInput& input = *patch.input;
      if (!input.is_dirichlet && !may_tie_down(input.data)) continue;
      for (const LocalIndex face : patch.faces) {
        ReducedEquations& held = held_around(mesh_.boundary_faces[face].cell);
        if (is_clearly_held(held)) continue;
        quadrature_.on_face(face, [&](const double* point, double /*JxW*/) {
          const Variables at = variables_at(mesh_.dim, point);
          if (!input.is_dirichlet && !ties_down(input.data, at)) return;
          for (int c = 0; c < modes_.n_components; ++c)
            if (!input.is_free[c]) held.add(modes_.values({at[0], at[1], at[2]}, c));
        });
      }
    }
    send_to_root();
  }

  void add_reactions() {
    for (std::size_t cell = 0; cell < mesh_.n_cells; ++cell) {
      const Formulas& data = layout_.materials.at(mesh_.materials[cell]);
      ReducedEquations& held = held_around(cell);
      if (is_clearly_held(held) || !may_tie_down(data)) continue;
      quadrature_.on_cell(cell, [&](const double* point, double /*JxW*/) {
        if (ties_down(data, variables_at(mesh_.dim, point))) held.add(modes_.values({}, 0));
      });
    }
    send_to_root();
  }

  /// Whether nothing could move if all joints were rigid.
  bool hold_each_assembly() const {
    bool all_are_held = false;
    if (forest_.roots->whole) {
      detail::SignedClasses assemblies(forest_.roots->n_parts);
      for (const detail::Joint& joint : joints_)
        assemblies.join(joint.parts[0], joint.parts[1], false);
      std::vector<std::uint32_t> numbers(forest_.roots->n_parts);
      std::uint32_t n_assemblies = 0;
      for (std::size_t part = 0; part < numbers.size(); ++part) {
        const std::size_t first = assemblies.find(part).first;
        numbers[part] = first == part ? n_assemblies++ : numbers[first];
      }
      all_are_held = !find_free_body(n_assemblies, numbers);
    }
    return detail::from_root(forest_.comm, all_are_held);
  }

  /// A joint of a part that can move, if there is one. Each assembly must be held.
  std::optional<detail::Joint> find_hinge() const {
    std::vector<detail::Joint> found;
    if (!joints_.empty()) {
      std::vector<std::uint32_t> parts(forest_.roots->n_parts);
      std::iota(parts.begin(), parts.end(), 0);
      const auto free_part = find_free_body(parts.size(), parts);
      // Shared vertices come before periodic images.
      for (const detail::Joint& joint : joints_)
        if (found.empty() && (joint.parts[0] == free_part || joint.parts[1] == free_part))
          found.push_back(joint);
    }
    detail::broadcast(forest_.comm, found);
    if (found.empty()) return {};
    return found[0];
  }

 private:
  /// An equation that the amplitudes of a part's modes satisfy.
  struct Constraint {
    std::uint32_t part;
    std::array<double, 6> row;
  };

  ReducedEquations& held_around(std::size_t cell) {
    const std::uint32_t part = forest_.trees()[forest_.keys[cell].tree].part;
    return held_here_.try_emplace(part, modes_.size()).first->second;
  }

  /// Such a part needs no more points, so the search mostly ends at its first face.
  bool is_clearly_held(const ReducedEquations& held) const {
    return held.determine(modes_.size(), 1e-4 * held.norm());
  }

  void send_to_root() {
    detail::Mail<Constraint> mail(mpi::size(forest_.comm));
    for (const auto& [part, held] : held_here_)
      for (const auto& row : held.rows())
        if (!row.empty())
          std::copy(row.begin(), row.end(), mail[0].emplace_back(Constraint{part, {}}).row.begin());
    constraints_ = detail::deliver(forest_.comm, std::move(mail));
  }

  /// On rank 0. The parts of one body move as one.
  std::optional<std::uint32_t> find_free_body(
      std::size_t n_bodies, const std::vector<std::uint32_t>& body_of_part) const {
    BlockEquations equations(n_bodies, modes_.size());
    for (const auto& from_one_rank : constraints_)
      for (const auto& [part, row] : from_one_rank)
        equations.add(body_of_part[part], {row.begin(), row.begin() + modes_.size()});
    for (const detail::Joint& joint : joints_)
      for (int c = 0; c < modes_.n_components; ++c)
        equations.add(body_of_part[joint.parts[0]], modes_.values(joint.points[0], c),
                      body_of_part[joint.parts[1]], modes_.values(joint.points[1], c));
    return std::move(equations).find_free_block();
  }

  const Layout& layout_;
  const detail::RootedForest& forest_;
  const detail::MeshArrays& mesh_;
  RigidModes modes_;
  detail::HostQuadrature quadrature_;
  /// By part, from this rank's cells.
  std::map<std::uint32_t, ReducedEquations> held_here_;
  // Only rank 0 has these.
  std::vector<detail::Joint> joints_;
  detail::Mail<Constraint> constraints_;
};

}  // namespace

bool is_anchored(const Layout& layout, const detail::MeshState& state) {
  const LogEvent event("anchors");
  const Problem& problem = layout.problem;
  Supports supports(layout, state);
  supports.add_boundaries();
  if (!supports.hold_each_assembly()) {
    if (std::none_of(layout.materials.begin(), layout.materials.end(),
                     [](const auto& entry) { return may_tie_down(entry.second); }))
      return false;
    supports.add_reactions();
    if (!supports.hold_each_assembly()) return false;
  }
  // A single joint passes a constant on.
  if (!problem.is_elasticity) return true;

  const auto hinge = supports.find_hinge();
  if (hinge && !hinge->is_periodic && !problem.eigen)
    problem.mesh.source.refuse(fmt::format(
        "The mesh is a mechanism, so there is no unique solution: parts that share only a {} can "
        "turn against each other. One that can move has such a joint at {}. Join the parts along "
        "{}, or hold each with a dirichlet boundary.",
        layout.dim == 2 ? "vertex" : "vertex or an edge",
        detail::describe_point(layout.dim, hinge->points[0].entries),
        layout.dim == 2 ? "an edge" : "a face"));
  return !hinge;
}

}  // namespace sumac::cli
