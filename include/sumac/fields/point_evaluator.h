#pragma once

#include <memory>
#include <vector>

#include "sumac/base/tensor.h"
#include "sumac/linalg/vector.h"
#include "sumac/space/mixed_space.h"

namespace sumac {
namespace detail {
class PointSearch;
class PointSites;
}  // namespace detail

/// A search tree over the cells of a mesh. Keep one if the points change, and the mesh does not. It
/// is cheap to copy.
template <int dim>
class PointLocator {
 public:
  /// Collective.
  explicit PointLocator(const Mesh<dim>& mesh);

 private:
  template <int>
  friend class PointEvaluator;

  std::shared_ptr<const detail::PointSearch> search_;
};

/// Where a point lies, relative to a mesh. Its cell is the one that holds it, or else the nearest.
/// If several qualify, the choice is the same on any number of ranks.
template <int dim>
struct PointLocation {
  /// Whether the point is in the mesh, up to a millionth of its cell.
  bool is_found = false;
  /// The distance from the mesh, which is zero if the point is found.
  double distance = 0;
  /// The point of the mesh that is nearest.
  Point<dim> nearest{};
  /// The cell's material tag.
  int material = 0;
  /// The longest distance between two corners of the cell.
  double cell_diameter = 0;
  /// A step toward this finds the cell's side of a coefficient that jumps on a face.
  Point<dim> cell_center{};
};

/// A function and its gradient at a list of points, on the host.
template <int dim>
class PointValues {
 public:
  /// On a face, a discontinuous function has the value in the point's cell.
  double value(std::size_t point, int component = 0) const;
  /// On a face, this is the gradient in the point's cell.
  Tensor<double, dim> gradient(std::size_t point, int component = 0) const;

 private:
  template <int>
  friend class PointEvaluator;

  const double* numbers_of(std::size_t point, int component) const;

  int n_components_ = 1;
  /// The results, as [point][component][value and gradient].
  std::vector<double> numbers_;
};

/// What a `PointEvaluator` gives for a point that it has not found.
enum class Outside {
  nan,     ///< NaN.
  nearest  ///< What the function has at the nearest point of the mesh.
};

/// Evaluates functions at fixed points of a mesh. Each rank has a list of its own, which may be
/// empty, and whose points may lie in any rank's cells. An evaluator is cheap to copy.
template <int dim>
class PointEvaluator {
 public:
  /// Collective. Refuses a coordinate that is not finite.
  PointEvaluator(const PointLocator<dim>& locator, const std::vector<Point<dim>>& points,
                 Outside outside = Outside::nan);
  PointEvaluator(const Mesh<dim>& mesh, const std::vector<Point<dim>>& points,
                 Outside outside = Outside::nan)
      : PointEvaluator(PointLocator<dim>(mesh), points, outside) {}

  /// The location of each of this rank's points.
  const std::vector<PointLocation<dim>>& locations() const { return *locations_; }

  /// Collective. Evaluates `u` at this rank's points. `space` is any space on the mesh.
  template <class Number>
  PointValues<dim> evaluate(const FunctionSpace<dim>& space, const Vector<Number>& u) const;
  /// Evaluates all fields of a `MixedSpace`, whose components are numbered consecutively.
  template <class Number>
  PointValues<dim> evaluate(const MixedSpace<dim>& space, const Vector<Number>& u) const;

 private:
  std::shared_ptr<const std::vector<PointLocation<dim>>> locations_;
  std::shared_ptr<detail::PointSites> sites_;
};

}  // namespace sumac
