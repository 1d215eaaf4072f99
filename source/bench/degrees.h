#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <optional>
#include <type_traits>
#include <utility>

#include "sumac/base/error.h"

namespace sumac::bench {

template <int... built, class Function>
auto with_degree(std::integer_sequence<int, built...>, int degree, const Function& function) {
  std::optional<std::common_type_t<decltype(function(std::integral_constant<int, built>()))...>>
      result;
  ((degree == built ? void(result.emplace(function(std::integral_constant<int, built>())))
                    : void()),
   ...);
  if (!result)
    throw InputError(fmt::format("Degree {} is not available. This build has the degrees {}.",
                                 degree, fmt::join(std::array{built...}, ", ")));
  return std::move(*result);
}

/// Returns `function(d)`, where `d` is the degree as a compile-time constant.
template <class Function>
auto with_degree(int degree, const Function& function) {
  return with_degree(std::integer_sequence<int, SUMAC_DEGREES>(), degree, function);
}

}  // namespace sumac::bench
