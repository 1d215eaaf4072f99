#pragma once

// The residual of a law on an `AnyElement`. A compiled kernel writes the state into a buffer, the
// law turns that into its source and flux, and a second compiled kernel integrates those.

#include "sumac/base/detail/first_error.h"
#include "sumac/physics/detail/state.h"
#include "sumac/physics/detail/stock_laws.h"

namespace sumac::detail {

/// Replaces u in a buffer by the source, and its gradient by the flux if there is one.
template <class Law, class Inputs, int dim, int n_components, EntityKind kind>
struct EvaluateLaw {
  using Site = BufferSite<double, dim, n_components, kind>;
  using U = PerComponent<Simd<double>, n_components>;
  using Gradient = std::conditional_t<!offers_gradients(kind), Nothing,
                                      PerComponent<Tensor<Simd<double>, dim>, n_components>>;

  Law law;
  Inputs inputs;
  Color<double> color;
  PointBuffer<double> buffer;

  SUMAC_FUNCTION void operator()(std::size_t i) const {
    constexpr auto entries = buffer_entries(dim, n_components, kind);
    const Site site{color, buffer, i / buffer.n_points, i % buffer.n_points};
    const At<Site, Inputs> at(site, inputs);
    const U u = read<U>(site, entries.value);
    const Gradient grad_u = read<Gradient>(site, entries.gradient);
    write(site, entries.value, convert<U>(source_of(law, u, grad_u, at)));
    if constexpr (has_flux<Law>)
      write(site, entries.gradient, convert<Gradient>(flux_of(law, u, grad_u, at)));
  }

  template <class T>
  static SUMAC_FUNCTION T read([[maybe_unused]] const Site& site, [[maybe_unused]] int first) {
    T numbers{};
    if constexpr (!std::is_same_v<T, Nothing>) {
      SUMAC_UNROLL
      for (int k = 0; k < n_numbers<T>; ++k) flat(k, numbers) = site[first + k];
    }
    return numbers;
  }

  template <class T>
  static SUMAC_FUNCTION void write(const Site& site, int first, const T& numbers) {
    SUMAC_UNROLL
    for (int k = 0; k < n_numbers<T>; ++k) site[first + k] = flat(k, numbers);
  }

  void run() const { parallel_for_that_may_throw("evaluate_law", buffer.all_points(), *this); }
};

namespace compiled {

/// A type-erased `EvaluateLaw`.
using LawOnBuffer = std::function<void(const Color<double>&, const PointBuffer<double>&)>;

std::unique_ptr<Term<double>> law_term(const DomainPointer<double>& domain, LawOnBuffer law,
                                       bool has_flux, BoundCoefficients<double> coefficients);

/// The term -(f, v), which needs no buffer.
std::unique_ptr<Term<double>> load_term(const DomainPointer<double>& domain,
                                        const BoundCoefficient<double>& f);

/// The residual of a law as a term. Only `Load` is known to ignore u. A result without dual numbers
/// would be no proof, since a law may use u in comparisons alone.
template <class Element, EntityKind kind, class Number, class Law, int n_coefficients>
std::unique_ptr<Term<Number>> residual_term(const DomainPointer<Number>& domain,
                                            [[maybe_unused]] const Law& law,
                                            const LawInputs<Number, n_coefficients>& inputs) {
  static_assert(std::is_same_v<Number, double>,
                "sumac: an AnyElement evaluates residuals only in double. For float, name the "
                "degree with Element or SimplexElement.");
  if constexpr (!std::is_same_v<Number, double>) {
    return nullptr;
  } else if constexpr (std::is_same_v<Law, Load>) {
    return load_term(domain, inputs.coefficients[0]);
  } else {
    using Kernel = EvaluateLaw<Law, DeviceInputs<double, n_coefficients>, Element::dim,
                               Element::n_components, kind>;
    const auto evaluate = [law, inputs](const Color<double>& color,
                                        const PointBuffer<double>& buffer) {
      Kernel{law, inputs.for_device(), color, buffer}.run();
    };
    return law_term(domain, evaluate, has_flux<Law>, inputs.listed());
  }
}

}  // namespace compiled
}  // namespace sumac::detail
