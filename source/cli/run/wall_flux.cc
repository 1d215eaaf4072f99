#include "run/wall_flux.h"

#include <algorithm>

#include "sumac/base/mpi.h"
#include "sumac/physics/quantity.h"

namespace sumac::cli {
namespace {

struct PointAndNormal {
  template <class At>
  SUMAC_FUNCTION auto operator()(const At& at) const {
    Tensor<typename At::Value, 6> entries{};
    for (int d = 0; d < At::dim; ++d) {
      entries[d] = at.point()[d];
      entries[3 + d] = at.normal()[d];
    }
    return entries;
  }
};

template <class Element>
std::vector<double> points_and_normals(const MatrixFree<Element>& cells,
                                       const BoundaryGroups& where) {
  const Boundary faces(cells, where);
  const PointData<double> data = faces.create_point_data(6);
  evaluate(faces, quantity(PointAndNormal()), data);
  return data.copy_to_host();
}

Point<3> three_from(const double* numbers) { return {numbers[0], numbers[1], numbers[2]}; }

/// The points of Gauss' rule on [0, 1], by Newton's method on Legendre's polynomial.
std::vector<double> gauss_points(int count) {
  std::vector<double> points;
  for (int i = 0; i < count; ++i) {
    double x = -std::cos(M_PI * (i + 0.75) / (count + 0.5));
    for (int step = 0; step < 6; ++step) {
      double before = 1;
      double value = x;
      for (int k = 2; k <= count; ++k)
        before = std::exchange(value, ((2 * k - 1) * x * value - (k - 1) * before) / k);
      x -= value * (x * x - 1) / (count * (x * value - before));
    }
    points.push_back((1 + x) / 2);
  }
  return points;
}

/// A bound on the error of the rule along one line of `count` samples, in units of an interval.
/// The factors make it hold for a jump anywhere. It vanishes for a parabola.
double error_along(const double* samples, std::size_t stride, std::size_t count) {
  const auto f = [&](std::size_t i) { return samples[i * stride]; };
  const std::size_t last = count - 1;
  double error = std::abs(8 * f(0) - 15 * f(1) + 10 * f(2) - 3 * f(3)) / 16 +
                 std::abs(8 * f(last) - 15 * f(last - 1) + 10 * f(last - 2) - 3 * f(last - 3)) / 16;
  for (std::size_t i = 1; i + 3 < last; ++i)
    error += (i == 1 || i + 4 == last ? 0.6 : 0.15) *
             std::abs(f(i) - 3 * f(i + 1) + 3 * f(i + 2) - f(i + 3));
  return error;
}

}  // namespace

WallFlux::LagrangeBasis::LagrangeBasis(const std::vector<double>& nodes, double place)
    : values(nodes.size(), 1), slopes(nodes.size(), 0) {
  for (std::size_t i = 0; i < nodes.size(); ++i)
    for (std::size_t k = 0; k < nodes.size(); ++k) {
      if (k == i) continue;
      slopes[i] = (slopes[i] * (place - nodes[k]) + values[i]) / (nodes[i] - nodes[k]);
      values[i] *= (place - nodes[k]) / (nodes[i] - nodes[k]);
    }
}

WallFlux::WallFlux(const Equation& equation, const BoundaryGroups& where, const Expression& value,
                   int component)
    : value_(value), component_(component), dim_(equation.layout.dim) {
  std::vector<double> nodes{0, 1};
  const auto add_faces = [&](const auto& cells) {
    using Element = ElementOf<decltype(cells)>;
    const auto& mesh = cells.space().mesh();
    const auto numbers_of = [&](int degree) {
      if (degree == cells.space().degree()) return points_and_normals(cells, where);
      const FunctionSpace<Element::dim> space(mesh, degree, Element::dim);
      return points_and_normals(MatrixFree<Element>(space), where);
    };
    if (dim_ == 3 && mesh.has_simplices()) return add_triangles(numbers_of(1));
    // A few large cells can be too curved for the element's own points to tell their shape.
    int degree = cells.space().degree();
    if (mesh.mapping_degree() > degree && mesh.n_cells() < 1000 && !mesh.has_simplices())
      degree = built_degrees().back();
    nodes = gauss_points(degree + 1);
    add_shapes(numbers_of(degree), nodes);
  };
  visit_vector(add_faces, equation.cells);

  // A formula that changes in time is integrated at each step, so it gets fewer samples.
  const double in_all = (dim_ == 2 ? 4096 : 16384) * (value.uses(variable_t) ? 1 : 16);
  const double n_faces = mpi::sum(equation.communicator(), static_cast<double>(shapes_.size()));
  const int count =
      std::max(8, static_cast<int>(std::pow(in_all / std::max(n_faces, 1.0), 1.0 / (dim_ - 1))));
  for (int i = -1; i <= count; ++i)
    samples_.emplace_back(nodes, std::clamp((i + 0.5) / count, 1e-9, 1 - 1e-9));
  // The midpoint rule, with corrections at the ends that raise its order to four.
  weights_.assign(count + 2, 1.0 / count);
  const double at_end[] = {0, 26.0 / 24, 21.0 / 24, 25.0 / 24};
  for (int i = 0; i < 4; ++i) weights_[i] = weights_[count + 1 - i] = at_end[i] / count;
}

// A face lists its Gauss points in lexicographic order. That cannot change, since checkpoints store
// point data in the order of each rule.
void WallFlux::add_shapes(const std::vector<double>& numbers, const std::vector<double>& nodes) {
  std::vector<LagrangeBasis> at_nodes;
  at_nodes.reserve(nodes.size());
  for (const double node : nodes) at_nodes.emplace_back(nodes, node);
  const std::size_t n = nodes.size();
  const std::size_t n_points = dim_ == 2 ? n : n * n;
  for (std::size_t first = 0; first < numbers.size(); first += 6 * n_points) {
    const double* face = &numbers[first];
    FaceShape& shape = shapes_.emplace_back();
    for (std::size_t q = 0; q < n_points; ++q) shape.points.push_back(three_from(face + 6 * q));
    for (std::size_t q = 0; q < n_points; ++q)
      compare_normals(shape, at_nodes[q % n], at_nodes[q / n], three_from(face + 6 * q + 3));
  }
}

// The three points of a linear element lie halfway between the center and the vertices. The
// triangle is a square with one side shrunk to a point.
void WallFlux::add_triangles(const std::vector<double>& numbers) {
  const LagrangeBasis middle({0, 1}, 0.5);
  for (std::size_t first = 0; first < numbers.size(); first += 18) {
    const double* face = &numbers[first];
    const Point<3> center = (three_from(face) + three_from(face + 6) + three_from(face + 12)) / 3.0;
    FaceShape& shape = shapes_.emplace_back();
    for (const std::size_t q : {0, 1, 2, 2})
      shape.points.push_back(2.0 * three_from(face + 6 * q) - center);
    for (std::size_t q = 0; q < 3; ++q)
      compare_normals(shape, middle, middle, three_from(face + 6 * q + 3));
  }
}

void WallFlux::compare_normals(FaceShape& shape, const LagrangeBasis& along,
                               const LagrangeBasis& across, const Point<3>& normal) const {
  Point<3> area = place_on(shape, along, across).area;
  if (dot(area, normal) < 0) {
    shape.sign = -shape.sign;
    area = -1.0 * area;
  }
  shape.normal_error = std::max(shape.normal_error, norm(area / norm(area) - normal));
}

WallFlux::SurfacePoint WallFlux::place_on(const FaceShape& shape, const LagrangeBasis& along,
                                          const LagrangeBasis& across) const {
  const std::size_t n = along.values.size();
  Point<3> point = shape.points[0];
  Point<3> a{};
  Point<3> b{0, 0, dim_ == 2 ? 1.0 : 0.0};
  for (std::size_t j = 0; j < (dim_ == 2 ? 1 : n); ++j) {
    const double value = dim_ == 2 ? 1 : across.values[j];
    const double slope = dim_ == 2 ? 0 : across.slopes[j];
    for (std::size_t i = 0; i < n; ++i) {
      const Point<3> offset = shape.points[j * n + i] - shape.points[0];
      point += along.values[i] * value * offset;
      a += along.slopes[i] * value * offset;
      b += along.values[i] * slope * offset;
    }
  }
  const Point<3> area{a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
                      a[0] * b[1] - a[1] * b[0]};
  return {point, shape.sign * area};
}

Flux WallFlux::through(std::size_t face, double time) const {
  const FaceShape& shape = shapes_[face];
  const std::size_t n = samples_.size();
  const std::size_t n_lines = dim_ == 2 ? 1 : n;
  const double interval = 1 / static_cast<double>(n - 2);
  std::vector<double> densities(n * n_lines);
  Flux flux;
  for (std::size_t j = 0; j < n_lines; ++j) {
    const double width = dim_ == 2 ? 1 : weights_[j];
    for (std::size_t i = 0; i < n; ++i) {
      const auto [x, area] = place_on(shape, samples_[i], samples_[j]);
      const double value = value_({x[0], x[1], x[2], time, 0});
      // A formula may be undefined just outside of the wall, where rounding can put a sample.
      if (!std::isfinite(value)) continue;
      const double density = densities[j * n + i] = value * area[component_];
      flux.net += width * weights_[i] * density;
      flux.gross += width * weights_[i] * std::abs(density);
      flux.size += width * weights_[i] * std::abs(value) * norm(area);
    }
    flux.uncertainty += width * interval * error_along(&densities[j * n], 1, n);
  }
  for (std::size_t i = 0; dim_ == 3 && i < n; ++i)
    flux.uncertainty += weights_[i] * interval * error_along(&densities[i], n, n);
  flux.uncertainty += shape.normal_error * flux.size;
  return flux;
}

}  // namespace sumac::cli
