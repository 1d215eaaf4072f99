#pragma once

// A stock form of diffusion integrates over each cell alone. On a discontinuous field it would give
// a wrong answer without any sign, unless a kernel on the interior faces joins the cells.

#include "sumac/operators/on_field.h"

namespace sumac::detail {

/// Whether a form has the gradient of its first field on the cells, and no terms between them.
template <class Form>
inline constexpr bool lacks_face_terms = false;

/// Finds the fields whose cells some forms leave uncoupled. A numerical flux or an upwind term does
/// not count as coupling, since it sees no gradients.
class FaceCoupling {
 public:
  /// A form that is not in `on_field` acts on all fields.
  template <class Form>
  void add([[maybe_unused]] const Form& form, [[maybe_unused]] int first_field = 0,
           [[maybe_unused]] int end_field = max_fields) {
    if constexpr (is_list<Form>) {
      for (const auto& one : form) add(one, first_field, end_field);
    } else if constexpr (is_on_field<Form>) {
      add(form.term, Form::field, Form::field + 1);
    } else if constexpr (is_on_interior_faces<Form>) {
      for (int field = first_field; field < end_field; ++field) has_face_kernel_[field] = true;
    } else if constexpr (lacks_face_terms<Form>) {
      needs_face_kernel_[first_field] = true;
    }
  }

  /// Throws a UsageError if a discontinuous field needs a kernel on the interior faces, and has
  /// none.
  void check(const SpaceArrays& space) const;

 private:
  bool needs_face_kernel_[max_fields] = {};
  bool has_face_kernel_[max_fields] = {};
};

}  // namespace sumac::detail
