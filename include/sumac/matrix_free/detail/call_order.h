#pragma once

#include "sumac/base/detail/device.h"

namespace sumac::detail {

/// An evaluator works in place, so calls in the wrong order would give plausible numbers. This
/// tracks what it holds. In a correct kernel the compiler can see that no check fails.
class CallOrder {
 public:
  enum Content : unsigned {
    nodal_values = 1,
    point_values = 2,
    point_gradients = 4,
    submitted_values = 8,
    submitted_gradients = 16,
    integrals = 32
  };

  SUMAC_FUNCTION void set(unsigned content) { content_ = content; }
  SUMAC_FUNCTION void add(unsigned content) { content_ |= content; }

  SUMAC_FUNCTION void require(unsigned content) const {
    const unsigned missing = content & ~content_;
    if (missing == 0) return;
    refuse((missing & nodal_values) != 0
               ? "A kernel calls evaluate without fresh nodal values. Call read_dof_values before "
                 "each evaluate, and ask for values | gradients at once."
           : (missing & (point_values | point_gradients)) != 0
               ? "A kernel gets a value or a gradient that it has not evaluated."
           : missing == integrals
               ? "A kernel calls distribute_local_to_global without integrate."
               : "A kernel integrates a value or a gradient that it has not submitted.");
  }

 private:
  unsigned content_ = 0;
};

}  // namespace sumac::detail
