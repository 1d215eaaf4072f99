#pragma once

// Gathers, broadcasts and scans for set-up. Each function that takes a communicator is collective.

#include <mpi.h>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <type_traits>
#include <vector>

#include "sumac/base/index_map.h"
#include "sumac/base/mpi.h"

namespace sumac::detail {

/// The lists of all ranks, one after the other.
template <class T>
std::vector<T> gather_all(MPI_Comm comm, const std::vector<T>& list) {
  static_assert(std::is_trivially_copyable_v<T>);
  const int n_bytes = static_cast<int>(list.size() * sizeof(T));
  std::vector<int> counts(mpi::size(comm));
  MPI_Allgather(&n_bytes, 1, MPI_INT, counts.data(), 1, MPI_INT, comm);
  std::vector<int> starts(counts.size() + 1);
  std::partial_sum(counts.begin(), counts.end(), starts.begin() + 1);
  std::vector<T> all(starts.back() / sizeof(T));
  MPI_Allgatherv(list.data(), n_bytes, MPI_BYTE, all.data(), counts.data(), starts.data(), MPI_BYTE,
                 comm);
  return all;
}

/// Rank 0's value.
template <class T>
T from_root(MPI_Comm comm, T value) {
  static_assert(std::is_trivially_copyable_v<T>);
  MPI_Bcast(&value, sizeof value, MPI_BYTE, 0, comm);
  return value;
}

/// Gives every rank the vector or string of rank 0.
template <class List>
void broadcast(MPI_Comm comm, List& list) {
  static_assert(std::is_trivially_copyable_v<typename List::value_type>);
  constexpr std::size_t max_bytes = 1 << 30;
  list.resize(from_root(comm, list.size()));
  const std::size_t n_bytes = list.size() * sizeof(typename List::value_type);
  for (std::size_t start = 0; start < n_bytes; start += max_bytes)
    MPI_Bcast(reinterpret_cast<char*>(list.data()) + start,
              static_cast<int>(std::min(max_bytes, n_bytes - start)), MPI_BYTE, 0, comm);
}

inline GlobalIndex sum_of_lower_ranks(MPI_Comm comm, GlobalIndex count) {
  GlobalIndex sum = 0;
  MPI_Scan(&count, &sum, 1, MPI_INT64_T, MPI_SUM, comm);
  return sum - count;
}

/// Finds the owner of an item, where the ranks own consecutive runs of a sorted sequence.
template <class Key>
class Owners {
 public:
  /// `first` is this rank's first item, or null if it has none.
  Owners(MPI_Comm comm, const Key* first) {
    std::vector<Start> ours;
    if (first) ours.push_back({*first, mpi::rank(comm)});
    starts_ = gather_all(comm, ours);
  }

  /// The rank with the last item that is not after `key`.
  int operator()(const Key& key) const {
    const auto is_before = [](const Key& a, const Start& b) { return a < b.key; };
    return (std::upper_bound(starts_.begin() + 1, starts_.end(), key, is_before) - 1)->rank;
  }

 private:
  struct Start {
    Key key;
    int rank;
  };
  std::vector<Start> starts_;
};

}  // namespace sumac::detail
