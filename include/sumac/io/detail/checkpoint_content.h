#pragma once

// What a `CheckpointItem` refers to, in types that the library can save without templates.

#include <functional>
#include <string>
#include <variant>

#include "sumac/linalg/detail/solver_state.h"
#include "sumac/matrix_free/point_data.h"

namespace sumac::detail {

/// Refers to a variable, or holds a temporary.
template <class T>
struct Referent {
  explicit Referent(T& variable) : source(&variable, [](const T*) {}), target(&variable) {}
  explicit Referent(const T& constant) : source(&constant, [](const T*) {}) {}
  explicit Referent(T&& temporary) : source(std::make_shared<T>(std::move(temporary))) {}

  std::shared_ptr<const T> source;
  /// Null if it can only be saved.
  T* target = nullptr;
};

template <class Number>
struct FieldContent {
  std::shared_ptr<const SpaceArrays> space;
  Referent<Vector<Number>> vector;
};

struct SolverContent {
  std::shared_ptr<const SpaceArrays> space;
  std::function<SolverState()> save;
  std::function<void(SolverState)> restore;
};

/// A number of any type. A long double holds each of them exactly.
struct NumberContent {
  template <class T>
  explicit NumberContent(const Referent<T>& number)
      : get([source = number.source] { return static_cast<long double>(*source); }) {
    if (!number.target) return;
    set = [target = number.target](double value) {
      if constexpr (std::is_integral_v<T>)
        if (!is_integer_in(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()))
          return false;
      *target = static_cast<T>(value);
      return true;
    };
  }

  static bool is_integer_in(double value, long double least, long double most) {
    return value >= least && value <= most && value == std::trunc(value);
  }

  std::function<long double()> get;
  /// Returns whether the value fits. It is empty if the number can only be saved.
  std::function<bool(double)> set;
};

using CheckpointContent = std::variant<FieldContent<double>, FieldContent<float>, PointData<double>,
                                       PointData<float>, SolverContent, NumberContent,
                                       Referent<std::vector<double>>, Referent<std::string>>;

}  // namespace sumac::detail
