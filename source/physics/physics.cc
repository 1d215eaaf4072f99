#include <fmt/format.h>

#include "sumac/physics/detail/block_law.h"
#include "sumac/physics/elasticity.h"

namespace sumac {

Lame lame(double youngs_modulus, double poisson_ratio) {
  if (!(youngs_modulus > 0 && std::isfinite(youngs_modulus)))
    throw InputError(
        fmt::format("Young's modulus is {}, but must be positive and finite.", youngs_modulus));
  if (!(poisson_ratio > -1 && poisson_ratio < 0.5))
    throw InputError(
        fmt::format("Poisson's ratio is {}, but must be above -1 and below 0.5.", poisson_ratio));
  const auto constants = lame_constants(youngs_modulus, poisson_ratio);
  return {constants[0], constants[1]};
}

namespace detail {
namespace {

template <class Number>
class ZeroTerm final : public Term<Number> {
 public:
  using Term<Number>::Term;
  void run(std::size_t, BatchRange, const Source<Number>&, const Target<Number>&) const override {}
};

}  // namespace

void require_geometry_for_physics(const MatrixFreeOptions& options) {
  if (const unsigned missing = (update_gradients | update_JxW_values) & ~options.update_flags)
    throw UsageError(missing_flag_message(missing));
}

void require_entries(int n_entries, int expected) {
  if (n_entries != expected)
    throw UsageError(fmt::format(
        "A coefficient has {} entries, but needs {}. A load or a boundary value has one for each "
        "component of the field, and any other coefficient of a stock term is a scalar.",
        n_entries, expected));
}

void require_velocity_entries(int n_entries, int dim) {
  if (n_entries != dim)
    throw UsageError(fmt::format(
        "The velocity has {} entries, but needs {}: one for each direction.", n_entries, dim));
}

void require_continuous_other_fields(const SpaceArrays& space, int field) {
  for (int other = 0; other < space.n_fields(); ++other)
    if (other != field && space.field(other).is_discontinuous())
      throw UsageError(fmt::format(
          "The numerical flux in the diagonal block of field {} would need both sides of field {}, "
          "which is discontinuous too. Make the two one field with all their components, or give "
          "the problem WithJacobi() or WithDirectSolver() as its first argument.",
          field, other));
}

template <class Number>
std::unique_ptr<Term<Number>> make_zero_term(const Domain<Number>& cells) {
  return std::make_unique<ZeroTerm<Number>>(make_face_domain(cells, {}));
}

template std::unique_ptr<Term<double>> make_zero_term(const Domain<double>&);
template std::unique_ptr<Term<float>> make_zero_term(const Domain<float>&);

}  // namespace detail
}  // namespace sumac
