#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "mesh/reader/element_type.h"
#include "sumac/base/error.h"
#include "sumac/base/tensor.h"

// What the readers of all formats share. A format's parser fills a MeshFile, a Topology finds and
// checks the cells in it, and a Builder makes the CoarseMesh, to which the parser adds its groups.

namespace sumac::detail::reader {

using Index = std::uint32_t;
inline constexpr Index none = ~Index{0};

/// The root of an item's tree, in a forest of disjoint sets. This halves the path on the way.
inline Index find_root(std::vector<Index>& parents, Index item) {
  while (parents[item] != item) item = parents[item] = parents[parents[item]];
  return item;
}

// These keep indices within 32 bits after splitting, and volumes finite.
inline constexpr std::size_t max_points = 1'000'000'000;
inline constexpr std::size_t max_elements = 100'000'000;
inline constexpr double max_coordinate = 1e50;

inline std::string too_many_points() {
  return "A file may have at most " + std::to_string(max_points) + " nodes.";
}

inline std::string too_many_elements() {
  return "A file may have at most " + std::to_string(max_elements) +
         " elements. Save a coarser mesh, and refine it in sumac.";
}

struct Element {
  const ElementType* type;
  std::uint64_t tag;
  std::size_t first_node;  ///< In `MeshFile::connectivity`.

  const ElementShape& shape() const { return type->shape; }
};

/// The fix for each fault of a mesh, in the terms of the programs that write a format.
struct Advice {
  std::string no_cells;
  std::string not_flat;        ///< A 2D mesh is not parallel to the xy plane.
  std::string twisted;         ///< The Jacobian vanishes or changes sign at a corner.
  std::string bent;            ///< The Jacobian does so away from the corners.
  std::string mixed_orders;    ///< "{}" stands for the highest order.
  std::string only_simplices;  ///< It follows "or", and "{}" stands for the simplices.
  std::string mixed_faces;     ///< A quadrilateral meets two triangles.
  std::string overlap;
  std::string touch;   ///< Two pieces have nodes at one place.
  std::string pieces;  ///< It follows "If they should be one body,".
  std::string crack;   ///< It follows "If it should not,", and "{}" stands for the dimension.
};

/// The nodes and elements that a file lists, in the same form for every format.
class MeshFile {
 public:
  MeshFile(const MeshFile&) = delete;
  MeshFile& operator=(const MeshFile&) = delete;
  virtual ~MeshFile() = default;

  const Index* nodes(const Element& element) const {
    return connectivity.data() + element.first_node;
  }
  Index index_of(const Element& element) const { return &element - elements.data(); }

  /// What a message calls the element.
  virtual std::string label(const Element& element) const { return std::to_string(element.tag); }

  [[noreturn]] void fail(const std::string& message) const {
    throw InputError(locate(nullptr) + ": " + message);
  }

  /// Fails with "Element N " and then `predicate`.
  [[noreturn]] void fail(const Element& element, const std::string& predicate) const {
    throw InputError(locate(&element) + ": Element " + label(element) + " " + predicate);
  }

  const Advice advice;
  /// The relative error of coordinates in this format, if it is more than that of a double.
  double rounding = 0;
  std::vector<Point<3>> points;
  std::vector<Element> elements;
  std::vector<Index> connectivity;  ///< Positions in `points`.

 protected:
  explicit MeshFile(Advice advice) : advice(std::move(advice)) {}

 private:
  /// The name of the file, with the line of the element if there is one.
  virtual std::string locate(const Element* element) const = 0;
};

}  // namespace sumac::detail::reader
