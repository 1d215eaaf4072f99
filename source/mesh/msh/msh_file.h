#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "mesh/msh/scanner.h"
#include "mesh/reader/mesh_file.h"

namespace sumac::detail::reader::msh {

/// A point, curve, surface or volume of the geometry. In MSH 2, which lists none, each physical
/// group stands in for one.
struct Entity {
  std::vector<int> groups;
  bool has_elements = false;
};

/// What a Gmsh file lists, in the same form for every version of the format.
class MshFile final : public MeshFile {
 public:
  using DimAndTag = std::pair<int, int>;

  struct Origin {
    const Entity* entity;
    std::size_t offset;  ///< The element's byte offset in the file.
  };

  MshFile(const std::string& contents, const std::string& name);

  /// The tags of the physical groups that an element is in.
  const std::vector<int>& groups(Index element) const { return origins[element].entity->groups; }

  SourceFile source;
  std::map<DimAndTag, std::string> group_names;
  std::map<DimAndTag, Entity> entities;
  std::vector<Origin> origins;  ///< Where each element was defined.
  bool has_periodic_links = false;

 private:
  std::string locate(const Element* element) const override;
};

}  // namespace sumac::detail::reader::msh
