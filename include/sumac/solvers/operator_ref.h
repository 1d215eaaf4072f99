#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include "sumac/linalg/vector.h"

namespace sumac {

template <class Number>
class Operator;

namespace detail {

template <class Number>
class FreeConstants;

template <class Target, class Number, class = void>
inline constexpr bool has_vmult = false;
template <class Target, class Number>
inline constexpr bool
    has_vmult<Target, Number,
              std::void_t<decltype(std::declval<const Target&>().vmult(
                  std::declval<Vector<Number>&>(), std::declval<const Vector<Number>&>()))>> = true;

/// Whether `Target` is an `Operator` and applies nothing else. A derived class with a `vmult` of
/// its own is another matrix, which need not share the constraints and the null space of its base.
template <class Target, class Number, class = void>
inline constexpr bool acts_as_operator = false;
template <class Target, class Number>
inline constexpr bool acts_as_operator<Target, Number, std::void_t<decltype(&Target::vmult)>> =
    std::is_convertible_v<const Target*, const Operator<Number>*>&&
        std::is_same_v<decltype(&Target::vmult),
                       void (Operator<Number>::*)(Vector<Number>&, const Vector<Number>&) const>;

}  // namespace detail

/// Refers to any object whose `vmult(dst, src) const` overwrites `dst`, and does not own it.
/// Solvers take this in place of a template parameter, so that they are compiled only once.
template <class Number>
class OperatorRef {
 public:
  template <class Target>
  OperatorRef(const Target& target) : target_(&target), vmult_(&call<Target>) {
    if constexpr (detail::acts_as_operator<Target, Number>) {
      complete_ = [](const void* A, Vector<Number>& u) {
        as_operator<Target>(A).constraints().distribute(u, /*plain=*/true);
      };
      copy_constrained_ = [](const void* A, Vector<Number>& dst, const Vector<Number>& src) {
        as_operator<Target>(A).constraints().copy_constrained(dst, src);
      };
      free_constants_ = [](const void* A) { return as_operator<Target>(A).free_constants(); };
    }
  }

  void vmult(Vector<Number>& dst, const Vector<Number>& src) const { vmult_(target_, dst, src); }

  /// \cond INTERNAL
  /// Sets the hanging and periodic entries of `u` from their masters. Like the next functions, it
  /// does nothing unless this refers to an `Operator`.
  void complete(Vector<Number>& u) const {
    if (complete_) complete_(target_, u);
  }
  void copy_constrained(Vector<Number>& dst, const Vector<Number>& src) const {
    if (copy_constrained_) copy_constrained_(target_, dst, src);
  }
  std::shared_ptr<const detail::FreeConstants<Number>> free_constants() const {
    return free_constants_ ? free_constants_(target_) : nullptr;
  }
  /// \endcond

 private:
  template <class Target>
  static const Operator<Number>& as_operator(const void* target) {
    return *static_cast<const Target*>(target);
  }

  template <class Target>
  static void call(const void* target, Vector<Number>& dst, const Vector<Number>& src) {
    static_assert(detail::has_vmult<Target, Number>,
                  "sumac: an operator or preconditioner needs `void vmult(Vector<Number>& dst, "
                  "const Vector<Number>& src) const`, in the solver's precision");
    static_cast<const Target*>(target)->vmult(dst, src);
  }

  const void* target_;
  void (*vmult_)(const void*, Vector<Number>&, const Vector<Number>&);
  void (*complete_)(const void*, Vector<Number>&) = nullptr;
  void (*copy_constrained_)(const void*, Vector<Number>&, const Vector<Number>&) = nullptr;
  std::shared_ptr<const detail::FreeConstants<Number>> (*free_constants_)(const void*) = nullptr;
};

}  // namespace sumac
