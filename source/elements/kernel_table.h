#pragma once

#include "sumac/operators/detail/stock_coefficient.h"
#include "sumac/physics/detail/compiled_kernels.h"
#include "sumac/physics/detail/oseen_term.h"

namespace sumac::detail::compiled {

template <class Number>
using TermPointer = std::unique_ptr<Term<Number>>;

/// What a residual tests at each point: (flux, grad v) - (source, v).
struct Integrand {
  TangentPart<double> source;
  TangentPart<double> flux;
  /// Added to a batch's index in its color, this gives its index in `source` and `flux`.
  std::ptrdiff_t batch_shift = 0;
};

/// The coefficients of a stock term. Helmholtz has k in `first`, and elasticity lambda and mu.
template <class Number>
struct StockCoefficients {
  StockCoefficient<Number> first;
  StockCoefficient<Number> second;
  StockCoefficient<Number> mass;

  bool has_mass() const { return mass.data() != nullptr || mass.number() != 0; }
};

/// The compiled kernels for the cells, or the faces, of one element. Missing ones are null.
template <class Number>
struct KernelTable {
  using MakeTerm = TermPointer<Number> (*)(const DomainPointer<Number>&,
                                           const StockCoefficients<Number>&);
  using Integrate = void (*)(const Color<double>&, BatchRange, const Integrand&,
                             const Target<double>&);

  /// The Helmholtz term of a scalar field. Its two coefficients are both uniform or both stored at
  /// the points.
  MakeTerm helmholtz = nullptr;
  /// `elasticity` and `oseen` are for vector fields, where `oseen` also serves as `helmholtz`.
  MakeTerm elasticity = nullptr;
  TermPointer<Number> (*oseen)(const DomainPointer<Number>&,
                               const OseenCoefficients<Number>&) = nullptr;
  /// `mass` is compiled only in double.
  MakeTerm mass = nullptr;
  Integrate integrate_source = nullptr;
  Integrate integrate_source_and_flux = nullptr;

  void (*write_state)(Color<Number>, const PointBuffer<Number>&, const Source<Number>&) = nullptr;
  void (*apply_tangent)(const StoredTangent<Number>&, const Color<Number>&, BatchRange,
                        const Source<Number>&, const Target<Number>&) = nullptr;
};

template <class Number>
KernelTable<Number> kernels_for(const Domain<Number>& domain);

/// The kernels in which solvers spend their time. They are optimized in full.
template <int degree, class Number>
struct SolverKernels {
  static void enter(const Domain<Number>& domain, KernelTable<Number>& table);
};

/// Whether the Oseen kernel is among the `SolverKernels`. It is for the usual multigrid levels.
template <class E>
inline constexpr bool has_fast_oseen = E::degree <= 2 && std::is_same_v<typename E::Number, float>;

/// The kernels outside `SolverKernels`, which are optimized lightly to keep the build short.
template <int degree, class Number>
struct LightKernels {
  static void enter(const Domain<Number>& domain, KernelTable<Number>& table);
};

/// Calls `visit(element)` with the element of a domain that has the given degree.
template <int degree, class Number, CellFamily family = CellFamily::hypercube, class Visit>
void visit_element(const Domain<Number>& domain, const Visit& visit) {
  if constexpr (family != CellFamily::simplex && degree <= max_simplex_degree)
    if (domain.rule.family == CellFamily::simplex)
      return visit_element<degree, Number, CellFamily::simplex>(domain, visit);

  const bool is_scalar = domain.space->n_components == 1;
  if (domain.space->mesh->dim == 2)
    return is_scalar ? visit(DefaultElement<family, 2, degree, 1, Number>())
                     : visit(DefaultElement<family, 2, degree, 2, Number>());
  return is_scalar ? visit(DefaultElement<family, 3, degree, 1, Number>())
                   : visit(DefaultElement<family, 3, degree, 3, Number>());
}

}  // namespace sumac::detail::compiled
