#pragma once

#include <functional>

#include "sumac/base/detail/host_function.h"
#include "sumac/matrix_free/detail/domain.h"

namespace sumac {

/// What a kernel gets in place of a `PointData`.
template <class Number, int n_points>
class PointHandle {
 public:
  template <class Point>
  SUMAC_FUNCTION Simd<Number> operator()(const Point& q, int entry = 0) const {
    return at(q, entry);
  }

  template <class Point>
  SUMAC_FUNCTION void set(const Point& q, int entry, const Simd<Number>& value) const {
    if (q.n_lanes > 0) at(q, entry) = value;
  }

  /// \cond INTERNAL
  PointHandle() = default;
  PointHandle(Simd<Number>* values, int n_entries) : values_(values), n_entries_(n_entries) {}

  SUMAC_FUNCTION int n_entries() const { return n_entries_; }
  SUMAC_FUNCTION Simd<Number>* of_batch(std::size_t batch) const {
    return values_ + detail::pack_offset(n_points, n_entries_, batch, 0, 0);
  }
  /// \endcond

 private:
  template <class Point>
  SUMAC_FUNCTION Simd<Number>& at(const Point& q, int entry) const {
#ifndef NDEBUG
    if (entry < 0 || entry >= n_entries_) detail::refuse("The PointData has no such entry.");
#endif
    return values_[detail::pack_offset(n_points, n_entries_, q.batch, q.index, entry)];
  }

  Simd<Number>* values_ = nullptr;
  int n_entries_ = 0;
};

/// Some numbers for each quadrature point of the `MatrixFree` or `Boundary` that made it. Like a
/// Kokkos View, a copy shares the numbers.
template <class Number>
class PointData {
 public:
  int n_entries() const { return values_.extent(2); }
  std::size_t bytes() const { return values_.size() * sizeof(Simd<Number>); }

  /// The least and the largest value of an entry on all ranks, or NaN if any is. Without points
  /// they are plus and minus infinity. Collective.
  double min(int entry = 0) const;
  double max(int entry = 0) const;

  /// This rank's numbers as [cell][point][entry], with the cells in the order of the mesh. On a
  /// `Boundary` its faces take the place of the cells, and follow their order.
  std::vector<Number> copy_to_host() const;
  /// Collective.
  void copy_from_host(const std::vector<Number>& numbers);

  /// \cond INTERNAL
  using Function = std::function<void(const double* point, int material, double* entries)>;

  /// Makes `n_entries` zeros for each point.
  PointData(detail::DomainPointer<Number> domain, int n_entries);
  /// Collective. Evaluates `function` on the host.
  PointData(detail::DomainPointer<Number> domain, int n_entries, const Function& function);

  const detail::Domain<Number>& domain() const { return *domain_; }
  /// At (batch, point, entry), with the batches of all colors in a row.
  const detail::PackView<Number>& values() const { return values_; }

  void require_domain(const detail::Domain<Number>& expected) const;

  /// Data that stands for a field has a function that writes the field's present values.
  using Refresh = std::function<void(const detail::PackView<Number>& values)>;
  void follow(Refresh refresh) { refresh_ = std::move(refresh); }
  bool follows_field() const { return static_cast<bool>(refresh_); }
  /// Collective. Does nothing unless the data follows a field.
  void refresh() const {
    if (refresh_) refresh_(values_);
  }

  template <int n_points>
  PointHandle<Number, n_points> handle(const Color<Number>& color) const {
    return {values_.data() + detail::pack_offset(n_points, n_entries(), color.first_batch, 0, 0),
            n_entries()};
  }
  /// \endcond

 private:
  detail::DomainPointer<Number> domain_;
  detail::PackView<Number> values_;
  Refresh refresh_;
};

namespace detail {

/// Converts to a floating-point type, but not to an integer.
struct OnlyReal {
  template <class T, std::enable_if_t<std::is_floating_point_v<T>, int> = 0>
  operator T() const;
};

/// Whether a function's second parameter is a real number, as a time would be. The braces keep a
/// generic second parameter from matching.
template <class Function, int dim, class = void>
inline constexpr bool takes_time = false;
template <class Function, int dim>
inline constexpr bool
    takes_time<Function, dim,
               std::void_t<decltype(std::declval<const Function&>()(Point<dim>(), {OnlyReal()}))>> =
        true;

/// Tabulates `function(point)` or `function(point, material)`, which is a number or a `Tensor` of
/// numbers.
template <int dim, class Number, class Function>
PointData<Number> tabulate(const DomainPointer<Number>& domain, const Function& function) {
  static_assert(!takes_time<Function, dim>,
                "sumac: a coefficient's second parameter is the material tag, so make it an int. "
                "Data that changes in time belongs in a law, which has at.time().");
  const auto call = [&](const Point<dim>& point, [[maybe_unused]] int material) {
    if constexpr (std::is_invocable_v<const Function&, const Point<dim>&, int>)
      return function(point, material);
    else
      return function(point);
  };
  return {domain, n_numbers<decltype(call({}, 0))>,
          [&](const double* coordinates, int material, double* entries) {
            write_numbers(call(point_at<dim>(coordinates), material), entries);
          }};
}

}  // namespace detail
}  // namespace sumac
