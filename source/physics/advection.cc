#include "sumac/physics/advection.h"

namespace sumac::detail {

FieldCoefficient capture_velocity(const FieldCoefficient& field) {
  if (field.space->is_discontinuous())
    throw UsageError(
        "The velocity is a field of a discontinuous space, and so has two values on an interior "
        "face. Take it to a continuous space first, with project or nodal_average.");
  if (field.has_gradients)
    throw UsageError(
        "The velocity has the gradients of a field, which have two values on an interior face. "
        "Give the values of a continuous field with a component for each direction.");
  return field;
}

}  // namespace sumac::detail
