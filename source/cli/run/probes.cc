#include "run/probes.h"

#include <fmt/core.h>

#include "sumac/base/log.h"
#include "sumac/base/mpi.h"
#include "sumac/fields/detail/field.h"

namespace sumac::cli {

Probes::Probes(const std::vector<Numbers>& points, const detail::MeshArrays& mesh, MPI_Comm comm) {
  const LogEvent event("probes");
  for (const Numbers& point : points) {
    Point<3> x{};
    std::copy(point.values.begin(), point.values.end(), x.entries);
    const Probe& probe =
        probes_.emplace_back(Probe{point.setting, detail::find_nearest_point(mesh, x, comm)});
    if (probe.place.distance > 0)
      notes_.push_back(fmt::format(
          "The probe \"{}\" is outside the cells, at a distance of {:.3g}. It takes the value at "
          "the nearest point.",
          point.setting.key, probe.place.distance));
  }
}

void Probes::refuse_distant() const {
  for (const auto& [setting, place] : probes_)
    if (place.distance > 0.1 * place.cell_diameter)
      setting.refuse(fmt::format(
          "This probe is outside the mesh, at a distance of {:.3g}. Move it inside, or to within "
          "a tenth of the nearest cell's size, which is {:.3g}.",
          place.distance, place.cell_diameter));
}

NamedComponents Probes::read(const detail::SpaceArrays& space, const Vector<double>& u) const {
  const LogEvent event("probes");
  NamedComponents result;
  for (const auto& [setting, place] : probes_) {
    Components values(space.n_components);
    if (place.cell) values = detail::values_in_cell(space, u, *place.cell, place.xi);
    mpi::sum(space.index_map->communicator(), values.data(), space.n_components);
    result.emplace_back(setting.key, values);
  }
  return result;
}

}  // namespace sumac::cli
