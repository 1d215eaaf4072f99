#pragma once

#include <string>

#include "mesh/msh/scanner.h"

namespace sumac::detail::reader::msh {

/// For a file in no format that sumac reads: what it seems to be, and how to get one that is.
std::string advise_on_other_format(const SourceFile& source);

/// Why sumac does not take an element type of Gmsh, and the fix.
std::string advise_on_element_type(int code);

}  // namespace sumac::detail::reader::msh
