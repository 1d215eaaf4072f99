#pragma once

#include "kernel_table.h"
#include "sumac/physics/detail/state.h"
#include "sumac/physics/detail/tangent_kernels.h"

namespace sumac::detail::compiled {

template <bool has_flux>
struct IntegrateKernel {
  Integrand integrand;

  template <class Batch>
  SUMAC_FUNCTION void operator()(const Batch& cell, Target<double> dst) const {
    EvaluationOn<Batch> phi(cell);
    const std::size_t batch = cell.batch + integrand.batch_shift;
    cell.for_each_q_point([&](auto q) { submit(phi, batch, q); });
    phi.integrate(std::conditional_t<has_flux, ValuesAndGradients, Values>{});
    phi.distribute_local_to_global(dst);
  }

  template <class Evaluation, class QPoint>
  SUMAC_FUNCTION void submit(Evaluation& phi, std::size_t batch, const QPoint& q) const {
    phi.submit_value(-read<typename Evaluation::value_type>(integrand.source, batch, q.index), q);
    if constexpr (has_flux)
      phi.submit_gradient(read<typename Evaluation::gradient_type>(integrand.flux, batch, q.index),
                          q);
  }

  template <class T>
  static SUMAC_FUNCTION T read(const TangentPart<double>& part, std::size_t batch,
                               std::size_t point) {
    T numbers;
    SUMAC_UNROLL
    for (int i = 0; i < n_numbers<T>; ++i)
      flat(i, numbers) = part.stored_or_constant(batch, point, i);
    return numbers;
  }
};

template <class Batch, bool has_flux>
void integrate(const Color<double>& color, BatchRange batches, const Integrand& integrand,
               const Target<double>& dst) {
  launch_kernel<Batch>(color, batches, IntegrateKernel<has_flux>{integrand}, dst);
}

/// m u v, in one kernel for all classes of cells and kinds of coefficients.
template <class Number>
struct PlainMassKernel {
  TangentPart<Number> mass;

  template <class Cell>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source<Number> src, Target<Number> dst) const {
    const std::size_t batch = cell.data.first_batch + cell.batch;
    FEEvaluation phi(cell);
    phi.read_dof_values(src);
    phi.evaluate(values);
    cell.for_each_q_point([&](auto q) {
      phi.submit_value(mass.stored_or_constant(batch, q.index) * phi.get_value(q), q);
    });
    phi.integrate(values);
    phi.distribute_local_to_global(dst);
  }
};

template <class E, class Number = typename E::Number>
class PlainMassTerm final : public Term<Number> {
 public:
  static TermPointer<Number> make(const DomainPointer<Number>& domain,
                                  const StockCoefficients<Number>& given) {
    return std::make_unique<PlainMassTerm>(domain, given);
  }

  PlainMassTerm(const DomainPointer<Number>& domain, const StockCoefficients<Number>& given)
      : Term<Number>(domain), mass_(given.mass) {
    if (const unsigned missing = update_JxW_values & ~domain->options.update_flags)
      throw UsageError(missing_flag_message(missing));
  }

  void update() override { mass_.update(); }
  void follow_variables() override {
    if (mass_.has_changed()) update();
  }

  void run(std::size_t color, BatchRange batches, const Source<Number>& src,
           const Target<Number>& dst) const override {
    const PlainMassKernel<Number> kernel{mass_.updated_part()};
    launch_kernel<Cell<E>>(this->domain().colors[color], batches, kernel, src, dst);
  }

  std::optional<ColorTangent<Number>> tangent(std::size_t color) const override {
    StoredTangent<Number> stored;
    stored.is_zero = false;
    stored.parts[StoredTangent<Number>::reaction] = mass_.updated_part();
    return ColorTangent<Number>{stored, this->domain().colors[color].first_batch};
  }

  std::size_t bytes() const override { return mass_.bytes(); }

 private:
  StockCoefficient<Number> mass_;
};

template <class Batch, class Number>
void enter_light_kernels(KernelTable<Number>& table) {
  using E = typename Batch::Element;
  constexpr bool is_scalar = E::n_components == 1;
  constexpr bool in_double = std::is_same_v<Number, double>;
  if constexpr (is_scalar || in_double) table.write_state = launch_state_kernel<Batch, Number>;
  if constexpr (in_double) table.integrate_source = integrate<Batch, false>;
  if constexpr (Batch::kind == EntityKind::cell) {
    if constexpr (in_double) {
      table.integrate_source_and_flux = integrate<Batch, true>;
      table.mass = PlainMassTerm<E>::make;
    }
    if constexpr (!is_scalar && !has_fast_oseen<E>) table.oseen = OseenTerm<E>::make;
  } else if constexpr (is_scalar) {
    table.apply_tangent = detail::apply_tangent<Batch, Number>;
  }
}

template <int degree, class Number>
void LightKernels<degree, Number>::enter(const Domain<Number>& domain, KernelTable<Number>& table) {
  visit_element<degree>(domain, [&](auto element) {
    if (domain.kind == EntityKind::cell)
      enter_light_kernels<Cell<decltype(element)>>(table);
    else
      enter_light_kernels<Face<decltype(element)>>(table);
  });
}

}  // namespace sumac::detail::compiled
