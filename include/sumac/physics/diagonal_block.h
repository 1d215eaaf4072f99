#pragma once

#include "sumac/operators/on_field.h"
#include "sumac/physics/detail/block_law.h"

namespace sumac {
namespace detail {

/// A placeholder. An empty `std::vector<NoForm>` stands for a form that adds nothing to a block.
struct NoForm : Form {
  static constexpr unsigned cell_geometry(int /*n_components*/) { return update_nothing; }

  template <class Element, class Inputs>
  std::unique_ptr<Term<typename Element::Number>> bind(const MatrixFree<Element>& /*matrix_free*/,
                                                       Inputs& /*inputs*/) const {
    return nullptr;
  }
};

template <class Form>
inline constexpr bool is_jacobian_of_law = false;
template <class Physics, class Given>
inline constexpr bool is_jacobian_of_law<JacobianForm<Physics, Given>> = true;

template <class Form>
inline constexpr bool has_diagonal_blocks = is_jacobian_of_law<Form> || is_on_field<Form>;
template <class Form>
inline constexpr bool has_diagonal_blocks<std::vector<Form>> = has_diagonal_blocks<Form>;

/// The forms of a diagonal block: those from coupled laws, those from `on_field`, or both.
enum class BlockPart { of_laws, of_own_terms, whole };

/// The given `part` of diagonal block i of `form`. `factor` scales what comes from coupled laws.
template <int i, BlockPart part, class Mixed, class Form>
auto block_part([[maybe_unused]] const MatrixFree<Mixed>& matrix_free,
                [[maybe_unused]] const Form& form, [[maybe_unused]] Parameter factor = 1) {
  if constexpr (is_list<Form>) {
    return map_list(form,
                    [&](const auto& one) { return block_part<i, part>(matrix_free, one, factor); });
  } else if constexpr (is_jacobian_of_law<Form> && part != BlockPart::of_own_terms) {
    return block_of_law<i>(matrix_free, form, factor);
  } else if constexpr (is_on_field<Form> && part != BlockPart::of_laws) {
    if constexpr (Form::field == i)
      return form.term;
    else
      return std::vector<NoForm>();
  } else {
    return std::vector<NoForm>();
  }
}

}  // namespace detail

/// The block of a form on a `MixedElement` that maps field i to itself, as a form for an `Operator`
/// or a `Multigrid` on `matrix_free.field<i>()`. `form` is the `jacobian` of a coupled law, a term
/// in `on_field`, or a std::vector of these. Each `update()` reads the state of all fields again.
template <int i, class Element, class Form>
auto diagonal_block(const MatrixFree<Element>& matrix_free, const Form& form) {
  static_assert(detail::is_mixed<Element> && i >= 0 && i < detail::n_fields_of<Element>,
                "sumac: diagonal_block<i> needs a MixedElement that has a field i");
  static_assert(detail::has_diagonal_blocks<Form>,
                "sumac: diagonal_block takes jacobian(law, u) or a term in on_field. For a coupled "
                "kernel or a stock term of flow, write the block as a form of one field.");
  return detail::block_part<i, detail::BlockPart::whole>(matrix_free, form);
}

}  // namespace sumac
