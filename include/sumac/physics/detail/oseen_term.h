#pragma once

// A stable approximation of the velocity block of a Navier-Stokes Jacobian, for multigrid. It
// leaves out (u . grad) wind, which is indefinite, and adds diffusion where the cells are too large
// to resolve the convection.

#include "sumac/operators/detail/stock_coefficient.h"

namespace sumac::detail {

template <class Number>
struct OseenCoefficients {
  StockCoefficient<Number> viscosity;
  StockCoefficient<Number> mass;
  /// The weight of grad u^T in the stress; see `StressWeights`.
  double transposed;
  /// The density times the velocity. Without it and `transposed`, the term is `helmholtz`.
  std::optional<PointData<Number>> wind;
};

/// The entries of the artificial diffusion at a point.
struct ArtificialDiffusion {
  enum Entry {
    isotropic,   ///< Includes the viscosity.
    streamline,  ///< The factor of wind wind^T.
    equivalent,  ///< An isotropic diffusion with about the same diagonal as these two together.
    n_entries
  };
};

template <class Number>
struct OseenKernel {
  TangentPart<Number> viscosity;
  TangentPart<Number> mass;
  TangentPart<Number> wind;
  TangentPart<Number> diffusion;
  Number transposed;

  template <class Cell>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source<Number> src, Target<Number> dst) const {
    const std::size_t batch = cell.data.first_batch + cell.batch;
    FEEvaluation phi(cell);
    phi.read_dof_values(src);
    phi.evaluate(values | gradients);
    cell.for_each_q_point([&](auto q) { submit(phi, batch, q); });
    phi.integrate(values | gradients);
    phi.distribute_local_to_global(dst);
  }

  template <class Velocity, class QPoint>
  SUMAC_FUNCTION void submit(Velocity& u, std::size_t batch, const QPoint& q) const {
    const auto gradient = u.get_gradient(q);
    const auto mu = viscosity.stored_or_constant(batch, q.index);
    auto force = mass.stored_or_constant(batch, q.index) * u.get_value(q);
    auto stress =
        (wind.values ? diffusion(batch, q.index, ArtificialDiffusion::isotropic) : mu) * gradient;
    if (wind.values) {
      typename Velocity::value_type w;
      for (int d = 0; d < n_numbers<decltype(w)>; ++d) w[d] = wind(batch, q.index, d);
      const auto convection = gradient * w;
      force += convection;
      stress += (transposed * mu) * transpose(gradient) +
                outer(convection, diffusion(batch, q.index, ArtificialDiffusion::streamline) * w);
    }
    u.submit_gradient(stress, q);
    u.submit_value(force, q);
  }
};

/// The part of `OseenTerm` that does not depend on the element.
template <class Number>
class OseenTermBase : public Term<Number> {
 public:
  OseenTermBase(const DomainPointer<Number>& domain, OseenCoefficients<Number> coefficients);

  void update() final;
  void follow_variables() final;
  /// With a wind, this tangent gives a diagonal that is only approximate, but always positive.
  std::optional<ColorTangent<Number>> tangent(std::size_t color) const final;
  std::size_t bytes() const final;

 protected:
  OseenKernel<Number> kernel() const;

 private:
  OseenCoefficients<Number> given_;
  std::optional<PointData<Number>> diffusion_;
};

template <class Element, class Number = typename Element::Number>
class OseenTerm final : public OseenTermBase<Number> {
 public:
  using OseenTermBase<Number>::OseenTermBase;

  static std::unique_ptr<Term<Number>> make(const DomainPointer<Number>& domain,
                                            const OseenCoefficients<Number>& coefficients) {
    return std::make_unique<OseenTerm>(domain, coefficients);
  }

  void run(std::size_t color, BatchRange batches, const Source<Number>& src,
           const Target<Number>& dst) const override {
    launch_kernel<Cell<Element>>(this->domain().colors[color], batches, this->kernel(), src, dst);
  }
};

namespace compiled {

/// The term for an `AnyElement`, from the library sumac::elements.
template <class Number>
std::unique_ptr<Term<Number>> oseen_term(const DomainPointer<Number>& domain,
                                         const OseenCoefficients<Number>& coefficients);

}  // namespace compiled
}  // namespace sumac::detail
