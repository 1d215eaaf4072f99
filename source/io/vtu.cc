#include "sumac/io/detail/vtu.h"

#include <set>

#include "../base/shared_file.h"
#include "../mesh/tensor_grid.h"
#include "../space/cell_values.h"
#include "../space/space_builder.h"
#include "xml.h"

namespace sumac::detail {
namespace {

/// The lexicographic index of each point of a VTK Lagrange cell. VTK lists the corners, edges,
/// faces and the interior, each lexicographically; "*" below is a direction along which one runs.
/// The order of the last two edges is that of file versions before 2.1, which all readers know.
std::vector<int> vtk_point_order(int dim, int order) {
  const std::string_view entities =
      dim == 2 ? "00 10 11 01 *0 1* *1 0* ** "
               : "000 100 110 010 001 101 111 011 *00 1*0 *10 0*0 *01 1*1 *11 0*1 00* 10* 01* 11* "
                 "0** 1** *0* *1* **0 **1 *** ";
  std::vector<int> indices;
  for (std::size_t start = 0; start < entities.size(); start += dim + 1)
    for (int i = 0; i < power(order + 1, dim); ++i) {
      std::string entity;
      for (const int k : grid_place(i, order + 1)) entity += k == 0 ? '0' : k == order ? '1' : '*';
      if (entity.substr(0, dim) == entities.substr(start, dim)) indices.push_back(i);
    }
  return indices;
}

std::uint8_t vtk_cell_type(int dim, int order) {
  enum : std::uint8_t { quad = 9, hexahedron = 12, lagrange_quad = 70, lagrange_hexahedron = 72 };
  if (order == 1) return dim == 2 ? quad : hexahedron;
  return dim == 2 ? lagrange_quad : lagrange_hexahedron;
}

void check_fields(const MeshArrays& mesh, const std::vector<NamedField>& fields) {
  std::set<std::string> names;
  for (const NamedField& field : fields) {
    if (field.name.empty() || !is_printable(field.name))
      throw InputError(fmt::format("Field {} needs a name of printable UTF-8.", names.size() + 1));
    if (!names.insert(field.name).second)
      throw InputError(fmt::format("Two fields are named \"{}\".", field.name));
    if (field.space->mesh->fingerprint != mesh.fingerprint)
      throw UsageError(fmt::format("The field \"{}\" lives on another mesh.", field.name));
  }
}

/// The arrays of the file. Their sizes go into the header, and their bytes are made one array at a
/// time, to spare memory.
class Appendix {
 public:
  explicit Appendix(MPI_Comm comm) : comm_(comm) {}

  /// Returns the array's XML element. `make()` gives this rank's share of the `n_tuples`.
  template <class Make>
  std::string add(const char* type, const std::string& name, int width, GlobalIndex n_tuples,
                  Make make) {
    using T = typename decltype(make())::value_type;
    const std::uint64_t n_bytes = n_tuples * width * sizeof(T);
    writers_.emplace_back([=](SharedFile& file) {
      file.append_once({reinterpret_cast<const char*>(&n_bytes), sizeof n_bytes});
      const std::vector<T> values = make();
      file.append_from_all(
          {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
    });
    return fmt::format(
        R"(<DataArray type="{}" Name="{}" NumberOfComponents="{}" format="appended" offset="{}"/>)"
        "\n",
        type, escaped(name), width, std::exchange(size_, size_ + sizeof n_bytes + n_bytes));
  }

  void write(const std::string& path, const std::string& grid) const {
    constexpr bool is_little_endian = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
    SharedFile file(path, comm_);
    file.append_once(fmt::format(R"(<?xml version="1.0"?>
<VTKFile type="UnstructuredGrid" version="1.0" byte_order="{}Endian" header_type="UInt64">
<UnstructuredGrid>
{}</UnstructuredGrid>
<AppendedData encoding="raw">
_)",
                                 is_little_endian ? "Little" : "Big", grid));
    for (const auto& writer : writers_) writer(file);
    file.append_once("\n</AppendedData>\n</VTKFile>\n");
    file.commit();
  }

 private:
  MPI_Comm comm_;
  std::uint64_t size_ = 0;
  std::vector<std::function<void(SharedFile&)>> writers_;
};

/// The points of the file. VTK's are evenly spaced within a cell, but cells share them just as
/// they share the nodes of a space of that degree, which so provides their numbers.
class OutputPoints {
 public:
  explicit OutputPoints(std::shared_ptr<const SpaceArrays> space) : space_(std::move(space)) {}

  GlobalIndex size() const { return space_->index_map->n_global() / space_->n_components; }

  /// ParaView takes only arrays of three components for vectors.
  static int width(int dim, int n_components) { return n_components == dim ? 3 : n_components; }

  /// Evaluates the polynomial `nodal(cell)` of each cell at the owned points.
  template <class Nodal>
  std::vector<double> sample(int degree, int n_components, Nodal nodal) const {
    const int dim = space_->mesh->dim;
    const std::size_t n = width(dim, n_components);
    std::vector<double> spaced(space_->degree + 1);
    for (int i = 0; i <= space_->degree; ++i) spaced[i] = 1.0 * i / space_->degree;
    GridEvaluator evaluator(dim, degree, n_components, spaced);

    std::vector<double> result(space_->index_map->n_owned() / space_->n_components * n);
    std::vector<double> padded(nodes_per_cell(*space_) * n);
    for (std::size_t cell = 0; cell < space_->mesh->n_cells; ++cell) {
      const auto& values = evaluator.values(nodal(cell));
      for (std::size_t i = 0; i * n < padded.size(); ++i)
        std::copy_n(&values[i * n_components], n_components, &padded[i * n]);
      scatter(*space_, cell, n, padded.data(), result);
    }
    return result;
  }

  std::vector<GlobalIndex> connectivity() const {
    const auto order = vtk_point_order(space_->mesh->dim, space_->degree);
    std::vector<GlobalIndex> points;
    points.reserve(space_->mesh->n_cells * nodes_per_cell(*space_));
    for (std::size_t cell = 0; cell < space_->mesh->n_cells; ++cell)
      for (const int i : order) points.push_back(global_node(*space_, space_->cell_nodes(cell, i)));
    return points;
  }

  /// Where each of our cells ends in the connectivity of all ranks. Collective.
  std::vector<GlobalIndex> cell_ends() const {
    const auto count = static_cast<GlobalIndex>(space_->mesh->n_cells * nodes_per_cell(*space_));
    GlobalIndex end = 0;
    MPI_Scan(&count, &end, 1, MPI_INT64_T, MPI_SUM, space_->index_map->communicator());
    end -= count;
    std::vector<GlobalIndex> ends(space_->mesh->n_cells);
    for (GlobalIndex& cell_end : ends) cell_end = end += nodes_per_cell(*space_);
    return ends;
  }

 private:
  std::shared_ptr<const SpaceArrays> space_;
};

void write(const std::string& path, const MeshState& state, const std::vector<NamedField>& fields,
           std::optional<double> time) {
  const MeshArrays& mesh = *state.arrays();
  MPI_Comm comm = state.forest().comm;
  mpi::fail_together(comm, [&] { check_fields(mesh, fields); });

  int order = mesh.mapping_degree;
  std::shared_ptr<const SpaceArrays> finest;
  for (const NamedField& field : fields)
    if (field.space->degree >= order) {
      order = field.space->degree;
      finest = field.space;
    }
  const OutputPoints points(finest ? finest : build_space(state, order, 1, {}));
  const GlobalIndex n_cells = state.forest().n_global_cells;

  Appendix arrays(comm);
  std::string xml;
  if (time)
    xml += fmt::format(R"(<FieldData>
<DataArray type="Float64" Name="TimeValue" NumberOfTuples="1" format="ascii">{}</DataArray>
</FieldData>
)",
                       *time);
  xml += fmt::format("<Piece NumberOfPoints=\"{}\" NumberOfCells=\"{}\">\n<Points>\n",
                     points.size(), n_cells);
  xml += arrays.add("Float64", "points", 3, points.size(), [&] {
    return points.sample(mesh.mapping_degree, mesh.dim,
                         [&](std::size_t cell) { return geometry_of(mesh, cell); });
  });
  xml += "</Points>\n<Cells>\n";
  xml += arrays.add("Int64", "connectivity", 1, n_cells * power(order + 1, mesh.dim),
                    [&] { return points.connectivity(); });
  xml += arrays.add("Int64", "offsets", 1, n_cells, [&] { return points.cell_ends(); });
  xml += arrays.add("UInt8", "types", 1, n_cells,
                    [&] { return std::vector(mesh.n_cells, vtk_cell_type(mesh.dim, order)); });
  xml += "</Cells>\n<CellData>\n";
  xml += arrays.add("Int32", "material", 1, n_cells, [&] { return mesh.materials; });
  xml += "</CellData>\n<PointData>\n";
  for (const NamedField& field : fields) {
    const SpaceArrays& space = *field.space;
    xml += arrays.add("Float64", field.name, OutputPoints::width(mesh.dim, space.n_components),
                      points.size(), [&] {
                        CellReader read(space, field.local_values);
                        return points.sample(space.degree, space.n_components,
                                             [&](std::size_t cell) { return read(cell).data(); });
                      });
  }
  arrays.write(path, xml + "</PointData>\n</Piece>\n");
}

}  // namespace

template <int dim>
void write_vtu(const std::string& path, const Mesh<dim>& mesh,
               const std::vector<NamedField>& fields, std::optional<double> time) {
  write(path, mesh.state(), fields, time);
}

template void write_vtu(const std::string&, const Mesh<2>&, const std::vector<NamedField>&,
                        std::optional<double>);
template void write_vtu(const std::string&, const Mesh<3>&, const std::vector<NamedField>&,
                        std::optional<double>);

}  // namespace sumac::detail
