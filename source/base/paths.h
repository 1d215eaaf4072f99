#pragma once

// Which file a path stands for, and whether it may be replaced. Nothing here is collective.

#include <filesystem>
#include <string>

namespace sumac::detail {

/// Throws an InputError that names the path and the reason.
[[noreturn]] void refuse_to_write(const std::filesystem::path& path, const std::string& reason);

/// The file that a chain of symbolic links ends at, which need not exist yet.
std::filesystem::path follow_links(std::filesystem::path path);

/// One spelling for all paths that lead to the same place.
std::filesystem::path resolved(const std::filesystem::path& path);

/// The file that writing to `path` replaces or creates. Throws an InputError if something is there
/// that must not be replaced.
std::filesystem::path writable_target(const std::filesystem::path& path);

/// The name of a file while it is written.
std::string draft_name(const std::filesystem::path& target);

/// Puts a file in the place of `to`, or of what that links to, even on another file system.
void move_file(const std::filesystem::path& from, const std::filesystem::path& to);

/// The file that the `Runtime` will write at its end, as `SUMAC_PROFILE` asks.
struct PendingProfile {
  /// The path is set on rank 0 only. Clearing it cancels the profile.
  std::string path;
  bool has_failed = false;

  /// Cancels the profile and throws an InputError, if it would replace `other`.
  void require_distinct_from(const std::filesystem::path& other);
};

PendingProfile& pending_profile();

}  // namespace sumac::detail
