#pragma once

// What the writer and the reader of HDF5 files share. Nothing here is collective.

#include <hdf5.h>

#include <cstdint>
#include <cstring>
#include <functional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "row_shape.h"

namespace sumac::detail {

/// A call of the HDF5 library has failed, for the reason at the bottom of its error stack.
struct Hdf5Error : std::runtime_error {
  using std::runtime_error::runtime_error;

  [[noreturn]] static void throw_latest() {
    Hdf5Error error("HDF5 gives no reason");
    const auto note = [](unsigned depth, const H5E_error2_t* entry, void* data) {
      if (depth == 0 && entry->desc) *static_cast<Hdf5Error*>(data) = Hdf5Error(entry->desc);
      if (depth == 0) static_cast<Hdf5Error*>(data)->kind = entry->min_num;
      return herr_t{0};
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, note, &error);
    throw Hdf5Error(error);
  }

  /// HDF5's minor error code, such as `H5E_TRUNCATED`.
  hid_t kind = H5I_INVALID_HID;
};

/// Passes the result of an HDF5 call on, unless it tells of a failure.
template <class Result>
Result succeeded(Result result) {
  if (result < 0) Hdf5Error::throw_latest();
  return result;
}

/// Owns an HDF5 object of any kind.
class Hdf5Handle {
 public:
  Hdf5Handle() = default;
  explicit Hdf5Handle(hid_t id) : id_(succeeded(id)) {}
  Hdf5Handle(Hdf5Handle&& other) noexcept : id_(other.release()) {}
  Hdf5Handle& operator=(Hdf5Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Hdf5Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

/// Keeps HDF5 from printing its errors while it lives.
class Hdf5Silence {
 public:
  Hdf5Silence() {
    H5Eget_auto2(H5E_DEFAULT, &print_, &data_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  }
  ~Hdf5Silence() { H5Eset_auto2(H5E_DEFAULT, print_, data_); }
  Hdf5Silence(const Hdf5Silence&) = delete;
  Hdf5Silence& operator=(const Hdf5Silence&) = delete;

  void keep_for_ever() { print_ = nullptr; }

 private:
  H5E_auto2_t print_ = nullptr;
  void* data_ = nullptr;
};

/// The objects of HDF5 1.8 are the first that have checksums. A file never changes once it has its
/// name, so it needs no locks, which some file systems of clusters lack.
inline Hdf5Handle file_access() {
  Hdf5Handle access(H5Pcreate(H5P_FILE_ACCESS));
  succeeded(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
  succeeded(H5Pset_file_locking(access, /*use_file_locking=*/false, /*ignore_when_disabled=*/true));
  return access;
}

template <class T>
hid_t hdf5_type() {
  if constexpr (std::is_same_v<T, double>) return H5T_NATIVE_DOUBLE;
  if constexpr (std::is_same_v<T, std::uint8_t>) return H5T_NATIVE_UINT8;
  if constexpr (std::is_same_v<T, std::uint32_t>) return H5T_NATIVE_UINT32;
  if constexpr (std::is_same_v<T, std::uint64_t>) return H5T_NATIVE_UINT64;
  if constexpr (std::is_same_v<T, std::int64_t>) return H5T_NATIVE_INT64;
}

/// The HDF5 dataspace of a dataset with `n_rows`.
inline Hdf5Handle space_of_rows(std::size_t n_rows, const RowShape& row) {
  std::vector<hsize_t> extents{n_rows};
  extents.insert(extents.end(), row.begin(), row.end());
  return Hdf5Handle(H5Screate_simple(static_cast<int>(extents.size()), extents.data(), nullptr));
}

/// A dataspace that selects some rows of a dataset.
inline Hdf5Handle select_rows(hid_t dataset, std::size_t first, std::size_t count,
                              const RowShape& row) {
  std::vector<hsize_t> start{first};
  std::vector<hsize_t> extents{count};
  start.resize(1 + row.size());
  extents.insert(extents.end(), row.begin(), row.end());
  Hdf5Handle space(H5Dget_space(dataset));
  if (H5Sget_simple_extent_ndims(space) != static_cast<int>(extents.size()))
    throw Hdf5Error("the ranks see different files");
  succeeded(
      H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, extents.data(), nullptr));
  return space;
}

/// Calls `transfer(first, count)` on runs of rows that stay in the cache for their checksum.
inline void for_each_piece(std::size_t n_rows, std::size_t row_bytes,
                           const std::function<void(std::size_t, std::size_t)>& transfer) {
  const std::size_t per_piece = 1 + (std::size_t{4} << 20) / row_bytes;
  for (std::size_t first = 0; first < n_rows; first += per_piece)
    transfer(first, std::min(per_piece, n_rows - first));
}

/// The share of some entries in their dataset's checksum, which is the sum of all shares. So it
/// does not depend on how the ranks divide the entries. `first` is the index of `entries[0]` in the
/// dataset.
template <class T>
std::uint64_t checksum_of(const T* entries, std::size_t count, std::uint64_t first) {
  // An odd weight lets no change of one entry pass. A product ignores what overflows, so the high
  // bits also enter as low ones.
  constexpr std::uint64_t unit = 0x9e3779b97f4a7c15U;
  std::uint64_t weight = (2 * first + 1) * unit;
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < count; ++i, weight += 2 * unit) {
    std::uint64_t bits = 0;
    if constexpr (std::is_integral_v<T>)
      bits = entries[i];
    else
      std::memcpy(&bits, &entries[i], sizeof bits);
    sum += (bits ^ bits >> 32) * weight;
  }
  return sum;
}

/// Collective. The sum of all ranks' shares of a checksum.
inline std::uint64_t total_checksum(MPI_Comm comm, std::uint64_t share) {
  MPI_Allreduce(MPI_IN_PLACE, &share, 1, MPI_UINT64_T, MPI_SUM, comm);
  return share;
}

}  // namespace sumac::detail
