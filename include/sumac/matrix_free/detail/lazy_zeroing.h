#pragma once

#include <vector>

#include "sumac/matrix_free/color.h"
#include "sumac/space/detail/space_arrays.h"

namespace sumac::detail {

/// Consecutive entries of a vector.
struct EntryRun {
  LocalIndex begin;
  LocalIndex end;
};

/// The runs that each batch of a color is the first to add to.
struct FreshRuns {
  /// Where each batch starts in `runs`, and where the last one ends. Null if there is nothing to
  /// zero.
  const LocalIndex* starts = nullptr;
  const EntryRun* runs = nullptr;
  /// In a discontinuous space the runs are the cells, on a GPU too. This is zero if the cells are
  /// not to be zeroed.
  int dofs_per_cell = 0;
  int n_components = 0;

  template <class Number>
  SUMAC_FUNCTION void zero(std::size_t batch, Number* vector) const {
    if (starts == nullptr) return;
    for (const EntryRun* run = runs + starts[batch]; run != runs + starts[batch + 1]; ++run)
      for (std::size_t i = run->begin, end = run->end; i < end; ++i) vector[i] = 0;
  }
};

/// Lets a CPU zero the owned entries of a loop's destination just before the cells first add to
/// them, which saves a pass through memory. Each entry is in exactly one run.
class LazyZeroing {
 public:
  /// `colors` hold all cells, in the order in which they run.
  template <class Number>
  LazyZeroing(const SpaceArrays& space, const std::vector<Color<Number>>& colors);

  /// Zeroes, before the loop, the entries that no batch zeroes in time.
  template <class Number>
  void zero_first(Number* vector) const {
    FreshRuns{starts_.data(), runs_.data()}.zero(0, vector);
  }

  template <class Number>
  FreshRuns of(const Color<Number>& color) const {
    return {starts_.data() + 1 + color.first_batch, runs_.data()};
  }

  std::size_t bytes() const {
    return starts_.size() * sizeof(LocalIndex) + runs_.size() * sizeof(EntryRun);
  }

 private:
  /// Where each step starts in `runs_`. Step 0 comes before the loop, and step b + 1 before batch
  /// b.
  std::vector<LocalIndex> starts_;
  std::vector<EntryRun> runs_;
};

}  // namespace sumac::detail
