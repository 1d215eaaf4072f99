#pragma once

// A `quantity` at the points of a `SampleGrid`, where no coefficient is tabulated.

#include "sumac/fields/detail/nodal_average.h"
#include "sumac/physics/detail/quantity.h"

namespace sumac::detail {

/// A point of a `SampleGrid`, as `At` needs it.
template <int dim_>
struct GridSite {
  static constexpr int dim = dim_;
  static constexpr EntityKind kind = EntityKind::cell;

  const FieldPoint& at;

  static SUMAC_FUNCTION Tensor<Simd<double>, dim> shortened(const Tensor<Simd<double>, 3>& v) {
    Tensor<Simd<double>, dim> result;
    for (int d = 0; d < dim; ++d) result[d] = v[d];
    return result;
  }

  SUMAC_FUNCTION Point<dim, Simd<double>> point() const { return shortened(at.position()); }
  SUMAC_FUNCTION Simd<double> material() const { return at.material(); }
  /// Row d is the gradient of reference coordinate d. In 2D, a grid uses its axes 0 and 2.
  SUMAC_FUNCTION Matrix<Simd<double>, dim> inv_jacobian() const {
    Matrix<Simd<double>, dim> result;
    for (int d = 0; d < dim; ++d) {
      Tensor<Simd<double>, 3> derivatives{};
      derivatives[d == dim - 1 ? 2 : d] = 1;
      result[d] = shortened(at.jacobian.gradient(derivatives));
    }
    return result;
  }
  SUMAC_FUNCTION bool on_simplex() const { return at.cells.mapping.basis.is_simplex(); }
  // All coefficients are constant here, so these indices are never used.
  SUMAC_FUNCTION std::size_t batch() const { return 0; }
  SUMAC_FUNCTION std::size_t index() const { return 0; }
};

/// How many entries a coefficient has, or zero if it varies in space.
template <class Captured>
inline constexpr int n_constants = std::is_same_v<Captured, Parameter> ? 1 : 0;
template <class T>
inline constexpr int n_constants<Coefficient<ConstantFunction<T>>> = n_numbers<T>;

/// The inputs of an `At`, with the values that the parameters have when it is made.
template <class... Captured>
class ConstantInputs {
  static_assert(((n_constants<Captured> > 0) && ...),
                "sumac: here a quantity takes only numbers, std::cref(variable) and Tensors as "
                "coefficients. Compute the rest from at.point() and at.material(), or use "
                "`project`, which takes functions, fields and PointData.");

 public:
  using Value = Simd<double>;

  ConstantInputs(const std::tuple<Captured...>& coefficients, double time) : time(time) {
    std::apply([&](const Captured&... captured) { (this->append(captured), ...); }, coefficients);
  }

  SUMAC_FUNCTION Value coefficient(int i, int entry, std::size_t /*batch*/,
                                   std::size_t /*point*/) const {
    if (i < 0 || i >= count_ || entry < 0 || entry >= starts_[i + 1] - starts_[i]) {
      refuse("The quantity asks for a coefficient, or an entry of one, that it was not given.");
      return 0;
    }
    return numbers_[starts_[i] + entry];
  }

  double time;

 private:
  template <class One>
  void append(const One& captured) {
    if constexpr (std::is_same_v<One, Parameter>)
      numbers_[starts_[count_]] = captured.value();
    else if constexpr (n_constants<One> > 0)
      write_numbers(captured.function.value, numbers_ + starts_[count_]);
    starts_[count_ + 1] = starts_[count_] + n_constants<One>;
    ++count_;
  }

  int count_ = 0;
  int starts_[sizeof...(Captured) + 2] = {};
  double numbers_[(n_constants<Captured> + ... + 1)] = {};
};

/// Writes a number, or the entries of a `Tensor` by rows.
template <class T>
SUMAC_FUNCTION void write_packs(const T& value, Simd<double>* packs) {
  *packs = value;
}

template <class T, int n>
SUMAC_FUNCTION void write_packs(const Tensor<T, n>& value, Simd<double>* packs) {
  for (int i = 0; i < n; ++i) write_packs(value[i], packs + i * n_numbers<T>);
}

/// Gives the entries of a quantity at a `FieldPoint` of a function with `n_components`.
template <int dim, int n_components, class Function, class Inputs>
struct SampledQuantity {
  using Value = Simd<double>;
  using U = std::conditional_t<n_components == 1, Value, Tensor<Value, n_components>>;
  using Gradient =
      std::conditional_t<n_components == 1, Tensor<Value, dim>, Matrix<Value, n_components, dim>>;
  using Place = At<GridSite<dim>, Inputs>;
  static constexpr int n_entries =
      n_numbers<decltype(value_of(std::declval<Function>(), std::declval<U>(),
                                  std::declval<Gradient>(), std::declval<Place>()))>;

  Function function;
  Inputs inputs;

  SUMAC_FUNCTION Tensor<Value, n_entries> operator()(const FieldPoint& point) const {
    U u;
    Gradient grad_u;
    if constexpr (n_components == 1) {
      u = point.value(0);
      grad_u = GridSite<dim>::shortened(point.gradient(0));
    } else {
      for (int c = 0; c < n_components; ++c) {
        u[c] = point.value(c);
        grad_u[c] = GridSite<dim>::shortened(point.gradient(c));
      }
    }
    const GridSite<dim> site{point};
    Tensor<Value, n_entries> entries;
    write_packs(value_of(function, u, grad_u, Place(site, inputs)), entries.entries);
    return entries;
  }
};

template <int dim, int n_components, class Function, class... Captured>
SampledQuantity<dim, n_components, Function, ConstantInputs<Captured...>> sampled(
    const Quantity<Function, Captured...>& quantity, double time) {
  return {quantity.function, {quantity.coefficients, time}};
}

}  // namespace sumac::detail
