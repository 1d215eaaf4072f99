// Turns the physical groups of a Gmsh file into the groups of a mesh.

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "mesh/coarse_mesh.h"
#include "mesh/msh/msh_file.h"
#include "mesh/reader/builder.h"

namespace sumac::detail {

namespace reader::msh {
namespace {

class PhysicalGroups {
 public:
  PhysicalGroups(const MshFile& file, const Topology& topology, Builder& builder)
      : file_(file), topology_(topology), builder_(builder) {}

  void add_all() {
    add_materials();
    add_boundaries();
    add_node_groups();
    add_notes();
  }

 private:
  using Members = std::map<int, std::vector<Index>>;

  void add_materials() {
    Members members;
    for (Index e = 0; e < file_.elements.size(); ++e)
      if (const Index cell = topology_.cell_of_element[e]; cell != none)
        for (const int tag : file_.groups(e)) members[tag].push_back(cell);
    for (auto& [tag, cells] : members) {
      builder_.add_material(tag, name({topology_.dim, tag}), std::move(cells));
      mentioned_groups_.insert({topology_.dim, tag});
    }
  }

  void add_boundaries() {
    Members members;
    for (const Element& element : file_.elements) {
      const ElementShape& shape = element.shape();
      const std::vector<int>& groups = file_.groups(file_.index_of(element));
      if (shape.dim != topology_.dim - 1 || groups.empty()) continue;
      const SortedKeys::Run sides =
          topology_.faces.find(key_of(shape, file_.nodes(element), shape.whole()));
      if (sides.size == 0)
        file_.fail(
            element,
            fmt::format("of group {} is not a face of any cell. Gmsh saves only the cells in "
                        "physical groups: put every region into a Physical {}.",
                        describe({shape.dim, groups[0]}), region_kind()));
      if (sides.size == 2) {
        groups_with_inner_faces_.insert(groups.begin(), groups.end());
        continue;
      }
      for (const int tag : groups) members[tag].push_back(sides[0]);
    }
    for (const auto& [tag, faces] : members) {
      builder_.add_boundary(tag, name({topology_.dim - 1, tag}), faces);
      mentioned_groups_.insert({topology_.dim - 1, tag});
    }
  }

  /// Higher dimensions come first, and so have the first claim to a tag.
  void add_node_groups() {
    PartFinder finder(file_, topology_);
    std::map<MshFile::DimAndTag, std::vector<Part>, std::greater<>> members;
    for (const Element& element : file_.elements) {
      const int dim = element.shape().dim;
      if (dim == topology_.dim || (dim == topology_.dim - 1 && groups_with_inner_faces_.empty()))
        continue;
      for (const int tag : file_.groups(file_.index_of(element))) {
        if (mentioned_groups_.count({dim, tag}) > 0) continue;
        if (const std::optional<Part> part = finder.under(element))
          members[{dim, tag}].push_back(*part);
        else
          groups_with_loose_elements_.insert({dim, tag});
      }
    }
    for (const auto& [group, parts] : members) {
      if (builder_.has_boundary(name(group).empty() ? std::to_string(group.second) : name(group))) {
        hidden_groups_.insert(group);
        continue;
      }
      builder_.add_node_group(group.second, name(group), parts);
      node_groups_.insert(group);
    }
  }

  std::string name(MshFile::DimAndTag group) const {
    const auto entry = file_.group_names.find(group);
    return entry == file_.group_names.end() ? "" : entry->second;
  }

  std::string describe(MshFile::DimAndTag group) const {
    if (name(group).empty()) return std::to_string(group.second);
    return fmt::format("{} (\"{}\")", group.second, name(group));
  }

  const char* region_kind() const { return topology_.dim == 2 ? "Surface" : "Volume"; }

  template <class... Arguments>
  void note(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    builder_.note(fmt::format(format, std::forward<Arguments>(arguments)...));
  }

  void add_notes() {
    const int dim = topology_.dim;
    for (const MshFile::DimAndTag& group : hidden_groups_)
      note("Group {} of {} is ignored, since a boundary group has the same {}", describe(group),
           group.first == 0         ? "points"
           : group.first == dim - 1 ? "inner faces"
                                    : "curves",
           name(group).empty() ? "tag. Give it a name." : "name. Rename it.");
    for (const int tag : groups_with_inner_faces_) {
      if (hidden_groups_.count({dim - 1, tag}) > 0) continue;
      note("Group {} has faces inside the mesh, which are no boundary. {}",
           describe({dim - 1, tag}),
           node_groups_.count({dim - 1, tag}) > 0
               ? "It takes Dirichlet conditions only."
               : "Only its exterior faces are kept. For a Dirichlet condition on the others, give "
                 "them a group of their own.");
    }
    for (const MshFile::DimAndTag& group : groups_with_loose_elements_)
      note("Group {} has {} of no cell. {} Embed them in the {} to mesh them with it.",
           describe(group), group.first == 0 ? "points that are vertices" : "lines that are edges",
           node_groups_.count(group) > 0 ? "Those are left out." : "It is ignored.", region_kind());
    mentioned_groups_.insert(node_groups_.begin(), node_groups_.end());
    mentioned_groups_.insert(hidden_groups_.begin(), hidden_groups_.end());
    mentioned_groups_.insert(groups_with_loose_elements_.begin(),
                             groups_with_loose_elements_.end());
    for (const auto& [group, group_name] : file_.group_names)
      if (mentioned_groups_.count(group) == 0)
        note("Group {} has no elements in this file, and is ignored.{}", describe(group),
             group.first < dim - 1 ? "" : " In MSH 2.2, Mesh.SaveAll = 1 empties all groups.");

    if (file_.has_periodic_links)
      note(
          "The file's $Periodic section is skipped. Two groups are periodic only where "
          "\"type = periodic\" in a problem file, or make_periodic, joins them.");

    const auto unsaved = std::find_if(
        file_.entities.rbegin(), file_.entities.rend(),
        [&](const auto& entry) { return entry.first.first >= dim && !entry.second.has_elements; });
    if (unsaved != file_.entities.rend())
      note(
          "{0} {1} of the geometry has no elements in this file. If it is part of the domain, put "
          "it into a Physical {0} and mesh it.",
          unsaved->first.first == 2 ? "Surface" : "Volume", unsaved->first.second);
  }

  const MshFile& file_;
  const Topology& topology_;
  Builder& builder_;
  std::set<MshFile::DimAndTag> mentioned_groups_;
  std::set<MshFile::DimAndTag> node_groups_;
  std::set<MshFile::DimAndTag> hidden_groups_;  ///< Their names mean boundary groups.
  std::set<MshFile::DimAndTag> groups_with_loose_elements_;
  std::set<int> groups_with_inner_faces_;
};

}  // namespace
}  // namespace reader::msh

CoarseMesh parse_msh(const std::string& contents, const std::string& file_name,
                     Simplices simplices) {
  reader::msh::MshFile file(contents, file_name);
  reader::straighten(file);
  const reader::Topology topology(file);
  reader::Builder builder(file, topology, simplices);
  reader::msh::PhysicalGroups(file, topology, builder).add_all();
  return std::move(builder).mesh();
}

}  // namespace sumac::detail
