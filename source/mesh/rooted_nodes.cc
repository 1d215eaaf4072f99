// Expands the entities of a forest to the nodes of one degree. The nodes of an entity are
// consecutive, in the order of `EntityNodes`.

#include <cmath>

#include "../base/exchange.h"
#include "entity_nodes.h"
#include "rooted_forest.h"
#include "sumac/base/detail/huge_pages.h"
#include "tensor_grid.h"

namespace sumac::detail {
namespace {

using Contact = Contacts::Contact;

CellNodes compress_nodes(const EntityNodes& element, const CellEntities& entities,
                         const std::vector<LocalIndex>& first_nodes) {
  CellNodes nodes;
  nodes.nodes_per_cell = element.size();
  std::vector<int> with_nodes;
  std::vector<std::uint16_t> entry_of_node;
  for (int node = 0; node < element.size(); ++node) {
    const int entity = element.entity_of(node);
    entry_of_node.push_back(std::find(with_nodes.begin(), with_nodes.end(), entity) -
                            with_nodes.begin());
    if (entry_of_node.back() == with_nodes.size()) with_nodes.push_back(entity);
  }
  nodes.entries_per_cell = with_nodes.size();

  const std::size_t n_entries = entities.numbers.size() / entities.per_cell * with_nodes.size();
  reserve_huge(nodes.entries, n_entries);
  for (std::size_t first = 0; first < entities.numbers.size(); first += entities.per_cell)
    for (const int entity : with_nodes)
      nodes.entries.push_back(first_nodes[entities.numbers[first + entity]]);
  if (nodes.entries_per_cell == nodes.nodes_per_cell) return nodes;

  reserve_huge(nodes.orientations, n_entries);
  for (std::size_t first = 0; first < entities.numbers.size(); first += entities.per_cell)
    for (const int entity : with_nodes)
      nodes.orientations.push_back(entities.orientations[first + entity].bits);
  nodes.entry_of_node = std::move(entry_of_node);
  for (std::uint8_t bits = 0; bits < Orientation::count; ++bits)
    for (int node = 0; node < element.size(); ++node)
      nodes.offsets.push_back(element.offset(node, {bits}));
  return nodes;
}

GlobalIndex global_node_in(const Nodes& nodes, std::size_t cell, int node) {
  const LocalIndex local = nodes.cell_nodes(cell, node);
  return local < nodes.n_owned ? nodes.first_owned + local : nodes.ghosts[local - nodes.n_owned];
}

/// Constrains the owned nodes of periodic entities to equal those of their images. Collective.
void write_periodic_rows(MPI_Comm comm, const EntityNodes& element,
                         const std::vector<Contact>& contacts, Nodes& nodes) {
  const auto append_nodes = [&](const Contact& contact, std::vector<GlobalIndex>& list) {
    const EntityOfCell& holder = contact.other;
    const std::size_t first = list.size();
    for (int node = 0; node < element.size(); ++node) {
      if (element.entity_of(node) != holder.entity) continue;
      const std::size_t place = first + element.offset(node, holder.orientation);
      list.resize(std::max(list.size(), place + 1));
      list[place] = global_node_in(nodes, holder.cell, node);
    }
  };
  const auto images = ask<GlobalIndex>(
      comm, contacts, [](const Contact& contact) { return contact.other.rank; }, append_nodes);
  for (std::size_t k = 0; k < contacts.size(); ++k)
    for (int node = 0; node < element.size(); ++node)
      if (element.entity_of(node) == contacts[k].entity)
        nodes.rows[global_node_in(nodes, contacts[k].cell, node)].masters = {
            {images[k][element.offset(node, contacts[k].orientation)], 1}};
}

/// Calls `visit(place)` for the nodes of an entity, as places in the cell's grid. The nodes on its
/// boundary, which belong to entities of lower dimension, are left out if `margin` is 1.
template <class Visit>
void for_each_node_of(const EntityShape& shape, int degree, int margin, const Visit& visit) {
  const int n = degree + 1 - 2 * margin;
  std::array<int, 3> place{};
  for (int d = 0; d < 3; ++d) place[d] = shape.digits[d] / 2 * degree;
  for (int i = 0; i < power(n, shape.dim); ++i) {
    for (int k = 0; k < shape.dim; ++k) place[shape.axes[k]] = margin + grid_place(i, n)[k];
    visit(place);
  }
}

/// Expresses the owned nodes of hanging entities by those of the entities that they lie in.
class HangingRows {
  using Place = std::array<int, 3>;

 public:
  HangingRows(const Forest& forest, int degree, Nodes& nodes)
      : forest_(forest), degree_(degree), nodes_(nodes) {
    const auto points = element_nodes(degree);
    for (const int side : {0, 1}) {
      auto in_half = points;
      for (double& x : in_half) x = (side + x) / 2;
      basis_in_half_[side] = lagrange_values(points, in_half);
    }
  }

  /// Collective.
  void write(const std::vector<Contact>& owned) {
    const auto masters = ask<GlobalIndex>(
        forest_.comm, owned, [](const Contact& contact) { return contact.other.rank; },
        [&](const Contact& contact, auto& answer) { append_nodes(contact.other, answer); });
    for (std::size_t k = 0; k < owned.size(); ++k)
      for_each_node_of(entity_shapes[owned[k].entity], degree_, 1, [&](const Place& place) {
        nodes_.rows[global_node(owned[k].cell, place)] = row_of(owned[k], place, masters[k]);
      });
  }

 private:
  GlobalIndex global_node(std::size_t cell, const Place& place) const {
    return global_node_in(nodes_, cell,
                          place[0] + (degree_ + 1) * (place[1] + (degree_ + 1) * place[2]));
  }

  /// The nodes of one of our entities, with those on its boundary, in the order of its shared
  /// frame.
  void append_nodes(const EntityOfCell& holder, std::vector<GlobalIndex>& list) const {
    const EntityShape& shape = entity_shapes[holder.entity];
    const std::size_t first = list.size();
    list.resize(first + power(degree_ + 1, shape.dim));
    for_each_node_of(shape, degree_, 0, [&](const Place& place) {
      list[first + holder.orientation.shared_index(shape, place, degree_ + 1)] =
          global_node(holder.cell, place);
    });
  }

  ConstraintRow row_of(const Contact& contact, const Place& node,
                       const GlobalIndex* masters) const {
    const CellKey& key = forest_.keys[contact.cell];
    const int child = key.child_number(forest_.dimension, key.level);
    const EntityShape& outer = entity_shapes[entity_at(center_in_parent(child, contact.entity), 4)];
    ConstraintRow row{{}, 0, true};
    for_each_node_of(outer, degree_, 0, [&](const Place& place) {
      double weight = 1;
      for (int k = 0; k < outer.dim; ++k) {
        const int d = outer.axes[k];
        weight *= basis_in_half_[child >> d & 1][node[d] * (degree_ + 1) + place[d]];
      }
      // Where a node lies on one of the parent's, the other weights are rounding errors.
      if (std::abs(weight) > 1e-14)
        row.masters.push_back(
            {masters[contact.orientation.shared_index(outer, place, degree_ + 1)], weight});
    });
    return row;
  }

  const Forest& forest_;
  int degree_;
  Nodes& nodes_;
  /// A cell's 1D basis at the nodes of its lower and its upper half, as [node][function].
  std::array<std::vector<double>, 2> basis_in_half_;
};

}  // namespace

Nodes RootedForest::number_nodes(int degree) const {
  const CellEntities& entities = connections().entities;
  const Contacts& contacts = connections().contacts;
  const EntityNodes element(cell(), degree);
  const auto size_of = [&](std::size_t number) {
    return element.count(entities.dimensions[number]);
  };

  constexpr LocalIndex is_ghost = 1;
  std::vector<LocalIndex> first_nodes;
  reserve_huge(first_nodes, entities.dimensions.size());
  first_nodes.resize(entities.dimensions.size());
  std::vector<Contacts::Ghost> ghosts;
  for (const Contacts::Ghost& ghost : contacts.ghosts) {
    first_nodes[ghost.number] = is_ghost;
    if (size_of(ghost.number) > 0) ghosts.push_back(ghost);
  }
  Nodes nodes;
  for (std::size_t number = 0; number < first_nodes.size(); ++number)
    if (first_nodes[number] != is_ghost)
      first_nodes[number] = std::exchange(nodes.n_owned, nodes.n_owned + size_of(number));
  nodes.first_owned = sum_of_lower_ranks(comm, nodes.n_owned);

  const auto at_owners = ask<GlobalIndex>(
      comm, ghosts, [](const Contacts::Ghost& ghost) { return ghost.owner; },
      [&](const Contacts::Ghost& ghost, auto& answer) {
        answer.push_back(nodes.first_owned + first_nodes[ghost.number_at_owner]);
      });
  for (std::size_t k = 0; k < ghosts.size(); ++k) {
    first_nodes[ghosts[k].number] = nodes.n_owned + nodes.ghosts.size();
    for (int i = 0; i < size_of(ghosts[k].number); ++i) nodes.ghosts.push_back(*at_owners[k] + i);
  }

  nodes.cell_nodes = compress_nodes(element, entities, first_nodes);

  std::vector<Contact> periodic;
  std::vector<Contact> hanging;
  for (const Contact& contact : contacts.constraints) {
    const LocalIndex number = entities.numbers[entities.place(contact.cell, contact.entity)];
    if (size_of(number) > 0 && first_nodes[number] < nodes.n_owned)
      (contact.hangs ? hanging : periodic).push_back(contact);
  }
  write_periodic_rows(comm, element, periodic, nodes);
  if (min_level < max_level) HangingRows(*this, degree, nodes).write(hanging);
  return nodes;
}

}  // namespace sumac::detail
