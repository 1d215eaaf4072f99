#pragma once

// Moves values between a vector and one side of a batch of interior faces. A slope is a derivative
// along the reference coordinate that leads into the cell. No two faces that run at once share a
// cell, so a GPU adds without atomics.

#include "sumac/matrix_free/detail/row_pieces.h"
#include "sumac/matrix_free/detail/vector_handle.h"
#include "sumac/mesh/detail/face_pairs.h"

namespace sumac::detail {

/// The first entry of the cell that a lane has on one side.
template <class Side, class Entry>
SUMAC_FUNCTION Entry* cell_behind(const Side& side, int lane, const NodeMap& map, Entry* vector) {
  const std::size_t pack = (side.batch - map.first_batch) * 2 + Side::side;
  const std::size_t node = load_constant(map.nodes + pack * Side::Value::width + lane);
  return vector + node * Side::n_components;
}

/// A GPU thread walks through the cell in the coordinates of the face, which takes care of the
/// orientation.
template <class Side>
class GpuSideAccess {
  using Number = typename Side::Element::Number;
  using OwnLines = typename Side::Team::OwnLines;
  static constexpr int n_components = Side::n_components;
  static constexpr int P = Side::Element::n_nodes_1d;

 public:
  SUMAC_FUNCTION GpuSideAccess(const Side& side, const NodeMap& map)
      : side_(side), map_(map), steps_(side.frame(0).steps(Side::dim, P)) {}

  SUMAC_FUNCTION void gather(const Source<Number>& src, OwnLines* values) const {
    for_each_dof(src.values, [&](const Number* dof, int c, int own) {
      values[c].entries[own] = load_constant(dof);
    });
  }

  /// `values` are those that `gather` has read.
  SUMAC_FUNCTION void gather_slopes(const Source<Number>& src, const OwnLines* values,
                                    OwnLines* slopes) const {
    for_each_dof(src.values, [&](const Number* dof, int c, int own) {
      Number sum = weight(0) * values[c].entries[own][0];
      SUMAC_UNROLL
      for (int k = 1; k < P; ++k) sum += weight(k) * load_constant(dof + k * inward());
      slopes[c].entries[own] = sum;
    });
  }

  /// `slopes` may be null.
  SUMAC_FUNCTION void scatter_add(const OwnLines* values, const OwnLines* slopes,
                                  const Target<Number>& dst) const {
    side_.team.barrier();  // A cell may be its own periodic neighbor.
    if (side_.n_lanes == 0) return;
    for_each_dof(dst.values, [&](Number* dof, int c, int own) {
      if (slopes == nullptr) {
        *dof += values[c].entries[own][0];
        return;
      }
      // Loading the whole line first lets the thread wait for memory only once.
      Number line[P];
      SUMAC_UNROLL
      for (int k = 0; k < P; ++k)
        line[k] = dof[k * inward()] + weight(k) * slopes[c].entries[own][0];
      line[0] += values[c].entries[own][0];
      SUMAC_UNROLL
      for (int k = 0; k < P; ++k) dof[k * inward()] = line[k];
    });
  }

 private:
  SUMAC_FUNCTION Number weight(int k) const {
    return load_constant(side_.data.inward_slopes.data() + k);
  }
  SUMAC_FUNCTION int inward() const { return steps_.inward * n_components; }

  /// Visits the thread's own line of the face.
  template <class Entry, class Visit>
  SUMAC_FUNCTION void for_each_dof(Entry* vector, const Visit& visit) const {
    Entry* cell = cell_behind(side_, 0, map_, vector);
    side_.team.template for_each_line<P, P>([&](int a, int /*zero*/) {
      SUMAC_UNROLL
      for (int i = 0; i < P; ++i) {
        const int node = steps_.first + a * steps_.along[0] + i * steps_.along[Side::dim - 2];
        SUMAC_UNROLL
        for (int c = 0; c < n_components; ++c) visit(cell + node * n_components + c, c, i);
      }
    });
  }

  const Side& side_;
  const NodeMap& map_;
  NodeSteps steps_;
};

/// A CPU takes one lane at a time, and goes through its cell by rows along x. Those are contiguous,
/// so they fill vector registers, and the orientation only decides where a node goes in the face's
/// `OwnLines`.
template <class Side>
class CpuSideAccess {
  using Element = typename Side::Element;
  using Number = typename Element::Number;
  using OwnLines = typename Side::Team::OwnLines;
  static constexpr int dim = Side::dim;
  static constexpr int width = Side::Value::width;
  static constexpr int n = Side::n_components;
  static constexpr int P = Element::n_nodes_1d;
  static constexpr int row_size = P * n;
  static constexpr int n_face_rows = dim == 3 ? P : 1;

 public:
  CpuSideAccess(const Side& side, const NodeMap& map) : side_(side), map_(map) {}

  void gather(const Source<Number>& src, OwnLines* values) const {
    for_each_lane(width, src.values, [&](const Lane& lane, const Number* cell) {
      lane.for_each_face_dof(cell,
                             [&](Number dof, int c, int own) { entry(values, c, own) = dof; });
    });
  }

  void gather_slopes(const Source<Number>& src, const OwnLines* /*values*/,
                     OwnLines* slopes) const {
    for_each_lane(width, src.values, [&](const Lane& lane, const Number* cell) {
      fetch_ahead(cell);
      fetch_geometry(lane.number);
      const auto weights = weights_for(lane);
      SUMAC_NO_UNROLL
      for (int j = 0; j < n_face_rows; ++j) {
        const Number* rows = cell + j * lane.step_j;
        Number sums[row_size];
        if (lane.crosses_rows) {
          for_each_piece<Number, row_size>([&](auto piece) {
            piece.store(sums, weighted_sum(weights, [&](int k) {
                          return piece.load(rows + k * lane.step_k);
                        }));
          });
        } else {
          SUMAC_UNROLL
          for (int e = 0; e < row_size; ++e)
            sums[e] = weighted_sum(weights,
                                   [&](int k) { return rows[e / n * row_size + k * n + e % n]; });
        }
        SUMAC_UNROLL
        for (int e = 0; e < row_size; ++e) entry(slopes, e % n, lane.own(e / n, j)) = sums[e];
      }
    });
  }

  /// `slopes` may be null.
  void scatter_add(const OwnLines* values, const OwnLines* slopes,
                   const Target<Number>& dst) const {
    for_each_lane(side_.n_lanes, dst.values, [&](const Lane& lane, Number* cell) {
      if (slopes != nullptr) add_slopes(lane, slopes, cell);
      lane.for_each_face_dof(cell,
                             [&](Number& dof, int c, int own) { dof += entry(values, c, own); });
    });
  }

 private:
  /// How one lane walks through its cell. The indices i and j run along the face, in the cell's own
  /// directions, and k runs across it. Steps count entries.
  struct Lane {
    Lane(int lane, FaceFrame frame)
        : number(lane),
          is_upper(frame.face() % 2 == 1),
          crosses_rows(frame.face() >= 2),
          step_i(crosses_rows ? n : row_size),
          step_j(frame.face() >= 4 ? row_size : P * row_size),
          step_k(frame.face() >= 4 ? P * row_size
                 : crosses_rows    ? row_size
                                   : n),
          own_first(lane) {
      for (int t = 0; t < dim - 1; ++t) {
        const int step = (t == 0 ? 1 : Element::n_points_1d) * width;
        const bool is_first = (t == 0) != ((frame.bits & FaceFrame::swapped) != 0);
        (is_first ? own_i : own_j) = frame.is_reversed(t) ? -step : step;
        if (frame.is_reversed(t)) own_first += (P - 1) * step;
      }
    }

    /// The place of a node among the numbers of an `OwnLines`.
    int own(int i, int j) const { return own_first + i * own_i + j * own_j; }

    template <class Entry, class Visit>
    void for_each_face_dof(Entry* cell, const Visit& visit) const {
      Entry* face = cell + (is_upper ? P - 1 : 0) * step_k;
      SUMAC_NO_UNROLL
      for (int j = 0; j < n_face_rows; ++j) {
        SUMAC_UNROLL
        for (int i = 0; i < P; ++i)
          for (int c = 0; c < n; ++c) visit(face[j * step_j + i * step_i + c], c, own(i, j));
      }
    }

    int number;
    bool is_upper;
    bool crosses_rows;
    std::ptrdiff_t step_i;
    std::ptrdiff_t step_j;
    std::ptrdiff_t step_k;
    int own_first;
    int own_i = 0;
    int own_j = 0;
  };

  static Number& entry(OwnLines* lines, int c, int own) {
    return reinterpret_cast<Number*>(lines[c].entries)[own];
  }
  static Number entry(const OwnLines* lines, int c, int own) {
    return reinterpret_cast<const Number*>(lines[c].entries)[own];
  }

  template <class Entry, class Visit>
  void for_each_lane(int n_lanes, Entry* vector, const Visit& visit) const {
    SUMAC_NO_UNROLL
    for (int lane = 0; lane < n_lanes; ++lane) {
      // The inner cell's frame is just the number of its face.
      const FaceFrame frame = side_.frame(lane);
      visit(Lane(lane, Side::side == 0 ? FaceFrame{std::uint8_t(frame.face())} : frame),
            cell_behind(side_, lane, map_, vector));
    }
  }

  Tensor<Number, P> weights_for(const Lane& lane) const {
    Tensor<Number, P> weights;
    for (int k = 0; k < P; ++k)
      weights[k] = side_.data.inward_slopes.data()[lane.is_upper ? P - 1 - k : k];
    return weights;
  }

  template <class Function>
  static auto weighted_sum(const Tensor<Number, P>& weights, const Function& term) {
    auto sum = weights[0] * term(0);
    SUMAC_UNROLL
    for (int k = 1; k < P; ++k) sum += weights[k] * term(k);
    return sum;
  }

  void add_slopes(const Lane& lane, const OwnLines* slopes, Number* cell) const {
    fetch_ahead(cell);
    const auto weights = weights_for(lane);
    SUMAC_NO_UNROLL
    for (int j = 0; j < n_face_rows; ++j) {
      Number* rows = cell + j * lane.step_j;
      const auto tested = [&](int i, int c) { return entry(slopes, c, lane.own(i, j)); };
      if (lane.crosses_rows) {
        for_each_piece<Number, row_size>([&](auto piece) {
          const auto factors = piece.generate([&](int e) { return tested(e / n, e % n); });
          SUMAC_UNROLL
          for (int k = 0; k < P; ++k) {
            Number* row = rows + k * lane.step_k;
            piece.store(row, piece.load(row) + weights[k] * factors);
          }
        });
      } else {
        SUMAC_UNROLL
        for (int i = 0; i < P; ++i) {
          Number* row = rows + i * row_size;
          Number factors[n];
          for (int c = 0; c < n; ++c) factors[c] = tested(i, c);
          for_each_piece<Number, row_size>([&](auto piece) {
            piece.store(row, piece.load(row) + piece.generate([&](int e) {
              return weights[e / n];
            }) * piece.generate([&](int e) { return factors[e % n]; }));
          });
        }
      }
    }
  }

  /// Prefetches the third cell after this one. The inner cells come in their order, and the outer
  /// ones are mostly in the cache already.
  static void fetch_ahead([[maybe_unused]] const Number* cell) {
    constexpr std::size_t bytes = Element::n_nodes * n * sizeof(Number);
    if constexpr (Side::side == 0)
      for (std::size_t i = 0; i < bytes; i += cache_line_bytes)
        prefetch_line(address_of(cell) + 3 * bytes + i);
  }

  /// Each lane of each side prefetches a share of the next batch's `normal_slopes`.
  void fetch_geometry(int lane) const {
    constexpr std::size_t bytes = Side::Team::n_points * dim * sizeof(Number);
    if (side_.is_affine()) return;
    const std::size_t share = ((side_.batch + 1) * 2 + Side::side) * width + lane;
    for (std::size_t i = 0; i < bytes; i += cache_line_bytes)
      prefetch_line(address_of(side_.data.normal_slopes.data()) + share * bytes + i);
  }

  const Side& side_;
  const NodeMap& map_;
};

template <class Side>
using SideAccess = std::conditional_t<on_gpu, GpuSideAccess<Side>, CpuSideAccess<Side>>;

}  // namespace sumac::detail
