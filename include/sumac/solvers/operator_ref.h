#pragma once

#include <type_traits>
#include <utility>

#include "sumac/linalg/vector.h"

namespace sumac {
namespace detail {

template <class Operator, class Number, class = void>
inline constexpr bool has_vmult = false;
template <class Operator, class Number>
inline constexpr bool
    has_vmult<Operator, Number,
              std::void_t<decltype(std::declval<const Operator&>().vmult(
                  std::declval<Vector<Number>&>(), std::declval<const Vector<Number>&>()))>> = true;

}  // namespace detail

/// Refers to any object whose `vmult(dst, src) const` overwrites `dst`, and does not own it.
/// Solvers take this in place of a template parameter, so that they are compiled only once.
template <class Number>
class OperatorRef {
 public:
  template <class Operator>
  OperatorRef(const Operator& target) : target_(&target), vmult_(&call<Operator>) {}

  void vmult(Vector<Number>& dst, const Vector<Number>& src) const { vmult_(target_, dst, src); }

 private:
  template <class Operator>
  static void call(const void* target, Vector<Number>& dst, const Vector<Number>& src) {
    static_assert(detail::has_vmult<Operator, Number>,
                  "sumac: an operator or preconditioner needs `void vmult(Vector<Number>& dst, "
                  "const Vector<Number>& src) const`, in the solver's precision");
    static_cast<const Operator*>(target)->vmult(dst, src);
  }

  const void* target_;
  void (*vmult_)(const void*, Vector<Number>&, const Vector<Number>&);
};

}  // namespace sumac
