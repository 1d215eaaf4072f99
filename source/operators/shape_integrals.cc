#include "shape_integrals.h"

#include <cmath>

#include "sumac/base/detail/device.h"
#include "sumac/base/detail/simplex.h"
#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {
namespace {

/// In place of a direction, this asks for the shape functions themselves.
constexpr int no_derivative = -1;

/// The shape functions on the reference cell, or their derivatives, as [point][node].
template <class Number>
std::vector<double> reference_shapes(const Domain<Number>& domain, int direction) {
  const ElementLayout element = domain.space->element();
  if (element.cell().is_simplex())
    return simplex_shapes(element.dim, element.degree,
                          domain.rule.in_dimension(element.dim).points)[1 + direction];
  const int n_nodes_1d = element.n_nodes_1d();
  const int n_points_1d = static_cast<int>(domain.rule.line.points.size());
  const auto nodes = gauss_lobatto_rule(n_nodes_1d).points;
  const auto line = lagrange_values(nodes, domain.rule.line.points);
  const auto slopes = lagrange_derivatives(nodes, domain.rule.line.points);
  std::vector<double> values;
  for (int point = 0; point < domain.n_points(); ++point)
    for (int node = 0; node < domain.n_nodes(); ++node) {
      values.push_back(1);
      for (int d = 0, q = point, i = node; d < element.dim; ++d, q /= n_points_1d, i /= n_nodes_1d)
        values.back() *=
            (d == direction ? slopes : line)[q % n_points_1d * n_nodes_1d + i % n_nodes_1d];
    }
  return values;
}

/// Adds the integrals of the shape functions, or of one of their derivatives, on one chunk of a
/// color's batches. All components of a node get the same.
template <class Number>
struct IntegrateShapes {
  static constexpr std::size_t width = Simd<Number>::width;

  DofMap nodes;
  std::size_t n_nodes;
  PackView<Number> JxW;
  JacobianView<Number> inv_jacobian;
  /// As [point][node], or as [reference direction][point][node] for a derivative.
  DeviceArray<double> shapes;
  int dim;
  int direction;
  std::size_t n_components;
  std::size_t n_cells;
  std::size_t batches_per_chunk;
  Number* integrals;
  /// The integrals of the integrand's magnitude. May be null.
  Number* magnitudes;

  SUMAC_FUNCTION Simd<Number> integrand(std::size_t batch, std::size_t q, std::size_t i) const {
    if (direction == no_derivative) return Number(shapes(q * n_nodes + i)) * JxW(batch, q, 0);
    Simd<Number> slope = Number(0);
    for (int d = 0; d < dim; ++d)
      slope += Number(shapes((d * JxW.extent(1) + q) * n_nodes + i)) *
               inv_jacobian(batch, q, d * dim + direction);
    return slope * JxW(batch, q, 0);
  }

  SUMAC_FUNCTION void add(Number* vector, std::size_t node, Number value) const {
    for (std::size_t dof = node * n_components; dof < (node + 1) * n_components; ++dof) {
      if constexpr (on_gpu)
        atomic_add(vector + dof, value);
      else
        vector[dof] += value;
    }
  }

  SUMAC_FUNCTION void operator()(std::size_t chunk) const {
    for (std::size_t batch = chunk * batches_per_chunk;
         batch < (chunk + 1) * batches_per_chunk && batch * width < n_cells; ++batch)
      for (std::size_t i = 0; i < n_nodes; ++i) {
        Simd<Number> sum = Number(0);
        Simd<Number> size = Number(0);
        for (std::size_t q = 0; q < JxW.extent(1); ++q) {
          const Simd<Number> term = integrand(batch, q, i);
          sum += term;
          size += abs(term);
        }
        for (std::size_t lane = 0; lane < width && batch * width + lane < n_cells; ++lane) {
          const std::size_t node = nodes.node(batch * width + lane, i).index();
          add(integrals, node, sum[lane]);
          if (magnitudes) add(magnitudes, node, size[lane]);
        }
      }
  }
};

/// Collective. Integrates the shape functions or one of their derivatives. It adds the integrals of
/// the magnitudes to the vector storage `magnitudes`, unless that is null.
template <class Number>
Vector<Number> integrate_shapes(const Domain<Number>& domain, int direction, Number* magnitudes) {
  const int dim = domain.space->mesh->dim;
  std::vector<double> table;
  if (direction == no_derivative) table = reference_shapes(domain, no_derivative);
  for (int d = 0; direction != no_derivative && d < dim; ++d) {
    const std::vector<double> slopes = reference_shapes(domain, d);
    table.insert(table.end(), slopes.begin(), slopes.end());
  }
  const auto shapes = upload("reference_shapes", table);

  Vector<Number> integrals(domain.space->index_map);
  mpi::fail_together(domain.communicator(), [&] {
    for (const Color<Number>& color : domain.colors) {
      PointGeometry<Number> geometry;
      geometry.JxW = allocate_packs<Number>("JxW", color.n_batches, domain.n_points(), 1);
      if (direction != no_derivative)
        geometry.inv_jacobian = allocate_jacobians<Number>(color.n_batches, domain.n_points(), dim);
      compute_point_geometry(domain, color, geometry);
      Kokkos::parallel_for(
          "integrate shapes", range(divide_rounding_up(color.n_batches, color.batches_per_chunk)),
          IntegrateShapes<Number>{color, std::size_t(domain.n_nodes()), geometry.JxW,
                                  geometry.inv_jacobian, shapes, dim, direction,
                                  std::size_t(domain.space->n_components), color.n_cells,
                                  color.batches_per_chunk, integrals.storage().data(), magnitudes});
    }
  });
  domain.constraints->add_stand_ins_to_masters(integrals);
  integrals.compress();
  return integrals;
}

/// Zeroes the entries of a discontinuous space's nodes that lie on a face of their cell.
template <class Number>
void zero_on_cell_faces(const ElementLayout& element, Vector<Number>& vector) {
  Number* entries = vector.view().data();
  for_each_entry(
      "zero on cell faces", vector.view().size(), KOKKOS_LAMBDA(std::size_t dof) {
        std::size_t rest = dof / element.n_components;
        for (int d = 0; d < element.dim; ++d, rest /= element.n_nodes_1d())
          if (rest % element.n_nodes_1d() % element.degree == 0) entries[dof] = 0;
      });
}

}  // namespace

template <class Number>
Vector<Number> shape_integrals(const Domain<Number>& domain) {
  return integrate_shapes<Number>(domain, no_derivative, nullptr);
}

template <class Number>
Vector<Number> gradient_errors(const Domain<Number>& domain) {
  Vector<Number> errors(domain.space->index_map);
  Vector<Number> magnitudes(domain.space->index_map);
  Number* error = errors.view().data();
  Number* size = magnitudes.storage().data();
  for (int d = 0; d < domain.space->mesh->dim; ++d) {
    const Vector<Number> integrals = integrate_shapes(domain, d, size);
    const Number* integral = integrals.view().data();
    for_each_entry(
        "add gradient error", errors.view().size(),
        KOKKOS_LAMBDA(std::size_t i) { error[i] += std::fabs(integral[i]); });
  }
  domain.constraints->add_stand_ins_to_masters(magnitudes);
  magnitudes.compress();
  for_each_entry(
      "relative gradient error", errors.view().size(), KOKKOS_LAMBDA(std::size_t i) {
        error[i] = size[i] == 0 ? 0 : error[i] / std::fabs(size[i]);
      });
  if (domain.space->is_discontinuous()) zero_on_cell_faces(domain.space->element(), errors);
  return errors;
}

template Vector<float> shape_integrals(const Domain<float>&);
template Vector<double> shape_integrals(const Domain<double>&);
template Vector<float> gradient_errors(const Domain<float>&);
template Vector<double> gradient_errors(const Domain<double>&);

}  // namespace sumac::detail
