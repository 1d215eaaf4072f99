#pragma once

#include <mpi.h>

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sumac/base/tensor.h"
#include "sumac/mesh/boundary_groups.h"
#include "sumac/mesh/detail/mesh_arrays.h"
#include "sumac/mesh/simplices.h"

namespace sumac {

namespace detail {
class MeshState;
}

/// What `Mesh::adapt` is asked to do with a cell.
enum class Mark : std::int8_t { coarsen = -1, keep = 0, refine = 1 };

/// A box whose sides are parallel to the axes.
template <int dim>
struct BoundingBox {
  Point<dim> lower{};
  Point<dim> upper{};

  /// The length of its diagonal.
  double diameter() const { return norm(upper - lower); }
};

/// The extreme lengths of edges, each measured straight from end to end.
struct EdgeLengths {
  double shortest = 0;
  double longest = 0;
};

/// A group of boundary faces or of cells. Its name may be empty.
struct MeshGroup {
  /// Only a group from `add_boundary_group` has no tag.
  std::optional<int> tag;
  std::string name;
};

/// Volumes and areas, or in 2D areas and lengths.
struct MeshMeasures {
  double volume = 0;
  /// The area of each of `Mesh::boundary_groups`.
  std::vector<double> boundaries;
  /// The volume of each of `Mesh::material_groups`.
  std::vector<double> materials;
};

/// A mesh of quadrilaterals or triangles (`dim` = 2), or of hexahedra or tetrahedra (`dim` = 3),
/// spread over the ranks of a communicator, which must outlive it. Every call that makes or changes
/// a mesh is collective.
///
/// A mesh is a value that is cheap to copy. Changing it leaves earlier copies, and the function
/// spaces on them, as they were.
template <int dim>
class Mesh {
  static_assert(dim == 2 || dim == 3, "sumac: a mesh has two or three dimensions");

 public:
  /// A box of equal cells. Its sides are the groups "xmin", "xmax", "ymin" and so on, except in
  /// periodic directions, where it has no boundary. Beyond 1024 cells, even counts give multigrid
  /// coarser levels to work with.
  static Mesh box(const Point<dim>& lower, const Point<dim>& upper,
                  const std::array<int, dim>& n_cells, const std::array<bool, dim>& periodic = {},
                  MPI_Comm comm = MPI_COMM_WORLD);

  /// The box [0, 1]^dim as one cell.
  static Mesh cube(MPI_Comm comm = MPI_COMM_WORLD);

  /// A disk or a ball of 2 `dim` + 1 curved cells, whose boundary is the group "surface". The cells
  /// are polynomials of `mapping_degree`, and approach the sphere under refinement.
  static Mesh ball(const Point<dim>& center = {}, double radius = 1, int mapping_degree = 4,
                   MPI_Comm comm = MPI_COMM_WORLD);

  /// Reads a Gmsh or an Abaqus file, which only rank 0 needs to see. Its physical groups, or its
  /// sets and surfaces, become boundary groups and materials. Curved cells, of an order up to 5,
  /// keep their shape under refinement. Triangles and tetrahedra are split.
  static Mesh read(const std::string& path, MPI_Comm comm = MPI_COMM_WORLD);

  /// Reads a file, and splits or keeps its triangles or tetrahedra. If they are kept, spaces have a
  /// degree up to 4, and the mesh cannot be refined locally.
  static Mesh read(const std::string& path, Simplices simplices, MPI_Comm comm = MPI_COMM_WORLD);

  /// Makes two boundary groups one periodic side, after which they are no boundary. A translation
  /// must carry the cell faces of one onto those of the other, before any `transform`. Call it
  /// before refining locally, and before adding groups.
  void make_periodic(const std::string& group, const std::string& partner);

  /// Names the boundary faces whose centers are selected. Like the next two calls, this evaluates
  /// the predicate once, on the present cells: their children inherit the group, and no merge of
  /// cells changes it. Refuses a name that is taken, and a group that would be empty.
  void add_boundary_group(const std::string& name,
                          const std::function<bool(const Point<dim>& center)>& is_selected);

  /// Names the cells whose centers are selected. They stay in their other materials, and get new
  /// tags, so ask for `material_tag` after the last material is added.
  void add_material(const std::string& name,
                    const std::function<bool(const Point<dim>& center)>& is_selected);

  /// Names the selected vertices, for Dirichlet conditions. An edge, a face or a cell is in the
  /// group too if its whole boundary is, and its center is selected.
  void add_node_group(const std::string& name,
                      const std::function<bool(const Point<dim>& point)>& is_selected);

  /// Splits each cell into 2^dim, `times` times over.
  void refine(int times = 1);

  /// Splits the cells whose centers are selected, and as many more as it takes for touching cells
  /// to differ by at most one level. Refuses triangles and tetrahedra.
  void refine_where(const std::function<bool(const Point<dim>& center)>& is_selected);

  /// Takes a mark for each local cell. Splits as `refine_where` does, and merges the children of a
  /// cell if all are marked so and their neighbors allow it. Then spreads the cells evenly again.
  /// Triangles and tetrahedra must all have the same mark.
  void adapt(const std::vector<Mark>& marks);

  /// Moves each point x to `map(x)`. A cell interpolates the map with a polynomial of
  /// `mapping_degree`, or of the mesh's present degree if that is higher; degree 1 moves the
  /// vertices only. The mesh keeps `map`, so that refined cells follow it more closely.
  void transform(std::function<Point<dim>(const Point<dim>&)> map, int mapping_degree = 1);

  /// Whether the cells are triangles or tetrahedra.
  bool has_simplices() const;
  /// Whether any rank has a cell of `CellClass::cartesian`. Collective.
  bool has_cartesian_cells() const;
  /// The degree of the polynomials that give the cells their shape.
  int mapping_degree() const;

  /// The smallest box around the nodes of all cells. A curved cell may bulge a little beyond its
  /// nodes. Collective.
  BoundingBox<dim> bounding_box() const;
  /// The shortest and the longest edge of all cells. Collective.
  EdgeLengths edge_lengths() const;
  /// Integrates over the mesh and over each of its groups, on the host. Collective.
  MeshMeasures measures() const;

  /// The number of cells on all ranks.
  GlobalIndex n_cells() const;
  /// The number of cells that are left when all refinements are undone.
  GlobalIndex n_coarse_cells() const;
  /// The number of boundary faces in `groups`, on all ranks. Collective.
  GlobalIndex n_faces(const BoundaryGroups& groups) const;
  /// The number of cells that this rank owns. It may be zero.
  std::size_t n_local_cells() const;
  /// A name for one of this rank's cells that does not depend on the number of ranks.
  std::string cell_id(std::size_t local_cell) const;
  MPI_Comm communicator() const;

  /// The names of the boundary groups. A group without a name is known by its tag, as in "7".
  std::vector<std::string> boundary_names() const;
  /// The names of the material groups, or the tags of those without one.
  std::vector<std::string> material_names() const;
  /// The boundary or material groups with their tags. Groups that share a name are listed apart.
  std::vector<MeshGroup> boundary_groups() const;
  std::vector<MeshGroup> material_groups() const;
  /// The names or tags of the node groups: points, curves and inner faces. They take Dirichlet
  /// conditions, but no integrals.
  std::vector<std::string> node_group_names() const;

  /// All tags that kernels see on the cells of any rank, in ascending order.
  std::vector<int> material_tags() const;
  /// The tags that kernels see on the cells of a material group, in ascending order. A cell has the
  /// tag of its group, or 0 if it is in none. Each combination of overlapping groups gets a tag of
  /// its own, which no group has.
  std::vector<int> material_tags(const std::string& name) const;
  /// The tag of a material group. Throws if overlaps have given it more than one.
  int material_tag(const std::string& name) const;

  /// What was done to the file's mesh to make it usable, in sentences for the user.
  const std::vector<std::string>& notes() const;

  /// \cond INTERNAL
  /// This rank's cells as plain arrays. The first call is collective, and refuses inverted cells.
  std::shared_ptr<const detail::MeshArrays> arrays() const;
  explicit Mesh(std::shared_ptr<const detail::MeshState> state) : state_(std::move(state)) {}
  const detail::MeshState& state() const { return *state_; }
  /// \endcond

 private:
  std::shared_ptr<const detail::MeshState> state_;
};

}  // namespace sumac
