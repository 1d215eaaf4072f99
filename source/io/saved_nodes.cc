#include "saved_nodes.h"

#include <fmt/core.h>

#include <climits>

namespace sumac::detail {
namespace {

/// Calls `visit(row, node)` for each owned node, with its row among this rank's in the file.
///
/// A space numbers the vertices, edges, faces and interiors in the order of the file. Only the
/// nodes within an edge or a face differ, which the file has as their first cell sees them.
template <class Visit>
void for_each_row(const CellNodes& nodes, std::size_t n_owned, const Visit& visit) {
  std::vector<std::vector<int>> nodes_of_entry(nodes.entries_per_cell);
  for (int node = 0; node < nodes.nodes_per_cell; ++node)
    nodes_of_entry[nodes.entry_of_node[node]].push_back(node);

  std::size_t n_done = 0;
  for (std::size_t first = 0; first < nodes.entries.size(); first += nodes.entries_per_cell) {
    const std::size_t first_new = n_done;
    for (int entry = 0; entry < nodes.entries_per_cell; ++entry) {
      const std::size_t start = nodes.entries[first + entry];
      if (start < first_new || start >= n_owned) continue;
      const auto* offsets =
          &nodes.offsets[nodes.orientations[first + entry] * nodes.nodes_per_cell];
      std::size_t row = start;
      for (const int node : nodes_of_entry[entry]) visit(row++, start + offsets[node]);
      n_done += row - start;
    }
  }
}

/// With at most one node on each entity, there is nothing to reorder.
bool has_order_of_file(const SpaceArrays& space) { return space.cell_nodes.orientations.empty(); }

/// Room for numbers that are all written before they are read.
std::unique_ptr<double[]> unset_numbers(MPI_Comm comm, std::size_t count) {
  std::unique_ptr<double[]> numbers;
  mpi::fail_together(comm, [&] { numbers.reset(new double[count]); });
  prefer_huge_pages(numbers.get(), count * sizeof(double));
  return numbers;
}

std::string describe_element(const std::string& kind, int degree, int n_components) {
  return fmt::format("a {} element of degree {} with {} component{}", kind, degree, n_components,
                     n_components == 1 ? "" : "s");
}

}  // namespace

void write_nodal_values(Hdf5Writer& file, const std::string& dataset, const SpaceArrays& space,
                        const double* owned) {
  const std::size_t n = space.n_components;
  const std::size_t n_dofs = space.index_map->n_owned();
  const auto rows = unset_numbers(file.communicator(), has_order_of_file(space) ? 0 : n_dofs);
  if (!has_order_of_file(space))
    for_each_row(space.cell_nodes, n_dofs / n, [&](std::size_t row, std::size_t node) {
      for (std::size_t c = 0; c < n; ++c) rows[row * n + c] = owned[node * n + c];
    });
  file.add_rows(dataset, has_order_of_file(space) ? owned : rows.get(), n_dofs, {n});
  file.set_text(dataset, "element", "continuous");
  file.set_integer(dataset, "degree", space.degree);
  file.set_integer(dataset, "components", space.n_components);
}

void read_nodal_values(const Hdf5Reader& file, const std::string& dataset, const std::string& item,
                       const SpaceArrays& space, double* owned) {
  const std::string kind = file.text(dataset, "element");
  const int degree = file.integer(dataset, "degree", 0, INT_MAX);
  const std::string saved =
      describe_element(kind, degree, file.integer(dataset, "components", 1, INT_MAX));
  const std::string given = describe_element("continuous", space.degree, space.n_components);
  if (saved != given)
    file.refuse(fmt::format("\"{}\" is from another element. It has {}, and the space {}.", item,
                            saved, given));

  const std::size_t n = space.n_components;
  const std::size_t n_dofs = space.index_map->n_owned();
  const auto rows = unset_numbers(file.communicator(), n_dofs);
  file.read_rows(dataset, rows.get(), n_dofs / n, {n});
  if (has_order_of_file(space))
    std::copy_n(rows.get(), n_dofs, owned);
  else
    for_each_row(space.cell_nodes, n_dofs / n, [&](std::size_t row, std::size_t node) {
      for (std::size_t c = 0; c < n; ++c) owned[node * n + c] = rows[row * n + c];
    });
}

}  // namespace sumac::detail
