// Expands the entities of a forest to the nodes of one degree. An entity of dimension d has
// (degree - 1)^d nodes, which are consecutive, and lexicographic in its shared frame.

#include <cmath>

#include "../base/exchange.h"
#include "rooted_forest.h"
#include "sumac/base/detail/huge_pages.h"
#include "tensor_grid.h"

namespace sumac::detail {
namespace {

CellNodes compress_nodes(int dim, int degree, const CellEntities& entities,
                         const std::vector<LocalIndex>& first_nodes) {
  CellNodes nodes;
  nodes.nodes_per_cell = power(degree + 1, dim);
  std::vector<int> with_nodes;
  for (int entity = 0; entity < entities.per_cell; ++entity)
    if (degree > 1 || entity_shapes[entity].dim == 0) with_nodes.push_back(entity);
  nodes.entries_per_cell = with_nodes.size();

  const std::size_t n_entries = entities.numbers.size() / entities.per_cell * with_nodes.size();
  reserve_huge(nodes.entries, n_entries);
  for (std::size_t first = 0; first < entities.numbers.size(); first += entities.per_cell)
    for (const int entity : with_nodes)
      nodes.entries.push_back(first_nodes[entities.numbers[first + entity]]);
  if (degree <= 2) return nodes;

  reserve_huge(nodes.orientations, n_entries);
  for (const Orientation orientation : entities.orientations)
    nodes.orientations.push_back(orientation.bits);
  for (int node = 0; node < nodes.nodes_per_cell; ++node)
    nodes.entry_of_node.push_back(entity_at(grid_place(node, degree + 1), degree));
  for (std::uint8_t bits = 0; bits < 8; ++bits)
    for (int node = 0; node < nodes.nodes_per_cell; ++node) {
      const auto [i, j, k] = grid_place(node, degree + 1);
      nodes.offsets.push_back(Orientation{bits}.shared_index(
          entity_shapes[nodes.entry_of_node[node]], {i - 1, j - 1, k - 1}, degree - 1));
    }
  return nodes;
}

/// Calls `visit(place)` for the nodes of an entity, as places in the cell's grid. Those on its rim,
/// which belong to lower entities, are left out if `margin` is 1.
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

/// Expresses the owned nodes of hanging and periodic entities by those of the entities they follow.
class RowWriter {
  using Contact = Contacts::Contact;
  using Place = std::array<int, 3>;

 public:
  RowWriter(const Forest& forest, int degree, Nodes& nodes)
      : forest_(forest), degree_(degree), nodes_(nodes) {
    const auto points = element_nodes(degree);
    for (const int side : {0, 1}) {
      auto in_half = points;
      for (double& x : in_half) x = (side + x) / 2;
      basis_in_half_[side] = lagrange_values(points, in_half);
    }
  }

  /// Collective.
  void write(const std::vector<Contact>& constraints) {
    std::vector<Contact> owned;
    for (const Contact& contact : constraints) {
      bool has_owned_nodes = false;
      for_each_node_of(entity_shapes[contact.entity], degree_, 1, [&](const Place& place) {
        has_owned_nodes = local_node(contact.cell, place) < nodes_.n_owned;
      });
      if (has_owned_nodes) owned.push_back(contact);
    }
    const auto masters = ask<GlobalIndex>(
        forest_.comm, owned, [](const Contact& contact) { return contact.other.rank; },
        [&](const Contact& contact, auto& answer) { append_nodes(contact.other, answer); });
    for (std::size_t k = 0; k < owned.size(); ++k)
      for_each_node_of(entity_shapes[owned[k].entity], degree_, 1, [&](const Place& place) {
        nodes_.rows[global_node(owned[k].cell, place)] = row_of(owned[k], place, masters[k]);
      });
  }

 private:
  LocalIndex local_node(std::size_t cell, const Place& place) const {
    return nodes_.cell_nodes(cell,
                             place[0] + (degree_ + 1) * (place[1] + (degree_ + 1) * place[2]));
  }

  GlobalIndex global_node(std::size_t cell, const Place& place) const {
    const LocalIndex node = local_node(cell, place);
    return node < nodes_.n_owned ? nodes_.first_owned + node : nodes_.ghosts[node - nodes_.n_owned];
  }

  /// The nodes of one of our entities, with those on its rim, in the order of its shared frame.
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
    const auto master_at = [&](const EntityShape& shape, const Place& place) {
      return masters[contact.orientation.shared_index(shape, place, degree_ + 1)];
    };
    if (!contact.hangs) return {{{master_at(entity_shapes[contact.entity], node), 1}}, 0, false};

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
      if (std::abs(weight) > 1e-14) row.masters.push_back({master_at(outer, place), weight});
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
  const std::array<int, 4> sizes{1, degree - 1, power(degree - 1, 2), power(degree - 1, 3)};
  const auto size_of = [&](std::size_t number) { return sizes[entities.dimensions[number]]; };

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

  nodes.cell_nodes = compress_nodes(dimension, degree, entities, first_nodes);
  RowWriter(*this, degree, nodes).write(contacts.constraints);
  return nodes;
}

}  // namespace sumac::detail
