#include "run/probes.h"

#include <fmt/format.h>

#include "run/csv.h"
#include "run/flux_field.h"
#include "sumac/base/log.h"
#include "sumac/base/mpi.h"

namespace sumac::cli {

template <int dim>
Probes<dim>::Probes(const Layout& layout, const Mesh<dim>& mesh)
    : layout_(layout), inputs_(layout.problem.output.probes), comm_(mesh.communicator()) {
  const LogEvent event("probes");
  if (inputs_.empty()) return;
  std::vector<Point<dim>> points;
  if (mpi::rank(comm_) == 0)
    for (const Numbers& input : inputs_) points.push_back(point_from<dim>(input));
  evaluator_.emplace(mesh, points, Outside::nearest);
}

template <int dim>
void Probes<dim>::refuse_distant() const {
  if (!evaluator_) return;
  mpi::fail_together(comm_, [&] {
    for (std::size_t i = 0; i < n_read(); ++i)
      if (const auto& place = evaluator_->locations()[i];
          place.distance > 0.1 * place.cell_diameter)
        inputs_[i].setting.refuse(fmt::format(
            "This probe is outside the mesh, at a distance of {:.3g}. Move it inside, or to within "
            "a tenth of the nearest cell's size, which is {:.3g}.",
            place.distance, place.cell_diameter));
  });
}

template <int dim>
void Probes<dim>::read(const Spaces<dim>& spaces, const Vector<double>& state, double time,
                       Results& results) const {
  const LogEvent event("probes");
  if (!evaluator_) return;
  const PointStates<dim> at(*evaluator_, spaces, state);
  for (std::size_t i = 0; i < n_read(); ++i) {
    const std::string& name = inputs_[i].setting.key;
    results.probes.emplace_back(name, at.shown_at(layout_, i));
    if (!layout_.problem.is_elasticity) continue;
    const Components stress = flux_at(layout_, evaluator_->locations()[i], at, i, time);
    results.probe_stresses.emplace_back(name, stress);
    if (!std::isfinite(stress[0]))
      results.warnings.push_back(
          fmt::format("The probe \"{}\" has no stress, as youngs_modulus or poisson_ratio is out "
                      "of bounds there. Move it.",
                      name));
  }
}

template <int dim>
std::vector<std::string> Probes<dim>::history_columns() const {
  std::vector<std::string> names{"time"};
  for (const Numbers& input : inputs_) {
    for (const std::string& name : column_names(input.setting.key, layout_.n_components))
      names.push_back(name);
    if (layout_.problem.is_flow) names.push_back(input.setting.key + "_pressure");
  }
  return names;
}

template <int dim>
std::vector<double> Probes<dim>::history_row(const Spaces<dim>& spaces, const Vector<double>& state,
                                             double time) const {
  const LogEvent event("probes");
  std::vector<double> row{time};
  if (!evaluator_) return row;
  const PointStates<dim> at(*evaluator_, spaces, state);
  for (std::size_t i = 0; i < n_read(); ++i)
    for (const double value : at.shown_at(layout_, i)) row.push_back(value);
  return row;
}

template <int dim>
std::vector<std::string> Probes<dim>::notes() const {
  std::vector<std::string> notes;
  for (std::size_t i = 0; i < n_read(); ++i)
    if (const auto& place = evaluator_->locations()[i]; !place.is_found)
      notes.push_back(fmt::format(
          "The probe \"{}\" is outside the cells, at a distance of {:.3g}. It takes the value at "
          "the nearest point.",
          inputs_[i].setting.key, place.distance));
  return notes;
}

template class Probes<2>;
template class Probes<3>;

}  // namespace sumac::cli
