#pragma once

#include "run/point_states.h"

namespace sumac::cli {

/// The points of a [line.NAME] on a mesh, which the first rank reads. All calls are collective.
template <int dim>
class SampledLine {
 public:
  SampledLine(const Layout& layout, const LineInput& input, const PointLocator<dim>& locator,
              MPI_Comm comm);

  /// Refuses a line that has no point in the mesh.
  void refuse_outside() const;

  /// The text of a CSV file with a row for each point: its distance from the start, its
  /// coordinates, and if it is in the mesh, u and the flux, the stress or the pressure.
  std::string table(const Spaces<dim>& spaces, const Vector<double>& state, double time) const;

  const LineInput& input() const { return input_; }

 private:
  const Layout& layout_;
  const LineInput& input_;
  MPI_Comm comm_;
  std::vector<Point<dim>> points_;
  PointEvaluator<dim> evaluator_;
};

/// Collective. All lines of the problem.
template <int dim>
std::vector<SampledLine<dim>> sample_lines(const Layout& layout, const Mesh<dim>& mesh);

}  // namespace sumac::cli
