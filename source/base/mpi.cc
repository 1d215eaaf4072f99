#include "sumac/base/mpi.h"

#include <array>
#include <new>
#include <string>

#include "start_up.h"
#include "sumac/base/error.h"
#include "sumac/base/log.h"

bool sumac::detail::has_failed_alone = false;
void (*sumac::detail::after_mpi_has_started)() = nullptr;

namespace sumac::mpi {
namespace {

void reduce(MPI_Comm comm, void* values, int count, MPI_Datatype type, MPI_Op operation) {
  const LogEvent event("all-reduce");
  log_reduction();
  MPI_Allreduce(MPI_IN_PLACE, values, count, type, operation, comm);
  if (detail::has_failed_alone && size(comm) > 1) detail::has_failed_alone = false;
}

template <class T>
T reduce(MPI_Comm comm, T value, MPI_Datatype type, MPI_Op operation) {
  reduce(comm, &value, 1, type, operation);
  return value;
}

enum Failure : int { none, input, usage, solver, other };

Failure kind_of(const std::exception& error) {
  if (dynamic_cast<const InputError*>(&error)) return input;
  if (dynamic_cast<const UsageError*>(&error)) return usage;
  if (dynamic_cast<const SolverError*>(&error)) return solver;
  return other;
}

}  // namespace

int rank(MPI_Comm comm) {
  int result = 0;
  MPI_Comm_rank(comm, &result);
  return result;
}

int size(MPI_Comm comm) {
  int result = 0;
  MPI_Comm_size(comm, &result);
  return result;
}

double sum(MPI_Comm comm, double value) { return reduce(comm, value, MPI_DOUBLE, MPI_SUM); }
double max(MPI_Comm comm, double value) { return reduce(comm, value, MPI_DOUBLE, MPI_MAX); }
double min(MPI_Comm comm, double value) { return reduce(comm, value, MPI_DOUBLE, MPI_MIN); }

std::int64_t sum(MPI_Comm comm, std::int64_t value) {
  return reduce(comm, value, MPI_INT64_T, MPI_SUM);
}

void sum(MPI_Comm comm, double* values, int count) {
  reduce(comm, values, count, MPI_DOUBLE, MPI_SUM);
}

void fail_together(MPI_Comm comm, const std::function<void()>& work) {
  Failure failure = none;
  std::string message;
  try {
    work();
  } catch (const std::exception& error) {
    failure = kind_of(error);
    message = error.what();
    if (dynamic_cast<const std::bad_alloc*>(&error))
      message = "Rank " + std::to_string(rank(comm)) + " failed to allocate memory.";
  }
  const int first = reduce(comm, failure == none ? size(comm) : rank(comm), MPI_INT, MPI_MIN);
  if (first == size(comm)) return;

  std::array<int, 2> header{failure, static_cast<int>(message.size())};
  MPI_Bcast(header.data(), 2, MPI_INT, first, comm);
  message.resize(header[1]);
  MPI_Bcast(message.data(), header[1], MPI_CHAR, first, comm);
  if (header[0] == input) throw InputError(message);
  if (header[0] == usage) throw UsageError(message);
  if (header[0] == solver) throw SolverError(message);
  throw Error(message);
}

}  // namespace sumac::mpi
