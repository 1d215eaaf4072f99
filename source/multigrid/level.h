#pragma once

#include <optional>

#include "level_coefficients.h"
#include "smoother.h"
#include "sumac/space/detail/coarsening.h"

namespace sumac::detail {

template <int dim>
LevelCoefficients::Average averaging(const Mesh<dim>& fine, const Mesh<dim>& coarse) {
  if (fine.arrays() == coarse.arrays()) return {};
  return
      [fine, coarse](const auto& values, int n) { return average_onto(fine, coarse, values, n); };
}

/// Its members refer to each other and to those of the finer level, so it never moves.
struct Level {
  template <int dim>
  Level(const FunctionSpace<dim>& space, const DomainPointer<double>& domain,
        const LevelFactory<dim>& make_operator)
      : inputs(domain), A(make_operator(space, inputs)) {}

  template <int dim>
  Level(Level& finer, const FunctionSpace<dim>& finer_space, const CoarseSpace<dim>& coarse,
        const LevelFactory<dim>& make_operator)
      : transfer(std::in_place, *finer_space.arrays(), *coarse.space.arrays(), coarse.cells),
        inputs(finer.inputs, *transfer, averaging(finer_space.mesh(), coarse.space.mesh())),
        A(make_operator(coarse.space, inputs)) {}

  /// To and from the finer level.
  std::optional<Transfer> transfer;
  LevelCoefficients inputs;
  Operator<float> A;
  /// The last level has none.
  std::unique_ptr<Smoother> smoother;
  /// These are made after the smoother, whose set-up needs several vectors for a while.
  Vector<float> x;
  Vector<float> b;
  Vector<float> product;
};

}  // namespace sumac::detail
