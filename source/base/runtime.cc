#include "sumac/base/runtime.h"

#include <fmt/format.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <functional>
#include <iostream>
#include <limits>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "failure.h"
#include "log_request.h"
#include "private_communicator.h"
#include "rendezvous.h"
#include "start_up.h"
#include "sumac/base/detail/kokkos.h"
#include "sumac/base/error.h"
#include "sumac/base/mpi.h"

// However a rank leaves, it first answers a roll call, which is a nonblocking all-reduce. If all
// ranks do, the program can end in order. A failing rank that waits in vain takes the others to be
// stuck in a collective call, and aborts them. One that waits in vain without a known failure may
// have caught an exception, or may just be early, and only its exit status can tell.

namespace sumac {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int nobody = std::numeric_limits<int>::max();

/// The state that the terminate handler needs. It is global, since the handler takes no argument.
struct RuntimeState {
  MPI_Comm comm = MPI_COMM_NULL;
  std::terminate_handler previous_handler = nullptr;
  int exceptions_at_start = 0;
  /// The roll call's buffer, which an abandoned call may still write to.
  int first_with_message = nobody;
  MPI_Request roll_call = MPI_REQUEST_NULL;
  /// The rest of the Runtime's destructor, if that was put off until the program exits.
  std::function<void()> end;
  /// Memory that is given back so that a lack of it can still be reported.
  std::vector<char> spare;
} runtime_state;

/// The lowest rank with a message to print, or nothing if the others have not come by `deadline`.
std::optional<int> await_roll_call(Clock::time_point deadline) {
  while (Clock::now() < deadline) {
    int all_came = 0;
    MPI_Test(&runtime_state.roll_call, &all_came, MPI_STATUS_IGNORE);
    if (all_came) return runtime_state.first_with_message;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return std::nullopt;
}

std::optional<int> roll_call(bool has_message) {
  runtime_state.first_with_message = has_message ? mpi::rank(runtime_state.comm) : nobody;
  MPI_Iallreduce(MPI_IN_PLACE, &runtime_state.first_with_message, 1, MPI_INT, MPI_MIN,
                 runtime_state.comm, &runtime_state.roll_call);
  return await_roll_call(Clock::now() + detail::timeout_of_failing_rank);
}

/// Whether `is_well` holds on all ranks. This avoids `mpi::min`, which the log would count.
bool all_are_well(int is_well) {
  MPI_Allreduce(MPI_IN_PLACE, &is_well, 1, MPI_INT, MPI_MIN, runtime_state.comm);
  return is_well != 0;
}

void flush_output() {
  std::cout.flush();
  std::fflush(nullptr);
}

[[noreturn]] void abort_all_ranks(int status) {
  flush_output();
  MPI_Abort(MPI_COMM_WORLD, status);
  std::_Exit(status);
}

[[noreturn]] void fail_with_all_ranks(int status) {
  // This lets the message out, and whatever a rank has to add to it.
  MPI_Barrier(runtime_state.comm);
  if (mpi::size(runtime_state.comm) < mpi::size(MPI_COMM_WORLD)) abort_all_ranks(status);
  flush_output();
  MPI_Finalize();
  std::_Exit(status);
}

struct Uncaught {
  std::string message;
  bool is_out_of_memory = false;
};

Uncaught current_failure() {
  if (!std::current_exception()) return {"std::terminate was called."};
  try {
    throw;
  } catch (const std::exception& error) {
    if (detail::is_out_of_memory(error))
      return {fmt::format("Out of memory: {}", error.what()), true};
    return {error.what()};
  } catch (...) {
    return {"An exception that is no std::exception was not caught."};
  }
}

[[noreturn]] void report_uncaught_exception() {
  runtime_state.spare = std::vector<char>();
  flush_output();
  const FailureReport& report = detail::failure_report;
  const Uncaught failure = current_failure();
  if (detail::has_mpi_ended()) {
    fmt::print(stderr, "Error: {}\n", failure.message);
    std::_Exit(EXIT_FAILURE);
  }
  const int rank = mpi::rank(runtime_state.comm);
  const std::optional<int> first = roll_call(true);
  if (!first || first == rank) {
    if (failure.is_out_of_memory && report.out_of_memory_line)
      fmt::print(stderr, "{}\n", report.out_of_memory_line);
    else
      fmt::print(stderr, "Error{}: {}\n", first ? "" : fmt::format(" on rank {}", rank),
                 failure.message);
  }
  if (report.before_exit) report.before_exit();
  const int status = failure.is_out_of_memory ? report.out_of_memory_status : EXIT_FAILURE;
  if (!first) abort_all_ranks(status);
  fail_with_all_ranks(status);
}

void end_at_exit(int status, void* /*unused*/) {
  if (status != EXIT_SUCCESS) abort_all_ranks(EXIT_FAILURE);
  runtime_state.end();
}

}  // namespace

Runtime::Runtime(int& argc, char**& argv, MPI_Comm comm) {
  if (runtime_state.comm != MPI_COMM_NULL)
    throw UsageError("A sumac::Runtime already exists. Create one only, at the top of main.");
  if (detail::has_mpi_ended())
    throw UsageError("MPI cannot start twice. Create one sumac::Runtime, at the top of main.");
  int has_mpi_started = 0;
  MPI_Initialized(&has_mpi_started);
  owns_mpi_ = has_mpi_started == 0;
  if (owns_mpi_) {
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    if (detail::after_mpi_has_started) detail::after_mpi_has_started();
  }
  is_root_ = mpi::rank(comm) == 0;

  MPI_Comm_dup(comm, &runtime_state.comm);
  runtime_state.exceptions_at_start = std::uncaught_exceptions();
  runtime_state.spare.reserve(std::size_t{1} << 22);
  runtime_state.previous_handler = std::set_terminate(report_uncaught_exception);

  // Kokkos deals a node's GPUs to its ranks in turn, unless the user's options say otherwise.
  owns_kokkos_ = !Kokkos::is_initialized();
  if (owns_kokkos_) Kokkos::initialize(argc, argv);
  log_ = std::make_unique<detail::LogRequest>(argc, argv, runtime_state.comm);
}

Runtime::~Runtime() {
  if (detail::has_mpi_ended()) {
    if (is_root_ && log_->is_wanted())
      fmt::print(stderr, "Warning: the log is lost, since MPI ended before the sumac::Runtime.\n");
    std::set_terminate(runtime_state.previous_handler);
    runtime_state.comm = MPI_COMM_NULL;
    log_.reset();
    if (owns_kokkos_) Kokkos::finalize();
    return;
  }

  const bool unwinding = std::uncaught_exceptions() > runtime_state.exceptions_at_start;
  const bool all_came = roll_call(false).has_value();
  std::set_terminate(runtime_state.previous_handler);
  if (!all_came && (unwinding || detail::has_failed_alone)) {
    log_.reset();
    if (owns_kokkos_) Kokkos::finalize();
    // Only the caller's handler can print the message, so the abort has to come after it.
    if (owns_mpi_) std::atexit([] { abort_all_ranks(EXIT_FAILURE); });
    return;
  }

  runtime_state.end = [unwinding, owns_kokkos = owns_kokkos_, owns_mpi = owns_mpi_,
                       log = std::shared_ptr<detail::LogRequest>(std::move(log_))]() mutable {
    if (await_roll_call(Clock::time_point::max()) != nobody) fail_with_all_ranks(EXIT_FAILURE);
    if (all_are_well(!unwinding)) log->report();
    log.reset();
    if (owns_kokkos) Kokkos::finalize();
    MPI_Comm_free(&runtime_state.comm);
    if (owns_mpi) MPI_Finalize();
  };
  if (all_came || !owns_mpi_ || !owns_kokkos_)
    runtime_state.end();
  else
    on_exit(end_at_exit, nullptr);
}

}  // namespace sumac
