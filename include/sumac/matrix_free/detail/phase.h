#pragma once

#include <cstdint>

namespace sumac::detail {

/// When a color runs, relative to the ghost exchange.
enum class Phase : std::uint8_t { during_import, with_ghosts, during_compress };

}  // namespace sumac::detail
