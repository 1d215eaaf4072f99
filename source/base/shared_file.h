#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "draft.h"

namespace sumac::detail {

/// The contents of a file. Throws an InputError with the reason if it cannot be read, or if the
/// profile would replace it.
std::string read_file(const std::string& path);

/// One rank's bytes of a longer sequence. They are made chunk by chunk, to spare memory.
struct ByteShare {
  std::size_t n_bytes;
  std::size_t n_chunks;
  /// Makes each chunk in turn. Its bytes need last only until the next call.
  std::function<std::string_view(std::size_t)> chunk;

  /// A single chunk. The values must outlive the result.
  template <class T>
  static ByteShare of(const std::vector<T>& values) {
    const std::string_view bytes(reinterpret_cast<const char*>(values.data()),
                                 values.size() * sizeof(T));
    return {bytes.size(), 1, [bytes](std::size_t) { return bytes; }};
  }
};

/// A file that rank 0 creates, and in which each rank writes its own ranges. A rank that cannot
/// reach it passes its bytes through rank 0. The file takes its name only once it is complete, so
/// that a failure leaves an older file as it was. All members that change it are collective.
class SharedFile {
 public:
  SharedFile(std::string path, MPI_Comm comm);
  ~SharedFile();
  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;

  MPI_Comm communicator() const { return comm_; }
  /// The number of bytes so far, which only rank 0 knows.
  std::int64_t size() const { return size_; }

  /// Appends rank 0's bytes.
  void append_once(std::string_view bytes);
  /// Appends the shares in the order of the ranks.
  void append_from_all(const ByteShare& share);
  /// Replaces the first bytes by those of rank 0.
  void overwrite_start(std::string_view bytes);
  /// Throws on all ranks if a write has failed on any.
  void commit();

 private:
  void open_on_other_ranks();
  /// Returns where the bytes end.
  std::int64_t write_at(std::int64_t position, std::string_view bytes);
  void write_for(int rank);
  void note_error();

  std::string path_;
  MPI_Comm comm_;
  MPI_Comm relay_comm_ = MPI_COMM_NULL;
  bool is_root_;
  std::optional<DraftFile> draft_;
  int descriptor_ = -1;
  int first_error_ = 0;
  std::int64_t size_ = 0;
  /// On rank 0, the ranks that cannot reach the file. The list is absent until they have tried to
  /// open it.
  std::optional<std::vector<int>> relayed_ranks_;
};

}  // namespace sumac::detail
