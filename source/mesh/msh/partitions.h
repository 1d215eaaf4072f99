#pragma once

#include <cstdint>
#include <set>

#include "mesh/msh/msh_file.h"

namespace sumac::detail::reader::msh {

/// What a file tells about the partitions of its mesh.
struct Partitions {
  std::uint64_t count = 0;         ///< Zero if the file does not tell.
  std::set<int> present;           ///< The partitions that are in this file.
  std::set<int> at_cuts;           ///< The partitions on either side of a cut in this file.
  std::uint64_t highest_node = 0;  ///< The largest tag of a node in this file.
};

/// Gmsh can save each partition to a file of its own, which looks like a whole mesh.
void refuse_split_mesh(const MshFile& file, const Partitions& partitions);

}  // namespace sumac::detail::reader::msh
