#include "level_in_double.h"

#include "rounded_operator.h"
#include "sumac/base/log.h"
#include "sumac/base/mpi.h"

namespace sumac::detail {

Operator<float> LevelInDouble::take_over(LevelInputs<float>& inputs_in_float) {
  const LogEvent event("level in double");
  operator_ = std::make_unique<Operator<double>>(bind_(inputs_));
  const Domain<double>& cells = inputs_.domain();
  DomainPointer<float> rounded_cells;
  mpi::fail_together(cells.communicator(), [&] {
    rounded_cells =
        without_geometry(cells, std::make_shared<const DeviceConstraints<float>>(*cells.space));
  });
  Operator<float> rounded = rounded_operator(*operator_, factor, cells, rounded_cells);
  inputs_in_float.attach(rounded_cells);
  return rounded;
}

void LevelInDouble::update() {
  inputs_.update();
  if (operator_) operator_->update();
}

}  // namespace sumac::detail
