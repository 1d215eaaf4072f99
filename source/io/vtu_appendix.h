#pragma once

// The binary part of a VTU file, and the XML that points into it. All calls are collective.

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "../base/shared_file.h"
#include "sumac/base/detail/kokkos.h"
#include "sumac/io/vtu_options.h"

namespace sumac::detail {

template <class T>
std::string vtk_type_name() {
  const char* kind = std::is_floating_point_v<T> ? "Float" : std::is_signed_v<T> ? "Int" : "UInt";
  return kind + std::to_string(8 * sizeof(T));
}

/// Appends arrays to a file. Each call takes this rank's share of one whole array.
class ArrayWriter {
 public:
  /// Returns `count` items from `first` on, in device memory. The first chunk is the largest.
  template <class T>
  using MakeChunk = std::function<const T*(std::size_t first, std::size_t count)>;

  ArrayWriter(SharedFile& file, bool compress) : file_(&file), compress_(compress) {}

  template <class T>
  void append(const std::vector<T>& values) {
    type_ = vtk_type_name<T>();
    append_bytes(ByteShare::of(values));
  }

  /// Each item has `item_size` entries. The host never holds more than one uncompressed chunk.
  template <class T>
  void append_from_device(std::size_t n_items, std::size_t item_size, const MakeChunk<T>& make) {
    type_ = vtk_type_name<T>();
    append_device_bytes(n_items, item_size * sizeof(T), make);
  }

  /// VTK's name for the entries of the latest array.
  const std::string& type() const { return type_; }

 private:
  void append_device_bytes(std::size_t n_items, std::size_t item_bytes,
                           const MakeChunk<void>& make);
  void append_bytes(const ByteShare& share);
  std::string_view on_host(const void* chunk, std::size_t n_bytes);

  SharedFile* file_;
  bool compress_;
  std::string type_;
  Kokkos::View<char*, PinnedSpace> buffer_;
};

/// The arrays of a file, with the XML around their elements. Their bytes are made one array at a
/// time, to spare memory.
class Appendix {
 public:
  using Append = std::function<void(ArrayWriter&)>;

  Appendix(MPI_Comm comm, const VtuOptions& options) : comm_(comm), options_(options) {}

  /// Continues the XML of the grid.
  void add_xml(const std::string& xml) {
    (arrays_.empty() ? first_xml_ : arrays_.back().xml_after) += xml;
  }

  /// Adds an array's element to that XML. `append` writes this rank's share of the `n_tuples`. With
  /// the option of single precision, it may write floats for doubles.
  template <class T>
  void add(const std::string& name, int width, std::uint64_t n_tuples, Append append) {
    const std::uint64_t n_bytes = sizeof(std::uint64_t) + n_tuples * width * sizeof(T);
    arrays_.push_back({name, width, vtk_type_name<T>(), n_bytes, std::move(append), ""});
  }

  void write(const std::string& path);

 private:
  struct Array {
    std::string name;
    int width;
    std::string type;
    /// The array's size in the file, with the sizes that precede its values.
    std::uint64_t n_bytes;
    Append append;
    std::string xml_after;
  };

  /// Whether the arrays' types and sizes are known only once they are written.
  bool has_late_sizes() const { return options_.single_precision || options_.compress; }
  std::string header() const;

  MPI_Comm comm_;
  VtuOptions options_;
  std::string first_xml_;
  std::vector<Array> arrays_;
};

}  // namespace sumac::detail
