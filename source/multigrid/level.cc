#include "level.h"

namespace sumac::detail {
namespace {

Vector<float> rounded_diagonal(const Level& level, Vector<double> diagonal) {
  diagonal.scale(level.in_double.factor);
  Vector<float> rounded(diagonal.index_map());
  rounded.copy_from(diagonal);
  level.A.constraints().fill_constrained(rounded, 1);
  return rounded;
}

}  // namespace

void Level::update() {
  inputs.update();
  in_double.update();
  A.update();
}

Vector<float> Level::diagonal() const {
  return in_double.is_used() ? rounded_diagonal(*this, in_double.diagonal()) : A.diagonal();
}

Vector<float> bring_into_range(std::deque<Level>& levels) {
  const Level& finest = levels.front();
  if (!finest.in_double.is_used()) {
    Vector<float> diagonal = finest.A.diagonal();
    if (operator_fits_float(*finest.inputs.domain().space, finest.edge_lengths,
                            range_of_free_entries(diagonal, finest.A.constraints()),
                            finest.inputs.vector_sizes()))
      return diagonal;
    for (Level& level : levels) level.A = level.in_double.take_over(level.inputs);
  }
  Vector<double> diagonal = finest.in_double.diagonal();
  const double factor =
      centering_factor(range_of_free_entries(diagonal, finest.in_double.constraints()));
  for (Level& level : levels) level.in_double.factor = factor;
  return rounded_diagonal(finest, std::move(diagonal));
}

}  // namespace sumac::detail
