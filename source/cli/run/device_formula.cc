#include "run/device_formula.h"

#include <algorithm>

#include "run/to_device.h"
#include "sumac/base/dual.h"
#include "sumac/base/mpi.h"
#include "sumac/fields/interpolate.h"

// Marks a function that is compiled once for all kernels, with the interpreter's switch inlined.
#ifdef __CUDACC__
#define WHOLE_INTERPRETER __host__ __device__ __noinline__
#else
#define WHOLE_INTERPRETER __attribute__((noinline, flatten))
#endif

namespace sumac::cli {
namespace {

using PackedPoint = Point<3, Simd<double>>;

WHOLE_INTERPRETER Simd<double> value_in_lanes(const FormulaFunction& function, const PackedPoint& x,
                                              double time) {
  const Simd<double> variables[n_variables] = {x[0], x[1], x[2], time, 0};
  const Simd<double> value = interpret(function.code, function.size, variables);
  for (int lane = 0; lane < Simd<double>::width; ++lane)
    if (!is_finite(value[lane])) {
      const double at[n_variables] = {x[0][lane], x[1][lane], x[2][lane], time, 0};
      function.note_fault(at);
    }
  return value;
}

WHOLE_INTERPRETER Simd<double> slope_in_lanes(const FormulaFunction& function, const PackedPoint& x,
                                              double time, int direction) {
  Dual<Simd<double>> variables[n_variables];
  for (int d = 0; d < 3; ++d) variables[d] = x[d];
  variables[variable_t] = time;
  variables[variable_u] = 0;
  variables[direction].derivative = 1;
  return interpret(function.code, function.size, variables).derivative;
}

/// The formulas of `n` components, or with `is_gradient` their exact derivatives by rows.
template <int dim, int n, bool is_gradient>
struct PackedFormulas {
  using Result = Tensor<Simd<double>, is_gradient ? n * dim : n>;

  PackedFormulas(const std::vector<DeviceFormula>& formulas, double time) : time(time) {
    for (int c = 0; c < n; ++c) functions[c] = formulas[c].function();
  }

  SUMAC_FUNCTION Result operator()(const Point<dim, Simd<double>>& point) const {
    PackedPoint x{};
    for (int d = 0; d < dim; ++d) x[d] = point[d];
    Result result;
    for (int i = 0; i < (is_gradient ? n * dim : n); ++i)
      if constexpr (is_gradient)
        result[i] = slope_in_lanes(functions[i / dim], x, time, i % dim);
      else
        result[i] = value_in_lanes(functions[i], x, time);
    return result;
  }

  FormulaFunction functions[n];
  double time;
};

struct FormulaAtList {
  FormulaFunction function;
  int dim;
  double time;
  const double* points;
  double* results;

  SUMAC_FUNCTION void operator()(std::size_t i) const {
    Point<3> x{};
    for (int d = 0; d < dim; ++d) x[d] = points[i * dim + d];
    results[i] = function(x, time);
  }
};

std::vector<DeviceFormula> upload_formulas(const std::vector<Formula>& formulas, int dim) {
  std::vector<DeviceFormula> uploaded;
  uploaded.reserve(formulas.size());
  for (const Formula& formula : formulas) uploaded.emplace_back(formula, dim);
  return uploaded;
}

void refuse_faults(const std::vector<DeviceFormula>& formulas, MPI_Comm comm) {
  mpi::fail_together(comm, [&] {
    for (const DeviceFormula& formula : formulas) formula.refuse_fault();
  });
}

template <int n, int dim>
Norms errors_of_components(const FunctionSpace<dim>& space, const Vector<double>& u,
                           const std::vector<DeviceFormula>& exact, double time) {
  return error_norms(space, u, on_device(PackedFormulas<dim, n, false>(exact, time)),
                     on_device(PackedFormulas<dim, n, true>(exact, time)));
}

}  // namespace

DeviceFormula::DeviceFormula(const Formula& formula, int dim)
    : formula_(formula),
      dim_(dim),
      code_(to_device(formula.expression.code())),
      fault_("formula_fault") {}

void DeviceFormula::refuse_fault() const {
  FormulaFault fault{};
  Kokkos::deep_copy(fault, fault_);
  if (fault.is_set == 0) return;
  Variables at{};
  std::copy_n(fault.at, at.size(), at.begin());
  formula_.refuse_at(dim_, at, "finite");
}

void DeviceFormula::values(double time, const double* points, std::size_t count,
                           double* results) const {
  Kokkos::parallel_for("formula_values", Kokkos::RangePolicy<ExecutionSpace>(0, count),
                       FormulaAtList{function(), dim_, time, points, results});
  refuse_fault();
}

template <int dim>
void interpolate_formulas(const FunctionSpace<dim>& space, const std::vector<Formula>& formulas,
                          double time, Vector<double>& u) {
  const std::vector<DeviceFormula> uploaded = upload_formulas(formulas, dim);
  try {
    if (formulas.size() == 1)
      sumac::interpolate(space, on_device(PackedFormulas<dim, 1, false>(uploaded, time)), u);
    else
      sumac::interpolate(space, on_device(PackedFormulas<dim, dim, false>(uploaded, time)), u);
  } catch (const InputError&) {
    // The library has refused a value, but cannot name the key.
    refuse_faults(uploaded, space.communicator());
    throw;
  }
}

template <int dim>
Norms errors_from_formulas(const FunctionSpace<dim>& space, const Vector<double>& u,
                           const std::vector<Formula>& formulas, double time) {
  const std::vector<DeviceFormula> exact = upload_formulas(formulas, dim);
  Norms errors = formulas.size() == 1 ? errors_of_components<1>(space, u, exact, time)
                                      : errors_of_components<dim>(space, u, exact, time);
  refuse_faults(exact, space.communicator());
  return errors;
}

template void interpolate_formulas(const FunctionSpace<2>&, const std::vector<Formula>&, double,
                                   Vector<double>&);
template void interpolate_formulas(const FunctionSpace<3>&, const std::vector<Formula>&, double,
                                   Vector<double>&);
template Norms errors_from_formulas(const FunctionSpace<2>&, const Vector<double>&,
                                    const std::vector<Formula>&, double);
template Norms errors_from_formulas(const FunctionSpace<3>&, const Vector<double>&,
                                    const std::vector<Formula>&, double);

}  // namespace sumac::cli
