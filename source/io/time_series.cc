#include "sumac/io/time_series.h"

#include <fmt/core.h>

#include <cmath>
#include <filesystem>

#include "../base/shared_file.h"
#include "sumac/base/log.h"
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
  std::filesystem::path file = path_;
  file.replace_extension() += fmt::format("_{:04}.vtu", n_files_);
  detail::write_vtu(file, mesh, {fields.begin(), fields.end()}, time);

  const std::string entry = fmt::format("<DataSet timestep=\"{}\" file=\"{}\"/>\n", time,
                                        detail::escaped(file.filename()));
  detail::SharedFile list(path_, mesh.communicator());
  list.append_once(fmt::format(R"(<?xml version="1.0"?>
<VTKFile type="Collection" version="1.0">
<Collection>
{}{}</Collection>
</VTKFile>
)",
                               entries_, entry));
  list.commit();
  entries_ += entry;
  last_time_ = time;
  ++n_files_;
}

template void TimeSeries::write(double, const Mesh<2>&, const std::vector<OutputField>&);
template void TimeSeries::write(double, const Mesh<3>&, const std::vector<OutputField>&);

}  // namespace sumac
