#include "sumac/fields/detail/reactions.h"

#include "../matrix_free/face_halo.h"
#include "sumac/fields/detail/field.h"
#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {
namespace {

/// Unlike `DeviceConstraints::add_stand_ins_to_masters`, this adds to Dirichlet masters too.
void add_stand_ins_to_all_masters(const SpaceArrays& space, Vector<double>& vector) {
  const Constraints& constraints = space.constraints;
  if (constraints.offsets.empty()) return;
  const auto starts = borrow("row_starts", constraints.row_starts);
  const auto masters = borrow("masters", constraints.masters);
  const auto weights = borrow("weights", constraints.weights);
  double* values = vector.storage().data();
  const double* stand_ins = values + space.index_map->n_local();
  Kokkos::parallel_for(
      "add_to_all_masters", range(constraints.offsets.size()), KOKKOS_LAMBDA(std::size_t row) {
        for (auto k = starts(row); k < starts(row + 1); ++k)
          atomic_add(values + masters(k), weights(k) * stand_ins[row]);
      });
  ExecutionSpace().fence();
}

void unflag(const LocalIndex* flagged, const DeviceArray<LocalIndex>& result) {
  LocalIndex* nodes = result.data();
  for_each_entry(
      "unflag_nodes", result.size(),
      KOKKOS_LAMBDA(std::size_t i) { nodes[i] = PackedNode{flagged[i]}.index(); });
}

struct EntryOfComponent {
  const double* values;
  std::size_t n_components;

  SUMAC_FUNCTION Sums<1> operator()(std::size_t node) const {
    return {values[node * n_components]};
  }
};

struct SharedEntry {
  const double* values;
  const LocalIndex* dofs;
  const int* n_sharing;
  LocalIndex n_components;
  LocalIndex component;

  SUMAC_FUNCTION Sums<1> operator()(std::size_t i) const {
    const LocalIndex dof = dofs[i];
    return {dof % n_components == component ? values[dof] / n_sharing[dof] : 0};
  }
};

/// Sums `terms_of(component)` over `count` entries on each rank.
template <class TermsOf>
std::vector<double> sum_components(const SpaceArrays& space, std::size_t count,
                                   const TermsOf& terms_of) {
  std::vector<double> sums(space.n_components);
  for (LocalIndex c = 0; c < sums.size() && count > 0; ++c)
    sum_on_rank<1>("sum_component", count, terms_of(c), HostSpan<double>(&sums[c], 1));
  ExecutionSpace().fence();
  mpi::sum(space.index_map->communicator(), sums.data(), space.n_components);
  return sums;
}

void add_to_all_rows(const Term<double>& term, Vector<double>& dst, const Vector<double>& src) {
  const Domain<double>& domain = term.domain();
  mpi::fail_together(domain.communicator(), [&] {
    for (std::size_t index = 0; index < domain.colors.size(); ++index) {
      // The destination gets indices of its own, in which no node is flagged.
      DeviceArray<LocalIndex> unflagged[max_fields];
      Source<double> sources[max_fields];
      Target<double> targets[max_fields];
      for (int i = 0; i < domain.n_fields(); ++i) {
        const auto& color = domain.field(i).colors[index];
        const NodeMap map = domain.field(i).node_map(color);
        unflagged[i] = allocate<LocalIndex>("unflagged", color.local_to_global.size());
        unflag(map.nodes, unflagged[i]);
        const int block = term.first_field() + i;
        sources[i] = {src.block(block).with_halo().storage().data(), map, /*plain=*/true};
        targets[i] = {dst.block(block).with_halo().storage().data(), map};
        targets[i].map.nodes = unflagged[i].data();
      }
      term.run_fields(index, {0, domain.colors[index].n_batches}, sources, targets);
      ExecutionSpace().fence();
    }
  });
}

}  // namespace

void apply_to_all_rows(const std::vector<const Term<double>*>& terms, Vector<double>& dst,
                       const Vector<double>& src) {
  const Domain<double>& system = terms.front()->system();
  dst.require_layout(*system.space->index_map, "The destination vector");
  for (const Term<double>* term : terms) term->prepare(&dst);
  prepare_input(system, src, &dst);
  const FaceHalos<double> halos(terms.data(), terms.size());
  halos.import_now(src);
  for (int i = 0; i < dst.n_blocks(); ++i) zero_storage(dst.block(i).with_halo());
  for (const Term<double>* term : terms) add_to_all_rows(*term, dst, src);
  halos.for_each(dst, [](auto& halo, auto& field) {
    halo.start_export(field);
    halo.finish_export(field);
  });
  for (int i = 0; i < dst.n_blocks(); ++i) {
    Vector<double>& target = dst.block(i).with_halo();
    add_stand_ins_to_all_masters(system.space->field(i), target);
    target.compress();
    dst.block(i).copy_from_twin();
  }
}

std::vector<double> dirichlet_sums(const SpaceArrays& space, const BoundaryGroups& groups,
                                   const Vector<double>& vector) {
  vector.require_layout(*space.index_map, "The vector");
  bool has_continuous_field = false;
  for (int i = 0; i < space.n_fields(); ++i)
    has_continuous_field = has_continuous_field || !space.field(i).is_discontinuous();
  if (!has_continuous_field)
    throw UsageError(
        "A discontinuous space has no Dirichlet DoFs, and so no reactions. Integrate the flux that "
        "its boundary terms impose, as a quantity on a Boundary.");
  std::vector<double> sums;
  std::size_t n_found = 0;
  for (int i = 0; i < space.n_fields(); ++i) {
    const std::vector<LocalIndex> dofs = owned_dirichlet_dofs(space.field(i), groups);
    n_found += dofs.size();
    const auto of_field = component_sums(space.field(i), vector.block(i), {dofs})[0];
    sums.insert(sums.end(), of_field.begin(), of_field.end());
  }
  require_dirichlet_dofs(space, groups, n_found);
  return sums;
}

std::vector<double> component_sums(const SpaceArrays& space, const Vector<double>& vector) {
  vector.require_layout(*space.index_map, "The vector");
  const std::size_t n = space.n_components;
  return sum_components(space, space.index_map->n_owned() / n, [&](LocalIndex c) {
    return EntryOfComponent{vector.view().data() + c, n};
  });
}

std::vector<std::vector<double>> component_sums(const SpaceArrays& space,
                                                const Vector<double>& vector,
                                                const std::vector<std::vector<LocalIndex>>& lists) {
  vector.require_layout(*space.index_map, "The vector");
  const auto counts = allocate<int>("n_sharing", space.index_map->n_owned());
  Kokkos::deep_copy(counts, 0);
  int* n_sharing = counts.data();
  std::vector<DeviceArray<const LocalIndex>> on_device;
  for (const auto& list : lists) {
    const LocalIndex* dofs = on_device.emplace_back(borrow("listed_dofs", list)).data();
    for_each_entry(
        "count_sharing", list.size(), KOKKOS_LAMBDA(std::size_t i) { ++n_sharing[dofs[i]]; });
  }
  std::vector<std::vector<double>> sums;
  sums.reserve(lists.size());
  for (const auto& dofs : on_device)
    sums.push_back(sum_components(space, dofs.size(), [&](LocalIndex c) {
      return SharedEntry{vector.view().data(), dofs.data(), n_sharing,
                         static_cast<LocalIndex>(space.n_components), c};
    }));
  return sums;
}

}  // namespace sumac::detail
