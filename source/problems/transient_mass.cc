#include "sumac/problems/detail/transient_mass.h"

#include <fmt/format.h>

#include <cmath>

#include "sumac/fields/detail/reactions.h"

namespace sumac::detail {
namespace {

void require_capacity_in_range(double least, double largest) {
  if (!(least >= 0 && std::isfinite(largest)))
    throw InputError(fmt::format(
        "TransientProblem: the capacity has the value {}, but must be finite and not negative.",
        least >= 0 ? largest : least));
}

}  // namespace

void require_capacity_entries(int n_entries, int n_components, bool allows_components) {
  if (n_entries == 1) return;
  if (n_entries != n_components)
    throw InputError(
        fmt::format("TransientProblem: the capacity has {} entries, but must have one, or as many "
                    "as the field has components, which is {}.",
                    n_entries, n_components));
  if (!allows_components)
    throw InputError(
        "TransientProblem: on an AnyElement, all components share one capacity. To give each its "
        "own, name the degree with Element or SimplexElement.");
}

void require_scalar_capacity(const PointData<double>& capacity, int field) {
  if (capacity.n_entries() != 1)
    throw InputError(
        fmt::format("TransientProblem: the capacity of field {} has {} entries. On a MixedSpace, "
                    "all components of a field share one.",
                    field, capacity.n_entries()));
}

const Operator<double>& TransientMass::matrix() {
  if (matrix_) return *matrix_;
  update();  // The user may have filled the data since the problem was made.
  return matrix_.emplace(bind_());
}

TimeProblem::MassMatrix TransientMass::with_preconditioner() {
  if (is_singular()) return {matrix(), {}, false};
  if (!is_jacobi_current_) jacobi_ = Jacobi<double>(matrix().diagonal());
  is_jacobi_current_ = true;
  return {matrix(), std::as_const(*jacobi_), is_diagonal_};
}

bool TransientMass::is_singular() {
  if (!data_.empty()) matrix();
  return has_zero_number_ || has_zero_data_;
}

void TransientMass::add_to_all_rows(Vector<double>& r, const Vector<double>& rate) {
  rate.require_layout(*r.index_map(), "The rate");
  Vector<double> product(r.index_map());
  apply_to_all_rows(matrix().terms(), product, rate);
  r.add(1, product);
  if (!has_constraints(*matrix().terms().front()->system().space)) return;
  // The offsets of constraints are no part of a rate.
  apply_to_all_rows(matrix().terms(), product, Vector<double>(r.index_map()));
  r.add(-1, product);
}

void TransientMass::update() {
  if (data_.empty()) return;
  inspect_data();
  if (matrix_) matrix_->update();
  is_jacobi_current_ = false;
}

bool TransientMass::has_constraints(const SpaceArrays& space) {
  std::size_t n_constrained = 0;
  for (int i = 0; i < space.n_fields(); ++i)
    n_constrained += space.field(i).constraints.nodes.size();
  return mpi::max(space.index_map->communicator(), n_constrained) > 0;
}

void TransientMass::add(double capacity) {
  require_capacity_in_range(capacity, capacity);
  has_zero_number_ = has_zero_number_ || capacity == 0;
}

void TransientMass::add(const PointData<double>& capacity) {
  data_.push_back(capacity);
  inspect_data();
}

void TransientMass::inspect_data() {
  has_zero_data_ = false;
  for (const PointData<double>& capacity : data_)
    for (int entry = 0; entry < capacity.n_entries(); ++entry) {
      const double least = capacity.min(entry);
      require_capacity_in_range(least, capacity.max(entry));
      has_zero_data_ = has_zero_data_ || least == 0;
    }
}

}  // namespace sumac::detail
