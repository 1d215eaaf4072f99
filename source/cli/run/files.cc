#include "run/files.h"

#include <fmt/core.h>
#include <unistd.h>

#include <set>

#include "base/shared_file.h"
#include "sumac/base/error.h"

namespace sumac::cli {

namespace fs = std::filesystem;

Files::Files(const Problem& problem, MPI_Comm comm) : comm_(comm) {
  std::vector<fs::path> taken{problem.path, problem.mesh.source.path()};
  const auto claim = [&](const Setting& setting, const fs::path& path) {
    try {
      const detail::SharedFile trial(path, comm);
    } catch (const InputError& error) {
      setting.refuse(error.what());
    }
    on_root([&] {
      for (const fs::path& other : taken)
        if (fs::weakly_canonical(fs::absolute(path)) == fs::weakly_canonical(fs::absolute(other)))
          setting.refuse("The run needs this file for something else. Choose another name.");
    });
    taken.push_back(path);
  };

  if (const auto& filename = problem.output.filename) {
    picture_ = filename->path();
    if (!picture_.has_filename()) filename->refuse("This is a folder. Add a file name.");
    if (picture_.extension() == ".pvd" && !problem.time)
      filename->refuse("A PVD file needs a [time] section. Write a .vtu file.");
    if (picture_.extension() != ".pvd" && picture_.extension() != ".vtu")
      picture_ += problem.time ? ".pvd" : ".vtu";
    claim(*filename, picture_);
    drafts_ = picture_.parent_path() / fmt::format(".sumac-{}.part", getpid());
  }
  if (const auto& report = problem.output.report) claim(*report, report_ = report->path());
}

Files::~Files() {
  std::error_code ignored;
  if (wants_picture() && mpi::rank(comm_) == 0) fs::remove_all(drafts_, ignored);
}

std::string Files::start_draft() {
  on_root([&] {
    fs::remove_all(drafts_);
    fs::create_directory(drafts_);
  });
  return drafts_ / picture_.filename();
}

std::vector<std::string> Files::publish(const std::string& report) {
  std::vector<std::string> written;
  std::optional<detail::SharedFile> report_file;
  if (!report_.empty()) report_file.emplace(report_, comm_).append_once(report);
  if (wants_picture()) {
    on_root([&] {
      // A PVD file comes after those that it lists.
      const fs::path last = drafts_ / picture_.filename();
      for (const fs::path& draft : std::set<fs::path>(fs::directory_iterator(drafts_), {}))
        if (draft != last) fs::rename(draft, picture_.parent_path() / draft.filename());
      fs::rename(last, picture_);
    });
    written.push_back(picture_);
  }
  if (report_file) {
    report_file->commit();
    written.push_back(report_);
  }
  return written;
}

void Files::on_root(const std::function<void()>& work) const {
  mpi::fail_together(comm_, [&] {
    try {
      if (mpi::rank(comm_) == 0) work();
    } catch (const fs::filesystem_error& error) {
      throw InputError(
          fmt::format("Cannot write {}: {}.", error.path1().string(), error.code().message()));
    }
  });
}

}  // namespace sumac::cli
