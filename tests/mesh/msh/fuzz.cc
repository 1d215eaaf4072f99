#include "mesh/msh/measures.h"
#include "sumac/base/error.h"

/// Any bytes give either a sound mesh or an InputError.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    sumac::testing::check_and_measure(sumac::detail::parse_msh({data, data + size}, "fuzz.msh"));
  } catch (const sumac::InputError&) {
  }
  return 0;
}
