#pragma once

// Counting sorts in kernels, which invert a table such as the nodes of each cell.

#include <limits>

#include "sumac/base/detail/kokkos.h"
#include "sumac/base/index_map.h"
#include "sumac/base/log.h"

namespace sumac::detail {

/// Calls `work(i)` for each i below `count`. Unlike in `for_each_entry`, `work` may write anywhere.
template <class Work>
void for_each_index(const char* label, std::size_t count, const Work& work) {
  const LogEvent event(label);
  if (count > 0) Kokkos::parallel_for(label, range(count), work);
}

/// Replaces each count by the sum of those before it, and returns the sum of all.
template <class Count>
std::size_t to_starts(const DeviceArray<Count>& counts) {
  Count* entries = counts.data();
  std::size_t total = 0;
  Kokkos::parallel_scan(
      "counts_to_starts", Kokkos::RangePolicy<ExecutionSpace>(0, counts.size()),
      KOKKOS_LAMBDA(std::size_t i, std::size_t & sum, bool is_final) {
        const Count count = entries[i];
        if (is_final) entries[i] = sum;
        sum += count;
      },
      total);
  return total;
}

/// For each key, the items that have it, in ascending order.
struct ItemsByKey {
  DeviceArray<LocalIndex> starts;
  DeviceArray<LocalIndex> items;
};

/// Advances the cursor of each of an item's keys. With `items`, it also lists the item there.
template <class KeysOf>
struct DealItem {
  KeysOf keys_of;
  LocalIndex* cursors;
  LocalIndex* items;

  SUMAC_FUNCTION void operator()(std::size_t item) const {
    keys_of(item, [&](LocalIndex key) {
      const LocalIndex place = Kokkos::atomic_fetch_add(cursors + key, LocalIndex{1});
      if (items) items[place] = item;
    });
  }
};

/// Shell's sort, which needs no memory and is quick on the short lists that most keys have.
struct SortItems {
  const LocalIndex* starts;
  LocalIndex* items;

  SUMAC_FUNCTION void operator()(std::size_t key) const {
    LocalIndex* list = items + starts[key];
    const LocalIndex count = starts[key + 1] - starts[key];
    LocalIndex gap = 1;
    while (gap < count / 9) gap = 3 * gap + 1;
    for (; gap > 0; gap /= 3)
      for (LocalIndex i = gap; i < count; ++i) {
        const LocalIndex item = list[i];
        LocalIndex j = i;
        for (; j >= gap && list[j - gap] > item; j -= gap) list[j] = list[j - gap];
        list[j] = item;
      }
  }
};

/// `keys_of(item, visit)` calls `visit(key)` for each key of an item. The result does not depend on
/// the order in which threads run. Throws, on this rank only, if there are too many items.
template <class KeysOf>
ItemsByKey group_by_key(std::size_t n_keys, std::size_t n_items, const KeysOf& keys_of) {
  // A key's cursor lies one place behind its start, so it ends up as the start of the next key.
  const DeviceArray<LocalIndex> cursors("group_starts", n_keys + 2);
  for_each_index("count_items", n_items, DealItem<KeysOf>{keys_of, cursors.data() + 1, nullptr});
  const std::size_t total = to_starts(cursors);
  if (total > std::numeric_limits<LocalIndex>::max() ||
      n_items > std::numeric_limits<LocalIndex>::max())
    throw InputError("One rank has too many cells for the indices of multigrid. Use more ranks.");
  const auto items = allocate<LocalIndex>("group_items", total);
  for_each_index("list_items", n_items,
                 DealItem<KeysOf>{keys_of, cursors.data() + 1, items.data()});
  for_each_index("sort_items", n_keys, SortItems{cursors.data(), items.data()});
  return {Kokkos::subview(cursors, std::make_pair(std::size_t{0}, n_keys + 1)), items};
}

}  // namespace sumac::detail
