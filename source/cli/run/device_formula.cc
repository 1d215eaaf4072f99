#include "run/device_formula.h"

#include <algorithm>
#include <limits>

#include "sumac/base/dual.h"

namespace sumac::cli {
namespace {

/// Each work item takes as many points as a pack has lanes.
struct FormulaAtPoints {
  using Pack = Simd<double>;

  const Instruction* code;
  int size;
  int dim;
  double time;
  const double* points;
  std::size_t count;
  double* results;
  std::size_t stride;

  auto items() const { return detail::range((count + Pack::width - 1) / Pack::width); }

  template <class T>
  SUMAC_FUNCTION void load(std::size_t item, T* variables) const {
    for (int d = 0; d < 3; ++d)
      variables[d] = Pack::generate([&](int lane) {
        const std::size_t i = item * Pack::width + lane;
        return d < dim ? points[(i < count ? i : count - 1) * dim + d] : 0;
      });
    variables[variable_t] = time;
    variables[variable_u] = 0;
  }

  SUMAC_FUNCTION void store(std::size_t item, const Pack& value, int entry) const {
    for (int lane = 0; lane < Pack::width; ++lane)
      if (const std::size_t i = item * Pack::width + lane; i < count)
        results[i * stride + entry] = value[lane];
  }
};

/// The reduction finds the first value that is not finite.
struct FormulaValues : FormulaAtPoints {
  double largest = std::numeric_limits<double>::max();

  SUMAC_FUNCTION void operator()(std::size_t item, std::size_t& first_fault) const {
    Pack variables[n_variables];
    load(item, variables);
    const Pack value = interpret(code, size, variables);
    store(item, value, 0);
    for (int lane = 0; lane < Pack::width; ++lane)
      if (!(std::abs(value[lane]) <= largest) && item * Pack::width + lane < first_fault)
        first_fault = item * Pack::width + lane;
  }
};

struct FormulaGradients : FormulaAtPoints {
  SUMAC_FUNCTION void operator()(std::size_t item) const {
    Dual<Pack> variables[n_variables];
    load(item, variables);
    SUMAC_NO_UNROLL
    for (int d = 0; d < dim; ++d) {
      variables[d].derivative = 1;
      store(item, interpret(code, size, variables).derivative, d);
      variables[d].derivative = 0;
    }
  }
};

}  // namespace

DeviceFormula::DeviceFormula(const Formula& formula, int dim)
    : formula_(formula), dim_(dim), code_(detail::upload("code", formula.expression.code())) {}

void DeviceFormula::values(double time, const double* points, std::size_t count, double* results,
                           int stride) const {
  if (count == 0) return;
  const FormulaValues kernel{{code_.data(), static_cast<int>(code_.size()), dim_, time, points,
                              count, results, static_cast<std::size_t>(stride)}};
  std::size_t fault = 0;
  Kokkos::parallel_reduce("formula_values", kernel.items(), kernel,
                          Kokkos::Min<std::size_t>(fault));
  if (fault >= count) return;
  const auto point =
      detail::download(detail::DeviceArray<const double>(points + fault * dim_, dim_));
  Variables at{0, 0, 0, time, 0};
  std::copy(point.begin(), point.end(), at.begin());
  formula_.refuse_at(dim_, at, "finite");
}

void DeviceFormula::gradients(double time, const double* points, std::size_t count, double* results,
                              int stride) const {
  const FormulaGradients kernel{{code_.data(), static_cast<int>(code_.size()), dim_, time, points,
                                 count, results, static_cast<std::size_t>(stride)}};
  Kokkos::parallel_for("formula_slopes", kernel.items(), kernel);
}

}  // namespace sumac::cli
