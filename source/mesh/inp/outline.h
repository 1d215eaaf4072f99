#pragma once

#include <map>
#include <string>
#include <vector>

#include "mesh/inp/deck.h"
#include "mesh/inp/motion.h"

namespace sumac::detail::reader::inp {

using Blocks = std::vector<const Block*>;

/// A placed copy of a part.
struct Instance {
  std::string name;
  Motion placement;
  Blocks blocks;  ///< The part's blocks, and then the instance's own.
};

/// The blocks that describe the mesh, sorted into the instances and the assembly.
struct Outline {
  /// Refuses the keywords that would change the mesh in ways that sumac does not follow.
  explicit Outline(Deck& deck);

  std::vector<Instance> instances;
  /// The blocks outside of parts and instances, or all blocks of a file without parts.
  Blocks assembly;
  std::vector<std::string> skipped_keywords;
  std::vector<std::string> unplaced_parts;
};

}  // namespace sumac::detail::reader::inp
