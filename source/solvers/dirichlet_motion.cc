#include "dirichlet_motion.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "row_sizes.h"
#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {
namespace {

/// Lists the rows on which M gave zero for `noise`, and that no constraint has overwritten in
/// `completed`. With `dofs` null, it only counts them.
struct ListDirichletRows {
  using value_type = LocalIndex;

  const double* noise;
  const double* completed;
  const double* product;
  LocalIndex* dofs;

  SUMAC_FUNCTION void operator()(std::size_t i, LocalIndex& count, bool is_final) const {
    if (product[i] != 0 || completed[i] != noise[i]) return;
    if (is_final && dofs) dofs[count] = i;
    ++count;
  }
};

DeviceArray<LocalIndex> find_dirichlet_rows(TimeProblem& problem, const Vector<double>& u) {
  Vector<double> noise(u.index_map());
  Vector<double> product(u.index_map());
  randomize(noise, 1);
  problem.mass(product, noise);
  Vector<double> completed = noise.clone();
  problem.mass_matrix().matrix.complete(completed);

  ListDirichletRows list{noise.view().data(), completed.view().data(), product.view().data(),
                         nullptr};
  LocalIndex count = 0;
  Kokkos::parallel_scan("count dirichlet rows", range(noise.view().size()), list, count);
  auto dofs = allocate<LocalIndex>("dirichlet rows", count);
  list.dofs = dofs.data();
  Kokkos::parallel_scan("list dirichlet rows", range(noise.view().size()), list, count);
  return dofs;
}

/// y = keep y + a x on the listed entries.
void combine_listed(const DeviceArray<LocalIndex>& listed, Vector<double>& result, double keep,
                    double a, const Vector<double>& other) {
  const LocalIndex* dofs = listed.data();
  double* y = result.view().data();
  const double* x = other.view().data();
  for_each_entry(
      {"dirichlet rows", 3}, listed.size(), KOKKOS_LAMBDA(std::size_t i) {
        y[dofs[i]] = (keep == 0 ? 0 : keep * y[dofs[i]]) + a * x[dofs[i]];
      });
}

/// Adds a term of a difference formula to the listed entries of `sum`, or starts one. Each sample
/// is taken relative to the first, so that constant data has a derivative of exactly zero.
void add_sample(const DeviceArray<LocalIndex>& listed, Vector<double>& sum, bool is_first,
                double weight, const Vector<double>& sample, const DeviceArray<double>& firsts) {
  const LocalIndex* dofs = listed.data();
  double* y = sum.view().data();
  const double* x = sample.view().data();
  double* first = firsts.data();
  for_each_entry(
      {"dirichlet difference", 3}, listed.size(), KOKKOS_LAMBDA(std::size_t i) {
        if (is_first) first[i] = x[dofs[i]];
        y[dofs[i]] = is_first ? 0 : y[dofs[i]] + weight * (x[dofs[i]] - first[i]);
      });
}

/// The first or second derivative at zero of the cubic that is one at node k, and zero at the rest.
double lagrange_derivative(const std::array<double, 4>& nodes, int k, int order) {
  const double a = nodes[(k + 1) % 4];
  const double b = nodes[(k + 2) % 4];
  const double c = nodes[(k + 3) % 4];
  return (order == 1 ? a * b + b * c + c * a : -2 * (a + b + c)) /
         ((nodes[k] - a) * (nodes[k] - b) * (nodes[k] - c));
}

}  // namespace

DirichletMotion::DirichletMotion(TimeProblem& problem, StageSolver& stages, double start_time,
                                 const Vector<double>& u)
    : problem_(problem),
      stages_(stages),
      start_time_(start_time),
      has_dependent_nodes_(has_dependent_nodes(u)),
      dofs_(find_dirichlet_rows(problem, u)),
      first_values_(allocate<double>("dirichlet values", dofs_.size())),
      change_(u.index_map()),
      sample_(u.index_map()) {
  work_.use(u.index_map());
  Vector<double> offsets(u.index_map());
  complete(offsets);
  if (offsets.max_norm() == 0) return;
  offsets_ = std::move(offsets);
  mass_of_offsets_ = Vector<double>(u.index_map());
  problem.mass(mass_of_offsets_, change_);
}

void DirichletMotion::impose_values(Vector<double>& state, const Vector<double>& old_state,
                                    double time) {
  combine_listed(dofs_, change_, 0, -1, state);
  combine_listed(dofs_, state, 0, 1, old_state);
  problem_.set_dirichlet_values(time, state);
  combine_listed(dofs_, change_, 1, 1, state);
  balance_change(state);
}

void DirichletMotion::impose_derivative(Vector<double>& rate, int order, double time,
                                        double duration) {
  duration = std::max(duration, 1e-12 * std::abs(time));  // The nodes must be distinct.
  const double last = std::max(time, start_time_ + duration);
  std::array<double, 4> times{};
  std::array<double, 4> nodes{};
  for (int k = 0; k < 4; ++k) {
    times[k] = std::max(last - k * duration / 3, start_time_);
    nodes[k] = (times[k] - time) / duration;
  }

  combine_listed(dofs_, change_, 0, -1, rate);
  for (int k = 0; k < 4; ++k) {
    problem_.set_dirichlet_values(times[k], sample_);
    const double weight = lagrange_derivative(nodes, k, order) / std::pow(duration, order);
    add_sample(dofs_, rate, k == 0, weight, sample_, first_values_);
  }
  combine_listed(dofs_, change_, 1, 1, rate);
  balance_change(rate);
  complete(rate);
  if (offsets_.index_map()) rate.add(-1, offsets_);
}

void DirichletMotion::complete(Vector<double>& state) {
  if (has_dependent_nodes_) problem_.mass_matrix().matrix.complete(state);
}

void DirichletMotion::balance_change(Vector<double>& x) {
  if (problem_.mass_matrix().is_diagonal) return;
  Vector<double>& load = work_[0];
  Vector<double>& correction = work_[1];
  const double change = change_.max_norm();
  if (change == 0 || change <= 1e-14 * x.max_norm()) return;
  problem_.mass(load, change_);
  if (offsets_.index_map()) load.add(-1, mass_of_offsets_);
  stages_.invert_mass(correction, load);
  x.add(-1, correction);
}

}  // namespace sumac::detail
