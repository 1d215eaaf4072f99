#pragma once

// A stock form captures a coefficient as `Absent`, a `Parameter`, a `Coefficient`, a `PointData`, a
// `FieldCoefficient` or a `Shifted` of these. Its term has it as a `StockCoefficient`.

#include "sumac/operators/form.h"
#include "sumac/operators/parameter.h"

namespace sumac::detail {

/// The coefficient of a part that an operator lacks.
struct Absent {};

template <class T>
inline constexpr bool is_present = !std::is_same_v<T, Absent>;

/// base + shift * capacity.
template <class Base, class Capacity>
struct Shifted {
  Base base;
  Parameter shift;
  Capacity capacity;
};

/// Whether a form's coefficient is the same at all points.
template <class T>
inline constexpr bool is_uniform = !is_present<T> || std::is_same_v<T, Parameter>;
template <class Base, class Capacity>
inline constexpr bool is_uniform<Shifted<Base, Capacity>> = is_uniform<Base>&& is_uniform<Capacity>;

template <class T>
auto capture_coefficient(const T& coefficient) {
  if constexpr (std::is_convertible_v<T, Parameter>)
    return Parameter(coefficient);
  else
    return coefficient;
}

template <class T>
using CapturedCoefficient = decltype(capture_coefficient(std::declval<const T&>()));

template <class Base, class Capacity>
auto shifted(const Base& base, Parameter shift, const Capacity& capacity) {
  return Shifted<Base, CapturedCoefficient<Capacity>>{base, shift, capture_coefficient(capacity)};
}

/// A sum of numbers and of scalar point data, each with a factor.
template <class Number>
class StockCoefficient {
 public:
  StockCoefficient(Absent /*zero*/ = {}) {}
  StockCoefficient(double number) : StockCoefficient(Parameter(number)) {}
  StockCoefficient(Parameter number)
      : summands_{{1, number, {}}}, updated_number_(number.value()) {}
  /// Throws unless the data has one entry.
  StockCoefficient(const PointData<Number>& data);

  // The library compiles these five. Inlined into each stock term, they would rival its kernels.
  StockCoefficient(const StockCoefficient& other);
  StockCoefficient(StockCoefficient&& other) noexcept;
  StockCoefficient& operator=(const StockCoefficient& other);
  StockCoefficient& operator=(StockCoefficient&& other) noexcept;
  ~StockCoefficient();

  /// Adds `factor` times a coefficient that is not itself a sum.
  void add(const DomainPointer<Number>& domain, Parameter factor, const StockCoefficient& other);

  /// Gives the coefficient a `data()`, even if it is uniform.
  void store_at_points(const DomainPointer<Number>& domain);

  /// Reads the variables and the fields, and sums the point data anew.
  void update();

  /// Null if the coefficient is uniform.
  const PointData<Number>* data() const { return data_ ? &*data_ : nullptr; }
  /// The sum of the numbers, with the values that the parameters have now.
  double number() const;
  /// The point data or the number, for a kernel that is compiled once for both.
  TangentPart<Number> part() const;
  /// Like `part`, but with the number as of the last update, so that a level does not change under
  /// its smoother.
  TangentPart<Number> updated_part() const {
    TangentPart<Number> result = part();
    if (!data_) result.constant = updated_number_;
    return result;
  }
  /// Whether `number` has changed since the last update, or a field may have.
  bool has_changed() const;

  std::size_t bytes() const;

 private:
  /// factor * (number + data)
  struct Summand {
    Parameter factor;
    Parameter number;
    std::optional<PointData<Number>> data;
  };

  std::vector<Summand> summands_;
  /// The sum at the points if `owns_data_`, and else the only summand's data.
  std::optional<PointData<Number>> data_;
  bool owns_data_ = false;
  double updated_number_ = 0;
};

template <int dim, class Number, class Inputs, class T>
StockCoefficient<Number> resolve_coefficient([[maybe_unused]] const DomainPointer<Number>& domain,
                                             [[maybe_unused]] Inputs& inputs,
                                             const T& coefficient) {
  if constexpr (is_uniform<T>)
    return coefficient;
  else
    return resolve<dim>(domain, inputs, coefficient);
}

template <int dim, class Number, class Inputs, class Base, class Capacity>
StockCoefficient<Number> resolve_coefficient(const DomainPointer<Number>& domain, Inputs& inputs,
                                             const Shifted<Base, Capacity>& coefficient) {
  auto sum = resolve_coefficient<dim>(domain, inputs, coefficient.base);
  sum.add(domain, coefficient.shift,
          resolve_coefficient<dim>(domain, inputs, coefficient.capacity));
  return sum;
}

/// The stock terms for an `AnyElement`, from the library sumac::elements.
namespace compiled {

template <class Number>
std::unique_ptr<Term<Number>> mass_term(const DomainPointer<Number>& domain,
                                        const StockCoefficient<Number>& mass);

template <class Number>
std::unique_ptr<Term<Number>> helmholtz_term(const DomainPointer<Number>& domain,
                                             const StockCoefficient<Number>& stiffness,
                                             const StockCoefficient<Number>& mass);

template <class Number>
std::unique_ptr<Term<Number>> elasticity_term(const DomainPointer<Number>& domain,
                                              const StockCoefficient<Number>& lambda,
                                              const StockCoefficient<Number>& mu,
                                              const StockCoefficient<Number>& mass);

}  // namespace compiled
}  // namespace sumac::detail
