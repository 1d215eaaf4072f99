#include "run/output_paths.h"

#include <fmt/core.h>

#include <map>

#include "base/paths.h"
#include "base/shared_file.h"
#include "io/series_files.h"
#include "sumac/base/error.h"

namespace sumac::cli {

namespace fs = std::filesystem;

namespace {

/// The files of a run, so that none serves two purposes.
class Claims {
 public:
  void add(const fs::path& path, const char* purpose) {
    const auto [claim, is_new] = purposes_.emplace(detail::resolved(path), purpose);
    if (!is_new) refuse(path, claim->second);
  }

  void add_output(const fs::path& path, const char* purpose) {
    const detail::SharedFile trial(path, MPI_COMM_SELF);
    add(path, purpose);
  }

  /// The number of frames is not known yet, so this claims all names of their form.
  void add_frames(const fs::path& list) {
    const fs::path folder = list.has_parent_path() ? list.parent_path() : ".";
    const fs::path place = detail::resolved(folder / ".") / "";
    for (const auto& [path, purpose] : purposes_)
      if (path.parent_path() / "" == place && detail::is_frame_name(list, path.filename()))
        refuse(list.parent_path() / path.filename(), purpose);

    const detail::SharedFile trial(detail::frame_path(list, 0), MPI_COMM_SELF);
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
      if (!detail::is_frame_name(list, entry.path().filename())) continue;
      const fs::path frame = list.parent_path() / entry.path().filename();
      detail::writable_target(frame);
      if (!entry.is_symlink()) continue;
      add_output(frame, "another frame");
      const fs::path target = detail::resolved(frame);
      if (target.parent_path() / "" == place && detail::is_frame_name(list, target.filename()))
        refuse(frame, "another frame");
    }
  }

 private:
  [[noreturn]] static void refuse(const fs::path& path, const char* purpose) {
    throw InputError(
        fmt::format("The run needs {} for something else: it is {}. Choose another name.",
                    path.string(), purpose));
  }

  std::map<fs::path, const char*> purposes_;
};

template <class Check>
void blame(const Setting& setting, const Check& check) {
  try {
    check();
  } catch (const InputError& error) {
    setting.refuse(error.what());
  }
}

}  // namespace

OutputPaths::OutputPaths(const Problem& problem, MPI_Comm comm) {
  const auto& filename = problem.output.filename;
  if (filename) {
    picture = filename->path();
    if (!picture.has_filename()) filename->refuse("This is a folder. Add a file name.");
    if (has_series() && !problem.time)
      filename->refuse("A PVD file needs a [time] section. Write a .vtu file.");
    if (!has_series() && picture.extension() != ".vtu") picture += problem.time ? ".pvd" : ".vtu";
  }
  if (problem.output.report) report = problem.output.report->path();

  mpi::fail_together(comm, [&] {
    if (mpi::rank(comm) != 0) return;
    Claims claims;
    claims.add(problem.path, "the problem file");
    if (problem.mesh.shape == MeshInput::from_file) {
      const std::string mesh = problem.mesh.source.path();
      detail::pending_profile().keep_off(mesh);
      blame(problem.mesh.source, [&] { claims.add(mesh, "the mesh"); });
    }
    if (const std::string& profile = detail::pending_profile().path; !profile.empty())
      claims.add(profile, "the file of SUMAC_PROFILE");
    if (filename) blame(*filename, [&] { claims.add_output(picture, "the picture"); });
    if (const auto& setting = problem.output.report)
      blame(*setting, [&] { claims.add_output(report, "the report"); });
    if (filename && has_series()) blame(*filename, [&] { claims.add_frames(picture); });
  });
}

}  // namespace sumac::cli
