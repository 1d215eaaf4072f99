#pragma once

// The part of a law's residual on the interior faces: -<numerical_flux, v_inner - v_outer>.

#include "sumac/physics/detail/both_sides.h"
#include "sumac/physics/detail/face_inputs.h"
#include "sumac/physics/detail/law_traits.h"

namespace sumac::detail {

/// The first discontinuous field of a face, which has both sides.
template <int i = 0, class Face>
SUMAC_FUNCTION const auto& two_sided_field(const Face& face) {
  using Element = typename Face::Element;
  if constexpr (!is_mixed<Element>)
    return face;
  else if constexpr (Element::template Field<i>::is_discontinuous)
    return field_of<i>(face);
  else
    return two_sided_field<i + 1>(face);
}

/// What `At::inner` and `At::outer` return.
template <class Side, class QPoint>
struct SideOfFace {
  const Side& side;
  const QPoint& q;

  SUMAC_FUNCTION auto material() const { return side.material(); }
  SUMAC_FUNCTION auto cell_size() const { return side.cell_size(q); }
};

template <class Side, class QPoint>
SUMAC_FUNCTION SideOfFace<Side, QPoint> side_at(const Side& side, const QPoint& q) {
  return {side, q};
}

/// A quadrature point in a running kernel on interior faces, as `At` needs it.
template <class Face, class QPoint>
struct InteriorSite {
  static constexpr int dim = Face::dim;
  static constexpr EntityKind kind = EntityKind::interior_face;

  const Face& face;
  const QPoint& q;

  SUMAC_FUNCTION auto point() const { return face.quadrature_point(q); }
  SUMAC_FUNCTION auto normal() const { return face.normal(q); }
  SUMAC_FUNCTION auto inner() const { return side_at(two_sided_field(face).inner(), q); }
  SUMAC_FUNCTION auto outer() const { return side_at(two_sided_field(face).outer(), q); }
  SUMAC_FUNCTION std::size_t batch() const { return face.data.first_batch + face.batch; }
  SUMAC_FUNCTION std::size_t index() const { return q.index; }
};

/// The numerical flux of a user's law on `Element`, with the components of all fields in one
/// tensor.
template <class Element, class Law, class U, class At>
SUMAC_FUNCTION U numerical_flux_on(const Law& law, const U& u_inner, const U& u_outer,
                                   const At& at) {
  const auto flux =
      law.numerical_flux(by_fields<Element>(u_inner), by_fields<Element>(u_outer), at);
  if constexpr (is_mixed<Element>)
    return join_parts<Element, U>(flux, FieldIndices<Element>());
  else
    return convert<U>(flux);
}

/// A law with its inputs, as the kernels on interior faces call it.
template <class Law, class Inputs>
struct NumericalFlux {
  Law law;
  Inputs inputs;

  template <class Face, class QPoint, class U>
  SUMAC_FUNCTION U operator()(const Face& face, const QPoint& q, const U& u_inner,
                              const U& u_outer) const {
    const InteriorSite<Face, QPoint> site{face, q};
    const At<InteriorSite<Face, QPoint>, Inputs> at(site, inputs);
    return numerical_flux_on<typename Face::Element>(law, u_inner, u_outer, at);
  }
};

/// Adds -<flux(face, q, u_inner, u_outer), v_inner - v_outer>.
template <class Flux>
struct NumericalFluxKernel {
  Flux flux;

  template <class Face, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Face& face, const Source& src, const Target& dst) const {
    BothSides<Face> u(face);
    u.read_and_evaluate(src);
    face.for_each_q_point(
        [&](auto q) { u.submit_jump(-flux(face, q, u.inner(q), u.outer(q)), q); });
    u.integrate_and_distribute(dst);
  }
};

template <class Element, class Law, int n_coefficients>
class NumericalFluxTerm final : public TermOn<InteriorFace<Element>> {
  using Batch = InteriorFace<Element>;
  using Number = typename Element::Number;

 public:
  NumericalFluxTerm(DomainPointer<Number> faces, const Law& law,
                    FaceInputs<Number, n_coefficients> inputs)
      : TermOn<Batch>(std::move(faces)), law_(law), inputs_(std::move(inputs)) {}

  void prepare(const Vector<Number>* /*dst*/) const override { inputs_.refresh(); }

  using TermOn<Batch>::run;
  void run(std::size_t color, BatchRange batches, const SourceOn<Batch>& src,
           const TargetOn<Batch>& dst) const override {
    using Flux = NumericalFlux<Law, DeviceFaceInputs<Number, n_coefficients>>;
    launch_kernel<Batch>(this->domain().colors[color], batches,
                         NumericalFluxKernel<Flux>{{law_, inputs_.for_device()}}, src, dst);
  }

  std::size_t bytes() const override { return inputs_.bytes(); }

 private:
  Law law_;
  FaceInputs<Number, n_coefficients> inputs_;
};

template <class Element, class Inputs, class Physics, class Number = typename Element::Number>
std::unique_ptr<Term<Number>> numerical_flux_term(const MatrixFree<Element>& matrix_free,
                                                  Inputs& inputs, const Physics& physics,
                                                  Parameter time) {
  const auto faces = make_interior_domain(*matrix_free.domain());
  return std::make_unique<
      NumericalFluxTerm<Element, typename Physics::Law, Physics::n_coefficients>>(
      faces, physics.law, face_inputs<Element::dim>(faces, inputs, physics.coefficients, time));
}

}  // namespace sumac::detail

/// The kernel's law has already passed `check_law`.
template <class Flux>
struct sumac::is_device_copyable<sumac::detail::NumericalFluxKernel<Flux>> : std::true_type {};
