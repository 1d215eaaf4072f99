#pragma once

// The derivative of a numerical flux of n components has 2 n^2 entries, and its arguments only 2 n.
// So a Jacobian stores the arguments, and each apply evaluates the flux once, with dual numbers.

#include "sumac/physics/detail/numerical_flux_term.h"
#include "sumac/physics/detail/state.h"

namespace sumac::detail {

/// Writes the components of u on the inner side, and then those on the outer one.
struct StoreBothSides {
  template <class Face, class Source, class State>
  SUMAC_FUNCTION void operator()(const Face& face, const Source& src, const State& state) const {
    BothSides<Face> u(face);
    u.read_and_evaluate(src);
    face.for_each_q_point([&](auto q) { store(state, q, u.inner(q), u.outer(q)); });
  }

  template <class State, class QPoint, class U>
  static SUMAC_FUNCTION void store(const State& state, const QPoint& q, const U& u_inner,
                                   const U& u_outer) {
    SUMAC_UNROLL
    for (int c = 0; c < n_numbers<U>; ++c) {
      state.set(q, c, flat(c, u_inner));
      state.set(q, n_numbers<U> + c, flat(c, u_outer));
    }
  }
};

/// The derivative of a `NumericalFlux` at a stored state, as a linear flux of the increments.
template <class Flux, class State>
struct FluxDerivative {
  Flux flux;
  State state;

  template <class Face, class QPoint, class U>
  SUMAC_FUNCTION U operator()(const Face& face, const QPoint& q, const U& du_inner,
                              const U& du_outer) const {
    constexpr int n = n_numbers<U>;
    PerComponent<Dual<typename Face::Value>, n> u_inner;
    PerComponent<Dual<typename Face::Value>, n> u_outer;
    SUMAC_UNROLL
    for (int c = 0; c < n; ++c) {
      flat(c, u_inner) = {state(q, c), flat(c, du_inner)};
      flat(c, u_outer) = {state(q, n + c), flat(c, du_outer)};
    }
    const auto duals = flux(face, q, u_inner, u_outer);
    U derivative;
    SUMAC_UNROLL
    for (int c = 0; c < n; ++c) flat(c, derivative) = flat(c, duals).derivative;
    return derivative;
  }
};

template <class Element, class Law, int n_coefficients>
class NumericalFluxJacobian final : public TermOn<InteriorFace<Element>> {
  using Batch = InteriorFace<Element>;
  using Number = typename Element::Number;
  using Flux = NumericalFlux<Law, DeviceFaceInputs<Number, n_coefficients>>;

 public:
  /// A null `u` is zero.
  NumericalFluxJacobian(const DomainPointer<Number>& faces, const Law& law,
                        FaceInputs<Number, n_coefficients> inputs, const Vector<Number>* u)
      : TermOn<Batch>(faces),
        inputs_(std::move(inputs)),
        flux_{law, {}},
        u_(u),
        state_(faces, 2 * Element::n_components) {
    NumericalFluxJacobian::update();
  }

  void update() override {
    inputs_.refresh();
    flux_.inputs = inputs_.for_device();
    if (!u_) return;
    const Domain<Number>& faces = this->domain();
    prepare_input<Number>(faces, *u_, nullptr);
    for (const auto& color : faces.colors)
      launch_kernel<Batch>(color, {0, color.n_batches}, StoreBothSides(),
                           source_handle<Element>(faces, color, u_, /*plain=*/true),
                           handle_of<Batch>(faces, color, state_));
  }

  using TermOn<Batch>::run;
  void run(std::size_t index, BatchRange batches, const SourceOn<Batch>& src,
           const TargetOn<Batch>& dst) const override {
    const auto& color = this->domain().colors[index];
    const auto state = handle_of<Batch>(this->domain(), color, state_);
    using Derivative = FluxDerivative<Flux, std::remove_const_t<decltype(state)>>;
    launch_kernel<Batch>(color, batches, NumericalFluxKernel<Derivative>{{flux_, state}}, src, dst);
  }

  std::size_t bytes() const override { return state_.bytes() + inputs_.bytes(); }

 private:
  FaceInputs<Number, n_coefficients> inputs_;
  /// The flux, with the time and the parameters of the last update.
  Flux flux_;
  const Vector<Number>* u_;
  PointData<Number> state_;
};

template <class Element, class Inputs, class Physics, class Number = typename Element::Number>
std::unique_ptr<Term<Number>> numerical_flux_jacobian(const MatrixFree<Element>& matrix_free,
                                                      Inputs& inputs, const Physics& physics,
                                                      Parameter time, const Vector<Number>* u) {
  const auto faces = make_interior_domain(*matrix_free.domain());
  return std::make_unique<
      NumericalFluxJacobian<Element, typename Physics::Law, Physics::n_coefficients>>(
      faces, physics.law, face_inputs<Element::dim>(faces, inputs, physics.coefficients, time), u);
}

}  // namespace sumac::detail
