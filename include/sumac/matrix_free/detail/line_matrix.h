#pragma once

#include <vector>

#include "sumac/base/tensor.h"

namespace sumac::detail {

/// Under a reflection of the interval, M(rows - 1 - i, columns - 1 - j) is +M(i, j) or -M(i, j).
enum class Reflection { keeps_sign, flips_sign };

/// A 1D matrix between point sets that are symmetric about the middle. It maps the even and the odd
/// part of a line separately, which halves the multiplications.
template <class Value, int rows, int columns, Reflection reflection = Reflection::keeps_sign>
class LineMatrix {
 public:
  LineMatrix() = default;

  /// `entries` is stored by rows.
  explicit LineMatrix(const std::vector<double>& entries) {
    for (int i = 0; i < half(rows); ++i)
      for (int j = 0; j < half(columns); ++j) {
        const double left = entries[i * columns + j];
        const double right = entries[i * columns + columns - 1 - j];
        even_[i][j] = (left + right) / 2;
        odd_[i][j] = (left - right) / 2;
      }
  }

  SUMAC_FUNCTION Tensor<Value, rows> operator*(const Tensor<Value, columns>& line) const {
    return apply<false, rows>(line);
  }

  SUMAC_FUNCTION Tensor<Value, columns> transposed_times(const Tensor<Value, rows>& line) const {
    return apply<true, columns>(line);
  }

 private:
  static constexpr bool flips = reflection == Reflection::flips_sign;

  static constexpr SUMAC_FUNCTION int half(int n) { return (n + 1) / 2; }

  /// Row i of the even or odd part, times the first n entries of x. Where the sign flips,
  /// transposing also swaps the two parts.
  template <bool transposed, bool of_even_part, int n>
  SUMAC_FUNCTION Value row_times(int i, const Value* x) const {
    const auto& part = of_even_part != (transposed && flips) ? even_ : odd_;
    Value sum = (transposed ? part[0][i] : part[i][0]) * x[0];
    SUMAC_UNROLL
    for (int j = 1; j < n; ++j) sum += (transposed ? part[j][i] : part[i][j]) * x[j];
    return sum;
  }

  template <bool transposed, int n_out, int n_in>
  SUMAC_FUNCTION Tensor<Value, n_out> apply(const Tensor<Value, n_in>& in) const {
    Value even[half(n_in)];
    Value odd[n_in / 2];
    SUMAC_UNROLL
    for (int j = 0; j < n_in / 2; ++j) {
      even[j] = in[j] + in[n_in - 1 - j];
      odd[j] = in[j] - in[n_in - 1 - j];
    }
    if constexpr (n_in % 2 == 1) even[n_in / 2] = in[n_in / 2];

    Tensor<Value, n_out> out;
    SUMAC_UNROLL
    for (int i = 0; i < n_out / 2; ++i) {
      const Value from_even = row_times<transposed, true, half(n_in)>(i, even);
      const Value from_odd = row_times<transposed, false, n_in / 2>(i, odd);
      out[i] = from_even + from_odd;
      out[n_out - 1 - i] = flips ? from_odd - from_even : from_even - from_odd;
    }
    if constexpr (n_out % 2 == 1)
      out[n_out / 2] = flips ? row_times<transposed, false, n_in / 2>(n_out / 2, odd)
                             : row_times<transposed, true, half(n_in)>(n_out / 2, even);
    return out;
  }

  Value even_[(rows + 1) / 2][(columns + 1) / 2];
  Value odd_[(rows + 1) / 2][(columns + 1) / 2];
};

}  // namespace sumac::detail
