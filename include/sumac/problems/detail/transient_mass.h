#pragma once

#include <functional>
#include <optional>

#include "sumac/operators/helmholtz.h"
#include "sumac/operators/operator.h"
#include "sumac/solvers/time_problem.h"

namespace sumac::detail {

template <class Element, class = void>
inline constexpr bool has_points_at_nodes = false;
template <class Element>
inline constexpr bool has_points_at_nodes<Element, std::enable_if_t<Element::is_collocated>> = true;

/// The integral of c u v, where c has an entry for each component.
struct ComponentMassKernel {
  template <class Cell, class Source, class Target, class Data>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source src, Target dst, Data c) const {
    FEEvaluation phi(cell);
    phi.read_dof_values(src);
    phi.evaluate(values);
    cell.for_each_q_point([&](auto q) {
      auto u = phi.get_value(q);
      for (int i = 0; i < Cell::n_components; ++i) u[i] *= c(q, i);
      phi.submit_value(u, q);
    });
    phi.integrate(values);
    phi.distribute_local_to_global(dst);
  }
};

/// A capacity on the finest level. `Value` is a double or a `PointData`. Unless the types allow an
/// entry for each component, no kernel is compiled for that case.
template <class Value, bool may_have_components_>
struct BoundCapacity {
  static constexpr bool may_have_components = may_have_components_;
  Value value;
};

/// Throws an InputError unless there is one entry or, if `allows_components`, one for each.
void require_capacity_entries(int n_entries, int n_components, bool allows_components);

template <class Element>
BoundCapacity<double, false> bind_capacity(const MatrixFree<Element>& /*matrix_free*/, double c) {
  return {c};
}

template <bool is_scalar = false, class Element>
auto bind_capacity(const MatrixFree<Element>& matrix_free, const PointData<double>& c) {
  constexpr bool allows_components = Element::n_components > 1 && !is_any_element<Element>;
  c.require_domain(*matrix_free.domain());
  require_capacity_entries(c.n_entries(), Element::n_components, allows_components);
  return BoundCapacity<PointData<double>, (allows_components && !is_scalar)>{c};
}

/// A function is tabulated once, so that M and all levels of a stage have the same numbers.
template <class Element, class Function>
auto bind_capacity(const MatrixFree<Element>& matrix_free, const Coefficient<Function>& c) {
  using X = Point<Element::dim>;
  constexpr bool is_scalar = std::is_invocable_r_v<double, const Function&, X> ||
                             std::is_invocable_r_v<double, const Function&, X, int>;
  return bind_capacity<is_scalar>(matrix_free, matrix_free.tabulate(c.function));
}

/// The capacity of one field of a mixed space. `Value` is a double or a `PointData`.
template <int i, class Value>
struct FieldCapacity {
  static constexpr int field = i;

  Value value;
};

/// Throws an InputError unless the data has one entry.
void require_scalar_capacity(const PointData<double>& capacity, int field);

template <int i, class Element, class Captured>
auto bind_field_capacity([[maybe_unused]] const MatrixFree<Element>& matrix_free,
                         const Captured& c) {
  if constexpr (std::is_same_v<Captured, double>) {
    return FieldCapacity<i, double>{c};
  } else {
    SameInputs inputs;
    const PointData<double> data = resolve<Element::dim>(matrix_free.domain(), inputs, c);
    require_scalar_capacity(data, i);
    return FieldCapacity<i, PointData<double>>{data};
  }
}

/// The M of a `TransientProblem`. It is not bound before it is asked for. All calls are collective.
class TransientMass {
 public:
  /// Throws an InputError if the capacity is negative.
  template <class Element, class Value, bool may_have_components>
  TransientMass(const MatrixFree<Element>& matrix_free,
                const BoundCapacity<Value, may_have_components>& capacity)
      : is_diagonal_(has_points_at_nodes<Element> &&
                     !has_constraints(*matrix_free.space().arrays())),
        bind_([matrix_free, c = capacity.value] {
          if constexpr (may_have_components)
            if (c.n_entries() > 1)
              return Operator<double>(matrix_free, cell_term(ComponentMassKernel(), c));
          return Operator<double>(matrix_free, mass(c));
        }) {
    add(capacity.value);
  }

  /// The M of a mixed space. Each of `capacities` is the `FieldCapacity` of a different field.
  template <class Element, class... Capacities>
  TransientMass(const MatrixFree<Element>& matrix_free, const std::tuple<Capacities...>& capacities)
      : has_zero_number_(sizeof...(Capacities) < Element::n_fields),
        bind_([matrix_free, capacities] {
          return Operator<double>(
              matrix_free,
              on_field<Capacities::field>(mass(std::get<Capacities>(capacities).value))...);
        }) {
    (add(std::get<Capacities>(capacities).value), ...);
  }

  const Operator<double>& matrix();
  TimeProblem::MassMatrix with_preconditioner();
  bool is_singular();
  /// Adds M `rate` to `r`, on the Dirichlet rows too.
  void add_to_all_rows(Vector<double>& r, const Vector<double>& rate);
  /// Reads a `PointData` again.
  void update();

 private:
  /// Hanging nodes couple their masters in the mass matrix.
  static bool has_constraints(const SpaceArrays& space);
  // These refuse a negative capacity, and note a zero.
  void add(double capacity);
  void add(const PointData<double>& capacity);
  void inspect_data();

  bool is_diagonal_ = false;
  /// Whether a field has no capacity, or the number zero.
  bool has_zero_number_ = false;
  bool has_zero_data_ = false;
  std::function<Operator<double>()> bind_;
  std::vector<PointData<double>> data_;
  std::optional<Operator<double>> matrix_;
  /// An outdated preconditioner stays in place, since a solver may still refer to it.
  std::optional<Jacobi<double>> jacobi_;
  bool is_jacobi_current_ = false;
};

}  // namespace sumac::detail
