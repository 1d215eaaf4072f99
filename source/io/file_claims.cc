#include "file_claims.h"

#include <fmt/format.h>

#include "../base/paths.h"
#include "../base/shared_file.h"
#include "series_files.h"
#include "sumac/base/error.h"

namespace sumac::detail {

namespace fs = std::filesystem;

namespace {

[[noreturn]] void refuse_claim(const fs::path& path, const std::string& purpose) {
  throw InputError(
      fmt::format("The run needs {} for something else: it is {}. Choose another name.",
                  path.string(), purpose));
}

fs::path folder_of(const fs::path& file) {
  return file.has_parent_path() ? file.parent_path() : ".";
}

bool may_be_frame_of(const fs::path& list, const fs::path& resolved_path) {
  return resolved_path.parent_path() / "" == resolved(folder_of(list) / ".") / "" &&
         is_frame_name(list, resolved_path.filename());
}

}  // namespace

void FileClaims::add_input(const fs::path& path, const std::string& purpose) {
  pending_profile().require_distinct_from(path);
  add(path, purpose);
}

void FileClaims::add_output(const fs::path& path, const std::string& purpose) {
  const SharedFile trial(path, MPI_COMM_SELF);
  add(path, purpose);
}

void FileClaims::add_frames(const fs::path& list, const std::string& purpose) {
  auto taken = purposes_;
  if (const std::string& profile = pending_profile().path; !profile.empty())
    taken.emplace(resolved(profile), "the file of SUMAC_PROFILE");
  for (const auto& [path, other_purpose] : taken)
    if (may_be_frame_of(list, path))
      refuse_claim(list.parent_path() / path.filename(), other_purpose);

  const SharedFile trial(frame_path(list, 0), MPI_COMM_SELF);
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_of(list), ignored)) {
    if (!is_frame_name(list, entry.path().filename())) continue;
    const fs::path frame = list.parent_path() / entry.path().filename();
    writable_target(frame);
    if (!entry.is_symlink()) continue;
    add_output(frame, "another frame");
    if (may_be_frame_of(list, resolved(frame))) refuse_claim(frame, "another frame");
  }
  series_.emplace_back(list, purpose);
}

void FileClaims::add_folder(const fs::path& folder, const std::string& purpose) {
  if (folder.empty()) throw InputError("Cannot write a folder without a name.");
  std::error_code ignored;
  if (const auto status = fs::symlink_status(folder, ignored);
      exists(status) && !is_directory(status))
    refuse_to_write(folder, "It is not a folder");
  const fs::path place = resolved(folder / ".") / "";
  for (const auto& [path, other_purpose] : purposes_)
    if (path.parent_path() / "" == place) refuse_claim(folder, "the folder of " + other_purpose);
  add(folder, purpose);
}

bool FileClaims::has(const fs::path& path) const { return purposes_.count(resolved(path)) > 0; }

void FileClaims::add(const fs::path& path, const std::string& purpose) {
  const fs::path place = resolved(path);
  for (const auto& [list, of_list] : series_)
    if (may_be_frame_of(list, place)) refuse_claim(path, "a frame of " + of_list);
  const auto [claim, is_new] = purposes_.emplace(place, purpose);
  if (!is_new) refuse_claim(path, claim->second);
}

}  // namespace sumac::detail
