#include "sumac/io/time_series.h"

#include <fmt/format.h>

#include <cmath>
#include <filesystem>

#include "../base/exchange.h"
#include "../base/shared_file.h"
#include "on_root.h"
#include "series_files.h"
#include "sumac/base/log.h"
#include "xml.h"

namespace sumac {

void TimeSeries::check_path() const {
  if (std::filesystem::path(path_).extension() != ".pvd" ||
      !detail::is_printable(std::filesystem::path(path_).filename()))
    throw InputError(fmt::format(
        "A time series needs a name of printable UTF-8 that ends in .pvd, and not \"{}\".", path_));
  const detail::SharedFile trial(path_, comm_);
}

std::size_t TimeSeries::resume(double time) {
  if (std::isnan(time))
    throw UsageError(fmt::format("{}: the time to resume from is not a number.", path_));
  const LogEvent event("time series");
  std::vector<double> times;
  detail::do_on_root(comm_, [&] {
    times = detail::checked_times_until(path_, time);
    std::string entries;
    for (std::size_t i = 0; i < times.size(); ++i)
      entries += detail::list_entry(path_, i, times[i]);
    detail::remove_drafts_of_series(path_);
    detail::replace_list(path_, entries, times.size());
    entries_ = std::move(entries);
  });
  n_files_ = detail::from_root(comm_, times.size());
  last_time_ = detail::from_root(comm_, times.empty() ? 0 : times.back());
  return n_files_;
}

template <int dim>
void TimeSeries::write(double time, const Mesh<dim>& mesh, const std::vector<OutputField>& fields) {
  if (!std::isfinite(time) || (n_files_ > 0 && time <= last_time_))
    throw UsageError(
        fmt::format("{}: the time {} is not finite, or not after the one before.", path_, time));
  const LogEvent event("time series");
  detail::write_vtu(detail::frame_path(path_, n_files_), mesh, {fields.begin(), fields.end()}, time,
                    options_);
  detail::do_on_root(mesh.communicator(), [&] {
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
