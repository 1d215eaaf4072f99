#include "sumac/matrix_free/detail/device_constraints.h"

#include <cstring>

#include "sparse_rows.h"
#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {
namespace {

/// Few flags are set, so the scan skips a word of zeros at a time.
std::vector<LocalIndex> nonzero_positions(const std::uint8_t* flags, std::size_t count) {
  std::vector<LocalIndex> positions;
  for (std::size_t first = 0; first < count; first += sizeof(std::uint64_t)) {
    std::uint64_t word = 1;
    if (first + sizeof(word) <= count) std::memcpy(&word, flags + first, sizeof(word));
    if (word == 0) continue;
    for (std::size_t i = first; i < std::min(first + sizeof(word), count); ++i)
      if (flags[i] != 0) positions.push_back(i);
  }
  return positions;
}

/// Whether a vector's storage is not one run of owned entries, ghosts and stand-ins.
template <class Number>
bool is_composite(const Vector<Number>& vector) {
  return vector.n_blocks() > 1 || &vector.with_halo() != &vector;
}

}  // namespace

template <class Number>
DeviceConstraints<Number>::DeviceConstraints(const SpaceArrays& space)
    : n_components_(space.n_components),
      stand_in_nodes_(upload("scratch_nodes", space.constraints.nodes)) {
  if (n_components_ > 1) is_dirichlet_ = upload("is_dirichlet", space.is_dirichlet);

  const Constraints& constraints = space.constraints;
  const std::size_t n_owned = space.index_map->n_owned();
  std::vector<LocalIndex> owned_dependents;
  RowBuilder<Number> free_masters;
  RowBuilder<Number> dirichlet_masters;
  std::vector<SparseEntry> transposed;
  for (std::size_t row = 0; row < constraints.offsets.size(); ++row) {
    const LocalIndex dof =
        constraints.nodes[row / n_components_] * n_components_ + row % n_components_;
    bool has_masters = false;
    for (std::size_t k = constraints.row_starts[row]; k < constraints.row_starts[row + 1]; ++k) {
      const LocalIndex master = constraints.masters[k];
      const bool is_free = space.is_dirichlet[master] == 0;
      (is_free ? free_masters : dirichlet_masters).add(master, constraints.weights[k]);
      if (is_free) transposed.push_back({master, LocalIndex(row), constraints.weights[k]});
      has_masters = has_masters || master != dof;
    }
    if (has_masters && dof < n_owned) owned_dependents.push_back(dof);
    free_masters.end_row();
    dirichlet_masters.end_row();
  }
  free_masters_ = free_masters.to_device("free_masters");
  dirichlet_masters_ = dirichlet_masters.to_device("dirichlet_masters");
  offsets_ = upload("constraint_offsets",
                    std::vector<Number>(constraints.offsets.begin(), constraints.offsets.end()));

  RowBuilder<Number> dependents;
  std::vector<LocalIndex> masters;
  append_by_rows(transposed, dependents, masters);
  dependents_ = dependents.to_device("dependents");
  masters_ = upload("masters", masters);

  std::vector<LocalIndex> owned_constrained;
  const auto owned_dirichlet = nonzero_positions(space.is_dirichlet.data(), n_owned);
  std::set_union(owned_dirichlet.begin(), owned_dirichlet.end(), owned_dependents.begin(),
                 owned_dependents.end(), std::back_inserter(owned_constrained));
  owned_constrained_ = upload("constrained_dofs", owned_constrained);
}

template <class Number>
void DeviceConstraints<Number>::fill_stand_ins(const Vector<Number>& vector) const {
  for (std::size_t i = 0; i < fields_.size(); ++i) fields_[i]->fill_stand_ins(vector.block(i));
  const std::size_t n_rows = offsets_.size();
  if (n_rows == 0) return;
  Number* values = vector.with_halo().storage().data();
  Number* stand_ins = values + vector.index_map()->n_local();
  const auto free_masters = free_masters_;
  const auto dirichlet_masters = dirichlet_masters_;
  const Number* offsets = offsets_.data();
  for_each_entry(
      "fill_constraints", n_rows, KOKKOS_LAMBDA(std::size_t row) {
        const Number free_part = row_times(free_masters, row, values);
        stand_ins[row] = free_part;
        stand_ins[n_rows + row] =
            free_part + row_times(dirichlet_masters, row, values) + offsets[row];
      });
}

template <class Number>
void DeviceConstraints<Number>::add_stand_ins_to_masters(Vector<Number>& vector) const {
  if (masters_.size() == 0) return;
  Number* values = vector.storage().data();
  const Number* stand_ins = values + vector.index_map()->n_local();
  const auto dependents = dependents_;
  const LocalIndex* masters = masters_.data();
  for_each_entry(
      "add_constraints", masters_.size(),
      KOKKOS_LAMBDA(std::size_t i) { values[masters[i]] += row_times(dependents, i, stand_ins); });
}

template <class Number>
void DeviceConstraints<Number>::distribute(Vector<Number>& vector, bool plain) const {
  if (is_composite(vector))
    return vector.edit_blocks([&](int i, auto& block) { field(i).distribute(block, plain); });
  vector.update_ghost_values();
  fill_stand_ins(vector);
  if (!plain) fill_constrained(vector, 0);
  Number* values = vector.storage().data();
  const Number* stand_ins = values + vector.index_map()->n_local() + (plain ? offsets_.size() : 0);
  const LocalIndex* nodes = stand_in_nodes_.data();
  const std::size_t n = n_components_;
  for_each_entry(
      "distribute_constraints", offsets_.size(),
      KOKKOS_LAMBDA(std::size_t row) { values[nodes[row / n] * n + row % n] = stand_ins[row]; });
}

template <class Number>
void DeviceConstraints<Number>::condense(Vector<Number>& vector) const {
  if (is_composite(vector))
    return vector.edit_blocks([&](int i, auto& block) { field(i).condense(block); });
  const IndexMap& index_map = *vector.index_map();
  zero_storage(vector, index_map.n_owned());
  Number* values = vector.storage().data();
  Number* stand_ins = values + index_map.n_local();
  const LocalIndex* nodes = stand_in_nodes_.data();
  const std::size_t n = n_components_;
  for_each_entry(
      "condense_constraints", offsets_.size(), KOKKOS_LAMBDA(std::size_t row) {
        Number& entry = values[nodes[row / n] * n + row % n];
        stand_ins[row] = entry;
        entry = 0;
      });
  add_stand_ins_to_masters(vector);
  vector.compress();
  fill_constrained(vector, 0);
}

template <class Number>
void DeviceConstraints<Number>::copy_constrained(Vector<Number>& dst,
                                                 const Vector<Number>& src) const {
  for (std::size_t i = 0; i < fields_.size(); ++i)
    fields_[i]->copy_constrained(dst.block(i), src.block(i));
  Number* to = dst.storage().data();
  const Number* from = src.storage().data();
  const LocalIndex* dofs = owned_constrained_.data();
  for_each_entry(
      "copy_constrained", owned_constrained_.size(),
      KOKKOS_LAMBDA(std::size_t i) { to[dofs[i]] = from[dofs[i]]; });
}

template <class Number>
void DeviceConstraints<Number>::fill_constrained(Vector<Number>& vector, Number value) const {
  for (std::size_t i = 0; i < fields_.size(); ++i)
    fields_[i]->fill_constrained(vector.block(i), value);
  Number* values = vector.storage().data();
  const LocalIndex* dofs = owned_constrained_.data();
  for_each_entry(
      "fill_constrained", owned_constrained_.size(),
      KOKKOS_LAMBDA(std::size_t i) { values[dofs[i]] = value; });
}

template <class Number>
std::size_t DeviceConstraints<Number>::bytes() const {
  std::size_t sum =
      bytes_of(stand_in_nodes_, is_dirichlet_, owned_constrained_, offsets_, masters_);
  for (const auto* rows : {&free_masters_, &dirichlet_masters_, &dependents_})
    sum += bytes_of(rows->starts, rows->columns, rows->weights);
  return sum;
}

template <class Number>
void zero_storage(const Vector<Number>& vector, std::size_t first) {
  Number* values = vector.storage().data() + first;
  for_each_entry(
      "zero", vector.storage().size() - first, KOKKOS_LAMBDA(std::size_t i) { values[i] = 0; });
}

template class DeviceConstraints<double>;
template class DeviceConstraints<float>;
template void zero_storage(const Vector<double>&, std::size_t);
template void zero_storage(const Vector<float>&, std::size_t);

}  // namespace sumac::detail
