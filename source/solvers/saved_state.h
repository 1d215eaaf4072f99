#pragma once

// What the solvers share for writing and reading a `SolverState`.

#include <cfloat>
#include <cstdint>
#include <optional>

#include "sumac/linalg/detail/solver_state.h"

namespace sumac::detail {

/// Reads a state that has come from a file. A number that is missing, not finite or out of range
/// is an InputError. Names that nobody asks for are ignored, so later versions can add some.
class SavedState {
 public:
  /// Refuses a state of another kind.
  SavedState(SolverState state, const char* kind);

  double number(const char* name, double least = -DBL_MAX) const;
  std::optional<double> optional_number(const char* name, double least = -DBL_MAX) const;
  std::int64_t count(const char* name) const;
  std::optional<std::int64_t> optional_count(const char* name) const;

  /// Moves a vector out of the state. The result has no layout if there is none of that name.
  Vector<double> take_vector(const char* name);

 private:
  SolverState state_;
};

/// The bound for a number that must be positive.
inline constexpr double least_positive = DBL_TRUE_MIN;

/// A hash of the entries that depends on neither their order nor the ranks. It is a whole number
/// below 2^40, and files hold it, so its definition must not change. Collective.
std::int64_t checksum(const Vector<double>& x);

inline bool has_layout_of(const Vector<double>& x, const Vector<double>& u) {
  return x.index_map() && x.index_map()->same_layout(*u.index_map());
}

}  // namespace sumac::detail
