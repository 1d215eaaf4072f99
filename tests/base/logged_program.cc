// Prints the arguments that the Runtime has left, and logs an event.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "sumac/base/log.h"
#include "sumac/base/runtime.h"

int main(int argc, char** argv) {
  const sumac::Runtime runtime(argc, argv);
  if (runtime.is_root()) fmt::print("Arguments: <{}>\n", fmt::join(argv + 1, argv + argc, " "));
  const sumac::LogEvent event("my event");
  sumac::log_flops(21);
}
