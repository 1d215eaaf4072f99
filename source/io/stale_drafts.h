#pragma once

// Removes the drafts that killed runs have left. Nothing here is collective, and nothing fails.

#include <filesystem>
#include <functional>
#include <string>

namespace sumac::detail {

/// Removes the drafts in `folder` of the files whose names are selected.
void remove_drafts(const std::filesystem::path& folder,
                   const std::function<bool(const std::string& name)>& is_selected);

/// Removes the drafts of one file, or of what it links to.
void remove_drafts_of(const std::filesystem::path& path);

}  // namespace sumac::detail
