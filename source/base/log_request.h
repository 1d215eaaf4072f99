#pragma once

#include <optional>

#include "sumac/base/log.h"

namespace sumac::detail {

/// What the command line and the environment of rank 0 ask of the log.
class LogRequest {
 public:
  /// Collective. Takes its options out of `argv`, and starts a log if one is wanted.
  LogRequest(int& argc, char** argv, MPI_Comm comm);

  bool is_wanted() const { return log_.has_value(); }

  /// Collective. Prints the table and writes the profile, as far as they are wanted.
  void report() const;

 private:
  MPI_Comm comm_;
  bool wants_table_ = false;
  bool wants_profile_ = false;
  std::optional<Log> log_;
};

}  // namespace sumac::detail
