#include "sumac/io/detail/vtu.h"

#include <fmt/format.h>

#include <limits>
#include <set>

#include "../base/collectives.h"
#include "../space/space_builder.h"
#include "sumac/base/log.h"
#include "sumac/base/mpi.h"
#include "sumac/fields/detail/nodes.h"
#include "vtk_cells.h"
#include "vtu_appendix.h"
#include "vtu_precision.h"
#include "xml.h"

namespace sumac::detail {
namespace {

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

/// Writes the global numbers of the points of some cells, in VTK's order.
template <class Index>
struct WriteConnectivity {
  CellNodeTable table;
  const int* order;
  std::size_t n_owned;
  GlobalIndex first_owned;
  const GlobalIndex* ghosts;
  std::size_t first_cell;
  Index* result;

  SUMAC_FUNCTION void operator()(std::size_t cell, int i) const {
    const LocalIndex node = table(first_cell + cell, order[i]);
    result[cell * table.nodes_per_cell + i] =
        static_cast<Index>(node < n_owned ? first_owned + node : ghosts[node - n_owned]);
  }
};

struct RoundToFloat {
  const double* values;
  float* result;

  SUMAC_FUNCTION void operator()(std::size_t i) const { result[i] = static_cast<float>(values[i]); }
};

/// Floats are made on the device, which halves what a GPU has to download.
void append_reals(ArrayWriter& writer, const DeviceArray<double>& values, bool as_floats) {
  if (!as_floats)
    return writer.append_from_device<double>(
        values.size(), 1,
        [&](std::size_t first, std::size_t /*count*/) { return values.data() + first; });
  DeviceArray<float> chunk;
  writer.append_from_device<float>(values.size(), 1, [&](std::size_t first, std::size_t count) {
    if (chunk.size() == 0) chunk = allocate<float>("floats", count);
    Kokkos::parallel_for("round_to_float", range(count),
                         RoundToFloat{values.data() + first, chunk.data()});
    return chunk.data();
  });
}

/// The points of the file. VTK's are evenly spaced within a cell, but cells share them just as
/// they share the nodes of a space of that degree, if at all. That space provides their numbers.
class OutputPoints {
 public:
  OutputPoints(std::shared_ptr<const SpaceArrays> space, bool single_precision)
      : space_(std::move(space)),
        single_precision_(single_precision),
        nodes_(*space_),
        spaced_(SampleGrid::evenly_spaced(space_->mesh->cell(), space_->degree)) {}

  GlobalIndex size() const { return space_->index_map->n_global() / space_->n_components; }

  void append_coordinates(ArrayWriter& writer) const {
    append_reals(
        writer, nodes_.sample({*space_->mesh, spaced_, GridSampler::only_values}, 3),
        single_precision_ && floats_hold_points(communicator(), *space_->mesh, space_->degree));
  }

  void append_field(ArrayWriter& writer, const NamedField& field, int width) const {
    field.values->require_layout(*field.space->index_map, "The vector of a field");
    const auto values = nodes_.sample(
        {*field.space, field.values->storage().data(), spaced_, GridSampler::only_values}, width);
    append_reals(writer, values,
                 single_precision_ && floats_hold_field(communicator(), values, width));
  }

  template <class Index>
  void append_connectivity(ArrayWriter& writer) const {
    const IndexMap& map = *space_->index_map;
    const int n = space_->n_components;
    std::vector<GlobalIndex> ghost_nodes;
    for (std::size_t dof = map.n_owned(); dof < map.n_local(); dof += n)
      ghost_nodes.push_back(map.to_global(dof) / n);
    const auto ghosts = borrow("ghost_nodes", ghost_nodes);
    const auto order = upload("vtk_order", vtk_point_order(space_->mesh->cell(), space_->degree));
    DeviceArray<Index> chunk;
    const auto make = [&](std::size_t first, std::size_t count) {
      if (chunk.size() == 0) chunk = allocate<Index>("connectivity", count * order.size());
      for_each_pair(
          "connectivity", count, static_cast<int>(order.size()),
          WriteConnectivity<Index>{nodes_.table(), order.data(), nodes_.size(),
                                   map.first_owned() / n, ghosts.data(), first, chunk.data()});
      return chunk.data();
    };
    writer.append_from_device<Index>(space_->mesh->n_cells, order.size(), make);
  }

  /// Where each cell ends in the connectivity of all ranks.
  template <class Index>
  void append_cell_ends(ArrayWriter& writer) const {
    const int n_points = space_->element().nodes_per_cell();
    const auto count = static_cast<GlobalIndex>(space_->mesh->n_cells * n_points);
    GlobalIndex end = sum_of_lower_ranks(communicator(), count);
    std::vector<Index> ends(space_->mesh->n_cells);
    for (Index& cell_end : ends) cell_end = static_cast<Index>(end += n_points);
    writer.append(ends);
  }

 private:
  MPI_Comm communicator() const { return space_->index_map->communicator(); }

  std::shared_ptr<const SpaceArrays> space_;
  bool single_precision_;
  OwnedNodes nodes_;
  SampleGrid spaced_;
};

template <class Index>
void add_cells(Appendix& arrays, const OutputPoints& points, GlobalIndex n_cells,
               int points_per_cell) {
  arrays.add<Index>("connectivity", 1, n_cells * points_per_cell,
                    [&](ArrayWriter& writer) { points.append_connectivity<Index>(writer); });
  arrays.add<Index>("offsets", 1, n_cells,
                    [&](ArrayWriter& writer) { points.append_cell_ends<Index>(writer); });
}

/// Writes the file, whose points are numbered as the nodes of `space`.
void write_grid(const std::string& path, const std::shared_ptr<const SpaceArrays>& space,
                GlobalIndex n_cells, const std::vector<NamedField>& fields,
                std::optional<double> time, const VtuOptions& options) {
  const MeshArrays& mesh = *space->mesh;
  const OutputPoints points(space, options.single_precision);
  Appendix arrays(space->index_map->communicator(), options);
  // A series recognizes its frames by the time, which must lie within their first 512 bytes.
  if (time)
    arrays.add_xml(fmt::format(R"(<FieldData>
<DataArray type="Float64" Name="TimeValue" NumberOfTuples="1" format="ascii">{}</DataArray>
</FieldData>
)",
                               *time));
  arrays.add_xml(fmt::format("<Piece NumberOfPoints=\"{}\" NumberOfCells=\"{}\">\n<Points>\n",
                             points.size(), n_cells));
  arrays.add<double>("points", 3, points.size(),
                     [&](ArrayWriter& writer) { points.append_coordinates(writer); });
  arrays.add_xml("</Points>\n<Cells>\n");
  const int per_cell = space->element().nodes_per_cell();
  if (n_cells * per_cell <= std::numeric_limits<std::int32_t>::max())
    add_cells<std::int32_t>(arrays, points, n_cells, per_cell);
  else
    add_cells<std::int64_t>(arrays, points, n_cells, per_cell);
  arrays.add<std::uint8_t>("types", 1, n_cells, [&](ArrayWriter& writer) {
    writer.append(std::vector(mesh.n_cells, vtk_cell_type(mesh.cell(), space->degree)));
  });
  arrays.add_xml("</Cells>\n<CellData>\n");
  arrays.add<std::int32_t>("material", 1, n_cells,
                           [&](ArrayWriter& writer) { writer.append(mesh.materials); });
  arrays.add_xml("</CellData>\n<PointData>\n");
  for (const NamedField& field : fields) {
    // ParaView takes only arrays of three components for vectors.
    const int width = field.space->n_components == mesh.dim ? 3 : field.space->n_components;
    arrays.add<double>(field.name, width, points.size(), [&, width](ArrayWriter& writer) {
      points.append_field(writer, field, width);
    });
  }
  arrays.add_xml("</PointData>\n</Piece>\n");
  arrays.write(path);
}

/// Collective. A space of the highest degree, whose cells share no points if any field may jump.
std::shared_ptr<const SpaceArrays> space_of_points(const MeshState& mesh,
                                                   const std::vector<NamedField>& fields) {
  int order = mesh.arrays()->mapping_degree;
  bool has_jumps = false;
  for (const NamedField& field : fields) {
    order = std::max(order, field.space->degree);
    has_jumps = has_jumps || field.space->is_discontinuous();
  }
  // The mapping of a user's triangulation may have a higher degree than a discontinuous space can.
  if (has_jumps) order = std::min(order, FunctionSpace<2>::max_degree);
  for (auto field = fields.rbegin(); field != fields.rend(); ++field)
    if (field->space->degree == order && field->space->is_discontinuous() == has_jumps)
      return field->space;
  if (!has_jumps) return build_space(mesh, order, 1, {});
  return std::make_shared<const SpaceArrays>(build_discontinuous_space(mesh, order, 1));
}

}  // namespace

template <int dim>
void write_vtu(const std::string& path, const Mesh<dim>& mesh,
               const std::vector<NamedField>& fields, std::optional<double> time,
               const VtuOptions& options) {
  const LogEvent event("output");
  mpi::fail_together(mesh.communicator(), [&] { check_fields(*mesh.arrays(), fields); });
  write_grid(path, space_of_points(mesh.state(), fields), mesh.n_cells(), fields, time,
             from_root(mesh.communicator(), options));
}

template void write_vtu(const std::string&, const Mesh<2>&, const std::vector<NamedField>&,
                        std::optional<double>, const VtuOptions&);
template void write_vtu(const std::string&, const Mesh<3>&, const std::vector<NamedField>&,
                        std::optional<double>, const VtuOptions&);

}  // namespace sumac::detail
