#pragma once

#include "../base/shared_file.h"

namespace sumac::detail {

/// Appends the ranks' shares of an array in VTK's compressed format: a table of sizes, and then a
/// zlib stream for each block of the array. Each rank holds its compressed part in memory, since
/// its place in the file depends on the sizes of the lower ranks' parts. Collective.
void append_compressed(SharedFile& file, const ByteShare& share);

}  // namespace sumac::detail
