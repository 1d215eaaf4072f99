#pragma once

// The coefficients of a law on the interior faces. Some have no single value there, but may serve
// the law in the cells. So those are refused only when the numerical flux asks for one.

#include "sumac/fields/detail/point_function.h"
#include "sumac/physics/detail/law_inputs.h"

namespace sumac::detail {

template <class Function, int dim>
inline constexpr bool takes_material = std::is_invocable_v<const Function&, const Point<dim>&, int>;
template <class Function, int dim>
inline constexpr bool takes_material<OnDevice<Function>, dim> = takes_material<Function, dim>;

/// A `BoundCoefficient` on interior faces, or nothing if it has no single value there.
template <int dim, class Number, class Inputs>
std::optional<BoundCoefficient<Number>> bind_on_faces(const DomainPointer<Number>& /*faces*/,
                                                      Inputs& /*inputs*/, Parameter number) {
  return BoundCoefficient<Number>{number, std::nullopt};
}

template <int dim, class Number, class Inputs, class Given>
std::optional<BoundCoefficient<Number>> bind_on_faces(const DomainPointer<Number>& /*faces*/,
                                                      Inputs& /*inputs*/,
                                                      const PointData<Given>& /*on_cells*/) {
  return std::nullopt;
}

template <int dim, class Number, class Inputs, class Function>
std::optional<BoundCoefficient<Number>> bind_on_faces(
    [[maybe_unused]] const DomainPointer<Number>& faces, [[maybe_unused]] Inputs& inputs,
    [[maybe_unused]] const Coefficient<Function>& function) {
  if constexpr (takes_material<Function, dim>)
    return std::nullopt;
  else
    return bind_coefficient<dim>(faces, inputs, function);
}

/// Drops a field's gradients. Its values come first, so their entries keep their numbers.
template <int dim, class Number, class Inputs>
std::optional<BoundCoefficient<Number>> bind_on_faces(const DomainPointer<Number>& faces,
                                                      Inputs& inputs, FieldCoefficient field) {
  if (field.space->is_discontinuous() || !field.has_values) return std::nullopt;
  field.has_gradients = false;
  return bind_coefficient<dim>(faces, inputs, field);
}

/// The `DeviceInputs` of a numerical flux. A coefficient that has no single value has no entries.
template <class Number, int n_coefficients>
struct DeviceFaceInputs : DeviceInputs<Number, n_coefficients> {
  SUMAC_FUNCTION Simd<Number> coefficient(int i, int entry, std::size_t batch,
                                          std::size_t point) const {
    if (i >= 0 && i < n_coefficients && entry >= this->coefficients[i].n_entries) {
      refuse(
          "The numerical flux asks for an entry that its coefficient lacks on interior faces. A "
          "PointData, a function of the material, a discontinuous field and a gradient have no "
          "single value there. Give a function of the point or the values of a continuous field, "
          "or use at.inner().material() and at.outer().material().");
      return 0;
    }
    return DeviceInputs<Number, n_coefficients>::coefficient(i, entry, batch, point);
  }
};

template <class Number, int n_coefficients>
struct FaceInputs {
  LawInputs<Number, n_coefficients> bound;
  /// For each coefficient, whether it has a single value on the faces.
  std::vector<bool> has_value;

  /// The inputs for a kernel, with the present values of the parameters.
  DeviceFaceInputs<Number, n_coefficients> for_device() const {
    DeviceFaceInputs<Number, n_coefficients> result{bound.for_device()};
    for (int i = 0; i < n_coefficients; ++i)
      if (!has_value[i]) result.coefficients[i].n_entries = 0;
    return result;
  }

  /// Collective. Reads the fields again.
  void refresh() const {
    for (const auto& one : bound.coefficients) one.refresh();
  }

  std::size_t bytes() const { return bound.listed().bytes(); }
};

/// Collective. Binds the time and the coefficients of a law to interior faces.
template <int dim, class Number, class Inputs, class... Captured>
FaceInputs<Number, sizeof...(Captured)> face_inputs(const DomainPointer<Number>& faces,
                                                    [[maybe_unused]] Inputs& inputs,
                                                    const std::tuple<Captured...>& coefficients,
                                                    Parameter time) {
  FaceInputs<Number, sizeof...(Captured)> result{{time, faces->n_points(), {}}, {}};
  [[maybe_unused]] const auto add = [&](const std::optional<BoundCoefficient<Number>>& one) {
    if (one) result.bound.coefficients[result.has_value.size()] = *one;
    result.has_value.push_back(one.has_value());
  };
  std::apply(
      [&](const Captured&... captured) { (add(bind_on_faces<dim>(faces, inputs, captured)), ...); },
      coefficients);
  return result;
}

}  // namespace sumac::detail
