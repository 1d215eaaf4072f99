#pragma once

// The only part of the sum factorization that differs between targets.
//
// A cell's points form a tensor with the axes a, b and c; in 2D there is no b, and in 1D only c. A
// sweep visits each line along one axis. On a CPU that is a loop. On a GPU each thread takes one
// line, and the tensor sits in shared memory. Between sweeps a thread keeps "its" line along c in
// registers, and that is where the work at the points is done.

#include "sumac/base/detail/polynomials.h"
#include "sumac/base/tensor.h"
#include "sumac/matrix_free/detail/prefetcher.h"

namespace sumac::detail {

enum Axis { axis_a, axis_b, axis_c };

/// Axis c is z on a GPU, so that neighbouring threads read neighbouring points, and x on a CPU, so
/// that the innermost loop does.
template <int dim>
constexpr SUMAC_FUNCTION int direction(Axis axis) {
  if (axis == axis_c) return on_gpu ? dim - 1 : 0;
  return axis + (on_gpu ? 0 : 1);
}

/// The lexicographic index of point (a, b, c). Adding c last, and in 64 bits, lets the compiler
/// fold it into the offset of a load.
template <int dim, int n>
constexpr SUMAC_FUNCTION std::size_t lexicographic(int a, int b, int c) {
  constexpr std::size_t n_lines = dim == 3 ? n * n : dim == 2 ? n : 1;
  const std::size_t line = static_cast<unsigned>(a + n * b);
  return on_gpu ? line + n_lines * c : line * n + c;
}

/// A tensor with n entries per axis that all threads of a cell can reach.
template <class Value, int dim, int n>
class Tile {
  // The gaps after each plane and each cell, by n, for which the three sweeps of a 3D cell meet the
  // fewest conflicts on a GPU's 16 banks of 8 bytes.
  static constexpr int plane_gaps[13] = {0, 0, 2, 2, 3, 4, 5, 1, 2, 8, 5, 8, 1};
  static constexpr int cell_gaps[13] = {0, 0, 0, 8, 0, 8, 14, 3, 0, 0, 0, 0, 0};
  static constexpr int gap_row = on_gpu && dim == 3 && n <= 12 ? n : 0;
  static constexpr int plane_gap = plane_gaps[gap_row];

  static constexpr int stride_a = on_gpu ? 1 : n;
  static constexpr int stride_b = on_gpu ? n : n * n;
  static constexpr int stride_c = !on_gpu    ? 1
                                  : dim == 3 ? n * n + plane_gap
                                             : power(n | 1, dim - 1);

 public:
  static constexpr int size = on_gpu ? n * stride_c + cell_gaps[gap_row] : power(n, dim);

  SUMAC_FUNCTION explicit Tile(Value* entries) : entries_(entries) {}

  /// Line (u, v) lies at (a, b) along c, at (c, b) along a, and at (c, a) along b.
  template <Axis axis, int length>
  SUMAC_FUNCTION Tensor<Value, length> load(int u, int v) const {
    Tensor<Value, length> line;
    SUMAC_UNROLL
    for (int i = 0; i < length; ++i) line[i] = entries_[offset<axis>(u, v, i)];
    return line;
  }

  template <Axis axis, int length>
  SUMAC_FUNCTION void store(int u, int v, const Tensor<Value, length>& line) const {
    SUMAC_UNROLL
    for (int i = 0; i < length; ++i) entries_[offset<axis>(u, v, i)] = line[i];
  }

  /// The entry at a lexicographic index of a 3D tensor.
  SUMAC_FUNCTION Value operator[](unsigned index) const {
    return entries_[index + index / (n * n) * plane_gap];
  }

 private:
  template <Axis axis>
  static constexpr SUMAC_FUNCTION int offset(int u, int v, int i) {
    if (axis == axis_a) return u * stride_c + v * stride_b + i * stride_a;
    if (axis == axis_b) return u * stride_c + v * stride_a + i * stride_b;
    return u * stride_a + v * stride_b + i * stride_c;
  }

  Value* entries_;
};

/// The lines along c that one thread keeps: one on a GPU, and all on a CPU.
template <class Value, int dim, int n>
struct OwnLines {
  static constexpr int size = on_gpu ? n : power(n, dim);
  Value entries[size];

  static constexpr SUMAC_FUNCTION std::size_t index(int a, int b, int c) {
    return on_gpu ? c : lexicographic<dim, n>(a, b, c);
  }

  template <int length>
  SUMAC_FUNCTION Tensor<Value, length> load(int a, int b) const {
    Tensor<Value, length> line;
    SUMAC_UNROLL
    for (int c = 0; c < length; ++c) line[c] = entries[index(a, b, c)];
    return line;
  }

  template <int length>
  SUMAC_FUNCTION void store(int a, int b, const Tensor<Value, length>& line) {
    SUMAC_UNROLL
    for (int c = 0; c < length; ++c) entries[index(a, b, c)] = line[c];
  }
};

/// The threads that work on one batch of cells, with n entries per axis.
template <class Value_, int dim_, int n_>
class Team {
 public:
  using Value = Value_;
  static constexpr int dim = dim_;
  static constexpr int n = n_;
  static constexpr int n_lines = power(n, dim - 1);
  static constexpr int n_points = power(n, dim);
  static constexpr int n_threads = on_gpu ? n_lines : 1;
  using Tile = detail::Tile<Value, dim, n>;
  using OwnLines = detail::OwnLines<Value, dim, n>;

  static constexpr int tile_size = Tile::size;
  static constexpr int tiles_for(int n_tiles) { return n_tiles; }

  /// The team of a CPU thread.
  Team() = default;

  /// On a GPU, tile i of this cell starts at `tiles + i * tile_stride`.
  SUMAC_FUNCTION Team(unsigned thread, Value* tiles, int tile_stride)
      : u_(thread % n), v_(thread / n), tiles_(tiles), tile_stride_(tile_stride) {}

  /// Calls `visit(u, v)` for u < n_u and v < n_v; an axis that the cell lacks counts as one.
  template <int n_u, int n_v, class Visit>
  SUMAC_FUNCTION void for_each_line(const Visit& visit) const {
    if constexpr (on_gpu) {
      if ((n_u == n || u_ < n_u) && (n_v == n || v_ < n_v)) visit(u_, v_);
    } else {
      // NOLINTBEGIN(bugprone-branch-clone)
      SUMAC_UNROLL_ON_GPU
      for (int v = 0; v < (dim > 2 ? n_v : 1); ++v) {
        SUMAC_UNROLL_ON_GPU
        for (int u = 0; u < (dim > 1 ? n_u : 1); ++u) {
          // NOLINTEND(bugprone-branch-clone)
          prefetcher_.step();
          visit(u, v);
        }
      }
    }
  }

  /// The number of this thread among those of the cell.
  SUMAC_FUNCTION unsigned thread() const { return u_ + n * v_; }

  /// Ends a sweep.
  SUMAC_FUNCTION void barrier() const { team_barrier(); }

  /// The tile through which `lines` are shared. On a CPU it is those lines themselves.
  SUMAC_FUNCTION Tile tile(int number, OwnLines& lines) const {
    return Tile(on_gpu ? tiles_ + number * tile_stride_ : lines.entries);
  }

  /// Copies the thread's own lines into their tile.
  SUMAC_FUNCTION void publish(const OwnLines& lines, const Tile& tile) const {
    if constexpr (on_gpu) tile.template store<axis_c>(u_, v_, lines.template load<n>(u_, v_));
  }

  /// Copies the thread's own lines out of their tile.
  SUMAC_FUNCTION void collect(const Tile& tile, OwnLines& lines) const {
    if constexpr (on_gpu) lines.store(u_, v_, tile.template load<axis_c, n>(u_, v_));
  }

  /// See `Prefetcher::start`.
  SUMAC_FUNCTION void prefetch(const Value* begin, int count) const {
    prefetcher_.start(begin, count, thread());
  }

  /// The work at a point takes about as long as a line of a sweep, so this prefetches as much.
  SUMAC_FUNCTION void visit_point() const {
    if constexpr (!on_gpu) prefetcher_.step();
  }

  /// The flops of one cell's sweeps so far, for the log. The compiler folds the sum into a
  /// constant.
  mutable unsigned flops = 0;

 private:
  int u_ = 0;
  int v_ = 0;
  Value* tiles_ = nullptr;
  int tile_stride_ = 0;
  /// A kernel visits each line about ten times, and each point once.
  mutable Prefetcher<Value, n_points, (dim == 3 ? 10 : 8) * n_lines + n_points> prefetcher_;
};

}  // namespace sumac::detail
