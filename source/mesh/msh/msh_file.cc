#include "mesh/msh/msh_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <climits>

#include "mesh/msh/node_positions.h"
#include "mesh/msh/other_formats.h"
#include "mesh/msh/partitions.h"
#include "sumac/base/detail/huge_pages.h"

namespace sumac::detail::reader::msh {

namespace {

// This keeps the work linear in the size of the file.
constexpr std::size_t max_groups_per_entity = 256;

/// Fills a MshFile section by section. A count in the file only bounds a loop that consumes input,
/// so a wrong count ends in an error, and never reserves more than the file could fill.
class Reader {
 public:
  explicit Reader(MshFile& file)
      : file_(file),
        in_(file.source),
        max_items_(file.source.contents.size() / 8),
        positions_(max_items_) {}

  void read() {
    if (in_.at_end()) file_.source.fail("The file is empty. Save the mesh again.");
    while (!in_.at_end()) {
      const std::string_view word = in_.word();
      if (version_ == Version::unknown && word != "$MeshFormat" && word != "$Comments") break;
      // Like Gmsh, we pass over text between the sections.
      if (word[0] == '$') read_section(word.substr(1));
    }
    if (version_ == Version::unknown) in_.fail(advise_on_other_format(file_.source));
    refuse_split_mesh(file_, partitions_);
  }

 private:
  enum class Version { unknown, v2, v40, v41 };

  void read_section(std::string_view name) {
    const bool v2 = version_ == Version::v2;
    if (name == "MeshFormat")
      read_format();
    else if (name == "PhysicalNames")
      read_names();
    else if (!v2 && (name == "Entities" || name == "PartitionedEntities"))
      read_entities(name != "Entities");
    else if (v2 && (name == "Nodes" || name == "ParametricNodes"))
      read_node_list(name != "Nodes");
    else if (v2 && name == "Elements")
      read_element_list();
    else if (name == "Nodes")
      read_blocks("nodes", file_.points, &Reader::read_node_block);
    else if (name == "Elements")
      read_blocks("elements", file_.elements, &Reader::read_element_block);
    else
      return skip_section(name);
    in_.end_section(name);
  }

  void skip_section(std::string_view name) {
    // A count of zero, as text or binary.
    constexpr std::string_view nothing("0 \t\r\n\0", 6);
    const bool is_empty = in_.skip_section(name).find_first_not_of(nothing) == std::string::npos;
    if (name == "Periodic" && !is_empty) file_.has_periodic_links = true;
  }

  void read_format() {
    const double version = in_.real("the version of the format");
    if (version >= 2 && version < 3)
      version_ = Version::v2;
    else if (version == 4 || version == 4.1)
      version_ = version == 4 ? Version::v40 : Version::v41;
    else
      in_.fail(fmt::format("MSH {} is not supported. Save with \"-format msh41\".", version));

    const bool binary = in_.integer("0 for text or 1 for binary") != 0;
    const int word_size = in_.integer("the size of a number");
    if (!binary) return;
    in_.begin_binary();
    if (in_.integer("the byte order") != 1 || word_size != 8)
      in_.fail(
          "This binary file was changed in transfer, or has another byte order or word size. Save "
          "it as text, with Mesh.Binary = 0.");
    file_.source.binary = true;
  }

  void read_names() {
    for (auto n = in_.size("the number of group names"); n > 0; --n) {
      const int dim = in_.integer("the dimension of a group");
      const int tag = group_tag();
      std::string_view name = in_.rest_of_line();
      if (!name.empty() && name.front() == '"') {
        if (name.rfind('"') == 0)
          in_.fail("This name has no closing quote. The file may be truncated; save it again.");
        name = name.substr(1, name.rfind('"') - 1);
      }
      file_.group_names[{dim, tag}] = name;
    }
  }

  void read_entities(bool partitioned) {
    begin_data();
    if (partitioned) {
      // The parts replace the entities that they were cut from.
      for (auto it = file_.entities.begin(); it != file_.entities.end();)
        it = it->second.has_elements ? std::next(it) : file_.entities.erase(it);
      partitions_.count = in_.size("the number of partitions");
      skip_list("a ghost entity", 2);
    }
    std::uint64_t counts[4];
    for (auto& count : counts) count = in_.size("a number of entities");
    for (int dim = 0; dim <= 3; ++dim)
      for (auto n = counts[dim]; n > 0; --n) read_entity(dim, partitioned);
  }

  void read_entity(int dim, bool partitioned) {
    std::vector<int>& groups = file_.entities[{dim, in_.integer("an entity's tag")}].groups;
    int parent_dim = dim;
    if (partitioned) {
      parent_dim = in_.integer("the dimension of an entity's parent");
      in_.integer("the tag of an entity's parent");
      const auto n_sharing = in_.size("the number of an entity's partitions");
      for (auto n = n_sharing; n > 0; --n)
        (n_sharing == 1 ? partitions_.present : partitions_.at_cuts)
            .insert(in_.integer("a partition"));
    }
    skip_reals(dim == 0 && version_ == Version::v41 ? 3 : 6, "a bound of an entity");
    for (auto n = in_.size("the number of an entity's groups"); n > 0; --n) {
      const int tag = group_tag();
      // A cut between partitions carries the tags of the region that it runs through.
      if (tag != 0 && parent_dim == dim) groups.push_back(tag);
      if (groups.size() > max_groups_per_entity)
        in_.fail(fmt::format("An entity may be in at most {} groups.", max_groups_per_entity));
    }
    if (dim > 0) skip_list("a bounding entity", 1);
  }

  void read_node_list(bool parametric) {
    auto n = in_.size("the number of nodes");
    reserve(file_.points, n);
    for (begin_data(); n > 0; --n) {
      const std::size_t start = in_.next_offset();
      read_point(tag("a node's tag"));
      if (parametric) {
        const int dim = dimension();
        in_.integer("an entity's tag");
        skip_reals(dim % 3, "a parametric coordinate");
      }
      in_.end_line(start, "a node");
    }
  }

  void read_element_list() {
    const auto n = in_.size("the number of elements");
    reserve(file_.elements, n);
    begin_data();
    // In binary, a run of elements shares one header with their type and number of tags.
    const ElementType* type = nullptr;
    int n_tags = 0;
    int left_in_run = 0;
    for (std::uint64_t i = 0; i < n; ++i) {
      if (in_.binary() && left_in_run-- == 0) {
        type = &element_type();
        const int length = in_.integer("a number of elements");
        if (length < 1) in_.fail("A run of elements is empty. Save the mesh again.");
        left_in_run = length - 1;
        n_tags = in_.integer("the number of an element's tags");
      }
      const std::size_t start = in_.next_offset();
      const auto element_tag = tag("an element's tag");
      if (!in_.binary()) {
        type = &element_type();
        n_tags = in_.integer("the number of an element's tags");
      }
      const int group = n_tags > 0 ? group_tag() : 0;
      // Then come the entity, the number of partitions, and the partition that owns the element.
      for (int t = 1, n_sharing = 0; t < n_tags; ++t) {
        const int value = in_.integer("a tag of an element");
        if (t == 2) n_sharing = value;
        if (t == 3 && n_sharing == n_tags - 3 && value > 0) partitions_.present.insert(value);
      }
      Entity& entity = file_.entities[{type->shape.dim, group}];
      if (group != 0) entity.groups = {group};
      read_element(*type, entity, element_tag, start);
    }
  }

  /// MSH 4 lists nodes and elements in one block for each entity.
  template <class List>
  void read_blocks(const char* items, List& list,
                   std::uint64_t (Reader::*read_block)(MshFile::DimAndTag)) {
    begin_data();
    const std::size_t start = in_.next_offset();
    auto n_blocks = in_.size("the number of blocks");
    const auto announced = in_.size("the total count");
    reserve(list, announced);
    if (version_ == Version::v41) {
      in_.size("the smallest tag");
      in_.size("the largest tag");
    }
    std::uint64_t found = 0;
    for (; n_blocks > 0; --n_blocks) {
      MshFile::DimAndTag entity;
      if (version_ == Version::v40) entity.second = in_.integer("an entity's tag");
      entity.first = dimension();
      if (version_ == Version::v41) entity.second = in_.integer("an entity's tag");
      found += (this->*read_block)(entity);
    }
    if (found != announced)
      file_.source.fail_at(start, fmt::format("This header counts {} {}, but {} follow. The file "
                                              "is damaged; save the mesh again.",
                                              announced, items, found));
  }

  std::uint64_t read_node_block(MshFile::DimAndTag entity) {
    const int n_parameters = in_.integer("0 or 1 for parametric nodes") != 0 ? entity.first : 0;
    const auto n = in_.size("the number of nodes in a block");
    std::vector<std::uint64_t> tags;
    while (version_ == Version::v41 && tags.size() < n) tags.push_back(tag("a node's tag"));
    for (std::uint64_t i = 0; i < n; ++i) {
      const std::size_t start = in_.next_offset();
      read_point(tags.empty() ? tag("a node's tag") : tags[i]);
      skip_reals(n_parameters, "a parametric coordinate");
      in_.end_line(start, "a node");
    }
    return n;
  }

  std::uint64_t read_element_block(MshFile::DimAndTag key) {
    const ElementType& type = element_type();
    if (type.shape.dim != key.first)
      in_.fail(
          fmt::format("An entity of dimension {} has elements of dimension {}. The file is "
                      "damaged; save the mesh again.",
                      key.first, type.shape.dim));
    Entity& entity = file_.entities[key];
    const auto n = in_.size("the number of elements in a block");
    for (std::uint64_t i = 0; i < n; ++i) {
      const std::size_t start = in_.next_offset();
      read_element(type, entity, tag("an element's tag"), start);
    }
    return n;
  }

  void read_point(std::uint64_t node) {
    Point<3> point;
    for (double& x : point.entries) {
      x = in_.real("a coordinate");
      if (!(std::abs(x) <= max_coordinate))
        in_.fail(fmt::format("Node {} has the coordinate {}, which must be finite and at most {}.",
                             node, x, max_coordinate));
    }
    if (file_.points.size() == max_points) in_.fail(too_many_points());
    partitions_.highest_node = std::max(partitions_.highest_node, node);
    Index& position = positions_[node];
    if (position == none) {
      position = file_.points.size();
      file_.points.push_back(point);
    }
    if (norm(file_.points[position] - point) > 0)
      in_.fail(
          fmt::format("Node {} is given twice, at different places. Save the mesh again.", node));
  }

  void read_element(const ElementType& type, Entity& entity, std::uint64_t element,
                    std::size_t start) {
    if (file_.elements.size() == max_elements) in_.fail(too_many_elements());
    entity.has_elements = true;
    file_.elements.push_back({&type, element, file_.connectivity.size()});
    reserve(file_.origins, file_.elements.capacity());
    file_.origins.push_back({&entity, start});
    std::uint64_t nodes[max_nodes];
    for (int n = 0; n < type.n_nodes; ++n) nodes[n] = tag("a node of an element");
    in_.end_line(start, "an element of its type");
    for (int n = 0; n < type.n_nodes; ++n) {
      const Index position = positions_[nodes[n]];
      if (position == none)
        file_.fail(file_.elements.back(),
                   fmt::format("uses node {}, which $Nodes does not list. Save the mesh again.",
                               nodes[n]));
      file_.connectivity.push_back(position);
    }
  }

  const ElementType& element_type() {
    const int code = in_.integer("an element type");
    if (const ElementType* type = find_element_type(code)) return *type;
    in_.fail(advise_on_element_type(code));
  }

  int dimension() {
    const int dim = in_.integer("the dimension of an entity");
    if (dim < 0 || dim > 3)
      in_.fail(fmt::format("An entity cannot have dimension {}. Save the mesh again.", dim));
    return dim;
  }

  /// The sign tells only how the entity is oriented within the group. Zero stands for no group.
  int group_tag() { return std::abs(std::max(in_.integer("a physical tag"), -INT_MAX)); }

  std::uint64_t tag(const char* what) {
    if (in_.binary() && version_ != Version::v41) return in_.integer(what);
    return in_.size(what);
  }

  template <class List>
  void reserve(List& list, std::uint64_t count) const {
    if (list.empty()) reserve_huge(list, std::min<std::uint64_t>(count, max_items_));
  }

  void begin_data() {
    if (file_.source.binary) in_.begin_binary();
  }

  void skip_reals(int n, const char* what) {
    for (; n > 0; --n) in_.skip_real(what);
  }

  void skip_list(const char* what, int integers_each) {
    for (auto n = in_.size("the length of a list"); n > 0; --n)
      for (int i = 0; i < integers_each; ++i) in_.integer(what);
  }

  MshFile& file_;
  Scanner in_;
  Version version_ = Version::unknown;
  std::size_t max_items_;  ///< A node or a cell takes at least eight bytes of the file.
  NodePositions positions_;
  Partitions partitions_;
};

Advice gmsh_advice() {
  const std::string fragments = "BooleanFragments under SetFactory(\"OpenCASCADE\")";
  Advice advice;
  advice.no_cells =
      "Mesh with \"gmsh -2\" or \"gmsh -3\". If there are any physical groups, Gmsh saves only "
      "their elements: add a Physical Surface or Volume.";
  advice.not_flat = "For a 3D mesh, add a Physical Volume and mesh with \"gmsh -3\".";
  advice.twisted = "Mesh that region again, finer or without Recombine.";
  advice.bent = "Mesh that region finer, or for curved elements set Mesh.HighOrderOptimize = 2.";
  advice.mixed_orders = "Save the whole mesh with Mesh.ElementOrder = {}.";
  advice.only_simplices = "mesh with {} alone, without Recombine.";
  advice.mixed_faces = "Remove Recombine there, or extrude both regions.";
  advice.overlap = "Join the parts with " + fragments + ", and mesh again.";
  advice.touch = "Join the parts with Coherence, or with " + fragments + ", and mesh again.";
  advice.pieces = "join them with BooleanFragments, which needs SetFactory(\"OpenCASCADE\").";
  advice.crack = "end the .geo file with \"Mesh {}; Coherence Mesh;\".";
  return advice;
}

}  // namespace

MshFile::MshFile(const std::string& contents, const std::string& name)
    : MeshFile(gmsh_advice()), source{contents, name} {
  Reader(*this).read();
}

std::string MshFile::locate(const Element* element) const {
  return element == nullptr ? source.name : source.locate(origins[index_of(*element)].offset);
}

}  // namespace sumac::detail::reader::msh
