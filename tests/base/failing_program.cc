// Fails in the way that its arguments say, for runtime_failure.cmake to watch.
//   Who throws: "all" ranks, the "last" while the others wait for it, or the "last-at-exit".
//   Whether the exception is "caught" outside the Runtime's scope, or "uncaught".

#include <cstdio>
#include <string>

#include "sumac/base/error.h"
#include "sumac/base/mpi.h"
#include "sumac/base/runtime.h"

namespace {

void run(int argc, char** argv, const std::string& who) {
  const sumac::Runtime runtime(argc, argv);
  const bool is_last = sumac::mpi::rank(MPI_COMM_WORLD) == sumac::mpi::size(MPI_COMM_WORLD) - 1;
  if (who == "all" || is_last) throw sumac::InputError("The planned failure.");
  if (who == "last") MPI_Barrier(MPI_COMM_WORLD);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  if (std::string(argv[2]) == "uncaught") {
    run(argc, argv, argv[1]);
    return 0;
  }
  try {
    run(argc, argv, argv[1]);
  } catch (const sumac::InputError& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
