#include "dof_map.h"

namespace sumac::detail {
namespace {

struct FindInterior {
  CellNodeTable nodes;
  NodeEncoder encode;
  LocalIndex n_owned_nodes;
  std::uint8_t* is_interior;

  SUMAC_FUNCTION void operator()(std::size_t cell) const {
    unsigned mask = 0;
    int i = 0;
    while (i < nodes.nodes_per_cell && encode(nodes(cell, i), mask).index() < n_owned_nodes) ++i;
    is_interior[cell] = i == nodes.nodes_per_cell;
  }
};

template <int width>
struct ExpandNodes {
  CellNodeTable nodes;
  NodeEncoder encode;
  /// For each lane of each batch, its position in `nodes`.
  const LocalIndex* entities;
  LocalIndex* local_to_global;
  std::uint8_t* constraint_mask;

  SUMAC_FUNCTION void operator()(std::size_t batch) const {
    const ExpandNodes local = *this;  // No store can alias a local copy.
    const int n_nodes = local.nodes.nodes_per_cell;
    for (int lane = 0; lane < width; ++lane) {
      const LocalIndex entity = entities[batch * width + lane];
      LocalIndex* indices = local_to_global + batch * n_nodes * width + lane;
      unsigned mask = 0;
      for (int i = 0; i < n_nodes; ++i)
        indices[i * width] = local.encode(local.nodes(entity, i), mask).bits;
      constraint_mask[batch * width + lane] = mask;
    }
  }
};

/// Copies a DoF map into batches of another width.
template <int from_width, int to_width>
struct RepackNodes {
  DofMap from;
  DofMap to;
  std::size_t n_cells;

  SUMAC_FUNCTION void operator()(std::size_t batch) const {
    const std::size_t n_nodes = to.local_to_global.extent(1);
    for (int lane = 0; lane < to_width; ++lane) {
      const std::size_t place = batch * to_width + lane;
      const std::size_t cell = place < n_cells ? place : n_cells - 1;
      const LocalIndex* source = &from.local_to_global(cell / from_width, 0, cell % from_width);
      LocalIndex* target = &to.local_to_global(batch, 0, lane);
      for (std::size_t i = 0; i < n_nodes; ++i) target[i * to_width] = source[i * from_width];
      to.constraint_mask(place) = from.constraint_mask(cell);
    }
  }
};

}  // namespace

template <class Number>
DofMapBuilder<Number>::DofMapBuilder(const Domain<Number>& domain) : domain_(domain) {
  const SpaceArrays& space = *domain.space;
  const Constraints& constraints = space.constraints;
  const LocalIndex n_local_nodes = space.index_map->n_local() / space.n_components;
  if (!constraints.nodes.empty()) stand_in_bits_.resize(n_local_nodes / 32 + 1);
  for (const LocalIndex node : constraints.nodes) stand_in_bits_[node / 32] |= 1U << node % 32;
  on_device_ = on_host_ = {space.n_components,
                           space.is_dirichlet.data(),
                           stand_in_bits_.empty() ? nullptr : stand_in_bits_.data(),
                           constraints.nodes.data(),
                           constraints.is_hanging.data(),
                           static_cast<LocalIndex>(constraints.nodes.size()),
                           n_local_nodes};
}

template <class Number>
void DofMapBuilder<Number>::borrow_space() {
  if (device_nodes_) return;
  const SpaceArrays& space = *domain_.space;
  device_nodes_.emplace(space.cell_nodes);
  device_is_dirichlet_ = domain_.constraints->is_dirichlet();
  if (device_is_dirichlet_.size() == 0)
    device_is_dirichlet_ = borrow("is_dirichlet", space.is_dirichlet);
  on_device_.is_dirichlet = device_is_dirichlet_.data();
  if (stand_in_bits_.empty()) return;
  device_stand_in_bits_ = borrow("stand_in_bits", stand_in_bits_);
  device_is_hanging_ = borrow("is_hanging", space.constraints.is_hanging);
  on_device_.stand_in_bits = device_stand_in_bits_.data();
  on_device_.constrained_nodes = domain_.constraints->stand_in_nodes().data();
  on_device_.is_hanging = device_is_hanging_.data();
}

template <class Number>
DofMap DofMapBuilder<Number>::allocate_map(std::size_t n_entities) const {
  constexpr std::size_t width = Simd<Number>::width;
  const std::size_t n_batches = (n_entities + width - 1) / width;
  return {allocate_view<decltype(DofMap::local_to_global)>(
              "local_to_global", n_batches, domain_.n_nodes() / domain_.nodes_per_entry(), width),
          allocate<std::uint8_t>("constraint_mask", n_batches * width),
          domain_.constraints->stand_in_nodes(), on_host_.first_stand_in_node,
          domain_.nodes_per_entry()};
}

template <class Number>
std::vector<std::uint8_t> DofMapBuilder<Number>::find_interior_cells() {
  borrow_space();
  const SpaceArrays& space = *domain_.space;
  const auto is_interior = allocate<std::uint8_t>("is_interior", space.mesh->n_cells);
  const LocalIndex n_owned_nodes = space.index_map->n_owned() / space.n_components;
  Kokkos::parallel_for(
      "find_interior_cells", range(is_interior.size()),
      FindInterior{device_nodes_->table(), on_device_, n_owned_nodes, is_interior.data()});
  return download(is_interior);
}

template <class Number>
DofMap DofMapBuilder<Number>::of_first_nodes(const std::vector<LocalIndex>& nodes) const {
  DofMap map = allocate_map(nodes.size() / (domain_.n_nodes() / domain_.nodes_per_entry()));
  Kokkos::deep_copy(DeviceArray<LocalIndex>(map.local_to_global.data(), nodes.size()),
                    HostSpan<const LocalIndex>(nodes.data(), nodes.size()));
  Kokkos::deep_copy(map.constraint_mask, 0);
  return map;
}

template <class Number>
DofMap DofMapBuilder<Number>::of_cells(const CellBatches<Number>& batches) {
  if (domain_.space->is_discontinuous()) {
    std::vector<LocalIndex> nodes = download(batches.mesh_cell);
    for (LocalIndex& cell : nodes) cell *= domain_.n_nodes();
    return of_first_nodes(nodes);
  }
  borrow_space();
  DofMap map = allocate_map(batches.n_cells);
  Kokkos::parallel_for(
      "expand_nodes", range(batches.n_batches),
      ExpandNodes<Simd<Number>::width>{device_nodes_->table(), on_device_, batches.mesh_cell.data(),
                                       map.local_to_global.data(), map.constraint_mask.data()});
  return map;
}

template <class Number>
template <class Other>
DofMap DofMapBuilder<Number>::from(const Color<Other>& other) const {
  if constexpr (Simd<Other>::width == Simd<Number>::width) {
    return static_cast<const DofMap&>(other);
  } else {
    DofMap map = allocate_map(other.n_cells);
    Kokkos::parallel_for(
        "repack_nodes", range(map.local_to_global.extent(0)),
        RepackNodes<Simd<Other>::width, Simd<Number>::width>{other, map, other.n_cells});
    return map;
  }
}

template <class Number>
DofMap DofMapBuilder<Number>::of_faces(const CellNodes& nodes,
                                       std::vector<LocalIndex> faces) const {
  DofMap map = allocate_map(faces.size());
  const LocalIndex last = faces.back();
  faces.resize(map.constraint_mask.size(), last);
  const auto indices = Kokkos::create_mirror_view(map.local_to_global);
  const auto masks = Kokkos::create_mirror_view(map.constraint_mask);
  const ExpandNodes<Simd<Number>::width> expand{nodes.table(), on_host_, faces.data(),
                                                indices.data(), masks.data()};
  for (std::size_t batch = 0; batch < indices.extent(0); ++batch) expand(batch);
  Kokkos::deep_copy(map.local_to_global, indices);
  Kokkos::deep_copy(map.constraint_mask, masks);
  return map;
}

template class DofMapBuilder<double>;
template class DofMapBuilder<float>;
template DofMap DofMapBuilder<double>::from(const Color<double>&) const;
template DofMap DofMapBuilder<double>::from(const Color<float>&) const;
template DofMap DofMapBuilder<float>::from(const Color<double>&) const;
template DofMap DofMapBuilder<float>::from(const Color<float>&) const;

}  // namespace sumac::detail
