#pragma once

// In a checkpoint, a list is a group whose members are the groups "0", "1" and so on.

#include <string>
#include <vector>

#include "../base/exchange.h"
#include "hdf5_reader.h"
#include "hdf5_writer.h"

namespace sumac::detail {

/// Collective. Calls `write(path, entry)` as often as rank 0 has entries. A rank that has fewer
/// passes empty ones.
template <class Entry, class Write>
void write_list(Hdf5Writer& file, const std::string& list, const std::vector<Entry>& entries,
                const Write& write) {
  const Entry empty{};
  file.add_group(list);
  for (std::size_t i = 0, count = from_root(file.communicator(), entries.size()); i < count; ++i) {
    const std::string path = list + "/" + std::to_string(i);
    file.add_group(path);
    write(path, i < entries.size() ? entries[i] : empty);
  }
}

/// Collective. Returns `read(path)` for each entry.
template <class Read>
auto read_list(const Hdf5Reader& file, const std::string& list, const Read& read) {
  std::vector<decltype(read(list))> entries(file.members(list).size());
  for (std::size_t i = 0; i < entries.size(); ++i)
    entries[i] = read(list + "/" + std::to_string(i));
  return entries;
}

}  // namespace sumac::detail
