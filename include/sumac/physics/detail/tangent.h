#pragma once

// A law's derivative at a point is the tangent, a matrix of four blocks:
//
//   [ -d source ]   [ reaction    advection ] [      du ]
//   [   d flux  ] = [ transport   diffusion ] [ grad du ]
//
// An apply is bound by the bytes that it reads, so a `Tangent` looks at the numbers, and stores
// only those that it takes to rebuild the matrix to within rounding.

#include <functional>

#include "sumac/matrix_free/detail/geometry.h"
#include "sumac/matrix_free/detail/term.h"

namespace sumac::detail {

/// Where the numbers of a point are in a `PointBuffer`. Matrices are stored by rows.
struct BufferEntries {
  int dim;
  int n_values;
  /// Zero on a face.
  int n_gradients;

  int value = 0;
  int gradient = value + n_values;
  int point = gradient + n_gradients;
  int reaction = point + dim;
  int advection = reaction + n_values * n_values;
  int transport = advection + n_values * n_gradients;
  int diffusion = transport + n_gradients * n_values;
  int end = diffusion + n_gradients * n_gradients;
};

constexpr SUMAC_FUNCTION BufferEntries buffer_entries(int dim, int n_components, bool on_boundary) {
  return {dim, n_components, on_boundary ? 0 : n_components * dim};
}

/// Room for the state and the whole tangent at the points of a few batches.
template <class Number>
struct PointBuffer {
  Simd<Number>* values;
  int n_points;
  int n_entries;
  /// Within their color. The buffer counts its own batches from zero.
  BatchRange batches;

  SUMAC_FUNCTION Simd<Number>& operator()(std::size_t batch, std::size_t point, int entry) const {
    return values[pack_offset(n_points, n_entries, batch, point, entry)];
  }

  auto all_points() const { return range(std::size_t{batches.end - batches.begin} * n_points); }
};

/// What the diffusion block does to H = grad du.
enum class Diffusion {
  scalar,        ///< a H
  small_strain,  ///< a H + b tr(H) I + c H^T
  /// a H + b (G : H) G + c G H^T G, with G = (I + grad u)^-T. It is the tangent of each energy
  /// a/2 |F|^2 + U(det F), such as the compressible neo-Hookean ones.
  finite_strain,
  symmetric,  ///< The upper triangle, by rows.
  general
};

/// Some stored numbers for each point, or once for all points of a cell.
template <class Number>
struct TangentPart {
  Simd<Number>* values = nullptr;  ///< Null if the part is not stored.
  std::uint32_t batch_stride = 0;
  std::uint32_t point_stride = 0;
  std::uint32_t entry_stride = 0;

  /// `batch` counts through all colors.
  SUMAC_FUNCTION Simd<Number>* address(std::size_t batch, std::size_t point, int entry) const {
    return values + batch * batch_stride + point * point_stride +
           entry * (on_gpu ? entry_stride : 1);
  }
  SUMAC_FUNCTION Simd<Number> operator()(std::size_t batch, std::size_t point,
                                         int entry = 0) const {
    return load_pack(address(batch, point, entry));
  }
};

/// What an apply reads.
template <class Number>
struct StoredTangent {
  /// `matrix` is G, or else the diffusion block.
  enum Part { reaction, advection, transport, a, b, c, matrix, n_parts };

  bool is_zero = true;
  bool has_scalar_reaction = true;
  Diffusion diffusion = Diffusion::scalar;
  TangentPart<Number> parts[n_parts];
  /// The one array of all parts that vary within a cell.
  const Simd<Number>* stream = nullptr;
  int stream_per_batch = 0;

  template <class Batch>
  SUMAC_FUNCTION void prefetch(const Batch& cell, std::size_t batch) const {
    if (stream) cell.team.prefetch(stream + batch * stream_per_batch, stream_per_batch);
  }
};

/// The tangent at all points of a domain on this rank.
template <class Number>
class Tangent {
 public:
  /// Writes the state and the four blocks for the buffer's batches of a color.
  using Linearize = std::function<void(const Color<Number>&, const PointBuffer<Number>&)>;

  explicit Tangent(const Domain<Number>& domain) : domain_(&domain) {}

  /// Takes one pass over the points and allocates nothing, unless the structure has changed.
  /// Collective, but each rank finds a structure of its own.
  void update(const Linearize& linearize);

  const StoredTangent<Number>& stored() const { return stored_; }
  std::size_t bytes() const { return bytes_of(buffer_, per_cell_, per_point_); }

 private:
  unsigned inspect_and_store(const Linearize& linearize);
  void lay_out(unsigned findings);

  const Domain<Number>* domain_;
  /// What the storage is laid out for.
  unsigned findings_ = 0;
  StoredTangent<Number> stored_;
  DeviceArray<Simd<Number>> buffer_;
  DeviceArray<Simd<Number>> per_cell_;
  DeviceArray<Simd<Number>> per_point_;
};

}  // namespace sumac::detail
