#include "run/frames.h"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>

#include "run/disk.h"
#include "sumac/base/mpi.h"

namespace sumac::cli {
namespace {

/// A frame may be too large for one rank to read, so this takes evenly spaced blocks of it.
std::uint32_t extend_by_samples(std::uint32_t checksum, const std::string& path) {
  constexpr std::streamoff n_blocks = 64;
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  const std::streamoff size = file.tellg();
  std::string block(1024, '\0');
  for (std::streamoff i = 0; i < n_blocks && size > 0; ++i) {
    file.clear();
    file.seekg(i * size / n_blocks).read(block.data(), static_cast<std::streamsize>(block.size()));
    checksum = extend_checksum(checksum, std::string_view(block).substr(0, file.gcount()));
  }
  return checksum;
}

/// The times of the frames in a PVD file.
std::vector<double> listed_times(const std::string& path) {
  const std::string key = "timestep=\"";
  std::ifstream list(path);
  std::vector<double> times;
  for (std::string line; std::getline(list, line);)
    if (const std::size_t at = line.find(key); at != std::string::npos)
      times.push_back(std::strtod(&line[at + key.size()], nullptr));
  return times;
}

}  // namespace

Frames::Frames(const std::string& path, AnySpace space, const VtuOptions& options)
    : path_(path),
      space_(std::move(space)),
      comm_(std::visit([](const auto& any) { return any.mesh().communicator(); }, space_)),
      series_(std::visit([&](const auto& any) { return TimeSeries(path, any.mesh(), options); },
                         space_)) {}

void Frames::add(double time, const std::vector<OutputField>& fields) {
  std::visit([&](const auto& any) { series_.write(time, any.mesh(), fields); }, space_);
  on_first_rank(comm_, [&] {
    if (extent_.count == 0) first_checksum_ = extend_by_samples(empty_checksum, frame_path(0));
    extent_.checksum = extend_by_samples(first_checksum_, frame_path(extent_.count));
  });
  ++extent_.count;
  extent_.last_time = time;
}

Frames::Extent Frames::secure() {
  if (n_secured_ == extent_.count) return extent_;
  on_first_rank(comm_, [&] {
    for (std::int64_t i = n_secured_; i < extent_.count; ++i) sync_to_disk(frame_path(i));
    sync_to_disk(path_);
  });
  n_secured_ = extent_.count;
  return extent_;
}

bool Frames::starts_with(const Extent& saved, double time) const {
  bool is_saved_series = false;
  on_first_rank(comm_, [&] {
    const std::vector<double> times = listed_times(path_);
    is_saved_series = saved.count > 0 && static_cast<std::int64_t>(times.size()) >= saved.count &&
                      times[saved.count - 1] == saved.last_time &&
                      checksum_of_first(saved.count) == saved.checksum;
    // A kill may come between a new series' first frame and its list.
    std::error_code ignored;
    const bool is_absent = !std::filesystem::exists(path_, ignored) &&
                           !std::filesystem::exists(frame_path(1), ignored) &&
                           checksum_of_first(1) != saved.checksum;
    if (is_saved_series || is_absent || (!times.empty() && times[0] >= time)) return;
    throw InputError(fmt::format(
        "{} is not the series that led to the checkpoint: frames up to t = {:g} are missing, or "
        "are from another run. Restore them, or choose another name for a series that starts "
        "there.",
        path_, time));
  });
  return mpi::max(comm_, is_saved_series ? 1 : 0) > 0;
}

void Frames::resume(const Extent& saved) {
  series_.resume(saved.last_time);
  on_first_rank(comm_, [&] { first_checksum_ = extend_by_samples(empty_checksum, frame_path(0)); });
  extent_ = saved;
  n_secured_ = saved.count;
}

std::string Frames::frame_path(std::int64_t index) const {
  return std::filesystem::path(path_).replace_extension() += fmt::format("_{:04}.vtu", index);
}

std::uint32_t Frames::checksum_of_first(std::int64_t count) const {
  return extend_by_samples(extend_by_samples(empty_checksum, frame_path(0)), frame_path(count - 1));
}

}  // namespace sumac::cli
