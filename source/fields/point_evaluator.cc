#include "sumac/fields/point_evaluator.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "point_sites.h"
#include "sumac/base/detail/host_function.h"
#include "sumac/base/log.h"
#include "sumac/base/mpi.h"

namespace sumac {

template <int dim>
PointLocator<dim>::PointLocator(const Mesh<dim>& mesh) {
  const LogEvent event("point search");
  search_ = std::make_shared<detail::PointSearch>(mesh.state());
}

template <int dim>
const double* PointValues<dim>::numbers_of(std::size_t point, int component) const {
  const std::size_t n_points = numbers_.size() / n_components_ / (1 + dim);
  if (point >= n_points || component < 0 || component >= n_components_)
    throw UsageError(
        fmt::format("There is no component {} at point {}: this rank has {} points with {} "
                    "components. Both count from 0.",
                    component, point, n_points, n_components_));
  return &numbers_[(point * n_components_ + component) * (1 + dim)];
}

template <int dim>
double PointValues<dim>::value(std::size_t point, int component) const {
  return *numbers_of(point, component);
}

template <int dim>
Tensor<double, dim> PointValues<dim>::gradient(std::size_t point, int component) const {
  return detail::point_at<dim>(numbers_of(point, component) + 1);
}

template <int dim>
PointEvaluator<dim>::PointEvaluator(const PointLocator<dim>& locator,
                                    const std::vector<Point<dim>>& points, Outside outside) {
  const LogEvent event("point search");
  const detail::PointSearch& search = *locator.search_;
  std::vector<Point<3>> padded(points.size());
  mpi::fail_together(search.communicator(), [&] {
    for (std::size_t i = 0; i < points.size(); ++i)
      for (int d = 0; d < dim; ++d) {
        padded[i][d] = points[i][d];
        if (!std::isfinite(points[i][d]))
          throw InputError(fmt::format("Point {} is ({:g}). Its coordinates must be finite.", i,
                                       fmt::join(points[i].entries, ", ")));
      }
  });

  std::vector<detail::NearestPoint> found = search.find(padded);
  std::vector<PointLocation<dim>> locations;
  locations.reserve(found.size());
  for (detail::NearestPoint& one : found) {
    locations.push_back({one.is_inside, one.is_inside ? 0 : one.distance,
                         detail::point_at<dim>(one.point.entries), one.material, one.cell_diameter,
                         detail::point_at<dim>(one.cell_center.entries)});
    if (!one.is_inside && outside == Outside::nan) one.rank = -1;
  }
  locations_ = std::make_shared<std::vector<PointLocation<dim>>>(std::move(locations));
  sites_ = std::make_shared<detail::PointSites>(search, found);
}

template <int dim>
template <class Number>
PointValues<dim> PointEvaluator<dim>::evaluate(const FunctionSpace<dim>& space,
                                               const Vector<Number>& u) const {
  const LogEvent event("point values");
  PointValues<dim> result;
  result.n_components_ = space.n_components();
  result.numbers_ = sites_->evaluate(space.arrays(), u);
  return result;
}

template <int dim>
template <class Number>
PointValues<dim> PointEvaluator<dim>::evaluate(const MixedSpace<dim>& space,
                                               const Vector<Number>& u) const {
  u.require_layout(*space.index_map(), "The vector");
  const std::size_t n_points = locations_->size();
  const std::size_t per_point = space.n_components() * (1 + dim);
  PointValues<dim> result;
  result.n_components_ = space.n_components();
  result.numbers_.resize(n_points * per_point);
  std::size_t first = 0;
  for (int i = 0; i < space.n_fields(); ++i) {
    const PointValues<dim> of_field = evaluate(space.field(i), u.block(i));
    const std::size_t count = of_field.n_components_ * (1 + dim);
    for (std::size_t point = 0; point < n_points; ++point)
      std::copy_n(&of_field.numbers_[point * count], count,
                  &result.numbers_[point * per_point + first]);
    first += count;
  }
  return result;
}

template class PointLocator<2>;
template class PointLocator<3>;
template class PointValues<2>;
template class PointValues<3>;
template class PointEvaluator<2>;
template class PointEvaluator<3>;
template PointValues<2> PointEvaluator<2>::evaluate(const FunctionSpace<2>&,
                                                    const Vector<double>&) const;
template PointValues<2> PointEvaluator<2>::evaluate(const FunctionSpace<2>&,
                                                    const Vector<float>&) const;
template PointValues<3> PointEvaluator<3>::evaluate(const FunctionSpace<3>&,
                                                    const Vector<double>&) const;
template PointValues<3> PointEvaluator<3>::evaluate(const FunctionSpace<3>&,
                                                    const Vector<float>&) const;
template PointValues<2> PointEvaluator<2>::evaluate(const MixedSpace<2>&,
                                                    const Vector<double>&) const;
template PointValues<2> PointEvaluator<2>::evaluate(const MixedSpace<2>&,
                                                    const Vector<float>&) const;
template PointValues<3> PointEvaluator<3>::evaluate(const MixedSpace<3>&,
                                                    const Vector<double>&) const;
template PointValues<3> PointEvaluator<3>::evaluate(const MixedSpace<3>&,
                                                    const Vector<float>&) const;

}  // namespace sumac
