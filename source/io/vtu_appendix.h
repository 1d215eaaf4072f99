#pragma once

// The binary part of a VTU file. All calls are collective.

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "../base/shared_file.h"
#include "sumac/base/detail/kokkos.h"

namespace sumac::detail {

/// Appends the shares of an array to a file, rank after rank.
class ArrayWriter {
 public:
  /// Returns `count` items from `first` on, in device memory. The first chunk is the largest.
  using MakeChunk = std::function<const void*(std::size_t first, std::size_t count)>;

  explicit ArrayWriter(SharedFile& file) : file_(&file) {}

  template <class T>
  void append(const std::vector<T>& values) {
    file_->append_from_all(1, [&](std::size_t) {
      return std::string_view(reinterpret_cast<const char*>(values.data()),
                              values.size() * sizeof(T));
    });
  }

  /// The host never holds more than one chunk.
  void append_from_device(std::size_t n_items, std::size_t item_bytes, const MakeChunk& make);

 private:
  std::string_view on_host(const void* chunk, std::size_t n_bytes);

  SharedFile* file_;
  Kokkos::View<char*, PinnedSpace> buffer_;
};

/// The arrays of a file. Their sizes go into the header, and their bytes are made one array at a
/// time, to spare memory.
class Appendix {
 public:
  using Append = std::function<void(ArrayWriter&)>;

  explicit Appendix(MPI_Comm comm) : comm_(comm) {}

  /// Returns the array's XML element. `append` writes this rank's share of the `n_tuples`.
  template <class T>
  std::string add(const std::string& name, int width, std::uint64_t n_tuples, Append append) {
    const char* kind = std::is_floating_point_v<T> ? "Float" : std::is_signed_v<T> ? "Int" : "UInt";
    return add(kind + std::to_string(8 * sizeof(T)), name, width, n_tuples * width * sizeof(T),
               std::move(append));
  }

  /// Writes the file, with `grid` as the XML that holds those elements.
  void write(const std::string& path, const std::string& grid) const;

 private:
  std::string add(const std::string& type, const std::string& name, int width,
                  std::uint64_t n_bytes, Append append);

  MPI_Comm comm_;
  std::uint64_t size_ = 0;
  std::vector<std::pair<std::uint64_t, Append>> arrays_;
};

}  // namespace sumac::detail
