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

  /// For the finest level, given the cells that the forms were written for.
  LevelInDouble(DomainPointer<double> original, Bind bind)
      : inputs_(std::move(original)), bind_(std::move(bind)) {}
  LevelInDouble(LevelInDouble& finer, const Transfer& transfer, CellAverage average, Bind bind)
      : inputs_(finer.inputs_, transfer, std::move(average)), bind_(std::move(bind)) {}

  /// Returns the operator that takes the place of the one in float, and gives its cells to that
  /// one's inputs. The finer level must have done so first.
  Operator<float> take_over(LevelInputs<float>& inputs_in_float);
  bool is_used() const { return operator_ != nullptr; }

  void update();

  /// Without the factor.
  const Operator<double>& unrounded() const { return *operator_; }
  /// Of the operator in double, without the factor.
  Vector<double> diagonal() const { return operator_->diagonal(); }
  const DeviceConstraints<double>& constraints() const { return *inputs_.domain().constraints; }

  /// The same on all levels.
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
