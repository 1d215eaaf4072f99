#pragma once

#include <mpi.h>

#include <cstdio>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "draft.h"

namespace sumac::detail {

/// Throws an InputError with the reason if it cannot be read, or if the profile would replace it.
std::string read_file(const std::string& path);

/// A file that all ranks write through rank 0. It takes its name only once it is complete, so that
/// a failure leaves an older file as it was. All members are collective.
class SharedFile {
 public:
  /// Returns the bytes of one chunk, which need last only until the next call.
  using Chunk = std::function<std::string_view(std::size_t)>;

  SharedFile(std::string path, MPI_Comm comm);
  ~SharedFile();
  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;

  /// Appends rank 0's bytes.
  void append_once(std::string_view bytes);
  /// Appends the chunks of each rank in turn.
  void append_from_all(std::size_t n_chunks, const Chunk& chunk);
  /// Throws if any write has failed.
  void commit();

 private:
  std::string path_;
  MPI_Comm comm_;
  std::optional<Draft> draft_;
  std::FILE* file_ = nullptr;
  int first_error_ = 0;
};

}  // namespace sumac::detail
