#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "sumac/base/tensor.h"

namespace sumac::detail {

/// Three doubles in 20 bytes: they share one exponent, and keep 48 bits each. So the error is
/// below 1e-14 of the largest, which is about what rounding does to a Jacobian anyway.
///
/// Adding a large bias to each number gives all three the same upper 16 bits, which are stored
/// once.
struct CompactRow {
  using Bits = std::uint64_t;
  static constexpr Bits upper_16 = Bits{0xffff} << 48;
  static constexpr Bits half_range = Bits{1} << 47;

  /// All 64 bits of the first biased number.
  Bits first;
  /// Bits 32 to 47 of the third number, and the lower 48 of the second.
  Bits second;
  /// The lower 32 bits of the third number.
  std::uint32_t third;

  static SUMAC_FUNCTION CompactRow of(const Tensor<double, 3>& row) {
    const double largest =
        std::fmax(std::fabs(row[0]), std::fmax(std::fabs(row[1]), std::fabs(row[2])));
    // The factor is above 64, so that no sum can round up to the next value of the upper bits.
    const Bits exponent = as<Bits>(65 * largest) & Bits{0x7ff} << 52;
    const double bias = as<double>(exponent | half_range);
    const Bits last = as<Bits>(row[2] + bias);
    return {as<Bits>(row[0] + bias), (as<Bits>(row[1] + bias) & ~upper_16) | last >> 32 << 48,
            static_cast<std::uint32_t>(last)};
  }

  SUMAC_FUNCTION Tensor<double, 3> expanded() const {
    const Bits upper = first & upper_16;
    const double bias = as<double>(upper | half_range);
    return {{as<double>(first) - bias, as<double>(upper | (second & ~upper_16)) - bias,
             as<double>(upper | second >> 48 << 32 | third) - bias}};
  }

 private:
  template <class To, class From>
  static SUMAC_FUNCTION To as(From from) {
    To to;
    std::memcpy(&to, &from, sizeof(to));
    return to;
  }
};

}  // namespace sumac::detail
