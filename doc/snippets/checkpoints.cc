// The manual's code on checkpoints.

#include <sumac/io/checkpoint.h>
#include <sumac/solvers/time_stepper.h>

#include <filesystem>

namespace checkpoints {

sumac::Mesh<3> first_or_saved_mesh() {
  std::optional<sumac::Checkpoint> checkpoint;
  if (std::filesystem::exists("run.h5")) checkpoint.emplace("run.h5");
  const auto mesh = checkpoint ? checkpoint->mesh<3>() : sumac::Mesh<3>::read("part.msh");

  return mesh;
}

void go_on(std::optional<sumac::Checkpoint>& checkpoint, const sumac::FunctionSpace<3>& space,
           sumac::Vector<double>& u, sumac::TimeStepper& stepper) {
  const sumac::Mesh<3>& mesh = space.mesh();

  int hours = 0;
  const std::vector<sumac::CheckpointItem> state{
      {"u", space, u}, {"stepper", space, stepper}, {"hours", hours}};
  if (checkpoint) checkpoint->load(mesh, state);
  checkpoint.reset();  // An open file keeps its room on the disk.
  while (hours < 24) {
    stepper.advance(u, 3600.0 * ++hours).require_success();
    sumac::save_checkpoint("run.h5", mesh, state);
  }
}

}  // namespace checkpoints
