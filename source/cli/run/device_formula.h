#pragma once

// Formulas of x, y, z and t in kernels.

#include <cfloat>

#include "problem/problem.h"
#include "sumac/fields/norms.h"

namespace sumac::cli {

SUMAC_FUNCTION bool is_finite(double value) { return std::abs(value) <= DBL_MAX; }

/// Where a formula was first found not to be finite.
struct FormulaFault {
  int is_set;
  double at[n_variables];
};

/// A formula for kernels, as `DirichletData` takes it. Its `DeviceFormula` must outlive it.
struct FormulaFunction {
  const Instruction* code;
  int size;
  FormulaFault* fault;

  template <int dim>
  SUMAC_FUNCTION double operator()(const Point<dim>& x, double time) const {
    double variables[n_variables] = {0, 0, 0, time, 0};
    for (int d = 0; d < dim; ++d) variables[d] = x[d];
    const double value = interpret(code, size, variables);
    if (!is_finite(value)) note_fault(variables);
    return value;
  }

  SUMAC_FUNCTION void note_fault(const double* variables) const {
    if (Kokkos::atomic_exchange(&fault->is_set, 1) != 0) return;
    for (int i = 0; i < n_variables; ++i) fault->at[i] = variables[i];
  }
};

/// Keeps the code of a formula on the device. Copies share it.
class DeviceFormula {
 public:
  DeviceFormula(const Formula& formula, int dim);

  FormulaFunction function() const {
    return {code_.data(), static_cast<int>(code_.size()), fault_.data()};
  }

  /// Refuses the formula if a kernel has found a value of it that is not finite, on this rank only.
  void refuse_fault() const;

  /// `points` is [point][dim]. Refuses a value that is not finite, on this rank only.
  void values(double time, const double* points, std::size_t count, double* results) const;

 private:
  Formula formula_;
  int dim_;
  Kokkos::View<Instruction*, MemorySpace> code_;
  Kokkos::View<FormulaFault, MemorySpace> fault_;
};

// These two are collective, take a formula for each component, of which there are one or `dim`,
// and refuse values that are not finite. They interpret a formula at a point in each SIMD lane.

template <int dim>
void interpolate_formulas(const FunctionSpace<dim>& space, const std::vector<Formula>& formulas,
                          double time, Vector<double>& u);

template <int dim>
Norms errors_from_formulas(const FunctionSpace<dim>& space, const Vector<double>& u,
                           const std::vector<Formula>& formulas, double time);

}  // namespace sumac::cli
