#include "saved_nodes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <climits>

#include "../mesh/entities.h"

namespace sumac::detail {
namespace {

/// Turns a space's order of the owned nodes into that of the file, or back. A space numbers the
/// vertices, edges, faces and interiors as the file does. But the nodes within an edge or a face
/// follow a frame that its cells share, and the file orders them as the first of those cells does.
class NodeOrder {
 public:
  explicit NodeOrder(const SpaceArrays& space)
      : nodes_(space.cell_nodes),
        n_components_(space.n_components),
        n_owned_(space.index_map->n_owned() / n_components_),
        sizes_(nodes_.entries_per_cell),
        offsets_(Orientation::count * nodes_.entries_per_cell) {
    if (nodes_.offsets.empty()) return;
    for (int node = 0; node < nodes_.nodes_per_cell; ++node) {
      const int entry = nodes_.entry_of_node[node];
      ++sizes_[entry];
      for (int orientation = 0; orientation < Orientation::count; ++orientation)
        offsets_[entry * Orientation::count + orientation].push_back(
            nodes_.offsets[orientation * nodes_.nodes_per_cell + node]);
    }
    for (auto& offsets : offsets_)
      if (std::is_sorted(offsets.begin(), offsets.end())) offsets.clear();
  }

  /// Whether any cell sees an entity in another frame than the shared one.
  bool may_differ() const {
    const auto& orientations = nodes_.orientations;
    return std::any_of(orientations.begin(), orientations.end(),
                       [](int bits) { return bits != 0; });
  }

  template <bool to_file>
  void reorder(double* values) const {
    const std::size_t n = n_components_;
    std::vector<double> old(nodes_.nodes_per_cell);
    for_each_turned_entity([&](std::size_t start, const std::vector<int>& offsets) {
      for (std::size_t c = 0; c < n; ++c) {
        double* entity = values + start * n + c;
        for (std::size_t k = 0; k < offsets.size(); ++k)
          old[k] = entity[(to_file ? offsets[k] : k) * n];
        for (std::size_t k = 0; k < offsets.size(); ++k)
          entity[(to_file ? k : offsets[k]) * n] = old[k];
      }
    });
  }

 private:
  /// Calls `visit(first node, offsets)` for each owned entity whose nodes change places.
  template <class Visit>
  void for_each_turned_entity(const Visit& visit) const {
    std::size_t n_done = 0;
    for (std::size_t first = 0; first < nodes_.orientations.size(); first += sizes_.size()) {
      const std::size_t first_new = n_done;
      for (std::size_t entry = 0; entry < sizes_.size(); ++entry) {
        const std::size_t start = nodes_.entries[first + entry];
        if (start < first_new || start >= n_owned_) continue;
        n_done += sizes_[entry];
        const auto& offsets =
            offsets_[entry * Orientation::count + nodes_.orientations[first + entry]];
        if (!offsets.empty()) visit(start, offsets);
      }
    }
  }

  const CellNodes& nodes_;
  std::size_t n_components_;
  std::size_t n_owned_;
  /// The number of nodes of each entry of a cell.
  std::vector<std::size_t> sizes_;
  /// By entry and orientation, where the space has each of the file's nodes. A list is empty if the
  /// two orders agree.
  std::vector<std::vector<int>> offsets_;
};

const char* element_kind(const SpaceArrays& space) {
  return space.is_discontinuous() ? "discontinuous" : "continuous";
}

std::string describe_element(const std::string& kind, int degree, int n_components) {
  return fmt::format("a {} element of degree {} with {} component{}", kind, degree, n_components,
                     n_components == 1 ? "" : "s");
}

std::string dataset_of_field(const std::string& group, int field) {
  return group + "/" + std::to_string(field);
}

/// Where a field starts among the owned entries of a vector.
std::size_t start_of_field(const SpaceArrays& space, int field) {
  return space.n_fields() > 1 ? space.index_map->block_start(field) : 0;
}

void require_same_fields(const Hdf5Reader& file, const std::string& group, const std::string& item,
                         const SpaceArrays& space) {
  const auto refuse = [&](const std::string& cause) {
    file.refuse(fmt::format("\"{}\" is from another element. {}.", item, cause));
  };
  const int n_fields = space.n_fields();
  if (const int n_saved = static_cast<int>(file.members(group).size()); n_saved != n_fields)
    refuse(fmt::format("It has {} field{}, and the space {}", n_saved, n_saved == 1 ? "" : "s",
                       n_fields));

  std::vector<std::string> saved;
  std::vector<std::string> given;
  for (int i = 0; i < n_fields; ++i) {
    const std::string dataset = dataset_of_field(group, i);
    const std::string kind = file.text(dataset, "element");
    const int degree = file.integer(dataset, "degree", 0, INT_MAX);
    const int n_components = file.integer(dataset, "components", 1, INT_MAX);
    const SpaceArrays& field = space.field(i);
    saved.push_back(describe_element(kind, degree, n_components));
    given.push_back(describe_element(element_kind(field), field.degree, field.n_components));
  }
  if (saved == given) return;
  if (n_fields == 1) refuse(fmt::format("It has {}, and the space {}", saved[0], given[0]));
  if (std::is_permutation(saved.begin(), saved.end(), given.begin()))
    refuse(fmt::format("It has the fields of the space in another order: {}",
                       fmt::join(saved, ", then ")));
  const auto i = std::mismatch(saved.begin(), saved.end(), given.begin()).first - saved.begin();
  refuse(fmt::format("Its field {} has {}, and that of the space {}", i, saved[i], given[i]));
}

void write_nodal_values(Hdf5Writer& file, const std::string& dataset, const SpaceArrays& space,
                        const double* owned) {
  const std::size_t n = space.n_components;
  const std::size_t n_dofs = space.index_map->n_owned();
  const NodeOrder order(space);
  std::vector<double> reordered;
  mpi::fail_together(file.communicator(), [&] {
    if (!order.may_differ()) return;
    reserve_huge(reordered, n_dofs);
    reordered.assign(owned, owned + n_dofs);
    order.reorder</*to_file=*/true>(reordered.data());
  });
  file.add_rows(dataset, reordered.empty() ? owned : reordered.data(), n_dofs, {n});
  file.set_text(dataset, "element", element_kind(space));
  file.set_integer(dataset, "degree", space.degree);
  file.set_integer(dataset, "components", space.n_components);
}

void read_nodal_values(const Hdf5Reader& file, const std::string& dataset, const SpaceArrays& space,
                       double* owned) {
  const std::size_t n = space.n_components;
  file.read_rows(dataset, owned, space.index_map->n_owned() / n, {n});
  if (const NodeOrder order(space); order.may_differ()) order.reorder</*to_file=*/false>(owned);
}

}  // namespace

void write_fields(Hdf5Writer& file, const std::string& group, const SpaceArrays& space,
                  const double* owned) {
  for (int i = 0; i < space.n_fields(); ++i)
    write_nodal_values(file, dataset_of_field(group, i), space.field(i),
                       owned + start_of_field(space, i));
}

void read_fields(const Hdf5Reader& file, const std::string& group, const std::string& item,
                 const SpaceArrays& space, double* owned) {
  require_same_fields(file, group, item, space);
  for (int i = 0; i < space.n_fields(); ++i)
    read_nodal_values(file, dataset_of_field(group, i), space.field(i),
                      owned + start_of_field(space, i));
}

}  // namespace sumac::detail
