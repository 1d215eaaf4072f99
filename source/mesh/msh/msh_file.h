#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "mesh/msh/element_type.h"
#include "mesh/msh/scanner.h"
#include "sumac/base/tensor.h"

namespace sumac::detail::msh {

using Index = std::uint32_t;
inline constexpr Index none = ~Index{0};

/// A point, curve, surface or volume of the geometry. In MSH 2, which lists none, each physical
/// group stands in for one.
struct Entity {
  std::vector<int> groups;
  bool has_elements = false;
};

struct Element {
  const ElementType* type;
  const Entity* entity;
  std::uint64_t tag;
  std::size_t offset;      ///< In the file.
  std::size_t first_node;  ///< In `MshFile::connectivity`.

  const Shape& shape() const { return type->shape; }
};

/// What a file lists, in the same form for every version of the format.
struct MshFile {
  using DimAndTag = std::pair<int, int>;

  Source source;
  std::map<DimAndTag, std::string> group_names;
  std::map<DimAndTag, Entity> entities;
  std::vector<Point<3>> points;
  std::vector<Element> elements;
  std::vector<Index> connectivity;  ///< Positions in `points`.
  bool has_periodic_links = false;

  MshFile(const std::string& contents, const std::string& name);
  MshFile(const MshFile&) = delete;
  MshFile& operator=(const MshFile&) = delete;

  const Index* nodes(const Element& element) const { return &connectivity[element.first_node]; }

  /// Fails with "Element N " and then `predicate`.
  [[noreturn]] void fail(const Element& element, const std::string& predicate) const;
};

}  // namespace sumac::detail::msh
