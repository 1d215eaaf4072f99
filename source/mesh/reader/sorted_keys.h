#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>
#include <vector>

#include "mesh/reader/key_table.h"
#include "sumac/base/detail/huge_pages.h"

namespace sumac::detail::reader {

/// Keys with a value each, sorted so that equal keys form a run with ascending values. A counting
/// sort by the first node leaves only short lists to sort. For the millions of faces of a mesh,
/// that is several times as fast as a hash table, which waits for memory at each key.
class SortedKeys {
 public:
  struct Entry {
    std::array<Index, 3> rest;  ///< The key without its first node.
    Index value;

    auto key() const { return std::tie(rest[0], rest[1], rest[2]); }
  };

  struct Run {
    const Entry* first;
    std::size_t size;

    Index operator[](std::size_t i) const { return first[i].value; }
  };

  SortedKeys() = default;

  /// Calls `list(add)` twice, which must call `add(key, value)` for each entry.
  template <class List>
  SortedKeys(std::size_t n_nodes, const List& list) : starts_(n_nodes + 2) {
    // Filling the list of a node moves its start, kept one place ahead, to that of the next node.
    list([&](const Key& key, Index) { ++starts_[key[0] + 2]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    reserve_huge(entries_, starts_.back());
    entries_.resize(starts_.back());
    list([&](const Key& key, Index value) {
      entries_[starts_[key[0] + 1]++] = {{key[1], key[2], key[3]}, value};
    });
    for (std::size_t node = 0; node < n_nodes; ++node)
      std::sort(entries_.begin() + starts_[node], entries_.begin() + starts_[node + 1],
                [](const Entry& a, const Entry& b) { return order_of(a) < order_of(b); });
  }

  template <class Visit>
  void for_each_run(const Visit& visit) const {
    for (std::size_t node = 0; node + 1 < starts_.size(); ++node)
      for (Index first = starts_[node], end = first; first < starts_[node + 1]; first = end) {
        while (end < starts_[node + 1] && entries_[end].key() == entries_[first].key()) ++end;
        visit(Run{&entries_[first], end - first});
      }
  }

  /// The run of the entries with this key, which is empty if there are none.
  Run find(const Key& key) const {
    const auto [first, end] =
        std::equal_range(entries_.data() + starts_[key[0]], entries_.data() + starts_[key[0] + 1],
                         Entry{{key[1], key[2], key[3]}, 0},
                         [](const Entry& a, const Entry& b) { return a.key() < b.key(); });
    return {first, static_cast<std::size_t>(end - first)};
  }

 private:
  /// The key and then the value, as two words that compare faster than four.
  static std::pair<std::uint64_t, std::uint64_t> order_of(const Entry& entry) {
    return {std::uint64_t{entry.rest[0]} << 32 | entry.rest[1],
            std::uint64_t{entry.rest[2]} << 32 | entry.value};
  }

  std::vector<Index> starts_;  ///< Where the keys with each first node start in `entries_`.
  std::vector<Entry> entries_;
};

}  // namespace sumac::detail::reader
