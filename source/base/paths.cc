#include "paths.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "sumac/base/error.h"
#include "sumac/base/shutdown.h"

namespace sumac::detail {

namespace fs = std::filesystem;

void refuse_to_write(const fs::path& path, const std::string& reason) {
  throw InputError(fmt::format("Cannot write {}: {}.", path.string(), reason));
}

fs::path follow_links(fs::path path) {
  // The limit ends a loop of links, which then fails to open.
  constexpr int max_links = 40;
  for (int i = 0; i < max_links; ++i) {
    std::error_code is_no_link;
    const fs::path target = fs::read_symlink(path, is_no_link);
    if (is_no_link) break;
    path = path.parent_path() / target;
  }
  return path;
}

fs::path resolved(const fs::path& path) {
  std::error_code error;
  const fs::path canonical = fs::weakly_canonical(fs::absolute(follow_links(path), error), error);
  return error ? path : canonical;
}

fs::path writable_target(const fs::path& path) {
  if (path.empty()) throw InputError("Cannot write a file without a name.");
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (!status_known(status)) refuse_to_write(path, error.message());
  if (exists(status) && !is_regular_file(status)) refuse_to_write(path, "It is not a regular file");
  // Renaming would get past the permissions of the file itself.
  if (exists(status) && access(path.c_str(), W_OK) != 0)
    refuse_to_write(path, std::strerror(errno));
  return follow_links(path);
}

std::string draft_name(const fs::path& target) {
  return fmt::format("{}.{}.part", target.string(), getpid());
}

void move_file(const fs::path& from, const fs::path& to) {
  const fs::path target = writable_target(to);
  std::error_code error;
  fs::rename(from, target, error);
  if (error == std::errc::cross_device_link) {
    const fs::path draft = draft_name(target);
    if (fs::copy_file(from, draft, fs::copy_options::overwrite_existing, error))
      fs::rename(draft, target, error);
    std::error_code ignored;
    fs::remove(error ? draft : from, ignored);
  }
  if (error) refuse_to_write(to, error.message());
}

void PendingProfile::require_distinct_from(const fs::path& other) {
  if (!path.empty() && resolved(path) == resolved(other))
    throw InputError(fmt::format(
        "SUMAC_PROFILE names {}, which the run needs for something else. Choose another name.",
        std::exchange(path, {})));
}

PendingProfile& pending_profile() {
  // The object is never destroyed, since a Runtime may end while the program exits.
  static auto* const profile = new PendingProfile;
  return *profile;
}

}  // namespace sumac::detail

void sumac::cancel_profile() { detail::pending_profile().path.clear(); }

bool sumac::profile_has_failed() { return detail::pending_profile().has_failed; }
