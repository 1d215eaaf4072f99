#include "run/files.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/exchange.h"
#include "base/paths.h"
#include "base/shared_file.h"
#include "early_end.h"
#include "io/series_files.h"

namespace sumac::cli {

namespace fs = std::filesystem;

namespace {

/// Makes a folder beside the main output, under the first name that is free. So it takes nothing
/// from an earlier run, or from one that runs at the same time.
fs::path make_partial_folder(const OutputPaths& paths) {
  const fs::path& output = paths.picture.empty() ? paths.report : paths.picture;
  const fs::path beside = paths.has_series() ? output : detail::follow_links(output);
  const std::string stem = output.stem();
  const std::size_t first_visible = std::min(stem.find_first_not_of('.'), stem.size());
  const std::string name = first_visible < stem.size() ? stem.substr(first_visible) : "results";
  for (int attempt = 1;; ++attempt) {
    fs::path folder = beside.parent_path() / (name + ".partial");
    if (attempt > 1) folder += fmt::format("-{}", attempt);
    if (detail::resolved(folder) == detail::resolved(paths.report)) continue;
    std::error_code error;
    if (fs::create_directory(folder, error)) return folder;
    if (error && error != std::errc::file_exists) detail::refuse_to_write(output, error.message());
  }
}

}  // namespace

std::string Files::start_picture() {
  make_folder();
  return kept_picture();
}

void Files::add_picture() { mention(kept_picture()); }

std::string Files::start_series() {
  make_folder();
  return kept_series();
}

void Files::add_frame(double time) {
  frame_times_.push_back(time);
  if (frame_times_.size() == 1) mention(kept_series());
}

void Files::add_report(const std::string& report) {
  if (paths_.report.empty()) return;
  make_folder();
  detail::SharedFile file(kept_report(), comm_);
  file.append_once(report);
  file.commit();
  mention(kept_report());
}

std::vector<std::string> Files::publish() {
  std::vector<std::string> written;
  if (wants_picture()) written.push_back(paths_.picture);
  if (!paths_.report.empty()) written.push_back(paths_.report);
  mpi::fail_together(comm_, [&] {
    if (mpi::rank(comm_) != 0 || written.empty()) return;
    // A path may have gone bad during the run. That must show before any earlier result is gone.
    for (const std::string& path : written) const detail::SharedFile trial(path, MPI_COMM_SELF);
    for (std::size_t i = 0; i < frame_times_.size(); ++i)
      detail::writable_target(detail::frame_path(paths_.picture, i));

    const SignalsHeld held;
    set_kept_folder(folder_, folder_);
    if (wants_series())
      publish_series();
    else if (wants_picture())
      detail::move_file(kept_picture(), paths_.picture);
    if (!paths_.report.empty()) detail::move_file(kept_report(), paths_.report);
    std::error_code ignored;
    for (const std::string& file : mentioned_) fs::remove(file, ignored);
    fs::remove(folder_, ignored);
    set_kept_folder("", "");
  });
  return written;
}

void Files::make_folder() {
  if (!folder_.empty()) return;
  std::string folder;
  mpi::fail_together(comm_, [&] {
    if (mpi::rank(comm_) != 0) return;
    const SignalsHeld held;
    folder = make_partial_folder(paths_);
    set_kept_folder(folder, folder);
  });
  detail::broadcast(comm_, folder);
  folder_ = folder;
}

void Files::mention(const fs::path& file) {
  if (std::find(mentioned_.begin(), mentioned_.end(), file.string()) != mentioned_.end()) return;
  mentioned_.push_back(file);
  set_kept_folder(folder_, fmt::format("{}", fmt::join(mentioned_, " and ")));
}

void Files::publish_series() const {
  std::string entries;
  for (std::size_t i = 0; i < frame_times_.size(); ++i) {
    detail::move_file(detail::frame_path(kept_series(), i), detail::frame_path(paths_.picture, i));
    entries += detail::list_entry(paths_.picture, i, frame_times_[i]);
  }
  detail::replace_list(paths_.picture, entries, frame_times_.size());
}

fs::path Files::kept_picture() const { return kept_series().replace_extension(".vtu"); }

}  // namespace sumac::cli
