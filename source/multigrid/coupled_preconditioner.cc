// Eliminating a field j adds -A_ij A_jj^-1 A_ji to the diagonal block of a field i. For a pressure
// that is close to a mass matrix, whose weight is the inverse of the viscosity. No law tells that
// weight, so it is measured: its variation in space with the diagonal in place of A_jj, and its
// size and sign with one V-cycle.

#include "sumac/multigrid/detail/coupled_preconditioner.h"

#include <algorithm>

#include "../base/scramble.h"
#include "sumac/base/log.h"
#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {
namespace {

void fill_with_random_signs(Vector<double>& vector, std::uint64_t seed) {
  double* entries = vector.view().data();
  const std::uint64_t first = scramble(seed + 1) + vector.index_map()->first_owned();
  for_each_entry(
      "random_signs", vector.view().size(),
      KOKKOS_LAMBDA(std::size_t i) { entries[i] = (scramble(first + i) >> 32 & 1) != 0 ? 1 : -1; });
}

void add_magnitudes(Vector<double>& sum, const Vector<double>& vector) {
  double* sums = sum.view().data();
  const double* entries = vector.view().data();
  for_each_entry(
      "add_magnitudes", sum.view().size(),
      KOKKOS_LAMBDA(std::size_t i) { sums[i] += fabs(entries[i]); });
}

/// dst = src / divisor, or src / sqrt(divisor). It is zero where the divisor is.
void divide_where_possible(Vector<double>& dst, const Vector<double>& src,
                           const Vector<double>& divisor, bool takes_root = false) {
  double* to = dst.view().data();
  const double* from = src.view().data();
  const double* by = divisor.view().data();
  for_each_entry(
      "divide_entries", dst.view().size(), KOKKOS_LAMBDA(std::size_t i) {
        to[i] = by[i] == 0 ? 0 : from[i] / (takes_root ? sqrt(by[i]) : by[i]);
      });
}

/// Estimates the diagonal of what the elimination of some fields adds to the block of another.
class SchurProbe {
 public:
  SchurProbe(const Operator<double>& jacobian, const FieldMultigrid& field,
             std::vector<const FieldMultigrid*> eliminated)
      : jacobian_(&jacobian),
        field_(&field),
        eliminated_(std::move(eliminated)),
        input_(jacobian.index_map()),
        output_(jacobian.index_map()) {}

  Vector<double> estimate_diagonal() {
    Vector<double> sizes(field_->diagonal().index_map());
    Vector<double> probe(sizes.index_map());
    for (int k = 0; k < n_probes; ++k) {
      fill_probe(probe, k);
      add_magnitudes(sizes, apply(probe, /*with_cycles=*/false));
      if (k == 0 && sizes.max_norm() == 0) return sizes;
    }
    // The division lets all rows count alike, however their sizes differ.
    fill_probe(probe, n_probes);
    const double n_free_rows = probe.dot(probe);
    divide_where_possible(probe, probe, sizes, /*takes_root=*/true);
    sizes.scale(-probe.dot(apply(probe, /*with_cycles=*/true)) / n_free_rows);
    return sizes;
  }

 private:
  static constexpr int n_probes = 8;

  void fill_probe(Vector<double>& probe, int seed) const {
    fill_with_random_signs(probe, seed);
    field_->domain().constraints->fill_constrained(probe, 0);
  }

  /// The sum of A_ij A_jj^-1 A_ji `probe` over the eliminated fields j. It lasts until the next
  /// call.
  const Vector<double>& apply(const Vector<double>& probe, bool with_cycles) {
    input_.fill(0);
    input_.block(field_->index()).copy_from(probe);
    jacobian_->vmult(output_, input_);
    input_.fill(0);
    for (const FieldMultigrid* other : eliminated_) {
      const int j = other->index();
      if (with_cycles)
        other->vmult(input_.block(j), output_.block(j));
      else
        divide_where_possible(input_.block(j), output_.block(j), other->diagonal());
    }
    jacobian_->vmult(output_, input_);
    return output_.block(field_->index());
  }

  const Operator<double>* jacobian_;
  const FieldMultigrid* field_;
  std::vector<const FieldMultigrid*> eliminated_;
  Vector<double> input_;
  Vector<double> output_;
};

/// A field with zeros on its diagonal cannot come first. Among the others the vector fields come
/// first, since a pressure's block may be tiny without being zero.
std::vector<FieldMultigrid*> elimination_order(std::deque<FieldMultigrid>& fields) {
  std::vector<FieldMultigrid*> vectors;
  std::vector<FieldMultigrid*> scalars;
  std::vector<FieldMultigrid*> singular;
  for (FieldMultigrid& field : fields) {
    const bool is_vector = field.domain().space->n_components > 1;
    (field.has_zero_on_diagonal() ? singular : is_vector ? vectors : scalars).push_back(&field);
  }
  vectors.insert(vectors.end(), scalars.begin(), scalars.end());
  vectors.insert(vectors.end(), singular.begin(), singular.end());
  return vectors;
}

}  // namespace

bool CoupledPreconditioner::is_small(const MultigridOptions& options) const {
  // The factors fill in far less in 2D.
  const double allowance = jacobian_->terms().front()->domain().space->mesh->dim == 2 ? 20 : 4;
  return jacobian_->index_map()->n_global() <= allowance * options.max_direct_dofs;
}

void CoupledPreconditioner::set_up() {
  const LogEvent event("coupled preconditioner set-up");
  if (fields_.empty()) {
    factors_.emplace(*jacobian_, null_space_);
    return;
  }
  std::vector<const FieldMultigrid*> eliminated;
  for (FieldMultigrid* field : elimination_order(fields_)) {
    field->set_up(eliminated.empty()
                      ? Vector<double>(field->diagonal().index_map())
                      : SchurProbe(*jacobian_, *field, eliminated).estimate_diagonal());
    eliminated.push_back(field);
  }
}

void CoupledPreconditioner::update() {
  for (FieldMultigrid& field : fields_) field.update_block();
  set_up();
}

void CoupledPreconditioner::vmult(Vector<double>& dst, const Vector<double>& src) const {
  if (triangular_) return triangular_->vmult(dst, src);
  if (!factors_) throw UsageError("The preconditioner's last set-up failed. Linearize again.");
  factors_->vmult(dst, src);
}

}  // namespace sumac::detail
