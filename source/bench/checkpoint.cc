#include "checkpoint.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <filesystem>
#include <optional>

#include "bench.h"
#include "harness.h"
#include "sumac/fields/interpolate.h"
#include "sumac/io/checkpoint.h"

namespace sumac::bench {
namespace {

struct CheckpointOptions {
  std::vector<int> degrees{2};
  std::vector<std::string> geometries{"cartesian"};
  double dofs = 1e7;
  std::string folder = ".";
  bool json = false;
};

/// A file that the ranks write and read in even shares, with nothing but the system's calls.
class PlainFile {
 public:
  PlainFile(std::string path, std::size_t n_bytes)
      : path_(std::move(path)), share_(n_bytes / mpi::size(MPI_COMM_WORLD), 'x') {}

  /// Writes the file and flushes it to the disk, as saving a checkpoint does.
  void write() {
    with_file(O_WRONLY | O_CREAT,
              [&](int file) { return transfer(file, pwrite) && fsync(file) == 0; });
  }
  void read() {
    with_file(O_RDONLY, [&](int file) { return transfer(file, pread); });
  }
  void drop_from_cache() const {
    with_file(O_RDONLY,
              [](int file) { return posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED) == 0; });
  }

 private:
  template <class Call>
  bool transfer(int file, Call call) {
    const std::size_t start = share_.size() * mpi::rank(MPI_COMM_WORLD);
    for (std::size_t done = 0; done < share_.size();) {
      const ssize_t count = call(file, &share_[done], share_.size() - done, start + done);
      if (count <= 0) return false;
      done += count;
    }
    return true;
  }

  void with_file(int flags, const std::function<bool(int)>& work) const {
    mpi::fail_together(MPI_COMM_WORLD, [&] {
      const int file = open(path_.c_str(), flags, 0666);
      if (file < 0 || !work(file) || close(file) != 0)
        throw InputError(fmt::format("Cannot use {}: {}.", path_, std::strerror(errno)));
    });
  }

  std::string path_;
  std::string share_;
};

double seconds_of(const std::function<void()>& work) {
  const Stopwatch stopwatch;
  work();
  return stopwatch.seconds();
}

/// The median of some runs, each of which follows an untimed `prepare` and returns its seconds.
double median_after(const std::function<void()>& prepare, const std::function<double()>& run) {
  std::array<double, 5> seconds{};
  for (double& one : seconds) {
    prepare();
    one = run();
  }
  std::sort(seconds.begin(), seconds.end());
  return seconds[seconds.size() / 2];
}

void measure_checkpoint(const std::string& path, const FunctionSpace<3>& space,
                        nlohmann::ordered_json& row) {
  const auto remove_file = [&] {
    if (mpi::rank(MPI_COMM_WORLD) == 0) std::filesystem::remove(path);
  };
  Vector<double> u(space.index_map());
  interpolate(
      space, [](const sumac::Point<3>& x) { return x[0] + x[1] * x[2]; }, u);
  const auto save = [&] { save_checkpoint(path, space.mesh(), {{"u", space, u}}); };
  row["save_seconds"] = median_after(remove_file, [&] { return seconds_of(save); });
  const std::size_t n_bytes = std::filesystem::file_size(path);
  row["bytes"] = n_bytes;

  // Opening the file, which verifies all of it, counts as loading. The mesh and the space do not.
  const auto load = [&] {
    std::optional<Checkpoint> file;
    std::optional<Mesh<3>> mesh;
    double seconds = seconds_of([&] { file.emplace(path); });
    row["mesh_seconds"] = seconds_of([&] { mesh = file.value().mesh<3>(); });
    const FunctionSpace<3> new_space(mesh.value(), space.degree());
    Vector<double> loaded(new_space.index_map());
    seconds += seconds_of([&] { file.value().load(new_space.mesh(), {{"u", new_space, loaded}}); });
    loaded.add(-1, u);
    row["difference"] = loaded.max_norm();
    return seconds;
  };
  PlainFile plain(path, n_bytes);
  const auto read = [&] { return seconds_of([&] { plain.read(); }); };
  const auto nothing = [] {};
  const auto drop_from_cache = [&] { plain.drop_from_cache(); };
  row["load_seconds"] = median_after(drop_from_cache, load);
  row["read_seconds"] = median_after(drop_from_cache, read);
  row["cached_load_seconds"] = median_after(nothing, load);
  row["cached_read_seconds"] = median_after(nothing, read);
  row["write_seconds"] =
      median_after(remove_file, [&] { return seconds_of([&] { plain.write(); }); });
  remove_file();
}

void run_checkpoints(const CheckpointOptions& options) {
  const std::string path =
      fmt::format("{}/sumac_bench_{}.h5", options.folder, mpi::max(MPI_COMM_WORLD, getpid()));
  for (const std::string& geometry : options.geometries)
    for (const int degree : options.degrees) {
      const FunctionSpace<3> space(box_mesh(box_for(degree, options.dofs), geometry, degree),
                                   degree);
      nlohmann::ordered_json row{
          {"degree", degree}, {"geometry", geometry}, {"n_dofs", space.n_dofs()}};
      measure_checkpoint(path, space, row);
      print_row(row, options.json);
    }
}

}  // namespace

void add_checkpoint_command(CLI::App& bench) {
  const auto options = std::make_shared<CheckpointOptions>();
  CLI::App& command = *bench.add_subcommand("checkpoint", "Save and load a mesh with one vector");
  add_box_options(command, options->degrees, options->geometries, options->dofs);
  command.add_option("--folder", options->folder, "Where to put the file")->delimiter('\0');
  command.add_flag("--json", options->json, "Print one JSON object for each case");
  command.callback([=] { run_checkpoints(*options); });
}

}  // namespace sumac::bench
