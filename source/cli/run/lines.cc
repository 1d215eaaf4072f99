#include "run/lines.h"

#include <fmt/format.h>

#include <algorithm>

#include "run/csv.h"
#include "run/flux_field.h"
#include "run/probes.h"
#include "sumac/base/log.h"
#include "sumac/base/mpi.h"

namespace sumac::cli {
namespace {

template <int dim>
std::vector<Point<dim>> points_along(const LineInput& input) {
  const Point<dim> from = point_from<dim>(input.from);
  const Point<dim> to = point_from<dim>(input.to);
  std::vector<Point<dim>> points(input.n_points, to);
  for (int i = 0; i + 1 < input.n_points; ++i)
    points[i] = from + i / (input.n_points - 1.0) * (to - from);
  return points;
}

/// Cells only approximate a curved wall, so a point on it may miss them by a little.
template <int dim>
bool is_on_mesh(const PointLocation<dim>& location) {
  return location.distance <= 1e-3 * location.cell_diameter;
}

std::vector<std::string> line_columns(const Layout& layout) {
  std::vector<std::string> names{"distance", "x", "y", "z"};
  names.resize(1 + layout.dim);
  for (const std::string& name : column_names("u", layout.n_components)) names.push_back(name);
  if (layout.problem.is_flow)
    names.emplace_back("pressure");
  else if (layout.problem.is_elasticity)
    for (const std::string entry : {"xx", "yy", "zz", "xy", "yz", "xz"})
      names.push_back("stress_" + entry);
  else
    for (const std::string& name : column_names("flux", layout.dim)) names.push_back(name);
  return names;
}

}  // namespace

template <int dim>
SampledLine<dim>::SampledLine(const Layout& layout, const LineInput& input,
                              const PointLocator<dim>& locator, MPI_Comm comm)
    : layout_(layout),
      input_(input),
      comm_(comm),
      points_(mpi::rank(comm) == 0 ? points_along<dim>(input) : std::vector<Point<dim>>()),
      evaluator_(locator, points_, Outside::nearest) {}

template <int dim>
void SampledLine<dim>::refuse_outside() const {
  mpi::fail_together(comm_, [&] {
    const std::vector<PointLocation<dim>>& places = evaluator_.locations();
    if (places.empty() || std::any_of(places.begin(), places.end(), is_on_mesh<dim>)) return;
    double least = HUGE_VAL;
    for (const PointLocation<dim>& place : places) least = std::min(least, place.distance);
    input_.section.refuse(
        fmt::format("All points of this line are outside the mesh, the nearest at a distance of "
                    "{:.3g}. Check \"from\" and \"to\", or raise \"points\".",
                    least));
  });
}

template <int dim>
std::string SampledLine<dim>::table(const Spaces<dim>& spaces, const Vector<double>& state,
                                    double time) const {
  const LogEvent event("lines");
  const PointStates<dim> at(evaluator_, spaces, state);
  const double length = norm(point_from<dim>(input_.to) - point_from<dim>(input_.from));
  const std::vector<std::string> columns = line_columns(layout_);
  std::string text = csv_header(columns);
  for (std::size_t i = 0; i < points_.size(); ++i) {
    std::vector<double> row{i / (input_.n_points - 1.0) * length};
    for (const double coordinate : points_[i].entries) row.push_back(coordinate);
    if (const PointLocation<dim>& place = evaluator_.locations()[i]; is_on_mesh(place)) {
      for (const double value : at.shown_at(layout_, i)) row.push_back(value);
      if (!layout_.problem.is_flow)
        for (const double entry : flux_at(layout_, place, at, i, time)) row.push_back(entry);
    }
    text += csv_row(row, columns.size());
  }
  return text;
}

template <int dim>
std::vector<SampledLine<dim>> sample_lines(const Layout& layout, const Mesh<dim>& mesh) {
  std::vector<SampledLine<dim>> lines;
  if (layout.problem.output.lines.empty()) return lines;
  const LogEvent event("lines");
  const PointLocator<dim> locator(mesh);
  for (const LineInput& input : layout.problem.output.lines)
    lines.emplace_back(layout, input, locator, mesh.communicator());
  return lines;
}

template class SampledLine<2>;
template class SampledLine<3>;
template std::vector<SampledLine<2>> sample_lines(const Layout&, const Mesh<2>&);
template std::vector<SampledLine<3>> sample_lines(const Layout&, const Mesh<3>&);

}  // namespace sumac::cli
