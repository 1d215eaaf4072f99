#include "sumac/problems/detail/known_solutions.h"

#include "../solvers/saved_state.h"

namespace sumac::detail {
namespace {

void store_solution(Vector<double>& copy, const Vector<double>& u) {
  if (copy.index_map())
    copy.copy_from(u);
  else
    copy = u.clone();
}

}  // namespace

void KnownSolutions::set_latest(const Vector<double>& u) { store_solution(latest_, u); }

void KnownSolutions::set_committed(const Vector<double>& u) { store_solution(committed_, u); }

void KnownSolutions::restore_committed(Vector<double>& u) const {
  if (!committed_.index_map())
    throw UsageError(
        "There is no state to roll back to. Call commit(u) before the first load step.");
  u.copy_from(committed_);
}

const Vector<double>* KnownSolutions::origin_of(const Vector<double>& u, Vector<double>& change,
                                                Vector<double>& work) const {
  for (const Vector<double>* known : {&latest_, &committed_}) {
    if (!known->index_map()) continue;
    change.copy_from(u);
    change.add(-1, *known);
    work.copy_from(change);
    constraints_->fill_constrained(work, 0);
    if (work.max_norm() == 0) return known;
  }
  return nullptr;
}

void KnownSolutions::save(SolverState& state) {
  if (has_committed() && latest_.index_map()) {
    // After a commit the two are the same, and one is enough.
    Vector<double> difference = latest_.clone();
    difference.add(-1, committed_);
    if (difference.max_norm() == 0) latest_ = Vector<double>();
  }
  if (has_committed()) state.vectors["committed_solution"] = committed_.clone();
  if (latest_.index_map()) state.vectors["latest_solution"] = latest_.clone();
}

void KnownSolutions::restore(SavedState& state) {
  committed_ = state.take_vector("committed_solution");
  latest_ = state.take_vector("latest_solution");
}

}  // namespace sumac::detail
