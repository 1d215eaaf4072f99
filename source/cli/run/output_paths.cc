#include "run/output_paths.h"

#include "sumac/base/error.h"

namespace sumac::cli {

namespace fs = std::filesystem;

namespace {

/// Runs `check`, and names the setting in the message of a refusal.
template <class Check>
void blame(const Setting& setting, const Check& check) {
  try {
    check();
  } catch (const InputError& error) {
    setting.refuse(error.what());
  }
}

void add_file(StagedFiles& files, const Setting& setting, const std::string& purpose,
              const std::string& staged_name) {
  const std::string path = setting.path();
  blame(setting, [&] { files.add_output(path, purpose, staged_name); });
}

/// In the folder, its ending keeps it apart from the pictures and the report.
void add_table(StagedFiles& files, const Setting& setting, const std::string& purpose) {
  add_file(files, setting, purpose, fs::path(setting.path()).filename().replace_extension(".csv"));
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

std::vector<const Setting*> table_settings(const Problem& problem) {
  std::vector<const Setting*> settings;
  if (problem.output.history) settings.push_back(&*problem.output.history);
  for (const LineInput& line : problem.output.lines) settings.push_back(&line.file);
  return settings;
}

void add_paths(const Problem& problem, StagedFiles& files) {
  files.add_input(problem.path, "the problem file");
  if (problem.mesh.shape == MeshInput::from_file) {
    const std::string mesh = problem.mesh.source.path();
    blame(problem.mesh.source, [&] { files.add_input(mesh, "the mesh"); });
  }
  const OutputInput& output = problem.output;
  const fs::path picture = picture_path(problem);
  if (output.filename && picture.extension() == ".vtu")
    blame(*output.filename, [&] { files.add_output(picture, "the picture"); });
  if (output.report) add_file(files, *output.report, "the report", "report.json");
  if (output.history) add_table(files, *output.history, "the history");
  for (const LineInput& line : output.lines)
    add_table(files, line.file, "the file of " + line.section.title());
  // A series comes last, so that its refusal names the file that has the name of a frame.
  if (output.filename && picture.extension() == ".pvd")
    blame(*output.filename, [&] { files.add_series(picture, "the picture"); });
}

}  // namespace sumac::cli
