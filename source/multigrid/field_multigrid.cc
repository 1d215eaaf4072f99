#include "sumac/multigrid/detail/field_multigrid.h"

#include <fmt/format.h>

#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {
namespace {

double sum_of_all_entries(const Vector<double>& vector) {
  Vector<double> ones(vector.index_map());
  ones.fill(1);
  return vector.dot(ones);
}

/// weights += |diagonal| / mass_diagonal
void add_mass_weights(Vector<double>& weights, const Vector<double>& diagonal,
                      const Vector<double>& mass_diagonal) {
  double* sums = weights.view().data();
  const double* entries = diagonal.view().data();
  const double* masses = mass_diagonal.view().data();
  for_each_entry(
      "mass_weights", weights.view().size(),
      KOKKOS_LAMBDA(std::size_t i) { sums[i] += fabs(entries[i]) / masses[i]; });
}

Vector<double> flag_zero_entries(const Vector<double>& vector) {
  Vector<double> flags(vector.index_map());
  double* is_zero = flags.view().data();
  const double* entries = vector.view().data();
  for_each_entry(
      "flag_zeros", flags.view().size(),
      KOKKOS_LAMBDA(std::size_t i) { is_zero[i] = entries[i] == 0 ? 1 : 0; });
  return flags;
}

std::string field_failure(int field, const std::string& cause) {
  return fmt::format(
      "Multigrid cannot precondition field {} of the coupled Jacobian. {} If the terms are right, "
      "give the problem WithDirectSolver() as its first argument, or WithoutPreconditioner() and "
      "compose a BlockPreconditioner.",
      field, cause);
}

}  // namespace

FieldMultigrid::FieldMultigrid(int index, MultigridOptions options, DomainPointer<double> domain)
    : index_(index),
      options_(std::move(options)),
      domain_(std::move(domain)),
      weights_(domain_->space->index_map) {
  // A block may be singular where the system is not, and the other way round.
  options_.null_space = NullSpace<double>();
  options_.warn_if_singular = false;
}

void FieldMultigrid::update_block() {
  if (of_laws_) of_laws_->update();
  if (of_own_terms_) of_own_terms_->update();
  read_diagonal();
}

void FieldMultigrid::read_diagonal() {
  const auto diagonal_of = [this](const std::optional<Operator<double>>& part) {
    Vector<double> result = part ? part->diagonal() : Vector<double>(weights_.index_map());
    domain_->constraints->fill_constrained(result, 0);
    return result;
  };
  own_diagonal_ = diagonal_of(of_own_terms_);
  diagonal_ = diagonal_of(of_laws_);
  diagonal_.add(1, own_diagonal_);
}

bool FieldMultigrid::has_zero_on_diagonal() const {
  Vector<double> flags = flag_zero_entries(diagonal_);
  domain_->constraints->fill_constrained(flags, 0);
  return flags.max_norm() > 0;
}

void FieldMultigrid::set_up(const Vector<double>& addition) {
  const double added = sum_of_all_entries(addition);
  const double sign = sum_of_all_entries(diagonal_) + added < 0 ? -1 : 1;
  weights_.fill(0);
  // An addition of the other sign could make the sum indefinite.
  if (sign * added > 0) {
    add_mass_weights(weights_, addition, mass_diagonal_);
    diagonal_.add(1, addition);
  }
  // Only laws can change their sign, so the mass matrix then stands in for the field's own terms.
  if (sign < 0) add_mass_weights(weights_, own_diagonal_, mass_diagonal_);

  const bool has_weights = weights_.max_norm() > 0;
  if (!has_weights && has_zero_on_diagonal())
    throw SolverError(field_failure(
        index_,
        "Its diagonal has zeros, and its coupling to the other fields does not fill them."));
  try {
    renew_multigrid(sign, has_weights);
  } catch (const SolverError& error) {
    multigrid_.reset();
    throw SolverError(field_failure(index_, error.what()));
  }
}

void FieldMultigrid::renew_multigrid(double sign, bool has_weights) {
  if (multigrid_ && sign == sign_ && has_weights == has_weights_) return multigrid_->update();
  multigrid_.reset();
  sign_ = sign;
  has_weights_ = has_weights;
  multigrid_ = make_multigrid_();
}

void FieldMultigrid::vmult(Vector<double>& dst, const Vector<double>& src) const {
  if (!multigrid_) throw UsageError("The preconditioner's last set-up failed. Linearize again.");
  multigrid_->vmult(dst, src);
  if (sign_ < 0) dst.scale(-1);
}

}  // namespace sumac::detail
