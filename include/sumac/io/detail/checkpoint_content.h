#pragma once

// What a `CheckpointItem` refers to, in types that the library can save without templates.

#include <cmath>
#include <functional>
#include <limits>
#include <string>
#include <variant>

#include "sumac/linalg/detail/solver_state.h"
#include "sumac/matrix_free/point_data.h"

namespace sumac::detail {

/// Refers to a variable, or holds a temporary.
template <class T>
struct Binding {
  explicit Binding(T& variable) : source(&variable, [](const T*) {}), target(&variable) {}
  explicit Binding(const T& constant) : source(&constant, [](const T*) {}) {}
  explicit Binding(T&& temporary) : source(std::make_shared<T>(std::move(temporary))) {}

  std::shared_ptr<const T> source;
  /// The variable to load into, or null for a constant or a temporary.
  T* target = nullptr;
};

template <class Number>
struct FieldContent {
  std::shared_ptr<const SpaceArrays> space;
  Binding<Vector<Number>> vector;
};

struct SolverContent {
  template <class Solver>
  static SolverContent of(const std::shared_ptr<const SpaceArrays>& arrays, Solver& solver) {
    return {arrays, [&solver] { return solver.save_state(); },
            [&solver](SolverState state) { solver.restore_state(std::move(state)); }};
  }

  std::shared_ptr<const SpaceArrays> space;
  std::function<SolverState()> save;
  std::function<void(SolverState)> restore;
};

/// A number of any type. A long double holds each of them exactly.
struct NumberContent {
  template <class T>
  explicit NumberContent(const Binding<T>& number)
      : get([source = number.source] { return static_cast<long double>(*source); }) {
    if (!number.target) return;
    set = [target = number.target](double value) {
      if (!fits<T>(value)) return false;
      *target = static_cast<T>(value);
      return true;
    };
  }

  template <class T>
  static bool fits(long double value) {
    const bool is_in_range =
        value >= std::numeric_limits<T>::lowest() && value <= std::numeric_limits<T>::max();
    return std::is_integral_v<T> ? is_in_range && value == std::trunc(value)
                                 : is_in_range || !std::isfinite(value);
  }

  std::function<long double()> get;
  /// Sets the variable, and returns whether the value fits. This is empty if the number can only be
  /// saved.
  std::function<bool(double)> set;
};

using CheckpointContent =
    std::variant<FieldContent<double>, FieldContent<float>, Binding<PointData<double>>,
                 Binding<PointData<float>>, SolverContent, NumberContent,
                 Binding<std::vector<double>>, Binding<std::string>>;

}  // namespace sumac::detail
