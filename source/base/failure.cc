#include "failure.h"

#include <cstring>
#include <new>

namespace sumac::detail {

FailureReport failure_report;

// Kokkos throws a plain std::runtime_error, which has these words in all of its versions. So does
// the error that `fail_together` makes of a std::bad_alloc.
bool is_out_of_memory(const std::exception& error) {
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ||
         std::strstr(error.what(), "failed to allocate") != nullptr;
}

}  // namespace sumac::detail

void sumac::set_failure_report(const FailureReport& report) { detail::failure_report = report; }
