#include "forest.h"

#include "sumac/base/mpi.h"

namespace sumac::detail {

std::vector<InnerFace> Forest::inner_faces() const {
  std::vector<InnerFace> faces;
  faces.reserve(keys.size() * 2 * dimension);
  for_each_inner_face([&](const InnerFace& face) { faces.push_back(face); });
  return faces;
}

void Forest::count_cells() {
  n_global_cells = mpi::sum(comm, static_cast<std::int64_t>(keys.size()));
  min_level = deepest_level(dimension);
  for (const CellKey& key : keys) {
    min_level = std::min(min_level, key.level);
    max_level = std::max(max_level, key.level);
  }
  min_level = static_cast<int>(mpi::min(comm, min_level));
  max_level = static_cast<int>(mpi::max(comm, max_level));
}

}  // namespace sumac::detail
