#pragma once

// The only part of multigrid that is compiled for each element and form.

#include <cstdint>
#include <functional>
#include <memory>

#include "sumac/operators/operator.h"

namespace sumac {

struct MultigridOptions;

namespace detail {

/// Gives the terms of a level their copies of the vectors and point data that forms name.
class LevelInputs {
 public:
  /// Comes first, with the cells of the level.
  virtual void attach(const DomainPointer<float>& domain) = 0;
  virtual const Vector<float>& operator()(const Vector<double>& vector) = 0;
  virtual PointData<float> operator()(const PointData<double>& data) = 0;

 protected:
  ~LevelInputs() = default;
};

/// The finest level keeps the quadrature, so that it smooths with the very operator that is solved.
template <class E>
using InFloat = Element<E::dim, E::degree, E::n_components, E::n_points_1d, float, E::quadrature>;

/// `space` has the degree of `E`, or one that halving leads to.
template <class E, class... Forms>
Operator<float> level_operator(const FunctionSpace<E::dim>& space, const MatrixFreeOptions& options,
                               LevelInputs& inputs, const Forms&... forms) {
  if constexpr (E::degree > 1) {
    using Lower = Element<E::dim, E::degree / 2, E::n_components, E::degree / 2 + 1, float>;
    if (space.degree() < E::degree) return level_operator<Lower>(space, options, inputs, forms...);
  }
  const MatrixFree<E> matrix_free(space, options);
  inputs.attach(matrix_free.domain());
  return Operator<float>(BoundWith(), inputs, matrix_free, forms...);
}

template <int dim>
using LevelFactory = std::function<Operator<float>(const FunctionSpace<dim>&, LevelInputs&)>;

class Hierarchy;

/// A singular last level without a declared null space is solved with one unknown fixed for each
/// null vector. `accept` is for levels that only approximate an operator known to be regular.
enum class IfSingular : std::uint8_t { warn, accept };

template <int dim>
std::shared_ptr<Hierarchy> make_hierarchy(const MultigridOptions& options,
                                          const FunctionSpace<dim>& space,
                                          const DomainPointer<double>& domain,
                                          const LevelFactory<dim>& make_operator,
                                          IfSingular if_singular = IfSingular::warn);

}  // namespace detail
}  // namespace sumac
