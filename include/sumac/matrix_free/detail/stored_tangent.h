#pragma once

// What a linear term does at a point is its tangent, a matrix of four blocks:
//
//   [ -d source ]   [ reaction    advection ] [      du ]
//   [   d flux  ] = [ transport   diffusion ] [ grad du ]

#include "sumac/matrix_free/detail/geometry.h"

namespace sumac::detail {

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
  /// The value of a part that is not stored. Only stock forms set it.
  Number constant = 0;

  /// The entries of `packs` from `first_entry` on.
  static TangentPart of(const PackView<Number>& packs, int first_entry = 0) {
    const auto offset = [&](int batch, int point, int entry) -> std::uint32_t {
      return pack_offset(packs.extent(1), packs.extent(2), batch, point, entry);
    };
    return {packs.size() > 0 ? packs.data() + offset(0, 0, first_entry) : nullptr, offset(1, 0, 0),
            offset(0, 1, 0), offset(0, 0, 1)};
  }

  /// `batch` counts through all colors.
  SUMAC_FUNCTION Simd<Number>* address(std::size_t batch, std::size_t point, int entry) const {
    return values + batch * batch_stride + point * point_stride +
           entry * (on_gpu ? entry_stride : 1);
  }
  SUMAC_FUNCTION Simd<Number> operator()(std::size_t batch, std::size_t point,
                                         int entry = 0) const {
    return load_pack(address(batch, point, entry));
  }
  SUMAC_FUNCTION Simd<Number> stored_or_constant(std::size_t batch, std::size_t point,
                                                 int entry = 0) const {
    return values ? (*this)(batch, point, entry) : Simd<Number>(constant);
  }
};

/// The tangent at all points of a domain, in as few numbers as its structure allows.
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

/// What a term does at the points of one color, from which its diagonal follows.
template <class Number>
struct ColorTangent {
  StoredTangent<Number> stored;
  /// Where the color starts among the batches of the parts.
  std::uint32_t first_batch = 0;
  /// If set, the parts act on the reference cell and include JxW. Then `reaction` is a scalar, and
  /// `matrix` the upper triangle of a metric that serves each component.
  bool includes_geometry = false;
};

}  // namespace sumac::detail
