#pragma once

#include <map>
#include <string>

#include "sumac/linalg/vector.h"

namespace sumac::detail {

/// What a solver carries from one step to the next, as a checkpoint stores it. The names are part
/// of the file format. A class that has
///
///     SolverState save_state();
///     void restore_state(SolverState state);
///
/// can be a `CheckpointItem`. Both calls are collective, and leave the object as the other would:
/// whatever is not saved, such as a preconditioner, is dropped. `restore_state` refuses a state
/// that it cannot take with an InputError, to which the caller adds the file and the item.
struct SolverState {
  /// Whose state this is, as in "TimeStepper".
  std::string kind;
  std::map<std::string, double> numbers;
  /// Each vector has the layout of the solution.
  std::map<std::string, Vector<double>> vectors;
};

}  // namespace sumac::detail
