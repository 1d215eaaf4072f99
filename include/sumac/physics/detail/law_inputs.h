#pragma once

// How the time and the coefficients get from a user's call to a law on the device.

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "sumac/operators/form.h"
#include "sumac/operators/parameter.h"

namespace sumac::detail {

template <class Number>
struct CoefficientHandle {
  const Simd<Number>* values;  ///< Null for a constant.
  int n_entries;
  Number constant;
};

template <class Number, int n_coefficients>
struct DeviceInputs {
  using Value = Simd<Number>;

  Number time;
  int n_points;
  CoefficientHandle<Number> coefficients[std::max(n_coefficients, 1)];

  /// `batch` counts through all colors.
  SUMAC_FUNCTION Value coefficient(int i, int entry, std::size_t batch, std::size_t point) const {
    if (i < 0 || i >= n_coefficients || entry < 0 ||
        (entry > 0 && entry >= coefficients[i].n_entries)) {
      refuse("The law asks for a coefficient, or an entry of one, that it was not given.");
      return 0;
    }
    const auto& handle = coefficients[i];
    if (!handle.values) return handle.constant;
    return load_pack(handle.values + pack_offset(n_points, handle.n_entries, batch, point, entry));
  }
};

/// A coefficient on one domain: `data` if that is set, and else `number`.
template <class Number>
struct BoundCoefficient {
  Parameter number;
  std::optional<PointData<Number>> data;

  int n_entries() const { return data ? data->n_entries() : 1; }
  std::size_t bytes() const { return data ? data->bytes() : 0; }
  /// Collective. Reads a field again.
  void refresh() const {
    if (data) data->refresh();
  }
};

/// The coefficients of a law, for a term that does not know the law's type.
template <class Number>
struct BoundCoefficients {
  std::vector<BoundCoefficient<Number>> all;

  void refresh() const {
    for (const auto& one : all) one.refresh();
  }

  std::size_t bytes() const {
    std::size_t sum = 0;
    for (const auto& one : all) sum += one.bytes();
    return sum;
  }
};

template <class Number, int n_coefficients>
struct LawInputs {
  Parameter time;
  int n_points;
  std::array<BoundCoefficient<Number>, n_coefficients> coefficients;

  /// The inputs for a kernel, with the present values of the parameters.
  DeviceInputs<Number, n_coefficients> for_device() const {
    DeviceInputs<Number, n_coefficients> result{Number(time.value()), n_points, {}};
    auto* handle = result.coefficients;
    for (const auto& c : coefficients)
      *handle++ = {c.data ? c.data->values().data() : nullptr, c.n_entries(),
                   Number(c.number.value())};
    return result;
  }

  BoundCoefficients<Number> listed() const { return {{coefficients.begin(), coefficients.end()}}; }
};

template <class T>
struct ConstantFunction {
  T value;

  template <int dim>
  T operator()(const Point<dim>& /*point*/) const {
    return value;
  }
};

// These overloads give a law's coefficient the type in which its term stores it.

inline Parameter capture_for_law(Parameter number) { return number; }

template <class T, int n>
auto capture_for_law(const Tensor<T, n>& tensor) {
  return coefficient(ConstantFunction<Tensor<T, n>>{tensor});
}

template <class Function>
Coefficient<Function> capture_for_law(const Coefficient<Function>& function) {
  return function;
}

template <class Number>
PointData<Number> capture_for_law(const PointData<Number>& data) {
  return data;
}

inline FieldCoefficient capture_for_law(const FieldCoefficient& field) { return field; }

template <class T>
using CapturedForLaw = decltype(capture_for_law(std::declval<const T&>()));

template <int dim, class Number, class Inputs, class Captured>
BoundCoefficient<Number> bind_coefficient([[maybe_unused]] const DomainPointer<Number>& domain,
                                          [[maybe_unused]] Inputs& inputs,
                                          const Captured& captured) {
  if constexpr (std::is_same_v<Captured, Parameter>)
    return {captured, std::nullopt};
  else
    return {{}, resolve<dim>(domain, inputs, captured)};
}

}  // namespace sumac::detail
