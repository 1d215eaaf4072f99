#pragma once

#include <memory>

#include "level_coefficients.h"

namespace sumac::detail {

/// Runs the kernels of a level in double, where their numbers would leave the range of float. The
/// level's vectors, smoother and transfers stay in float, and see the operator times `factor`.
/// Nothing is set up before `take_over`. All calls are collective.
class LevelInDouble {
 public:
  using Bind = std::function<Operator<double>(LevelInputs<double>&)>;

  /// The constructor for the finest level, given the cells that the forms were written for.
  LevelInDouble(DomainPointer<double> original, Bind bind)
      : inputs_(std::move(original)), bind_(std::move(bind)) {}
  LevelInDouble(LevelInDouble& finer, const Transfer& transfer, CellAverage average, Bind bind)
      : inputs_(finer.inputs_, transfer, std::move(average)), bind_(std::move(bind)) {}

  /// Returns the operator that replaces the level's operator in float, and attaches its cells to
  /// `inputs_in_float`. The finer level must have done so first.
  Operator<float> take_over(LevelInputs<float>& inputs_in_float);
  bool is_used() const { return operator_ != nullptr; }

  void update();

  /// The operator in double, without `factor`.
  const Operator<double>& unrounded() const { return *operator_; }
  /// The diagonal of the operator in double, without `factor`.
  Vector<double> diagonal() const { return operator_->diagonal(); }
  const DeviceConstraints<double>& constraints() const { return *inputs_.domain().constraints; }

  /// Brings the operator into the range of float. All levels have the same factor.
  double factor = 1;

 private:
  LevelCoefficients<double> inputs_;
  Bind bind_;
  std::unique_ptr<Operator<double>> operator_;
};

template <int dim>
LevelInDouble::Bind bind_in_double(const FunctionSpace<dim>& space,
                                   const LevelFactory<dim>& factory) {
  return [space, make = factory.in_double](LevelInputs<double>& inputs) {
    return make(space, inputs);
  };
}

}  // namespace sumac::detail
