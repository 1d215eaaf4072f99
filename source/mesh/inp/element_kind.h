#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mesh/reader/element_type.h"

namespace sumac::detail::reader::inp {

/// What the name of an element type, such as C3D20R, says about the geometry.
struct ElementKind {
  enum Family {
    continuum,
    axisymmetric,
    shell,     ///< Also membranes and rigid facets.
    beam,      ///< Also trusses. A further node may give the orientation.
    discrete,  ///< Masses, springs, connectors and networks, which take up no space.
  };

  Family family;
  const ElementType* type;
  /// For each node of `type`, its position in the file. A discrete element's are not read.
  std::vector<int> positions;

  /// The face that a surface calls S`number`, or on a shell E`number`. Zero if there is none.
  Mask side(int number) const;
};

/// The kind of the element type `name`, which is in capitals, or nothing if it is unknown.
std::optional<ElementKind> find_element_kind(const std::string& name);

/// Gmsh writes its prism of 18 nodes as a C3D6, and leaves the nodes in its own order.
const ElementKind& gmsh_prism();

}  // namespace sumac::detail::reader::inp
