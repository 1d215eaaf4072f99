#pragma once

// A face has only the derivatives along it. Since div u = 0, those are enough:
// grad u^T n = grad_S u^T n - (div_S u) n, where grad_S is the gradient within the face.

#include "sumac/operators/detail/stock_coefficient.h"

namespace sumac::detail {

template <class Number>
struct OutflowKernel {
  TangentPart<Number> viscosity;
  /// See `face_dual_basis`.
  TangentPart<Number> dual_basis;

  template <class Batch>
  SUMAC_FUNCTION void operator()(const Batch& face, Source<Number> src, Target<Number> dst) const {
    Evaluator<Batch, true> u(face);
    u.gather(src);
    u.template evaluate<true, true>();
    face.for_each_q_point([&](auto q) { submit(face, u, q); });
    u.template integrate<true, false>();
    u.scatter_add(dst);
  }

  template <class Batch, class QPoint>
  SUMAC_FUNCTION void submit(const Batch& face, Evaluator<Batch, true>& u, const QPoint& q) const {
    constexpr int dim = Batch::dim;
    using Direction = Tensor<Simd<Number>, dim>;
    const std::size_t batch = face.data.first_batch + face.batch;
    const Direction normal = face.normal(q);
    Direction sum{};
    for (int along = 0; along < dim - 1; ++along) {
      Direction derivative;
      Direction dual;
      for (int c = 0; c < dim; ++c) {
        derivative[c] = u.gradients[c][along].entries[q.own];
        dual[c] = dual_basis(batch, q.index, along * dim + c);
      }
      sum += dot(derivative, dual) * normal - dot(derivative, normal) * dual;
    }
    const Simd<Number> weight = viscosity.stored_or_constant(batch, q.index) * face.JxW(q);
    for (int c = 0; c < dim; ++c) u.values[c].entries[q.own] = weight * sum[c];
  }
};

/// At each point, the gradient within the face of each of its reference coordinates.
template <class Number>
PointData<Number> face_dual_basis(const DomainPointer<Number>& faces);

/// Collective. The domain of `data`, for a term on `faces`. Throws unless the two have the same
/// faces and points.
template <class Number>
DomainPointer<Number> faces_of_data(const Domain<Number>& faces, const PointData<Number>& data);

/// `Element` is the velocity's.
template <class Element, class Number = typename Element::Number>
class OutflowTerm final : public Term<Number> {
 public:
  OutflowTerm(const DomainPointer<Number>& faces, StockCoefficient<Number> viscosity)
      : Term<Number>(faces),
        viscosity_(std::move(viscosity)),
        dual_basis_(face_dual_basis(faces)) {}

  void update() override { viscosity_.update(); }
  void follow_variables() override {
    if (viscosity_.has_changed()) update();
  }

  void run(std::size_t color, BatchRange batches, const Source<Number>& src,
           const Target<Number>& dst) const override {
    const OutflowKernel<Number> kernel{viscosity_.updated_part(),
                                       TangentPart<Number>::of(dual_basis_.values())};
    launch_kernel<Face<Element>>(this->domain().colors[color], batches, kernel, src, dst);
  }

  std::size_t bytes() const override { return viscosity_.bytes() + dual_basis_.bytes(); }

 private:
  StockCoefficient<Number> viscosity_;
  PointData<Number> dual_basis_;
};

namespace compiled {

/// The term for a velocity on an `AnyElement`, from the library sumac::elements.
std::unique_ptr<Term<double>> outflow_term(const DomainPointer<double>& faces,
                                           const StockCoefficient<double>& viscosity);

}  // namespace compiled

template <class Viscosity>
struct OutflowForm : Form {
  BoundaryGroups groups;
  Viscosity viscosity;

  template <class Element, class Inputs, class Number = typename Element::Number>
  std::unique_ptr<Term<Number>> bind(const MatrixFree<Element>& matrix_free, Inputs& inputs) const {
    static_assert(n_fields_of<Element> > 1,
                  "sumac: outflow needs a MixedElement whose first field is the velocity");
    using Velocity = typename Element::template Field<0>;
    static_assert(Velocity::n_components == Element::dim,
                  "sumac: outflow needs a MixedElement whose first field is the velocity");
    auto faces = make_boundary_domain(matrix_free.domain()->field(0), groups);
    if constexpr (std::is_same_v<Viscosity, PointData<Number>>)
      faces = faces_of_data(*faces, viscosity);
    const auto bound = resolve_coefficient<Element::dim>(faces, inputs, viscosity);

    std::unique_ptr<Term<Number>> term;
    if constexpr (is_any_element<Element>)
      term = compiled::outflow_term(faces, bound);
    else
      term = std::make_unique<OutflowTerm<Velocity>>(faces, bound);
    term->place_in(matrix_free.domain(), 0);
    return term;
  }
};

}  // namespace sumac::detail
