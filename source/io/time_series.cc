#include "sumac/io/time_series.h"

#include <fmt/core.h>

#include <cmath>
#include <filesystem>

#include "../base/shared_file.h"
#include "series_files.h"
#include "sumac/base/log.h"
#include "sumac/base/mpi.h"
#include "xml.h"

namespace sumac {

void TimeSeries::check_path(MPI_Comm comm) const {
  if (std::filesystem::path(path_).extension() != ".pvd" ||
      !detail::is_printable(std::filesystem::path(path_).filename()))
    throw InputError(fmt::format(
        "A time series needs a name of printable UTF-8 that ends in .pvd, and not \"{}\".", path_));
  const detail::SharedFile trial(path_, comm);
}

template <int dim>
void TimeSeries::write(double time, const Mesh<dim>& mesh, const std::vector<OutputField>& fields) {
  if (!std::isfinite(time) || (n_files_ > 0 && time <= last_time_))
    throw UsageError(
        fmt::format("{}: the time {} is not finite, or not after the one before.", path_, time));
  const LogEvent event("time series");
  detail::write_vtu(detail::frame_path(path_, n_files_), mesh, {fields.begin(), fields.end()},
                    time);
  mpi::fail_together(mesh.communicator(), [&] {
    if (mpi::rank(mesh.communicator()) != 0) return;
    const std::string entry = detail::list_entry(path_, n_files_, time);
    if (n_files_ == 0)
      detail::replace_list(path_, entry, 1);
    else
      detail::extend_list(path_, entries_, entry);
    entries_ += entry;
  });
  last_time_ = time;
  ++n_files_;
}

template void TimeSeries::write(double, const Mesh<2>&, const std::vector<OutputField>&);
template void TimeSeries::write(double, const Mesh<3>&, const std::vector<OutputField>&);

}  // namespace sumac
