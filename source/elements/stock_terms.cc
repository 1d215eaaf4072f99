// Maps each stock form onto one of the few terms that are compiled.

#include "kernel_table.h"

namespace sumac::detail::compiled {
namespace {

/// A term with a uniform mass coefficient. While the coefficient is zero, the term runs kernels
/// without the mass part.
template <class Number>
class OptionalMassTerm final : public Term<Number> {
 public:
  using MakeTerm = typename KernelTable<Number>::MakeTerm;

  OptionalMassTerm(const DomainPointer<Number>& domain, MakeTerm make,
                   StockCoefficients<Number> coefficients)
      : Term<Number>(domain),
        cells_(domain),
        make_(make),
        coefficients_(std::move(coefficients)),
        has_mass_(coefficients_.has_mass()),
        term_(make(domain, coefficients_)) {}

  void update() override {
    if (coefficients_.has_mass() == has_mass_) return term_->update();
    term_ = make_(cells_, coefficients_);
    term_->update();
    has_mass_ = !has_mass_;
  }

  void follow_variables() override {
    if (coefficients_.has_mass() == has_mass_) return term_->follow_variables();
    update();
  }

  void run(std::size_t color, BatchRange batches, const Source<Number>& src,
           const Target<Number>& dst) const override {
    term_->run(color, batches, src, dst);
  }
  std::optional<ColorTangent<Number>> tangent(std::size_t color) const override {
    return term_->tangent(color);
  }
  std::size_t bytes() const override { return term_->bytes(); }

 private:
  DomainPointer<Number> cells_;
  MakeTerm make_;
  StockCoefficients<Number> coefficients_;
  bool has_mass_;
  TermPointer<Number> term_;
};

}  // namespace

template <class Number>
TermPointer<Number> oseen_term(const DomainPointer<Number>& domain,
                               const OseenCoefficients<Number>& coefficients) {
  return kernels_for(*domain).oseen(domain, coefficients);
}

template <class Number>
TermPointer<Number> helmholtz_term(const DomainPointer<Number>& domain,
                                   const StockCoefficient<Number>& stiffness,
                                   const StockCoefficient<Number>& mass) {
  if (domain->space->n_components > 1) return oseen_term<Number>(domain, {stiffness, mass, 0, {}});
  const auto make = kernels_for(*domain).helmholtz;
  StockCoefficients<Number> coefficients{stiffness, {}, mass};
  if (!stiffness.data() && !mass.data())
    return std::make_unique<OptionalMassTerm<Number>>(domain, make, coefficients);
  coefficients.first.store_at_points(domain);
  coefficients.mass.store_at_points(domain);
  return make(domain, coefficients);
}

template <class Number>
TermPointer<Number> elasticity_term(const DomainPointer<Number>& domain,
                                    const StockCoefficient<Number>& lambda,
                                    const StockCoefficient<Number>& mu,
                                    const StockCoefficient<Number>& mass) {
  const auto make = kernels_for(*domain).elasticity;
  const StockCoefficients<Number> coefficients{lambda, mu, mass};
  if (mass.data()) return make(domain, coefficients);
  return std::make_unique<OptionalMassTerm<Number>>(domain, make, coefficients);
}

/// Where the mass matrix has no kernel of its own, a stiffness of zero stands in.
template <class Number>
TermPointer<Number> mass_term(const DomainPointer<Number>& domain,
                              const StockCoefficient<Number>& mass) {
  const bool is_scalar = domain->space->n_components == 1;
  const bool has_weights = (domain->options.update_flags & update_JxW_values) != 0;
  const auto make = kernels_for(*domain).mass;
  if (make && (has_weights || !is_scalar)) return make(domain, {{}, {}, mass});
  return is_scalar ? helmholtz_term<Number>(domain, {}, mass)
                   : elasticity_term<Number>(domain, {}, {}, mass);
}

template TermPointer<double> oseen_term(const DomainPointer<double>&,
                                        const OseenCoefficients<double>&);
template TermPointer<float> oseen_term(const DomainPointer<float>&,
                                       const OseenCoefficients<float>&);
template TermPointer<double> mass_term(const DomainPointer<double>&,
                                       const StockCoefficient<double>&);
template TermPointer<float> mass_term(const DomainPointer<float>&, const StockCoefficient<float>&);
template TermPointer<double> helmholtz_term(const DomainPointer<double>&,
                                            const StockCoefficient<double>&,
                                            const StockCoefficient<double>&);
template TermPointer<float> helmholtz_term(const DomainPointer<float>&,
                                           const StockCoefficient<float>&,
                                           const StockCoefficient<float>&);
template TermPointer<double> elasticity_term(const DomainPointer<double>&,
                                             const StockCoefficient<double>&,
                                             const StockCoefficient<double>&,
                                             const StockCoefficient<double>&);
template TermPointer<float> elasticity_term(const DomainPointer<float>&,
                                            const StockCoefficient<float>&,
                                            const StockCoefficient<float>&,
                                            const StockCoefficient<float>&);

}  // namespace sumac::detail::compiled
