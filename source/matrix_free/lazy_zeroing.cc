#include "sumac/matrix_free/detail/lazy_zeroing.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "face_nodes.h"

namespace sumac::detail {
namespace {

/// For each local node, the step that zeroes it.
template <class Number>
std::vector<LocalIndex> zeroing_steps(const SpaceArrays& space,
                                      const std::vector<Color<Number>>& colors) {
  constexpr LocalIndex never = std::numeric_limits<LocalIndex>::max();
  const std::size_t nodes_per_cell = power(space.degree + 1, space.mesh->dim);
  std::vector<LocalIndex> steps(space.index_map->n_local() / space.n_components, never);
  LocalIndex first_during_compress = never;
  for (const auto& color : colors) {
    if (color.phase == Phase::during_compress)
      first_during_compress = std::min(first_during_compress, 1 + color.first_batch);
    for (std::size_t i = 0; i < color.n_cells; ++i) {
      const LocalIndex step = 1 + color.first_batch + i / Simd<Number>::width;
      for (std::size_t k = 0; k < nodes_per_cell; ++k) {
        LocalIndex& earliest = steps[space.cell_nodes(color.mesh_cell(i), k)];
        earliest = std::min(earliest, step);
      }
    }
  }

  // Boundary terms and constraints add to the vector before the cells of the last phase do.
  const auto advance = [&](LocalIndex node) {
    if (steps[node] >= first_during_compress) steps[node] = 0;
  };
  for (const LocalIndex master : space.constraints.masters) advance(master / space.n_components);
  for (const BoundaryFace& face : space.mesh->boundary_faces) for_each_node(space, face, advance);
  std::replace(steps.begin(), steps.end(), never, LocalIndex{0});
  return steps;
}

}  // namespace

template <class Number>
LazyZeroing::LazyZeroing(const SpaceArrays& space, const std::vector<Color<Number>>& colors)
    : starts_(2 + (colors.empty() ? 0 : colors.back().first_batch + colors.back().n_batches)) {
  const std::vector<LocalIndex> steps = zeroing_steps(space, colors);
  const LocalIndex n_components = space.n_components;
  const LocalIndex n_owned = space.index_map->n_owned() / n_components;
  const auto for_each_run = [&](const auto& visit) {
    for (LocalIndex begin = 0, end = 0; begin < n_owned; begin = end) {
      while (end < n_owned && steps[end] == steps[begin]) ++end;
      visit(steps[begin], EntryRun{begin * n_components, end * n_components});
    }
  };

  for_each_run([&](LocalIndex step, EntryRun /*run*/) { ++starts_[step + 1]; });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  runs_.resize(starts_.back());
  std::vector<LocalIndex> next = starts_;
  for_each_run([&](LocalIndex step, EntryRun run) { runs_[next[step]++] = run; });
}

template LazyZeroing::LazyZeroing(const SpaceArrays&, const std::vector<Color<double>>&);
template LazyZeroing::LazyZeroing(const SpaceArrays&, const std::vector<Color<float>>&);

}  // namespace sumac::detail
