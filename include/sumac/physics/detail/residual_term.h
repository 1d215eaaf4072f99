#pragma once

#include "sumac/operators/on_field.h"
#include "sumac/physics/detail/by_fields.h"
#include "sumac/physics/detail/compiled_residual.h"
#include "sumac/physics/detail/numerical_flux_term.h"
#include "sumac/physics/detail/state.h"

namespace sumac::detail {

/// A quadrature point in a running cell or face kernel, as `At` needs it.
template <class Batch, class QPoint>
struct KernelSite {
  static constexpr int dim = Batch::dim;
  static constexpr EntityKind kind = Batch::kind;

  const Batch& cell;
  const QPoint& q;

  SUMAC_FUNCTION auto point() const { return cell.quadrature_point(q); }
  SUMAC_FUNCTION auto normal() const { return cell.normal(q); }
  SUMAC_FUNCTION auto inv_jacobian() const { return cell.inv_jacobian(q); }
  SUMAC_FUNCTION bool on_simplex() const { return is_simplex<typename Batch::DataElement>; }
  SUMAC_FUNCTION auto material() const { return cell.material(); }
  SUMAC_FUNCTION std::size_t batch() const { return cell.data.first_batch + cell.batch; }
  SUMAC_FUNCTION std::size_t index() const { return q.index; }
};

/// Integrates the flux and the source of a law. Unless `takes_gradient`, the law gets a zero for
/// grad u, which it does not read.
template <class Law, class Inputs, bool takes_gradient>
struct ResidualKernel {
  Law law;
  Inputs inputs;

  template <class Batch, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Batch& cell, Source src, Target dst) const {
    using Tested =
        std::conditional_t<!has_flux<Law>, Values,
                           std::conditional_t<has_source<Law>, ValuesAndGradients, Gradients>>;
    EvaluationOn<Batch> phi(cell);
    phi.read_dof_values(src);
    phi.evaluate(std::conditional_t<takes_gradient, ValuesAndGradients, Values>{});
    cell.for_each_q_point([&](auto q) { submit(cell, phi, q); });
    phi.integrate(Tested{});
    phi.distribute_local_to_global(dst);
  }

  template <class Batch, class QPoint>
  SUMAC_FUNCTION void submit(const Batch& cell, EvaluationOn<Batch>& phi, const QPoint& q) const {
    using U = typename EvaluationOn<Batch>::value_type;
    const KernelSite<Batch, QPoint> site{cell, q};
    const At<KernelSite<Batch, QPoint>, Inputs> at(site, inputs);
    const U u = phi.get_value(q);
    if constexpr (!offers_gradients(Batch::kind)) {
      phi.submit_value(-convert<U>(source_of(law, u, Nothing{}, at)), q);
    } else {
      using Gradient = typename EvaluationOn<Batch>::gradient_type;
      Gradient grad_u{};
      if constexpr (takes_gradient) grad_u = phi.get_gradient(q);
      if constexpr (has_flux<Law>)
        phi.submit_gradient(convert<Gradient>(flux_of(law, u, grad_u, at)), q);
      if constexpr (has_source<Law>)
        phi.submit_value(-convert<U>(source_of(law, u, grad_u, at)), q);
    }
  }
};

template <class Batch, class Law, int n_coefficients, bool takes_gradient>
class ResidualTerm final : public TermOn<Batch> {
  using Number = typename Batch::Element::Number;

 public:
  ResidualTerm(DomainPointer<Number> domain, const Law& law,
               LawInputs<Number, n_coefficients> inputs)
      : TermOn<Batch>(std::move(domain)), law_(law), inputs_(std::move(inputs)) {}

  void prepare(const Vector<Number>* /*dst*/) const override {
    for (const auto& one : inputs_.coefficients) one.refresh();
  }

  using TermOn<Batch>::run;
  void run(std::size_t color, BatchRange batches, const SourceOn<Batch>& src,
           const TargetOn<Batch>& dst) const override {
    using Kernel = ResidualKernel<Law, DeviceInputs<Number, n_coefficients>, takes_gradient>;
    launch_kernel<Batch>(this->domain().colors[color], batches, Kernel{law_, inputs_.for_device()},
                         src, dst);
  }

  std::size_t bytes() const override { return inputs_.listed().bytes(); }

 private:
  Law law_;
  LawInputs<Number, n_coefficients> inputs_;
};

/// Evaluates the law in each apply. It is a linear form only if the law is linear.
template <class Physics>
struct ResidualForm : Form {
  Physics physics;
  Parameter time;

  template <class Element, class Inputs, class Number = typename Element::Number>
  std::unique_ptr<Term<Number>> bind(const MatrixFree<Element>& matrix_free, Inputs& inputs) const {
    using Law = typename Physics::Law;
    std::unique_ptr<Term<Number>> term;
    if constexpr (has_flux<Law> || has_source<Law>)
      term = bind_flux_and_source(matrix_free, inputs);
    else
      term = make_zero_term(*matrix_free.domain());
    if constexpr (has_face_term<Element, Physics>())
      term->append(numerical_flux_term(matrix_free, inputs, physics, time));
    return term;
  }

  template <class Element, class Inputs, class Number = typename Element::Number>
  std::unique_ptr<Term<Number>> bind_flux_and_source(const MatrixFree<Element>& matrix_free,
                                                     Inputs& inputs) const {
    const auto domain = physics.domain(matrix_free);
    const auto bound = physics.template bind_inputs<Element::dim>(domain, inputs, time);
    const auto law = law_on<Element>(physics.law);
    if constexpr (is_any_element<Element>) {
      return compiled::residual_term<Element, Physics::kind>(domain, law, bound);
    } else {
      return std::make_unique<ResidualTerm<
          typename Physics::template Batch<Element>, LawOn<Element, typename Physics::Law>,
          Physics::n_coefficients, reads_gradient<Element, Physics>()>>(domain, law, bound);
    }
  }
};

/// A linear form is its own residual.
template <class Term>
auto residual_form(const Term& term, [[maybe_unused]] Parameter time = {}) {
  if constexpr (is_list<Term>)
    return map_list(term, [&](const auto& one) { return residual_form(one, time); });
  else if constexpr (is_on_field<Term>)
    return on_field<Term::field>(residual_form(term.term, time));
  else if constexpr (has_own_forms<Term>)
    return term.residual_form(time);
  else if constexpr (is_physics<Term>)
    return ResidualForm<Term>{{}, term, time};
  else
    return term;
}

}  // namespace sumac::detail

/// The kernel's law has already passed `check_law`.
template <class Law, class Inputs, bool takes_gradient>
struct sumac::is_device_copyable<sumac::detail::ResidualKernel<Law, Inputs, takes_gradient>>
    : std::true_type {};
