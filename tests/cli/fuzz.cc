#include "expression/expression.h"
#include "sumac/base/error.h"

/// Any bytes give either code that runs or an InputError.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    const auto expression = sumac::cli::parse_expression({data, data + size});
    [[maybe_unused]] const volatile double value = expression({0.3, -1.5, 0, 2, 0.7});
  } catch (const sumac::InputError&) {
  }
  return 0;
}
