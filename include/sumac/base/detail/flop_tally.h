#pragma once

// Which sweeps a kernel makes shows only as it runs. So, while a log lives, its first cell writes
// its flops to a place that the host can read, and the log multiplies them out in its report.

#include "sumac/base/log.h"

namespace sumac::detail {

/// Logs `n_cells` cells for the kernel that owns `slot`, which is negative at first. Returns where
/// that kernel shall write the flops of one cell.
double* book_cells(int& slot, double n_cells);

/// Calls `book_cells` with the slot of a kernel's type. Returns null while no log lives.
template <class Kernel>
double* flop_tally(double n_cells) {
  static int slot = -1;
  return is_logging() ? book_cells(slot, n_cells) : nullptr;
}

}  // namespace sumac::detail
