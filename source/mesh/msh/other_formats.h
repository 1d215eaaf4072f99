#pragma once

#include <string>

#include "mesh/msh/scanner.h"

namespace sumac::detail::msh {

/// For a file that is no MSH: what it seems to be, and how to get one that is.
std::string advise_on_other_format(const Source& source);

}  // namespace sumac::detail::msh
