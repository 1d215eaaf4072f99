#include "sumac/operators/detail/face_coupling.h"

#include <fmt/format.h>

namespace sumac::detail {

void FaceCoupling::check(const SpaceArrays& space) const {
  for (int i = 0; i < space.n_fields(); ++i)
    if (needs_face_kernel_[i] && !has_face_kernel_[i] && space.field(i).is_discontinuous())
      throw UsageError(fmt::format(
          "The cells of {} would be uncoupled, since laplace, helmholtz, elasticity and the stock "
          "terms of flow integrate over each cell alone. Replace laplace with "
          "interior_penalty_laplace, or add an interior_face_term that joins the cells.",
          space.n_fields() == 1 ? "the discontinuous space"
                                : fmt::format("the discontinuous field {}", i)));
}

}  // namespace sumac::detail
