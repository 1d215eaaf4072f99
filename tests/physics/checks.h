#pragma once

#include "sumac/physics/jacobian.h"
#include "sumac/physics/residual.h"
#include "support/operator_checks.h"

namespace sumac::testing {

/// Entries within `amplitude` of `mean`.
inline Vector<double> random_vector(const std::shared_ptr<const IndexMap>& map, double mean,
                                    double amplitude, std::uint64_t seed = 3) {
  auto entries = noise(*map, seed);
  for (double& entry : entries) entry = mean + amplitude * entry;
  return to_device<double>(map, entries);
}

/// Runs a term and hides its tangent, so that its diagonal comes from applying it.
class OpaqueTerm final : public detail::Term<double> {
 public:
  explicit OpaqueTerm(const Term& term)
      : Term({std::shared_ptr<void>(), &term.domain()}), term_(term) {}

  void run(std::size_t color, detail::BatchRange batches, const detail::Source<double>& src,
           const detail::Target<double>& dst) const override {
    term_.run(color, batches, src, dst);
  }

 private:
  const Term& term_;
};

/// Compares the sum-factorized diagonal of each term of `J` with that of its columns.
inline void expect_exact_diagonal(const Operator<double>& J) {
  for (const auto* term : J.terms()) {
    Vector<double> factorized(J.index_map());
    Vector<double> by_columns(J.index_map());
    detail::add_diagonal(*term, factorized);
    detail::add_diagonal<double>(OpaqueTerm(*term), by_columns);
    factorized.compress();
    by_columns.compress();
    EXPECT_LE(relative_difference(factorized, by_columns.copy_to_host()), tolerance<double>());
  }
}

/// Compares `J` with central differences of `F`, in a direction that moves Dirichlet values too.
inline void expect_derivative(const Operator<double>& J, const Residual<double>& F,
                              const Vector<double>& u, double time = 0) {
  constexpr double h = 1e-6;
  const auto direction = random_vector(J.index_map(), 0, 1, 4);
  const auto residual_at = [&](double step) {
    auto moved = u.clone();
    moved.add(step, direction);
    Vector<double> r(J.index_map());
    F.evaluate(r, moved, time);
    return r;
  };
  auto difference = residual_at(h);
  difference.scale_and_add(0.5 / h, -0.5 / h, residual_at(-h));
  Vector<double> product(J.index_map());
  J.vmult_plain(product, direction);
  EXPECT_LE(relative_difference(product, difference.copy_to_host()), 1e-7);
  expect_exact_diagonal(J);
}

/// Checks how the first term of `J` is stored, on the ranks that have cells.
template <class Element>
void expect_storage(const Operator<typename Element::Number>& J, detail::Diffusion diffusion,
                    int numbers_per_point) {
  const auto& term = dynamic_cast<const detail::JacobianTerm<Cell<Element>>&>(*J.terms().front());
  if (term.domain().colors.empty()) return;
  EXPECT_EQ(term.stored().diffusion, diffusion);
  EXPECT_EQ(term.stored().stream_per_batch / Element::n_points, numbers_per_point);
}

}  // namespace sumac::testing
