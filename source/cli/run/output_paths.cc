#include "run/output_paths.h"

namespace sumac::cli {

namespace fs = std::filesystem;

namespace {

void add_file(StagedFiles& files, const Setting& setting, const std::string& purpose,
              const std::string& staged_name) {
  const std::string path = setting.path();
  setting.blame([&] { files.add_output(path, purpose, staged_name); });
}

/// Adds a CSV file. In the folder of unfinished results, its extension keeps it apart from the
/// pictures and the report.
void add_table(StagedFiles& files, const Setting& setting, const std::string& purpose) {
  add_file(files, setting, purpose, fs::path(setting.path()).filename().replace_extension(".csv"));
}

/// One file may be both resumed and written.
void add_checkpoints(StagedFiles& files, const CheckpointInput& input) {
  std::error_code ignored;
  if (input.resume) {
    const std::string path = input.resume->path();
    if (!fs::exists(path, ignored))
      input.resume->refuse("There is no such file. To start from the beginning, remove this key.");
    if (!input.file || fs::canonical(path, ignored) != fs::canonical(input.file->path(), ignored))
      input.resume->blame([&] { files.add_input(path, "the checkpoint to resume from"); });
  }
  if (input.file) add_file(files, *input.file, "the checkpoint", "checkpoint");
}

}  // namespace

fs::path picture_path(const Problem& problem) {
  const auto& filename = problem.output.filename;
  if (!filename) return {};
  fs::path picture = filename->path();
  if (!picture.has_filename()) filename->refuse("This is a folder. Add a file name.");
  const bool is_series = picture.extension() == ".pvd";
  if (is_series && !problem.time)
    filename->refuse("A PVD file needs a [time] section. Write a .vtu file.");
  if (!is_series && picture.extension() != ".vtu") picture += problem.time ? ".pvd" : ".vtu";
  return picture;
}

void add_paths(const Problem& problem, StagedFiles& files) {
  files.add_input(problem.path, "the problem file");
  if (problem.mesh.shape == MeshInput::from_file) {
    const std::string mesh = problem.mesh.source.path();
    problem.mesh.source.blame([&] { files.add_input(mesh, "the mesh"); });
  }
  const OutputInput& output = problem.output;
  const fs::path picture = picture_path(problem);
  if (output.filename && picture.extension() == ".vtu")
    output.filename->blame([&] { files.add_output(picture, "the picture"); });
  if (output.report) add_file(files, *output.report, "the report", "report.json");
  if (output.history) add_table(files, *output.history, "the history");
  for (const LineInput& line : output.lines)
    add_table(files, line.file, "the file of " + line.section.title());
  add_checkpoints(files, problem.checkpoint);
  // A series comes last, so that its refusal names the file that has the name of a frame.
  if (output.filename && picture.extension() == ".pvd")
    output.filename->blame([&] { files.add_series(picture, "the picture"); });
  // All runs that write one checkpoint are one job, so they share a folder.
  if (const auto& checkpoint = problem.checkpoint.file)
    checkpoint->blame([&] { files.take_over(checkpoint->path() + ".staging"); });
}

}  // namespace sumac::cli
