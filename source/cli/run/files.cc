#include "run/files.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "early_end.h"
#include "run/disk.h"
#include "sumac/base/error.h"
#include "sumac/base/mpi.h"

namespace sumac::cli {

namespace fs = std::filesystem;

namespace {

void broadcast_text(MPI_Comm comm, std::string& text) {
  int size = static_cast<int>(text.size());
  MPI_Bcast(&size, 1, MPI_INT, 0, comm);
  text.resize(size);
  MPI_Bcast(text.data(), size, MPI_CHAR, 0, comm);
}

std::ptrdiff_t count_files(const fs::path& folder) {
  std::error_code ignored;
  return std::distance(fs::directory_iterator(folder, ignored), {});
}

}  // namespace

Files::Files(const Problem& problem, MPI_Comm comm)
    : problem_(problem), comm_(comm), picture_(picture_path(problem)) {
  on_first_rank(comm, [&] { add_paths(problem, on_root_); });
}

// The cycles before the last have a picture in place of a series.
std::string Files::start_picture() { return fs::path(stage(picture_)).replace_extension(".vtu"); }

void Files::add_picture() { mention(start_picture()); }

std::string Files::start_series() {
  return records_in_place() ? picture_.string() : stage(picture_);
}

void Files::add_frame() {
  if (!records_in_place()) mention(start_series());
}

std::string Files::start_history() {
  const std::string path = problem_.output.history.value().path();
  return records_in_place() ? path : stage(path);
}

void Files::add_history() {
  if (!records_in_place()) mention(start_history());
}

void Files::add_line(const LineInput& line, const std::string& table) {
  add_text(line.file.path(), table);
}

void Files::add_report(const std::string& report) {
  if (problem_.output.report) add_text(problem_.output.report->path(), report);
}

std::vector<std::string> Files::publish() {
  if (!staged_.empty()) on_first_rank(comm_, [&] { publish_on_root(); });
  std::vector<std::string> written;
  if (wants_picture()) written.push_back(picture_);
  const OutputInput& output = problem_.output;
  if (output.report) written.push_back(output.report->path());
  if (output.history) written.push_back(output.history->path());
  for (const LineInput& line : output.lines) written.push_back(line.file.path());
  if (problem_.checkpoint.file) written.push_back(problem_.checkpoint.file->path());
  return written;
}

void Files::add_text(const std::string& path, const std::string& text) {
  const std::string staged = stage(path);
  write_text(staged, text, comm_);
  mention(staged);
}

std::string Files::stage(const std::string& path) {
  if (const auto known = staged_.find(path); known != staged_.end()) return known->second;
  std::string staged;
  on_first_rank(comm_, [&] {
    const SignalsHeld held;
    staged = on_root_.stage(path);
    const std::string folder = fs::path(staged).parent_path();
    if (folder_.empty()) set_kept_folder(folder, folder);
  });
  broadcast_text(comm_, staged);
  folder_ = fs::path(staged).parent_path();
  return staged_[path] = staged;
}

void Files::mention(const std::string& file) {
  if (std::find(mentioned_.begin(), mentioned_.end(), file) != mentioned_.end()) return;
  mentioned_.push_back(file);
  set_kept_folder(folder_, fmt::format("{}", fmt::join(mentioned_, " and ")));
}

void Files::publish_on_root() {
  const SignalsHeld held;
  const auto n_files = count_files(folder_);
  try {
    on_root_.publish();
  } catch (const InputError&) {
    // The files that were mentioned may be among those that have moved.
    if (count_files(folder_) != n_files) set_kept_folder(folder_, folder_);
    throw;
  }
  // Only the picture of an earlier cycle can be left.
  std::error_code ignored;
  for (const std::string& file : mentioned_) fs::remove(file, ignored);
  fs::remove(folder_, ignored);
  set_kept_folder("", "");
}

}  // namespace sumac::cli
