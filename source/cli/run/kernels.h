#pragma once

#include "run/terms.h"
#include "sumac/physics/detail/residual_term.h"

namespace sumac::cli {

struct SinkKernel {
  template <class Batch, class Source, class Target, class Data>
  SUMAC_FUNCTION void operator()(const Batch& cell, Source src, Target dst, Data data) const {
    detail::EvaluationOn<Batch> phi(cell);
    phi.read_dof_values(src);
    phi.evaluate(values);
    cell.for_each_q_point([&](auto q) {
      auto sink = data(q) * phi.get_value(q);
      for (int c = 0; c < Batch::n_components; ++c)
        detail::component<Batch::n_components>(c, sink) += data(q, 1 + c);
      phi.submit_value(sink, q);
    });
    phi.integrate(values);
    phi.distribute_local_to_global(dst);
  }
};

struct TransportKernel {
  template <class Cell, class Source, class Target, class Data>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source src, Target dst, Data b) const {
    FEEvaluation phi(cell);
    phi.read_dof_values(src);
    phi.evaluate(values);
    cell.for_each_q_point([&](auto q) {
      Tensor<typename Cell::Value, Cell::dim> flux;
      for (int d = 0; d < Cell::dim; ++d) flux[d] = b(q, d) * phi.get_value(q);
      phi.submit_gradient(flux, q);
    });
    phi.integrate(gradients);
    phi.distribute_local_to_global(dst);
  }
};

struct SampleKernel {
  template <class Batch, class Source, class Target, class Data>
  SUMAC_FUNCTION void operator()(const Batch& cell, Source src, Target /*dst*/, Data state) const {
    detail::EvaluationOn<Batch> phi(cell);
    phi.read_dof_values(src);
    phi.evaluate(detail::AllOn<Batch>{});
    cell.for_each_q_point([&](auto q) { write<Batch>(phi, q, state); });
  }

  template <class Batch, class QPoint, class Data>
  static SUMAC_FUNCTION void write(const detail::EvaluationOn<Batch>& phi, const QPoint& q,
                                   const Data& state) {
    state.set(q, 0, phi.get_value(q));
    if constexpr (detail::offers_gradients(Batch::kind)) {
      const auto gradient = phi.get_gradient(q);
      for (int d = 0; d < Batch::dim; ++d) state.set(q, 1 + d, gradient[d]);
    }
  }
};

template <class E>
class TermFactoryFor final : public TermFactory<typename E::Number> {
  using Number = typename E::Number;
  using Domain = detail::DomainPointer<Number>;
  using Data = PointData<Number>;
  static constexpr bool is_scalar = E::n_components == 1;
  static constexpr bool is_double = std::is_same_v<Number, double>;

 public:
  TermPointer<Number> stiffness(const Domain& cells, const Data& a, const Data& b) const override {
    if constexpr (is_double)
      return Stiffness<E::degree>::in_double(E::dim)(cells, a, b);
    else
      return Stiffness<E::degree>::in_float(E::dim)(cells, a, b);
  }

  TermPointer<Number> sink(const Domain& domain, const Data& data) const override {
    return domain->kind != detail::EntityKind::cell
               ? make<Face<E>, SinkKernel, has_face_sink>(domain, data)
               : make<Cell<E>, SinkKernel, is_double>(domain, data);
  }

  TermPointer<Number> transport(const Domain& cells, const Data& b) const override {
    return make<Cell<E>, TransportKernel, has_state>(cells, b);
  }

  TermPointer<Number> sampler(const Domain& domain, const Data& state) const override {
    return domain->kind != detail::EntityKind::cell
               ? make<Face<E>, SampleKernel, has_state>(domain, state)
               : make<Cell<E>, SampleKernel, has_state>(domain, state);
  }

 private:
  static constexpr bool has_state = is_double && is_scalar;
  static constexpr bool has_face_sink = is_double || is_scalar;

  template <class Batch, class Kernel, bool is_compiled>
  static TermPointer<Number> make([[maybe_unused]] const Domain& domain,
                                  [[maybe_unused]] const Data& data) {
    if constexpr (is_compiled)
      return detail::make_kernel_term<Batch>(domain, Kernel{}, data);
    else
      throw UsageError("This term is not compiled for this element.");
  }
};

template <int degree, class Number>
const TermFactory<Number>& term_factory(int dim, int n_components) {
  static const TermFactoryFor<Element<2, degree, 1, degree + 1, Number>> scalar_2d;
  static const TermFactoryFor<Element<3, degree, 1, degree + 1, Number>> scalar_3d;
  static const TermFactoryFor<Element<2, degree, 2, degree + 1, Number>> vector_2d;
  static const TermFactoryFor<Element<3, degree, 3, degree + 1, Number>> vector_3d;
  const TermFactory<Number>* const all[2][2] = {{&scalar_2d, &scalar_3d}, {&vector_2d, &vector_3d}};
  return *all[n_components > 1][dim - 2];
}

template <int degree>
const TermFactory<double>& TermFactories<degree>::in_double(int dim, int n_components) {
  return term_factory<degree, double>(dim, n_components);
}

template <int degree>
const TermFactory<float>& TermFactories<degree>::in_float(int dim, int n_components) {
  return term_factory<degree, float>(dim, n_components);
}

}  // namespace sumac::cli
