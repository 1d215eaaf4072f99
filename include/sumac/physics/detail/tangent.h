#pragma once

// A law's derivative at a point is its tangent; see stored_tangent.h. An apply is bound by the
// bytes that it reads, so a `Tangent` inspects the entries, and stores only those that are needed
// to rebuild the matrix to within rounding.

#include <functional>

#include "sumac/matrix_free/detail/geometry.h"
#include "sumac/matrix_free/detail/term.h"

namespace sumac::detail {

/// Where the numbers of a point are in a `PointBuffer`. Matrices are stored by rows.
struct BufferEntries {
  int dim;
  int n_values;
  /// The number of entries of grad u, or zero on a face.
  int n_gradients;

  /// Where each run of numbers starts.
  int value, gradient, point, reaction, advection, transport, diffusion, end;
};

constexpr SUMAC_FUNCTION BufferEntries buffer_entries(int dim, int n_components, EntityKind kind) {
  const int n = n_components;
  const int m = offers_gradients(kind) ? n * dim : 0;
  const int reaction = n + m + dim;
  const int advection = reaction + n * n;
  const int transport = advection + n * m;
  const int diffusion = transport + m * n;
  return {dim, n, m, 0, n, n + m, reaction, advection, transport, diffusion, diffusion + m * m};
}

/// Room for the state and the whole tangent at the points of a few batches.
template <class Number>
struct PointBuffer {
  Simd<Number>* values;
  int n_points;
  int n_entries;
  /// The batches, numbered within their color. The buffer counts its own batches from zero.
  BatchRange batches;

  SUMAC_FUNCTION Simd<Number>& operator()(std::size_t batch, std::size_t point, int entry) const {
    return values[pack_offset(n_points, n_entries, batch, point, entry)];
  }

  auto all_points() const { return range(std::size_t{batches.end - batches.begin} * n_points); }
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
  /// The structure that the storage is laid out for, as bits of `Finding`.
  unsigned findings_ = 0;
  StoredTangent<Number> stored_;
  DeviceArray<Simd<Number>> buffer_;
  DeviceArray<Simd<Number>> per_cell_;
  DeviceArray<Simd<Number>> per_point_;
};

}  // namespace sumac::detail
