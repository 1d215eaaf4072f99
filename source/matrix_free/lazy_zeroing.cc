#include "sumac/matrix_free/detail/lazy_zeroing.h"

#include <algorithm>
#include <numeric>

#include "sumac/space/detail/space_arrays.h"

namespace sumac::detail {
namespace {

/// For each local node, the step that zeroes it.
template <class Number>
DeviceArray<LocalIndex> zeroing_steps(const SpaceArrays& space,
                                      const std::vector<Color<Number>>& colors) {
  const auto& constrained = space.constraints.nodes;
  const std::size_t n_local = space.index_map->n_local() / space.n_components;
  const std::size_t n_indices = std::size_t{Simd<Number>::width} * space.element().nodes_per_cell();
  auto array = allocate<LocalIndex>("zeroing_steps", n_local + constrained.size());
  LocalIndex* steps = array.data();
  std::fill_n(steps, array.size(), 0);

  // Going backwards leaves each node with the first batch that touches it.
  LocalIndex first_during_compress = 0;
  for (auto color = colors.rbegin(); color != colors.rend(); ++color) {
    if (color->phase == Phase::during_compress) first_during_compress = 1 + color->first_batch;
    for (LocalIndex batch = color->n_batches; batch-- > 0;) {
      const LocalIndex step = 1 + color->first_batch + batch;
      const LocalIndex* nodes = color->local_to_global.data() + batch * n_indices;
      for (std::size_t i = 0; i < n_indices; ++i) steps[PackedNode{nodes[i]}.index()] = step;
    }
  }
  for (std::size_t k = 0; k < constrained.size(); ++k) steps[constrained[k]] = steps[n_local + k];
  if (first_during_compress == 0) return array;

  // Boundary terms and constraints add to the vector before the cells of the last phase do.
  const auto advance = [&](LocalIndex node) {
    if (steps[node] >= first_during_compress) steps[node] = 0;
  };
  for (const LocalIndex master : space.constraints.masters) advance(master / space.n_components);
  for (const BoundaryFace& face : space.mesh->boundary_faces)
    for (int i = 0; i < space.cell_nodes.nodes_per_cell; ++i)
      advance(space.cell_nodes(face.cell, i));
  return array;
}

}  // namespace

template <class Number>
LazyZeroing::LazyZeroing(const SpaceArrays& space, const std::vector<Color<Number>>& colors)
    : starts_(2 + (colors.empty() ? 0 : colors.back().first_batch + colors.back().n_batches)) {
  const auto array = zeroing_steps(space, colors);
  const LocalIndex* steps = array.data();
  const LocalIndex n_components = space.n_components;
  const LocalIndex n_owned = space.index_map->n_owned() / n_components;
  std::vector<EntryRun> node_runs;
  for (LocalIndex begin = 0, end = 0; begin < n_owned; begin = end) {
    while (end < n_owned && steps[end] == steps[begin]) ++end;
    node_runs.push_back({begin, end});
    ++starts_[steps[begin] + 1];
  }

  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  runs_.resize(starts_.back());
  std::vector<LocalIndex> next = starts_;
  for (const auto [begin, end] : node_runs)
    runs_[next[steps[begin]]++] = {begin * n_components, end * n_components};
}

template LazyZeroing::LazyZeroing(const SpaceArrays&, const std::vector<Color<double>>&);
template LazyZeroing::LazyZeroing(const SpaceArrays&, const std::vector<Color<float>>&);

}  // namespace sumac::detail
