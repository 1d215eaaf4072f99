#pragma once

#include "run/terms.h"

namespace sumac::cli {

/// A stiffness whose constants change, as they do with the time step. Kernels hold those by value,
/// so `update` makes the term anew.
template <class Number>
class ChangingStiffness final : public detail::Term<Number> {
 public:
  /// `constants` must outlive this.
  ChangingStiffness(const TermFactory<Number>& factory, const detail::DomainPointer<Number>& cells,
                    const StiffnessConstants& constants)
      : detail::Term<Number>(cells),
        factory_(&factory),
        cells_(cells),
        wanted_(&constants),
        current_(constants),
        term_(factory.stiffness(cells, constants)) {}

  void update() override {
    if (wanted_->a == current_.a && wanted_->b == current_.b && wanted_->mass == current_.mass)
      return;
    current_ = *wanted_;
    term_ = factory_->stiffness(cells_, current_);
  }

  void run(std::size_t color, detail::BatchRange batches, const detail::Source<Number>& src,
           const detail::Target<Number>& dst) const override {
    term_->run(color, batches, src, dst);
  }
  std::optional<detail::ColorTangent<Number>> tangent(std::size_t color) const override {
    return term_->tangent(color);
  }
  std::size_t bytes() const override { return term_->bytes(); }

 private:
  const TermFactory<Number>* factory_;
  detail::DomainPointer<Number> cells_;
  const StiffnessConstants* wanted_;
  StiffnessConstants current_;
  TermPointer<Number> term_;
};

}  // namespace sumac::cli
