#include "cell_batches.h"

#include <fmt/format.h>

#include "../mesh/cell_shape.h"
#include "sumac/base/detail/simplex.h"
#include "sumac/base/log.h"

namespace sumac::detail {
namespace {

template <int dim>
struct ClassifyCell {
  const double* geometry_nodes;
  CellFamily family;
  int degree;
  const Point<3>* positions;
  CellClass* classes;

  SUMAC_FUNCTION void operator()(std::size_t cell) const {
    classes[cell] = CellShape<dim>(geometry_nodes, family, degree, cell).classify(positions);
  }
};

/// Stores the shape of each cell of a batch. It computes in double, and rounds only what it stores.
template <int dim, class Number>
struct PackShapes {
  const double* geometry_nodes;
  CellFamily family;
  int degree;
  CellBatches<Number> batches;

  SUMAC_FUNCTION void operator()(std::size_t batch) const {
    for (int lane = 0; lane < Simd<Number>::width; ++lane) pack(batch, lane);
  }

  SUMAC_FUNCTION void pack(std::size_t batch, int lane) const {
    const CellShape<dim> cell(geometry_nodes, family, degree,
                              batches.mesh_cell(batch * Simd<Number>::width + lane));
    const auto store = [&](const PackView<Number>& view, int i, const Point<dim>& vector) {
      Number* first =
          reinterpret_cast<Number*>(view.data() + batch * view.extent(2) + i * dim) + lane;
      for (int d = 0; d < dim; ++d) first[d * Simd<Number>::width] = vector[d];
    };
    store(batches.origin, 0, cell.origin());
    if (batches.cell_class == CellClass::curved) {
      for (int i = 0; i < cell.n_nodes(); ++i) store(batches.shape, i, cell.node(i));
    } else if (batches.cell_class == CellClass::multilinear) {
      SUMAC_UNROLL
      for (int i = 0; i < 1 << dim; ++i) store(batches.shape, i, cell.term(i));
    } else {
      const auto tangents = cell.tangents();
      auto inverted = inverse(transpose(tangents));
      for (int d = 0; d < dim; ++d) {
        for (int e = 0; e < dim; ++e)
          if (e != d && batches.cell_class == CellClass::cartesian) inverted[d][e] = 0;
        store(batches.shape, d, tangents[d]);
        store(batches.inv_jacobian, d, inverted[d]);
      }
      batches.JxW(batch, 0, 0).set(lane, determinant(tangents));
    }
  }
};

/// The number of vectors in `CellBatches::shape` for one cell.
int n_shape_vectors(const MeshArrays& mesh, CellClass cell_class) {
  if (cell_class == CellClass::curved) return mesh.nodes_per_cell();
  return cell_class == CellClass::multilinear ? 1 << mesh.dim : mesh.dim;
}

}  // namespace

template <class Number>
DeviceArray<Simd<Number>> upload_materials(const std::vector<int>& tags) {
  constexpr std::size_t width = Simd<Number>::width;
  std::vector<Simd<Number>> packs(tags.size() / width);
  for (std::size_t i = 0; i < tags.size(); ++i) {
    if (static_cast<double>(static_cast<Number>(tags[i])) != tags[i])
      throw InputError(fmt::format(
          "Material tag {} is too large for single precision. Use tags up to 16777216.", tags[i]));
    packs[i / width].set(i % width, tags[i]);
  }
  return upload("material", packs);
}

template <class Number>
CellBatches<Number> next_batches(const Domain<Number>& domain, const ColorMembers& members,
                                 const std::vector<LocalIndex>& cells) {
  constexpr std::size_t width = Simd<Number>::width;
  CellBatches<Number> batches;
  batches.cell_class = members.cell_class;
  batches.update_flags = domain.options.update_flags;
  batches.phase = members.phase;
  batches.batches_per_chunk = (members.chunk_size + width - 1) / width;
  batches.n_cells = cells.size();
  batches.n_batches = (cells.size() + width - 1) / width;
  if (!domain.colors.empty())
    batches.first_cell = domain.colors.back().first_cell + domain.colors.back().n_cells;
  batches.first_batch = domain.n_batches();

  std::vector<LocalIndex> padded = cells;
  padded.resize(batches.n_batches * width, cells.back());
  std::vector<int> tags;
  tags.reserve(padded.size());
  for (const LocalIndex cell : padded) tags.push_back(domain.space->mesh->materials[cell]);
  batches.mesh_cell = upload("mesh_cell", padded);
  batches.material = upload_materials<Number>(tags);
  return batches;
}

const double* CellGeometry::nodes() {
  if (nodes_.size() == 0) nodes_ = borrow("geometry_nodes", mesh_.geometry_nodes);
  return nodes_.data();
}

std::vector<CellClass> CellGeometry::classify() {
  const LogEvent event("classify cells");
  const int degree = mesh_.mapping_degree;
  const auto positions =
      upload("mapping_nodes",
             mesh_.cell().is_simplex()
                 ? simplex_nodes(mesh_.dim, degree)
                 : CellRule(gauss_lobatto_rule(degree + 1)).in_dimension(mesh_.dim).points);
  const auto classes = allocate<CellClass>("cell_classes", mesh_.n_cells);
  if (mesh_.dim == 2)
    Kokkos::parallel_for(
        "classify_cells", range(mesh_.n_cells),
        ClassifyCell<2>{nodes(), mesh_.family, degree, positions.data(), classes.data()});
  else
    Kokkos::parallel_for(
        "classify_cells", range(mesh_.n_cells),
        ClassifyCell<3>{nodes(), mesh_.family, degree, positions.data(), classes.data()});
  return download(classes);
}

template <class Number>
void CellGeometry::add_shapes(CellBatches<Number>& batches) {
  const int dim = mesh_.dim;
  const auto per_cell = [&](const char* label, int n_entries) {
    return allocate_packs<Number>(label, batches.n_batches, 1, n_entries);
  };
  batches.origin = per_cell("origin", dim);
  batches.shape = per_cell("shape", dim * n_shape_vectors(mesh_, batches.cell_class));
  if (batches.cell_class < CellClass::multilinear) {
    batches.inv_jacobian = per_cell("inv_jacobian", dim * dim);
    batches.JxW = per_cell("JxW", 1);
  }
  const int degree = mesh_.mapping_degree;
  if (dim == 2)
    Kokkos::parallel_for("pack_shapes", range(batches.n_batches),
                         PackShapes<2, Number>{nodes(), mesh_.family, degree, batches});
  else
    Kokkos::parallel_for("pack_shapes", range(batches.n_batches),
                         PackShapes<3, Number>{nodes(), mesh_.family, degree, batches});
}

template DeviceArray<Simd<double>> upload_materials(const std::vector<int>&);
template DeviceArray<Simd<float>> upload_materials(const std::vector<int>&);
template CellBatches<double> next_batches(const Domain<double>&, const ColorMembers&,
                                          const std::vector<LocalIndex>&);
template CellBatches<float> next_batches(const Domain<float>&, const ColorMembers&,
                                         const std::vector<LocalIndex>&);
template void CellGeometry::add_shapes(CellBatches<double>&);
template void CellGeometry::add_shapes(CellBatches<float>&);

}  // namespace sumac::detail
