#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>

/// What every parallel program needs of MPI. All but the first two are collective.
namespace sumac::mpi {

int rank(MPI_Comm comm);
int size(MPI_Comm comm);

double sum(MPI_Comm comm, double value);
std::int64_t sum(MPI_Comm comm, std::int64_t value);
double max(MPI_Comm comm, double value);
double min(MPI_Comm comm, double value);

/// Replaces each of `count` values by its sum over the ranks.
void sum(MPI_Comm comm, double* values, int count);

/// Runs `work`, which must not communicate. If it throws on any rank, every rank throws the error
/// of the lowest such rank, so that none is left waiting.
void fail_together(MPI_Comm comm, const std::function<void()>& work);

}  // namespace sumac::mpi
