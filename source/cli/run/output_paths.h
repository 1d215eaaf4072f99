#pragma once

#include <filesystem>

#include "problem/problem.h"
#include "sumac/io/files.h"

namespace sumac::cli {

/// The VTU or PVD file that a problem asks for, or an empty path.
std::filesystem::path picture_path(const Problem& problem);

/// Adds all inputs and outputs of a problem. Refuses a file or a frame that cannot be written, or
/// that would replace an input, another output or the profile.
void add_paths(const Problem& problem, StagedFiles& files);

}  // namespace sumac::cli
