#include "log_request.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <utility>

#include "paths.h"
#include "shared_file.h"
#include "sumac/base/error.h"
#include "sumac/base/mpi.h"

namespace sumac::detail {
namespace {

/// Removes `-name` and `--name`, and returns whether either was there.
bool take_flag(int& argc, char** argv, const std::string& name) {
  if (argc < 2) return false;
  char** const end = argv + argc;
  char** const new_end = std::remove_if(argv + 1, end, [&](const std::string& argument) {
    return argument == "-" + name || argument == "--" + name;
  });
  std::fill(new_end, end, nullptr);
  argc = new_end - argv;
  return new_end != end;
}

}  // namespace

LogRequest::LogRequest(int& argc, char** argv, MPI_Comm comm) : comm_(comm) {
  const char* variable = std::getenv("SUMAC_PROFILE");
  const std::string path = variable ? variable : "";
  std::array<int, 3> wishes{take_flag(argc, argv, "log_view"),
                            take_flag(argc, argv, "log_view_gpu_time"), !path.empty()};
  MPI_Bcast(wishes.data(), wishes.size(), MPI_INT, 0, comm);
  const auto [view, gpu_time, profile] = wishes;
  wants_table_ = view || gpu_time;
  wants_profile_ = profile;
  try {
    // Refuses a bad path now, and not after the work.
    if (wants_profile_) const SharedFile trial(path, comm);
  } catch (const InputError& error) {
    throw InputError(fmt::format("SUMAC_PROFILE: {}", error.what()));
  }
  if (mpi::rank(comm) == 0) pending_profile().path = path;
  if (wants_table_ || wants_profile_) log_.emplace(LogOptions{gpu_time != 0, wants_profile_});
}

void LogRequest::report() const {
  const std::string table = wants_table_ ? log_->table(comm_) : "";
  std::cout << table << std::flush;
  if (!wants_profile_) return;
  const std::string profile = log_->json(comm_);
  const std::string path = std::exchange(pending_profile().path, {});
  if (path.empty()) return;
  try {
    SharedFile file(path, MPI_COMM_SELF);
    file.append_once(profile);
    file.commit();
  } catch (const InputError& error) {
    pending_profile().has_failed = true;
    fmt::print(stderr, "Error: SUMAC_PROFILE: {}\n", error.what());
  }
}

}  // namespace sumac::detail
