#pragma once

#include "sumac/matrix_free/matrix_free.h"
#include "sumac/operators/detail/stock_coefficient.h"

namespace sumac::detail {

/// lambda div u div v + 2 mu eps(u) : eps(v) + m u . v.
template <class Number, bool has_mass>
struct StockElasticityKernel {
  TangentPart<Number> lambda;
  TangentPart<Number> mu;
  TangentPart<Number> mass;

  template <class Cell>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source<Number> src, Target<Number> dst) const {
    using Used = std::conditional_t<has_mass, ValuesAndGradients, Gradients>;
    const std::size_t batch = cell.data.first_batch + cell.batch;
    FEEvaluation phi(cell);
    phi.read_dof_values(src);
    phi.evaluate(Used{});
    cell.for_each_q_point([&](auto q) {
      const auto gradient = phi.get_gradient(q);
      auto stress = mu.stored_or_constant(batch, q.index) * (gradient + transpose(gradient));
      const auto pressure = lambda.stored_or_constant(batch, q.index) * trace(gradient);
      for (int d = 0; d < Cell::dim; ++d) stress[d][d] += pressure;
      phi.submit_gradient(stress, q);
      if (has_mass) phi.submit_value(mass.stored_or_constant(batch, q.index) * phi.get_value(q), q);
    });
    phi.integrate(Used{});
    phi.distribute_local_to_global(dst);
  }
};

/// Linear elasticity, with a mass term unless `Mass` is `Absent`. The coefficients are read in each
/// apply, and all their types share one compiled kernel. The domain needs `update_gradients` and
/// `update_JxW_values`.
template <class Element, class Lambda, class Mu, class Mass = Absent>
class ElasticityTerm final : public Term<typename Element::Number> {
  using Number = typename Element::Number;
  static_assert(Element::n_components == Element::dim,
                "sumac: elasticity needs a field with dim components");

 public:
  ElasticityTerm(const DomainPointer<Number>& domain, Lambda lambda, Mu mu, Mass mass = {})
      : Term<Number>(domain),
        lambda_(std::move(lambda)),
        mu_(std::move(mu)),
        mass_(std::move(mass)) {
    if (const unsigned missing =
            (update_gradients | update_JxW_values) & ~domain->options.update_flags)
      throw UsageError(missing_flag_message(missing));
  }

  void run(std::size_t color, BatchRange batches, const Source<Number>& src,
           const Target<Number>& dst) const override {
    const StockElasticityKernel<Number, is_present<Mass>> kernel{
        tangent_part<Number>(lambda_), tangent_part<Number>(mu_), tangent_part<Number>(mass_)};
    launch_kernel<Cell<Element>>(this->domain().colors[color], batches, kernel, src, dst);
  }

  std::optional<ColorTangent<Number>> tangent(std::size_t color) const override {
    using Stored = StoredTangent<Number>;
    Stored stored;
    stored.is_zero = false;
    stored.diffusion = Diffusion::small_strain;
    stored.parts[Stored::a] = stored.parts[Stored::c] = tangent_part<Number>(mu_);
    stored.parts[Stored::b] = tangent_part<Number>(lambda_);
    stored.parts[Stored::reaction] = tangent_part<Number>(mass_);
    return ColorTangent<Number>{stored, this->domain().colors[color].first_batch};
  }

  std::size_t bytes() const override {
    return coefficient_bytes<Number>(lambda_) + coefficient_bytes<Number>(mu_) +
           coefficient_bytes<Number>(mass_);
  }

 private:
  Lambda lambda_;
  Mu mu_;
  Mass mass_;
};

}  // namespace sumac::detail
