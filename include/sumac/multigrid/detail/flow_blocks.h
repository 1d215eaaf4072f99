#pragma once

// The only part of a `FlowPreconditioner` that is compiled for each element and form.

#include "sumac/multigrid/detail/flow_block_forms.h"
#include "sumac/multigrid/multigrid.h"
#include "sumac/physics/detail/divergence_kernel.h"
#include "sumac/physics/detail/flow_form.h"
#include "sumac/physics/residual.h"

namespace sumac::detail {

/// Makes the operators that a flow's preconditioner consists of. All calls are collective.
class FlowBlocks {
 public:
  virtual ~FlowBlocks() = default;

  /// The cells of both fields.
  virtual const DomainPointer<double>& cells() const = 0;
  /// The flow's coefficients on `cells()`. With a density, `convection` is `linearized` even at
  /// rest.
  virtual FlowCoefficients<double> coefficients() const = 0;
  virtual Operator<double> whole_operator() const = 0;
  virtual AddDivergence divergence() const = 0;

  /// Only a flow with a density has a `wind`; see `OseenCoefficients`.
  virtual Multigrid velocity_multigrid(const MultigridOptions& options,
                                       const std::optional<PointData<double>>& wind) const = 0;
  /// The load of a force that is one in each component.
  virtual Vector<double> unit_load() const = 0;
  /// Writes the velocity at the points into `buffer`, as `write_state` does. Needs a flow with a
  /// density.
  virtual void write_velocity(const Color<double>& color, const PointBuffer<double>& buffer,
                              const Vector<double>& velocity) const = 0;

  /// The pressure's cells with its own quadrature, which has fewer points. The point data below
  /// lives on these cells.
  virtual const DomainPointer<double>& pressure_cells() const = 0;
  virtual Operator<double> pressure_mass(const PointData<double>& weight) const = 0;
  virtual Multigrid pressure_multigrid(const MultigridOptions& options,
                                       const PointData<double>& stiffness,
                                       const PointData<double>& mass,
                                       const PenaltyForm& penalty) const = 0;
  /// A `DriftTerm`, or null for a flow without a density.
  virtual std::unique_ptr<Term<double>> pressure_drift(const PointData<double>& drift) const = 0;
};

/// The pressure's element with its own quadrature.
template <class Mixed, bool = is_any_element<Mixed>>
struct OwnPressure {
  using Shared = typename Mixed::template Field<1>;
  using type = typename Shared::template WithDegree<Shared::degree>;
};

template <class Mixed>
struct OwnPressure<Mixed, true> {
  using type = AnyElement<Mixed::dim>;
};

/// A tuple with the inner form of an `on_field<0>`, or with a list of those. It is empty for any
/// other form.
template <class Other>
std::tuple<> velocity_part(const Other& /*form*/) {
  return {};
}

template <class Inner>
std::tuple<Inner> velocity_part(const OnField<0, Inner>& form) {
  return {form.term};
}

template <class Inner>
std::tuple<std::vector<Inner>> velocity_part(const std::vector<OnField<0, Inner>>& forms) {
  return {map_list(forms, [](const auto& form) { return form.term; })};
}

/// `Flow` is the `FlowForm` among `Forms`.
template <class Mixed, class Flow, class... Forms>
class FlowBlocksOn final : public FlowBlocks {
  static constexpr int dim = Mixed::dim;
  static constexpr bool has_density = is_present<decltype(Flow::density)>;
  using Pressure = typename OwnPressure<Mixed>::type;

 public:
  FlowBlocksOn(const MatrixFree<Mixed>& matrix_free, const Flow& flow, const Forms&... forms)
      : matrix_free_(matrix_free), flow_(flow), forms_(forms...) {}

  const DomainPointer<double>& cells() const override { return matrix_free_.domain(); }

  FlowCoefficients<double> coefficients() const override {
    SameInputs inputs;
    auto result = flow_.coefficients(matrix_free_, inputs);
    if (has_density) result.convection = Convection::linearized;
    return result;
  }

  Operator<double> whole_operator() const override {
    return std::apply([&](const auto&... form) { return Operator(matrix_free_, form...); }, forms_);
  }

  AddDivergence divergence() const override {
    if constexpr (is_any_element<Mixed>)
      return compiled::divergence_on(*cells());
    else
      return add_divergence<Mixed>;
  }

  Multigrid velocity_multigrid(const MultigridOptions& options,
                               const std::optional<PointData<double>>& wind) const override {
    const auto further = std::apply(
        [](const auto&... form) { return std::tuple_cat(velocity_part(form)...); }, forms_);
    return std::apply(
        [&](const auto&... form) {
          return Multigrid(options, matrix_free_.template field<0>(),
                           VelocityForm<Flow>{{}, flow_, wind}, form...);
        },
        further);
  }

  Vector<double> unit_load() const override {
    Tensor<double, dim> ones;
    for (int d = 0; d < dim; ++d) ones[d] = 1;
    return load_vector(matrix_free_.template field<0>(), load(ones));
  }

  void write_velocity([[maybe_unused]] const Color<double>& color,
                      [[maybe_unused]] const PointBuffer<double>& buffer,
                      [[maybe_unused]] const Vector<double>& velocity) const override {
    if constexpr (has_density)
      write_state<typename Mixed::template Field<0>, EntityKind::cell>(cells()->field(0), color,
                                                                       buffer, &velocity);
  }

  const DomainPointer<double>& pressure_cells() const override { return pressure().domain(); }

  Operator<double> pressure_mass(const PointData<double>& weight) const override {
    return Operator(pressure(), mass(weight));
  }

  Multigrid pressure_multigrid(const MultigridOptions& options, const PointData<double>& stiffness,
                               const PointData<double>& mass,
                               const PenaltyForm& penalty) const override {
    return Multigrid(options, pressure(), helmholtz(stiffness, mass), penalty);
  }

  std::unique_ptr<Term<double>> pressure_drift(
      [[maybe_unused]] const PointData<double>& drift) const override {
    if constexpr (has_density)
      return std::make_unique<DriftTerm<Pressure>>(pressure_cells(), drift);
    else
      return nullptr;
  }

 private:
  /// The pressure's `MatrixFree` is made on first use, since a flow that is factorized never needs
  /// it.
  const MatrixFree<Pressure>& pressure() const {
    if (!pressure_) {
      MatrixFreeOptions options = matrix_free_.options();
      options.update_flags = has_density ? update_JxW_values | update_gradients : update_JxW_values;
      pressure_.emplace(matrix_free_.space().field(1), options);
    }
    return *pressure_;
  }

  MatrixFree<Mixed> matrix_free_;
  Flow flow_;
  std::tuple<Forms...> forms_;
  mutable std::optional<MatrixFree<Pressure>> pressure_;
};

template <class Mixed, class... Forms>
std::unique_ptr<FlowBlocks> flow_blocks_of([[maybe_unused]] const MatrixFree<Mixed>& matrix_free,
                                           const Forms&... forms) {
  constexpr bool has_one_flow = (0 + ... + int{is_flow_term<Forms> && !is_physics<Forms>}) == 1;
  constexpr bool is_in_double = std::is_same_v<typename Mixed::Number, double>;
  static_assert(has_one_flow,
                "sumac: among the forms of a FlowPreconditioner, exactly one must be stokes, "
                "mixed_elasticity or jacobian(navier_stokes(...), u)");
  static_assert(is_in_double, "sumac: FlowPreconditioner takes a MatrixFree in double");
  std::unique_ptr<FlowBlocks> blocks;
  const auto visit = [&]([[maybe_unused]] const auto& form) {
    using Flow = std::decay_t<decltype(form)>;
    if constexpr (has_one_flow && is_in_double && is_flow_term<Flow> && !is_physics<Flow>)
      blocks = std::make_unique<FlowBlocksOn<Mixed, Flow, Forms...>>(matrix_free, form, forms...);
  };
  (visit(forms), ...);
  return blocks;
}

}  // namespace sumac::detail
