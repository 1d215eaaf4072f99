#pragma once

#include "run/flux_field.h"
#include "run/lines.h"
#include "run/probes.h"
#include "run/refinement.h"
#include "run/session.h"

namespace sumac::cli {

/// The work on one mesh. All calls are collective.
template <int dim>
class Cycle {
 public:
  /// Refuses all that can be refused before the solve.
  Cycle(const Session& session, const Mesh<dim>& mesh);
  void refuse_distant_points() const;

  /// Takes the solution of a steady problem from the checkpoint. It is the guess of a later `run`.
  void load_solution();
  void save_solution(const std::string& state) const;

  /// Writes only checkpoints, and the history and the series as far as they are due.
  Results run(bool is_last);
  /// Whether a run in time writes more if it knows that it is the last.
  bool records_more_if_last() const {
    return writes_series(true) || writes_history(true) != writes_history(false);
  }

  /// What the user should know of the probes and the boundary.
  std::vector<std::string> notes() const;
  Refinement refinement(const Results& results) const;

  void write_lines() const;
  void write_picture();

 private:
  bool writes_series(bool is_last) const { return is_last && session_.files.wants_series(); }
  /// An earlier cycle must not overwrite in place what a checkpoint relies on.
  bool writes_history(bool is_last) const {
    return problem_.output.history && (is_last || !session_.files.records_in_place());
  }

  Solution solve(Results& results, bool is_last);
  Solution run_solver(Equation& equation, Results& results, bool is_last);
  std::vector<OutputField> fields(double time, const Vector<double>& state);
  std::vector<OutputField> modes() const;

  const Session& session_;
  const Problem& problem_;
  Mesh<dim> mesh_;
  Layout layout_;
  Probes<dim> probes_;
  std::vector<SampledLine<dim>> lines_;
  Spaces<dim> spaces_;
  bool is_singular_;
  std::optional<PictureFields<dim>> picture_fields_;
  /// The solution, in the user's units.
  Solution solution_;
};

}  // namespace sumac::cli
