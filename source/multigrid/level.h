#pragma once

#include <deque>
#include <optional>

#include "float_range.h"
#include "level_in_double.h"
#include "smoother.h"
#include "sumac/space/detail/coarsening.h"

namespace sumac::detail {

template <int dim>
CellAverage averaging(const Mesh<dim>& fine, const Mesh<dim>& coarse) {
  if (fine.arrays() == coarse.arrays()) return {};
  return
      [fine, coarse](const auto& values, int n) { return average_onto(fine, coarse, values, n); };
}

/// One matrix-free level of multigrid. Its members refer to each other and to those of the finer
/// level, so it never moves.
struct Level {
  template <int dim>
  Level(const FunctionSpace<dim>& space, const DomainPointer<double>& domain,
        const LevelFactory<dim>& make_operator, bool needs_double)
      : inputs(domain),
        in_double(domain, bind_in_double(space, make_operator)),
        edge_lengths(range_of_edge_lengths(*domain)),
        A(!needs_double && cells_fit_float(*domain->space, edge_lengths)
              ? make_operator.in_float(space, inputs)
              : in_double.take_over(inputs)) {}

  template <int dim>
  Level(Level& finer, const FunctionSpace<dim>& finer_space, const CoarseSpace<dim>& coarse,
        const LevelFactory<dim>& make_operator)
      : transfer(std::in_place, *finer_space.arrays(), *coarse.space.arrays(), coarse.cells),
        inputs(finer.inputs, *transfer, averaging(finer_space.mesh(), coarse.space.mesh())),
        in_double(finer.in_double, *transfer, averaging(finer_space.mesh(), coarse.space.mesh()),
                  bind_in_double(coarse.space, make_operator)),
        A(finer.in_double.is_used() ? in_double.take_over(inputs)
                                    : make_operator.in_float(coarse.space, inputs)) {}

  /// Renews the coefficients and the operator. The finer level must have done so first.
  void update();
  /// The same as `A.diagonal()`, and faster if the kernels run in double.
  Vector<float> diagonal() const;

  /// The transfer to and from the next finer level.
  std::optional<Transfer> transfer;
  LevelCoefficients<float> inputs;
  LevelInDouble in_double;
  /// The range of the cells' edge lengths. Only the finest level sets it.
  Magnitudes edge_lengths;
  /// The operator of the forms, times `in_double.factor`.
  Operator<float> A;
  /// Null on the last level.
  std::unique_ptr<Smoother> smoother;
  /// These are made after the smoother, whose set-up needs several vectors for a while.
  Vector<float> x;
  Vector<float> defect;
};

/// Collective. Turns all levels to double if the finest operator leaves the range of float, and
/// sets the factor that brings them back into it. Returns the diagonal of the finest level.
Vector<float> bring_into_range(std::deque<Level>& levels);

}  // namespace sumac::detail
