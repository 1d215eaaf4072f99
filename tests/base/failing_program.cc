// Fails in the way that its arguments say, for runtime_failure.cmake to watch.
//   Who throws: "all" ranks, the "last" while the others wait for it, or the "last-at-exit".
//   With "memory", the last asks for more device memory than there is.
//   With "nobody", the first is merely slow.
//   Whether the exception is "caught" outside the Runtime's scope, caught "inside", or "uncaught".
//   With "forgiven", it is caught outside and the program succeeds.

#include <chrono>
#include <cstdio>
#include <string>
#include <thread>

#include "sumac/base/detail/kokkos.h"
#include "sumac/base/error.h"
#include "sumac/base/mpi.h"
#include "sumac/base/runtime.h"

namespace {

void fail(const std::string& who) {
  if (who == "nobody") {
    if (sumac::mpi::rank(MPI_COMM_WORLD) == 0) std::this_thread::sleep_for(std::chrono::seconds(5));
    return;
  }
  const bool is_last = sumac::mpi::rank(MPI_COMM_WORLD) == sumac::mpi::size(MPI_COMM_WORLD) - 1;
  if (who == "memory" && is_last) sumac::detail::allocate<char>("The planned failure", 1UL << 60);
  if (who == "all" || is_last) throw sumac::InputError("The planned failure.");
  if (who != "last-at-exit") MPI_Barrier(MPI_COMM_WORLD);
}

template <class Work>
int report_failure_of(const Work& work) {
  try {
    work();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  const std::string who = argv[1];
  const std::string handling = argv[2];
  if (handling == "caught" || handling == "forgiven") {
    const int status = report_failure_of([&] {
      const sumac::Runtime runtime(argc, argv);
      fail(who);
    });
    return handling == "forgiven" ? 0 : status;
  }
  const sumac::Runtime runtime(argc, argv);
  if (handling == "inside") return report_failure_of([&] { fail(who); });
  fail(who);
}
