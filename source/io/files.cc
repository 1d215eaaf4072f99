#include "sumac/io/files.h"

#include <fmt/format.h>

#include <algorithm>

#include "../base/exchange.h"
#include "../base/paths.h"
#include "../base/shared_file.h"
#include "file_claims.h"
#include "on_root.h"
#include "series_files.h"
#include "stale_drafts.h"
#include "sumac/base/error.h"

namespace sumac {

namespace fs = std::filesystem;

namespace {

using detail::do_on_root;

struct StagedOutput {
  fs::path path;
  /// The file's name in the staging folder.
  std::string name;
  bool is_series = false;
  bool is_staged = false;

  bool takes_name_of(const StagedOutput& other) const {
    return name == other.name || (is_series && detail::is_frame_name(name, other.name));
  }
};

}  // namespace

std::string read_text(const std::string& path, MPI_Comm comm) {
  std::string contents;
  do_on_root(comm, [&] { contents = detail::read_file(path); });
  detail::broadcast(comm, contents);
  return contents;
}

void write_text(const std::string& path, const std::string& text, MPI_Comm comm) {
  detail::SharedFile file(path, comm);
  file.append_once(text);
  file.commit();
}

/// The implementation of `StagedFiles`, which only rank 0 runs.
class StagedFiles::OnRoot {
 public:
  void add_input(const fs::path& path, const std::string& purpose) {
    claims_.add_input(path, purpose);
  }

  void add_output(StagedOutput output, const std::string& purpose) {
    claims_.add_output(output.path, purpose);
    if (output.is_series) claims_.add_frames(output.path, purpose);
    const std::string name = fs::path(output.name).filename();
    const auto clashes = [&](const StagedOutput& other) {
      return other.takes_name_of(output) || output.takes_name_of(other);
    };
    output.name = name;
    for (int number = 2; std::any_of(outputs_.begin(), outputs_.end(), clashes); ++number)
      output.name = fmt::format("{}-{}", number, name);
    outputs_.push_back(output);
  }

  void take_over(const fs::path& folder) {
    if (!folder_.empty()) throw UsageError("StagedFiles: call take_over before stage.");
    claims_.add_folder(folder, "the folder of unfinished results");
    own_folder_ = folder;
    for (const StagedOutput& output : outputs_)
      (output.is_series ? detail::remove_drafts_of_series : detail::remove_drafts_of)(output.path);
  }

  fs::path stage(const fs::path& path) {
    for (StagedOutput& output : outputs_) {
      if (output.path != path) continue;
      if (folder_.empty()) folder_ = own_folder_.empty() ? make_new_folder() : make_own_folder();
      output.is_staged = true;
      return folder_ / output.name;
    }
    throw UsageError(
        fmt::format("{} cannot be staged. Call add_output or add_series first.", path.string()));
  }

  void publish() {
    if (folder_.empty()) return;
    // A path may have gone bad during the run. That must show before any earlier result is gone.
    for (const StagedOutput& output : outputs_)
      if (output.is_staged) check(output);
    for (StagedOutput& output : outputs_) {
      if (!output.is_staged) continue;
      (output.is_series ? detail::move_series : detail::move_file)(folder_ / output.name,
                                                                   output.path);
      output.is_staged = false;
    }
    std::error_code is_not_empty;
    fs::remove(std::exchange(folder_, {}), is_not_empty);
  }

 private:
  /// Makes the folder of `take_over`, and clears it of what an earlier run has staged, and of
  /// nothing else.
  fs::path make_own_folder() const {
    std::error_code error;
    fs::create_directory(own_folder_, error);
    if (error) detail::refuse_to_write(own_folder_, error.message());
    for (const StagedOutput& output : outputs_) {
      const fs::path staged = own_folder_ / output.name;
      detail::remove_drafts_of(staged);
      fs::remove(staged, error);
    }
    return own_folder_;
  }

  /// Makes a staging folder under the first name that is free. So it takes nothing from an earlier
  /// run, or from one that runs at the same time.
  fs::path make_new_folder() const {
    const auto series = std::find_if(outputs_.begin(), outputs_.end(),
                                     [](const StagedOutput& output) { return output.is_series; });
    const bool has_series = series != outputs_.end();
    const fs::path& output = has_series ? series->path : outputs_.front().path;
    const fs::path beside = has_series ? output : detail::follow_links(output);
    const std::string stem = output.stem();
    const std::size_t first_visible = stem.find_first_not_of('.');
    const std::string name = first_visible < stem.size() ? stem.substr(first_visible) : "results";
    for (int attempt = 1;; ++attempt) {
      fs::path folder = beside.parent_path() / (name + ".partial");
      if (attempt > 1) folder += fmt::format("-{}", attempt);
      if (claims_.has(folder)) continue;
      std::error_code error;
      if (fs::create_directory(folder, error)) return folder;
      if (error && error != std::errc::file_exists)
        detail::refuse_to_write(output, error.message());
    }
  }

  void check(const StagedOutput& output) const {
    const fs::path staged = folder_ / output.name;
    if (std::error_code ignored; !fs::exists(staged, ignored))
      detail::refuse_to_write(output.path, fmt::format("There is no {}", staged.string()));
    const detail::SharedFile trial(output.path, MPI_COMM_SELF);
    const std::size_t n_frames = output.is_series ? detail::listed_times(staged).size() : 0;
    for (std::size_t i = 0; i < n_frames; ++i)
      detail::writable_target(detail::frame_path(output.path, i));
  }

  detail::FileClaims claims_;
  std::vector<StagedOutput> outputs_;
  fs::path folder_;
  /// The staging folder that `take_over` has named, if any.
  fs::path own_folder_;
};

StagedFiles::StagedFiles(MPI_Comm comm) : comm_(comm), on_root_(std::make_unique<OnRoot>()) {}

StagedFiles::~StagedFiles() = default;

void StagedFiles::add_input(const std::string& path, const std::string& purpose) {
  do_on_root(comm_, [&] { on_root_->add_input(path, purpose); });
}

void StagedFiles::add_output(const std::string& path, const std::string& purpose,
                             const std::string& staged_name) {
  do_on_root(comm_, [&] {
    on_root_->add_output({path, staged_name.empty() ? path : staged_name}, purpose);
  });
}

void StagedFiles::add_series(const std::string& path, const std::string& purpose) {
  do_on_root(comm_, [&] { on_root_->add_output({path, path, /*is_series=*/true}, purpose); });
}

void StagedFiles::take_over(const std::string& folder) {
  do_on_root(comm_, [&] { on_root_->take_over(folder); });
}

std::string StagedFiles::stage(const std::string& path) {
  std::string staged;
  do_on_root(comm_, [&] { staged = on_root_->stage(path); });
  detail::broadcast(comm_, staged);
  return staged;
}

void StagedFiles::publish() {
  do_on_root(comm_, [&] { on_root_->publish(); });
}

}  // namespace sumac
