// A steady problem has a unique solution if its conditions rule out every mode of zero energy. Such
// a mode is a constant, or a rigid motion, on each part of the mesh. It vanishes at the points that
// are held, and agrees where parts are joined. These are linear equations in its amplitudes.

#include "sumac/space/free_motion.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "../base/exchange.h"
#include "../mesh/entity_nodes.h"
#include "../mesh/host_quadrature.h"
#include "../mesh/joints.h"
#include "../mesh/mesh_state.h"
#include "../mesh/signed_classes.h"
#include "block_equations.h"
#include "boundary_dofs.h"

namespace sumac {
namespace detail {
namespace {

/// The modes of one part: a translation for each component, and then any rotations.
struct ZeroEnergyModes {
  int n_components;
  int n_rotations = 0;
  /// A corner and the diameter of the mesh.
  Point<3> origin{};
  double length = 1;
  /// Whether a shared vertex joins two parts. Discontinuous functions are coupled by faces alone.
  bool pass_vertices = true;

  std::size_t size() const { return n_components + n_rotations; }

  /// The value of each mode in one component. They are at most one on the mesh.
  BlockEquations::Row values(const Point<3>& point, int component) const {
    BlockEquations::Row row(size());
    row[component] = 1;
    if (n_rotations == 0) return row;
    Point<3> direction{};
    direction[component] = 1;
    const Point<3> moment = cross((point - origin) / length, direction);
    std::copy_n(moment.entries + 3 - n_rotations, n_rotations, row.begin() + n_components);
    return row;
  }
};

/// The equations that the held points of this rank's cells put on the modes of each part.
class HeldPoints {
 public:
  HeldPoints(const MeshState& state, const ZeroEnergyModes& modes, int degree)
      : forest_(state.own_forest()),
        mesh_(*state.arrays()),
        modes_(modes),
        quadrature_(mesh_, degree),
        all_components_(modes.n_components, 1) {}

  void add_dirichlet(const DirichletPlaces& places) {
    const std::size_t n = modes_.n_components;
    const auto is_any_set = [&](const std::uint8_t* flags) {
      return std::count(flags, flags + n, 1) > 0;
    };
    for (std::size_t face = 0; face < mesh_.boundary_faces.size(); ++face)
      if (is_any_set(&places.faces[face * n])) add_face(face, &places.faces[face * n], {});
    for (std::size_t group = 0; group < mesh_.node_groups.size(); ++group)
      if (is_any_set(&places.node_groups[group * n]))
        add_node_group(mesh_.node_groups[group], &places.node_groups[group * n]);
  }

  /// In `add_faces` and `add_cells`, an empty predicate holds everywhere.
  void add_faces(const BoundaryGroups& groups, const PointPredicate& holds_at) {
    for (const LocalIndex face : mesh_.faces_in(groups.names(), groups.excluded()))
      add_face(face, all_components_.data(), holds_at);
  }

  void add_cells(int material_tag, const PointPredicate& holds_at) {
    for (std::size_t cell = 0; cell < mesh_.n_cells; ++cell)
      if (mesh_.materials[cell] == material_tag)
        if (ReducedEquations* held = unless_clearly_held(cell))
          quadrature_.on_cell(cell, [&](const double* x, double /*JxW*/) {
            add_point(x, all_components_.data(), holds_at, *held);
          });
  }

  /// Collective. Gives rank 0 the equations of all ranks, each as its part and then its row.
  Mail<double> gather() const {
    Mail<double> mail;
    for (const auto& [part, held] : by_part_)
      for (const auto& row : held.rows())
        if (!row.empty()) {
          mail[0].push_back(part);
          mail[0].insert(mail[0].end(), row.begin(), row.end());
        }
    return deliver(forest_.comm, std::move(mail));
  }

 private:
  /// The equations of a cell's part, or null if it needs no more. So the search on a part mostly
  /// ends at its first face.
  ReducedEquations* unless_clearly_held(std::size_t cell) {
    const std::uint32_t part = forest_.trees()[forest_.keys[cell].tree].part;
    ReducedEquations& held = by_part_.try_emplace(part, modes_.size()).first->second;
    return held.determine(modes_.size(), 1e-4 * held.norm()) ? nullptr : &held;
  }

  void add_point(const double* x, const std::uint8_t* has_component, const PointPredicate& holds_at,
                 ReducedEquations& held) const {
    Point<3> point{};
    std::copy_n(x, mesh_.dim, point.entries);
    if (holds_at && !holds_at(point)) return;
    for (int c = 0; c < modes_.n_components; ++c)
      if (has_component[c]) held.add(modes_.values(point, c));
  }

  void add_face(std::size_t face, const std::uint8_t* has_component,
                const PointPredicate& holds_at) {
    if (ReducedEquations* held = unless_clearly_held(mesh_.boundary_faces[face].cell))
      quadrature_.on_face(face, [&](const double* x, double /*JxW*/) {
        add_point(x, has_component, holds_at, *held);
      });
  }

  void add_node_group(const NodeGroup& group, const std::uint8_t* has_component) {
    const EntityNodes geometry(mesh_.cell(), mesh_.mapping_degree);
    for (const auto [cell, entities] : group.members)
      if (ReducedEquations* held = unless_clearly_held(cell))
        for (int node = 0; node < geometry.size(); ++node)
          if ((entities >> geometry.entity_of(node) & 1) != 0)
            add_point(geometry_of(mesh_, cell) + node * mesh_.dim, has_component, {}, *held);
  }

  const RootedForest& forest_;
  const MeshArrays& mesh_;
  const ZeroEnergyModes& modes_;
  HostQuadrature quadrature_;
  std::vector<std::uint8_t> all_components_;
  std::map<std::uint32_t, ReducedEquations> by_part_;
};

/// The parts of a mesh and their joints. Only rank 0 knows them.
class Linkage {
 public:
  Linkage(const MeshState& state, const MeshMapping::Map& mapping, const ZeroEnergyModes& modes)
      : mesh_(*state.forest().roots->whole),
        mapping_(mapping),
        modes_(modes),
        joints_(find_joints(mesh_)) {
    const auto is_vertex = [](const Joint& joint) { return !joint.is_periodic; };
    if (!modes.pass_vertices)
      joints_.erase(std::remove_if(joints_.begin(), joints_.end(), is_vertex), joints_.end());
    for (Joint& joint : joints_)
      for (Point<3>& point : joint.points) point = mapping_(point);
  }

  std::optional<FreeMotion<3>> find_motion(const Mail<double>& held) const {
    // An assembly is what would move as one if all joints were rigid.
    SignedClasses assemblies(mesh_.n_parts);
    for (const Joint& joint : joints_) assemblies.join(joint.parts[0], joint.parts[1], false);
    std::vector<std::uint32_t> bodies(mesh_.n_parts);
    std::uint32_t n_assemblies = 0;
    for (std::size_t part = 0; part < bodies.size(); ++part) {
      const std::size_t first = assemblies.find(part).first;
      bodies[part] = first == part ? n_assemblies++ : bodies[first];
    }
    if (const auto assembly = find_free_body(held, n_assemblies, bodies)) {
      std::size_t root = 0;
      while (bodies[mesh_.part(root)] != *assembly) ++root;
      return FreeMotion<3>{false, mapping_(mesh_.vertex(root, 0))};
    }

    // One joint makes two parts share their constants, so only rotations can form a mechanism.
    if (modes_.n_rotations == 0 || joints_.empty()) return {};
    std::iota(bodies.begin(), bodies.end(), 0);
    const auto part = find_free_body(held, bodies.size(), bodies);
    // Shared vertices come before periodic images.
    for (const Joint& joint : joints_)
      for (const int side : {0, 1})
        if (joint.parts[side] == part) return FreeMotion<3>{!joint.is_periodic, joint.points[side]};
    return {};
  }

 private:
  /// A body that can move, if any. A body is a set of parts that move as one.
  std::optional<std::uint32_t> find_free_body(
      const Mail<double>& held, std::size_t n_bodies,
      const std::vector<std::uint32_t>& body_of_part) const {
    BlockEquations equations(n_bodies, modes_.size());
    for (const auto& [rank, rows] : held)
      for (auto row = rows.begin(); row != rows.end(); row += 1 + modes_.size())
        equations.add(body_of_part[static_cast<std::size_t>(*row)],
                      {row + 1, row + 1 + modes_.size()});
    for (const Joint& joint : joints_)
      for (int c = 0; c < modes_.n_components; ++c)
        equations.add(body_of_part[joint.parts[0]], modes_.values(joint.points[0], c),
                      body_of_part[joint.parts[1]], modes_.values(joint.points[1], c));
    return std::move(equations).find_free_block();
  }

  const RootMesh& mesh_;
  const MeshMapping::Map& mapping_;
  const ZeroEnergyModes& modes_;
  std::vector<Joint> joints_;
};

/// Collective. A motion that the held points and the joints leave free, if any.
std::optional<FreeMotion<3>> motion_left_free(const HeldPoints& held, const MeshState& state,
                                              const ZeroEnergyModes& modes) {
  MPI_Comm comm = state.forest().comm;
  const Mail<double> equations = held.gather();
  const MeshMapping::Map mapping = map_of_root_vertices(state.own_forest(), state.mapping());
  std::vector<FreeMotion<3>> found;
  mpi::fail_together(comm, [&] {
    if (!state.forest().roots->whole) return;
    if (const auto motion = Linkage(state, mapping, modes).find_motion(equations))
      found.push_back(*motion);
  });
  broadcast(comm, found);
  if (found.empty()) return {};
  return found[0];
}

template <int dim>
ZeroEnergyModes modes_of(const FunctionSpace<dim>& space, Motions motions) {
  if (motions == Motions::constants) return {space.n_components()};
  if (space.n_components() != dim)
    throw UsageError(
        fmt::format("Rigid motions have {} components, and the space has {}. Pass "
                    "Motions::constants, or the space of the displacement.",
                    dim, space.n_components()));
  const BoundingBox<dim> box = space.mesh().bounding_box();
  return {dim, dim == 2 ? 1 : 3, resized<3>(box.lower), box.diameter()};
}

}  // namespace
}  // namespace detail

template <int dim>
std::optional<FreeMotion<dim>> find_free_motion(const FunctionSpace<dim>& space, Motions motions,
                                                const Supports<dim>& supports) {
  const detail::MeshState& state = space.mesh().state();
  if (state.forest().is_users_triangulation)
    throw UsageError(
        "find_free_motion needs a mesh that sumac has made or read, since it does not know the "
        "parts of a deal.II triangulation.");
  const std::vector<int> tags = space.mesh().material_tags();
  for (const auto& cells : supports.cells)
    if (!std::binary_search(tags.begin(), tags.end(), cells.material_tag))
      throw InputError(fmt::format("A support has the material tag {}, and the cells have {}.",
                                   cells.material_tag, fmt::join(tags, ", ")));

  detail::ZeroEnergyModes modes = detail::modes_of(space, motions);
  modes.pass_vertices = !space.is_discontinuous();
  detail::HeldPoints held(state, modes, space.degree());
  mpi::fail_together(space.communicator(), [&] {
    held.add_dirichlet(
        detail::dirichlet_places(*state.arrays(), space.n_components(), space.dirichlet()));
    for (const auto& faces : supports.faces)
      held.add_faces(faces.groups, detail::predicate_in_space(faces.holds_at));
  });
  auto motion = detail::motion_left_free(held, state, modes);
  // There are many more cells than faces, so they are asked only if the faces do not suffice.
  if (motion && !supports.cells.empty()) {
    mpi::fail_together(space.communicator(), [&] {
      for (const auto& cells : supports.cells)
        held.add_cells(cells.material_tag, detail::predicate_in_space(cells.holds_at));
    });
    motion = detail::motion_left_free(held, state, modes);
  }
  if (!motion) return {};
  return FreeMotion<dim>{motion->is_mechanism, detail::resized<dim>(motion->point)};
}

template std::optional<FreeMotion<2>> find_free_motion(const FunctionSpace<2>&, Motions,
                                                       const Supports<2>&);
template std::optional<FreeMotion<3>> find_free_motion(const FunctionSpace<3>&, Motions,
                                                       const Supports<3>&);

}  // namespace sumac
