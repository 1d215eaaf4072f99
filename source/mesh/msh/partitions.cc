#include "mesh/msh/partitions.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace sumac::detail::reader::msh {

namespace {

bool is_one_of_several(const MshFile& file, const Partitions& partitions) {
  if (partitions.present.size() != 1 || partitions.count == 1) return false;
  // MSH 2 does not count the partitions, but nodes keep the tags that they have in the whole.
  if (partitions.highest_node > file.points.size()) return true;
  // Gmsh puts the partition into the name.
  const int partition = *partitions.present.begin();
  if (file.source.name.find(fmt::format("_{}.msh", partition)) != std::string::npos) return true;
  // A whole mesh of one cell lies in any one of its partitions.
  std::array<std::size_t, 4> n_elements{};
  for (const Element& element : file.elements) ++n_elements[element.shape().dim];
  const std::size_t n_cells = n_elements[n_elements[3] > 0 ? 3 : 2];
  return n_cells > 1 && (partitions.count > 1 || partition > 1);
}

}  // namespace

void refuse_split_mesh(const MshFile& file, const Partitions& partitions) {
  const std::set<int>& present = partitions.present;
  const bool lacks_a_neighbor = !std::includes(
      present.begin(), present.end(), partitions.at_cuts.begin(), partitions.at_cuts.end());
  if (!lacks_a_neighbor && !is_one_of_several(file, partitions)) return;
  file.source.fail(fmt::format(
      "This file holds only {} of a mesh that Gmsh split over several files. Save the whole mesh "
      "to one file: leave out -part_split, or set Mesh.PartitionSplitMeshFiles = 0.",
      present.size() == 1 ? fmt::format("partition {}", *present.begin()) : "some partitions"));
}

}  // namespace sumac::detail::reader::msh
