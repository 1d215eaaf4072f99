#pragma once

// The one kernel behind Stokes flow, Navier-Stokes flow and mixed elasticity.

#include "sumac/operators/detail/stock_coefficient.h"
#include "sumac/physics/detail/law.h"
#include "sumac/physics/detail/separable_stokes.h"
#include "sumac/physics/detail/state.h"

namespace sumac::detail {

/// The stress is mu (grad u + transposed grad u^T - dilatation div u I) - p I.
struct StressWeights {
  double transposed = 1;
  double dilatation = 0;
};

/// With the density rho, a term has rho (u . grad) u, its derivative at a state, or neither.
enum class Convection { none, of_itself, linearized };

template <class Number>
struct FlowCoefficients {
  StockCoefficient<Number> viscosity;
  StockCoefficient<Number> compressibility;
  StockCoefficient<Number> mass;
  StockCoefficient<Number> density;
  StressWeights weights;
  Convection convection = Convection::none;
  /// The velocity to linearize at.
  const Vector<Number>* velocity = nullptr;
};

/// Integrates stress : grad v + (m u + convection) . v - (div u + c p) q, with the mass m and the
/// compressibility c. Without `tests_values`, it has neither m nor convection.
template <class Number, bool tests_values>
struct FlowKernel {
  TangentPart<Number> viscosity;
  TangentPart<Number> compressibility;
  TangentPart<Number> mass;
  TangentPart<Number> density;
  Number transposed;
  Number dilatation;
  Convection convection;
  /// The velocity to linearize at, and then its gradient.
  TangentPart<Number> state;

  template <class Cell, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Cell& cell, const Source& src, const Target& dst) const {
    using Used = std::conditional_t<tests_values, ValuesAndGradients, Gradients>;
    const std::size_t batch = cell.data.first_batch + cell.batch;
    if (tests_values && convection == Convection::linearized)
      cell.team.prefetch(state.address(batch, 0, 0), state.batch_stride);
    FEEvaluation u(field_of<0>(cell));
    FEEvaluation p(field_of<1>(cell));
    u.read_dof_values(src);
    p.read_dof_values(src);
    u.evaluate(Used{});
    p.evaluate(values);
    cell.for_each_q_point([&](auto q) { submit(u, p, batch, q); });
    u.integrate(Used{});
    u.distribute_local_to_global(dst);
    p.integrate(values);
    p.distribute_local_to_global(dst);
  }

  template <class Velocity, class Pressure, class QPoint>
  SUMAC_FUNCTION void submit(Velocity& u, Pressure& p, std::size_t batch, const QPoint& q) const {
    const auto at = [&](const TangentPart<Number>& part) {
      return part.stored_or_constant(batch, q.index);
    };
    const auto gradient = u.get_gradient(q);
    const auto divergence = trace(gradient);
    const auto pressure = p.get_value(q);
    const auto mu = at(viscosity);
    auto stress = mu * gradient + (transposed * mu) * transpose(gradient);
    const auto isotropic = pressure + dilatation * mu * divergence;
    for (int d = 0; d < n_numbers<typename Velocity::value_type>; ++d) stress[d][d] -= isotropic;
    u.submit_gradient(stress, q);
    p.submit_value(-(divergence + at(compressibility) * pressure), q);

    if constexpr (tests_values) {
      const auto velocity = u.get_value(q);
      auto force = at(mass) * velocity;
      if (convection == Convection::of_itself)
        force += at(density) * (gradient * velocity);
      else if (convection == Convection::linearized)
        force += at(density) * linearized(velocity, gradient, batch, q.index);
      u.submit_value(force, q);
    }
  }

  template <class Value, int dim>
  SUMAC_FUNCTION Tensor<Value, dim> linearized(const Tensor<Value, dim>& velocity,
                                               const Matrix<Value, dim>& gradient,
                                               std::size_t batch, std::size_t point) const {
    Tensor<Value, dim> sum{};
    for (int d = 0; d < dim; ++d) {
      const Value wind = state(batch, point, d);
      for (int c = 0; c < dim; ++c)
        sum[c] += gradient[c][d] * wind + state(batch, point, dim + c * dim + d) * velocity[d];
    }
    return sum;
  }
};

/// `is_separable` says that the coefficients and the element suit a `SeparableStokesKernel`.
/// `StateElement` is the one whose kernel takes the velocity to the points.
template <class Mixed, bool tests_values, bool is_separable,
          class StateElement = typename Mixed::template Field<0>>
class FlowTerm final : public TermOn<Cell<Mixed>> {
  using Number = typename Mixed::Number;
  using Batch = Cell<Mixed>;
  static constexpr int dim = Mixed::dim;

 public:
  FlowTerm(const DomainPointer<Number>& domain, FlowCoefficients<Number> coefficients)
      : TermOn<Batch>(domain), given_(std::move(coefficients)) {
    require_geometry_for_physics(domain->options);
    if (given_.convection == Convection::linearized) state_.emplace(domain, dim + dim * dim);
    store_state();
  }

  void update() override {
    for (auto* one : {&given_.viscosity, &given_.compressibility, &given_.mass, &given_.density})
      one->update();
    store_state();
  }

  void follow_variables() override {
    for (auto* one : {&given_.viscosity, &given_.compressibility, &given_.mass, &given_.density})
      if (one->has_changed()) one->update();
  }

  using TermOn<Batch>::run;
  void run(std::size_t color, BatchRange batches, const SourceOn<Batch>& src,
           const TargetOn<Batch>& dst) const override {
    if constexpr (is_separable)
      if (given_.weights.transposed == 0 &&
          this->domain().colors[color].cell_class == CellClass::cartesian)
        return run_separable(this->domain().colors[color], batches, src, dst);
    const FlowKernel<Number, tests_values> kernel{
        given_.viscosity.updated_part(),
        given_.compressibility.updated_part(),
        given_.mass.updated_part(),
        given_.density.updated_part(),
        Number(given_.weights.transposed),
        Number(given_.weights.dilatation),
        given_.convection,
        state_ ? TangentPart<Number>::of(state_->values()) : TangentPart<Number>()};
    launch_kernel<Batch>(this->domain().colors[color], batches, kernel, src, dst);
  }

  std::size_t bytes() const override {
    return given_.viscosity.bytes() + given_.compressibility.bytes() + given_.mass.bytes() +
           given_.density.bytes() + (state_ ? state_->bytes() : 0);
  }

 private:
  void run_separable(const Color<Number>& color, BatchRange batches, const SourceOn<Batch>& src,
                     const TargetOn<Batch>& dst) const {
    using Kernel = SeparableStokesKernel<Mixed>;
    static const Kernel with_matrices;
    Kernel kernel = with_matrices;
    kernel.viscosity = given_.viscosity.updated_part().constant;
    kernel.mass = given_.mass.updated_part().constant;
    using Call = KernelCall<Kernel, std::index_sequence<0, 1>, SourceOn<Batch>, TargetOn<Batch>>;
    launch<Batch, Kernel::n_tiles>("stokes", color, batches, Call{{src}, {dst}, kernel});
  }

  void store_state() {
    if constexpr (tests_values) {
      if (!state_) return;
      const Domain<Number>& field = this->domain().field(0);
      prepare_input<Number>(field, *given_.velocity, nullptr);
      const int n_points = field.n_points();
      const int n_entries = state_->n_entries();
      for (Color<Number> color : field.colors) {
        // The buffer has no room for the coordinates.
        color.update_flags = UpdateFlags(color.update_flags & ~update_quadrature_points);
        const PointBuffer<Number> buffer{
            state_->values().data() + pack_offset(n_points, n_entries, color.first_batch, 0, 0),
            n_points,
            n_entries,
            {0, color.n_batches}};
        write_state<StateElement, EntityKind::cell>(field, color, buffer, given_.velocity);
      }
    }
  }

  FlowCoefficients<Number> given_;
  std::optional<PointData<Number>> state_;
};

namespace compiled {

/// The term for a `MixedElement` of `AnyElement`s, from the library sumac::elements.
std::unique_ptr<Term<double>> flow_term(const DomainPointer<double>& domain,
                                        const FlowCoefficients<double>& coefficients);

}  // namespace compiled
}  // namespace sumac::detail
