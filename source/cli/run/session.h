#pragma once

#include "run/checkpoints.h"
#include "run/files.h"
#include "sumac/linalg/process_grid.h"

namespace sumac::cli {

/// What stays the same from one mesh to the next.
struct Session {
  const Problem& problem;
  const ProcessGrid& grid;
  Files& files;
  Console& console;
  Checkpoints& checkpoints;
};

}  // namespace sumac::cli
