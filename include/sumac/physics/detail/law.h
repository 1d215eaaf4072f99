#pragma once

#include "sumac/base/dual.h"
#include "sumac/physics/at.h"

namespace sumac::detail {

// Members are found by name and not by signature, so that one with a wrong signature is a compile
// error and not a missing term. If the law has one of these names, that name is ambiguous in
// `LawProbe`.
struct LawNames {
  int flux;
  int source;
  int numerical_flux;
};
template <class Law>
struct LawProbe : Law, LawNames {};

template <class Law, class = void>
inline constexpr bool has_flux = true;
template <class Law>
inline constexpr bool has_flux<Law, std::void_t<decltype(&LawProbe<Law>::flux)>> = false;

template <class Law, class = void>
inline constexpr bool has_source = true;
template <class Law>
inline constexpr bool has_source<Law, std::void_t<decltype(&LawProbe<Law>::source)>> = false;

template <class Law, class = void>
inline constexpr bool has_numerical_flux = true;
template <class Law>
inline constexpr bool
    has_numerical_flux<Law, std::void_t<decltype(&LawProbe<Law>::numerical_flux)>> = false;

template <class Law, class... Arguments>
using FluxCall = decltype(std::declval<const Law&>().flux(std::declval<const Arguments&>()...));
template <class Law, class... Arguments>
using SourceCall = decltype(std::declval<const Law&>().source(std::declval<const Arguments&>()...));

template <class Void, template <class...> class Call, class... Arguments>
struct IsValidCall : std::false_type {};
template <template <class...> class Call, class... Arguments>
struct IsValidCall<std::void_t<Call<Arguments...>>, Call, Arguments...> : std::true_type {};

/// Whether a member is called as `(u, at)`. One that also takes `(u, grad_u, at)` is not, so a law
/// may have a helper of the same name.
template <template <class...> class Call, class Law, class U, class Gradient, class At>
inline constexpr bool omits_gradient =
    std::conjunction_v<std::negation<IsValidCall<void, Call, Law, U, Gradient, At>>,
                       IsValidCall<void, Call, Law, U, At>>;

/// Stands in for the gradient on a face, or for a flux or source that a law lacks.
struct Nothing {};

template <class Law, class U, class Gradient, class At>
SUMAC_FUNCTION auto flux_of([[maybe_unused]] const Law& law, [[maybe_unused]] const U& u,
                            [[maybe_unused]] const Gradient& grad_u,
                            [[maybe_unused]] const At& at) {
  if constexpr (!has_flux<Law>)
    return Nothing{};
  else if constexpr (omits_gradient<FluxCall, Law, U, Gradient, At>)
    return law.flux(u, at);
  else
    return law.flux(u, grad_u, at);
}

template <class Law, class U, class Gradient, class At>
SUMAC_FUNCTION auto source_of([[maybe_unused]] const Law& law, [[maybe_unused]] const U& u,
                              [[maybe_unused]] const Gradient& grad_u,
                              [[maybe_unused]] const At& at) {
  if constexpr (!has_source<Law>)
    return Nothing{};
  else if constexpr (omits_gradient<SourceCall, Law, U, Gradient, At>)
    return law.source(u, at);
  else
    return law.source(u, grad_u, at);
}

/// What a law returned, with entries of the type that `Target` has.
template <class Target, class Result>
SUMAC_FUNCTION Target convert([[maybe_unused]] const Result& result) {
  if constexpr (std::is_same_v<Result, Nothing> || std::is_same_v<Result, NoTerm>) {
    return Target{};
  } else {
    static_assert(is_tensor<Target> == is_tensor<Result> && n_numbers<Target> == n_numbers<Result>,
                  "sumac: a flux must have the shape of grad_u, and a source, a boundary flux "
                  "or a numerical flux that of u");
    if constexpr (is_tensor<Target>) {
      Target target;
      for (int i = 0; i < int(std::extent_v<decltype(Target::entries)>); ++i)
        target[i] = convert<std::decay_t<decltype(target[0])>>(result[i]);
      return target;
    } else {
      return result;
    }
  }
}

/// A flux through the boundary enters the weak form as a source does.
template <class Law>
struct BoundaryLaw {
  Law law;

  template <class U, class At>
  SUMAC_FUNCTION auto source(const U& u, Nothing /*grad_u*/, const At& at) const {
    return law.boundary_flux(u, at);
  }
};

/// Throws unless the domain has the geometry that every law needs.
void require_geometry_for_physics(const MatrixFreeOptions& options);

/// Throws unless `n_entries == expected`.
void require_entries(int n_entries, int expected);

/// Throws unless a velocity has an entry for each direction.
void require_velocity_entries(int n_entries, int dim);

/// A term that adds nothing: its domain is an empty set of faces.
template <class Number>
std::unique_ptr<Term<Number>> make_zero_term(const Domain<Number>& cells);

/// What a stock law expects of its coefficients.
enum class Entries { unchecked, scalars, last_per_component, velocity_and_field };

/// A law with its coefficients, on the cells or on some faces.
template <EntityKind kind_, class Law_, class... Captured>
struct Physics {
  using Law = Law_;
  static constexpr EntityKind kind = kind_;
  static constexpr int n_coefficients = sizeof...(Captured);
  template <class Element>
  using Batch = BatchOf<kind, Element>;

  static_assert(has_flux<Law> || has_source<Law> || has_numerical_flux<Law>,
                "sumac: a law needs a member `flux`, `source` or `numerical_flux`. One with "
                "`boundary_flux` goes to boundary_physics.");
  static_assert(kind == EntityKind::cell || !(std::is_same_v<Captured, PointData<double>> || ...),
                "sumac: PointData lives on cells. Give boundary physics a coefficient(function).");

  Law law;
  std::tuple<Captured...> coefficients;
  BoundaryGroups groups;
  Entries entries = Entries::unchecked;

  template <class Element>
  DomainPointer<typename Element::Number> domain(const MatrixFree<Element>& matrix_free) const {
    if (kind == EntityKind::boundary_face)
      return make_boundary_domain(*matrix_free.domain(), groups);
    require_geometry_for_physics(matrix_free.options());
    return matrix_free.domain();
  }

  template <int dim, class Number, class Inputs>
  LawInputs<Number, n_coefficients> bind_inputs(const DomainPointer<Number>& domain, Inputs& inputs,
                                                Parameter time) const {
    auto bound = std::apply(
        [&](const auto&... captured) {
          return std::array<BoundCoefficient<Number>, n_coefficients>{
              bind_coefficient<dim>(domain, inputs, captured)...};
        },
        coefficients);
    if (entries != Entries::unchecked)
      for (const auto& one : bound) {
        const bool is_field = entries != Entries::scalars && &one == &bound.back();
        if (entries == Entries::velocity_and_field && !is_field)
          require_velocity_entries(one.n_entries(), dim);
        else
          require_entries(one.n_entries(), is_field ? domain->space->n_components : 1);
      }
    return {time, domain->n_points(), std::move(bound)};
  }
};

template <EntityKind kind, class Law, class... Captured>
inline constexpr bool is_physics<Physics<kind, Law, Captured...>> = true;

/// Whether a term is physics with kernels of its own. It then has the members `residual_form(time)`
/// and `jacobian_form(u, time)`, where `u` points to a `Vector` or is `nullptr`.
template <class Term>
inline constexpr bool has_own_forms = false;

template <class Law>
constexpr void check_law() {
  static_assert(is_device_copyable<Law>::value,
                "sumac: a law is copied to the device, so it cannot hold a host container such as "
                "std::vector or std::function. Hold numbers, a sumac::Tensor or a sumac::ViewRef, "
                "and give functions of the point as coefficients.");
}

}  // namespace sumac::detail
