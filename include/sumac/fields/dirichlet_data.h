#pragma once

#include <functional>

#include "sumac/fields/detail/field.h"
#include "sumac/linalg/detail/entrywise.h"
#include "sumac/matrix_free/kernel.h"
#include "sumac/space/mixed_space.h"

namespace sumac {
namespace detail {

/// Owned Dirichlet DoFs on the device, with their coordinates as [DoF][dim] if those are needed.
struct DirichletDofs {
  /// Collective. Finds the DoFs of `components` on `groups`, where an empty list means all. The
  /// function that gives their values returns `n_returned` numbers.
  DirichletDofs(const SpaceArrays& space, const BoundaryGroups& groups,
                const std::vector<int>& components, int n_returned, bool needs_coordinates);

  std::shared_ptr<const IndexMap> index_map;
  DeviceArray<LocalIndex> dofs;
  /// For each component of the space, which of the function's numbers is its value.
  DeviceArray<int> entries;
  DeviceArray<double> coordinates;
};

template <class Function>
inline constexpr bool is_constant_value = std::is_arithmetic_v<Function> || is_tensor<Function>;

template <int dim, class Function>
struct WriteDirichletValue {
  Function function;
  double time;
  const LocalIndex* dofs;
  const int* entries;
  std::size_t n_components;
  const double* coordinates;
  double* u;

  SUMAC_FUNCTION auto value_at([[maybe_unused]] std::size_t i) const {
    if constexpr (is_constant_value<Function>) {
      return function;
    } else {
      Point<dim> x;
      for (int d = 0; d < dim; ++d) x[d] = coordinates[i * dim + d];
      return function(x, time);
    }
  }

  SUMAC_FUNCTION void operator()(std::size_t i) const {
    const auto value = value_at(i);
    using Value = std::decay_t<decltype(value)>;
    if constexpr (is_tensor<Value>)
      u[dofs[i]] = value[entries[dofs[i] % n_components]];
    else
      u[dofs[i]] = value;
  }
};

}  // namespace detail

/// Dirichlet values that depend on time. They are computed on the device, so setting them allocates
/// and transfers nothing.
class DirichletData {
 public:
  /// Prescribes the Dirichlet DoFs on `groups`, or all if none is named; of two functions for one
  /// DoF, the later wins. Collective. `function` is trivially copyable, and has
  ///
  ///     SUMAC_FUNCTION double operator()(const Point<dim>& x, double time) const;
  ///
  /// It sets `components`, which ascend, or by default all. It returns a number or a `Tensor` with
  /// either those, or all that the space has. A number or a `Tensor` may stand in its place.
  template <int dim, class Function>
  void add(const FunctionSpace<dim>& space, const BoundaryGroups& groups, const Function& function,
           const std::vector<int>& components = {}) {
    static_assert(is_device_copyable<Function>::value &&
                      (std::is_class_v<Function> || std::is_arithmetic_v<Function>),
                  "sumac: Dirichlet data is copied to the device, so it must be a struct with a "
                  "SUMAC_FUNCTION call operator, and cannot hold a host container.");
    using Value = decltype(std::declval<detail::WriteDirichletValue<dim, Function>>().value_at(0));
    const detail::DirichletDofs part(*space.arrays(), groups, components, detail::n_numbers<Value>,
                                     !detail::is_constant_value<Function>);
    parts_.emplace_back([part, function](double time, Vector<double>& u) {
      if (u.n_blocks() > 1)
        throw UsageError(
            "The Dirichlet data does not say which field of the MixedSpace it is for. Add it as in "
            "add(mixed_space, field, groups, function).");
      u.require_layout(*part.index_map, "The vector for the Dirichlet data");
      detail::for_each_entry("dirichlet values", part.dofs.size(),
                             detail::WriteDirichletValue<dim, Function>{
                                 function, time, part.dofs.data(), part.entries.data(),
                                 part.entries.size(), part.coordinates.data(), u.view().data()});
    });
  }

  /// Prescribes Dirichlet DoFs of one field of a `MixedSpace`. `apply` then takes a vector with all
  /// fields.
  template <int dim, class Function>
  void add(const MixedSpace<dim>& space, int field, const BoundaryGroups& groups,
           const Function& function, const std::vector<int>& components = {}) {
    DirichletData of_field;
    of_field.add(space.field(field), groups, function, components);
    parts_.emplace_back([part = of_field.parts_.front(), field, layout = space.index_map()](
                            double time, Vector<double>& u) {
      u.require_layout(*layout, "The vector for the Dirichlet data");
      part(time, u.block(field));
    });
  }

  /// Writes the values of `time` into `u`.
  void apply(double time, Vector<double>& u) const {
    for (const auto& part : parts_) part(time, u);
  }

 private:
  std::vector<std::function<void(double, Vector<double>&)>> parts_;
};

}  // namespace sumac
