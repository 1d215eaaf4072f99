#pragma once

#include <optional>

#include "run/point_states.h"
#include "run/report.h"

namespace sumac::cli {

template <int dim>
Point<dim> point_from(const Numbers& numbers) {
  Point<dim> x;
  for (int d = 0; d < dim; ++d) x[d] = numbers.values[d];
  return x;
}

/// The points of [probes], at which the first rank reads a field. All calls are collective.
template <int dim>
class Probes {
 public:
  /// A point outside the mesh is moved to the nearest one inside.
  Probes(const Layout& layout, const Mesh<dim>& mesh);

  /// Refuses a point that is farther out than a tenth of the nearest cell. Only a run's first mesh
  /// is asked, since refinement shrinks the cells, but not their gap to a curved wall.
  void refuse_distant() const;

  /// Sets the probes of `results`, and for elasticity their stresses.
  void read(const Spaces<dim>& spaces, const Vector<double>& state, double time,
            Results& results) const;

  /// The history has a column for the time, and one for each component of each probe.
  std::vector<std::string> history_columns() const;
  std::vector<double> history_row(const Spaces<dim>& spaces, const Vector<double>& state,
                                  double time) const;

  /// Notes for the user on points that were moved onto the mesh.
  std::vector<std::string> notes() const;

 private:
  /// The number of probes that this rank reads: all on the first rank, and none on the others.
  std::size_t n_read() const { return evaluator_ ? evaluator_->locations().size() : 0; }

  const Layout& layout_;
  const std::vector<Numbers>& inputs_;
  MPI_Comm comm_;
  /// Absent without probes, which saves the search tree.
  std::optional<PointEvaluator<dim>> evaluator_;
};

}  // namespace sumac::cli
