#pragma once

// A linearization has two steps, so that a law is not compiled for each element and cell class:
// one kernel knows only the element, and the other only the law.

#include "sumac/base/detail/first_error.h"
#include "sumac/physics/detail/tangent_kernels.h"

namespace sumac::detail {

template <class T>
inline constexpr bool holds_duals = is_dual<T>;
template <class T, int n>
inline constexpr bool holds_duals<Tensor<T, n>> = holds_duals<T>;

/// Computes the tangent from the state in a buffer, a column at a time.
template <class Law, class Inputs, class Number, int dim, int n_components, EntityKind kind>
struct LinearizeLaw {
  using Site = BufferSite<Number, dim, n_components, kind>;
  using U = PerComponent<Dual<Simd<Number>>, n_components>;
  using Gradient = std::conditional_t<!offers_gradients(kind), Nothing,
                                      PerComponent<Tensor<Dual<Simd<Number>>, dim>, n_components>>;

  /// False if the law returns no dual numbers, so that its tangent is zero.
  static constexpr bool is_needed =
      holds_duals<decltype(flux_of(std::declval<Law>(), U(), Gradient(),
                                   std::declval<At<Site, Inputs>>()))> ||
      holds_duals<decltype(source_of(std::declval<Law>(), U(), Gradient(),
                                     std::declval<At<Site, Inputs>>()))>;

  Law law;
  Inputs inputs;
  Color<Number> color;
  PointBuffer<Number> buffer;

  SUMAC_FUNCTION void operator()(std::size_t i) const {
    constexpr auto entries = buffer_entries(dim, n_components, kind);
    const Site site{color, buffer, i / buffer.n_points, i % buffer.n_points};
    const At<Site, Inputs> at(site, inputs);

    SUMAC_NO_UNROLL
    for (int direction = 0; direction < entries.point; ++direction) {
      const U u = seeded<U>(site, entries.value, direction);
      const Gradient grad_u = seeded<Gradient>(site, entries.gradient, direction);
      const bool by_value = direction < entries.gradient;
      const int column = direction - (by_value ? entries.value : entries.gradient);
      const int n_columns = by_value ? entries.n_values : entries.n_gradients;
      write_column(site, (by_value ? entries.reaction : entries.advection) + column, n_columns,
                   -convert<U>(source_of(law, u, grad_u, at)));
      if constexpr (offers_gradients(kind))
        write_column(site, (by_value ? entries.transport : entries.diffusion) + column, n_columns,
                     convert<Gradient>(flux_of(law, u, grad_u, at)));
    }
  }

  template <class T>
  static SUMAC_FUNCTION T seeded([[maybe_unused]] const Site& site, [[maybe_unused]] int first,
                                 [[maybe_unused]] int direction) {
    T result{};
    if constexpr (holds_duals<T>) {
      SUMAC_UNROLL
      for (int k = 0; k < n_numbers<T>; ++k)
        flat(k, result) = {site[first + k], first + k == direction ? 1 : 0};
    }
    return result;
  }

  template <class T>
  static SUMAC_FUNCTION void write_column(const Site& site, int first, int stride, const T& duals) {
    SUMAC_UNROLL
    for (int k = 0; k < n_numbers<T>; ++k) site[first + k * stride] = flat(k, duals).derivative;
  }

  void run() const { parallel_for_that_may_throw("linearize", buffer.all_points(), *this); }
};

}  // namespace sumac::detail
