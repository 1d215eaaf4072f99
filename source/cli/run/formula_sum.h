#pragma once

#include <cmath>
#include <optional>

#include "problem/problem.h"
#include "sumac/base/dual.h"
#include "sumac/base/kokkos.h"
#include "sumac/base/tensor.h"

namespace sumac::cli {

/// A summand of a `FormulaSum`.
struct Piece {
  Formula formula;
  /// The material that it is confined to.
  std::optional<int> material;
  int component = 0;
  double factor = 1;
  /// The bounds of its values, both excluded.
  double above = -HUGE_VAL;
  double below = HUGE_VAL;
  /// Completes the message "... must be", where the bounds alone would not say enough.
  const char* demand = nullptr;
};

/// A `FormulaSum` as laws and quantities hold it.
struct DeviceSum {
  struct Summand {
    const Instruction* code;
    int size;
    bool is_everywhere;
    int material;
    int component;
    double factor, above, below;
  };

  const Summand* summands = nullptr;
  int size = 0;
  bool uses_point = false;
  /// Whether a summand out of its bounds turns the sum into NaN.
  bool is_checked = false;

  /// The first `n` components, of the type that `u` has.
  template <int n = 1, class T, class At>
  SUMAC_FUNCTION Tensor<T, n> at(const At& at, const T& u) const {
    T variables[n_variables] = {0, 0, 0, at.time(), u};
    if (uses_point) {
      const auto x = at.point();
      for (int d = 0; d < At::dim; ++d) variables[d] = x[d];
    }
    Tensor<T, n> sum{};
    add_to(sum.entries, n, variables, at.material());
    return sum;
  }

  /// The derivative in u.
  template <class At>
  SUMAC_FUNCTION auto slope(const At& point, const typename At::Value& u) const {
    return at(point, Dual<typename At::Value>(u, 1))[0].derivative;
  }

 private:
  /// Out of line, so that the interpreter is compiled once for each type of number.
  template <class T, class Value>
  [[gnu::noinline]] KOKKOS_FUNCTION void add_to(T* sum, int n, const T* variables,
                                                const Value& materials) const {
    for (const Summand* summand = summands; summand != summands + size; ++summand) {
      const Value wanted = summand->is_everywhere ? materials : Value(summand->material);
      bool is_needed = false;
      for (int lane = 0; lane < Value::width; ++lane) is_needed |= materials[lane] == wanted[lane];
      if (!is_needed) continue;
      const T value = interpret(summand->code, summand->size, variables);
      sum[summand->component] += select(materials == wanted, summand->factor * value, T(0));
      if (!is_checked) continue;
      const auto is_sound =
          materials != wanted || (value > T(summand->above) && value < T(summand->below));
      for (int c = 0; c < n; ++c) sum[c] = select(is_sound, Value(1), Value(NAN)) * sum[c];
    }
  }
};

/// Some formulas that add up to a number, or to the components of a vector, at each point.
class FormulaSum {
 public:
  /// Either no piece has a material, and `n_materials` is one, or each has one of that many.
  FormulaSum(std::vector<Piece> pieces, std::size_t n_materials);

  /// The sum of the pieces that use u, or of those that do not.
  FormulaSum part(bool with_u) const;

  /// The sum times a factor. The bounds still apply to the unscaled formulas.
  FormulaSum times(double factor) const;

  bool is_empty() const { return pieces_.empty(); }
  bool uses(Variable variable) const;
  bool is_affine() const;
  /// Whether a nonlinear piece divides, and so may have a pole in u.
  bool may_have_pole() const;

  /// The components at u = 0, if those are within their bounds, and the same everywhere and always.
  std::optional<Point<3>> constant_value() const;
  /// The derivative in u, under the same conditions as `constant_value`.
  std::optional<double> constant_slope() const;

  /// Refuses a piece that is out of its bounds at one point.
  void check(int dim, const Variables& at, int material) const;

  /// The result is valid while this object, or a copy of it, lives.
  DeviceSum on_device(bool is_checked = false) const;

 private:
  /// The slope, and then the components at u = 0.
  std::optional<Point<4>> constants() const;

  std::vector<Piece> pieces_;
  std::size_t n_materials_;
  std::vector<Kokkos::View<Instruction*, MemorySpace>> programs_;
  Kokkos::View<DeviceSum::Summand*, MemorySpace> summands_;
};

}  // namespace sumac::cli
