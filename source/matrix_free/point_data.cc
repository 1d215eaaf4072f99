#include "sumac/matrix_free/point_data.h"

#include <fmt/format.h>

#include "sumac/base/mpi.h"

namespace sumac {
namespace {

template <class Number>
std::vector<Simd<Number>> points_on_host(const detail::Domain<Number>& domain,
                                         const Color<Number>& color) {
  detail::PointGeometry<Number> geometry;
  geometry.q_points = color.q_points;
  if (geometry.q_points.size() == 0) {
    geometry.q_points = detail::allocate_packs<Number>("q_points", color.n_batches,
                                                       domain.n_points(), domain.space->mesh->dim);
    compute_point_geometry(domain, color, geometry);
  }
  return detail::download(detail::flatten(geometry.q_points));
}

}  // namespace

template <class Number>
PointData<Number>::PointData(detail::DomainPointer<Number> domain, int n_entries)
    : domain_(std::move(domain)) {
  if (n_entries < 1) throw UsageError("A PointData needs at least one entry for each point.");
  values_ = detail::allocate_packs<Number>("point_data", domain_->n_batches(), domain_->n_points(),
                                           n_entries);
  Kokkos::deep_copy(detail::flatten(values_), Simd<Number>{});
}

template <class Number>
PointData<Number>::PointData(detail::DomainPointer<Number> domain, int n_entries,
                             const Function& function)
    : PointData(std::move(domain), n_entries) {
  constexpr std::size_t width = Simd<Number>::width;
  const detail::MeshArrays& mesh = *domain_->space->mesh;
  const int n_points = domain_->n_points();
  const auto host = Kokkos::create_mirror_view(detail::flatten(values_));
  std::vector<double> point(mesh.dim);
  std::vector<double> entries(n_entries);

  mpi::fail_together(domain_->communicator(), [&] {
    for (const auto& color : domain_->colors) {
      const auto points = points_on_host(*domain_, color);
      const auto cells = detail::download(color.mesh_cell);
      for (std::size_t i = 0; i < cells.size(); ++i)
        for (int q = 0; q < n_points; ++q) {
          for (int d = 0; d < mesh.dim; ++d)
            point[d] = points[detail::pack_offset(n_points, mesh.dim, i / width, q, d)][i % width];
          function(point.data(), mesh.materials[cells[i]], entries.data());
          for (int entry = 0; entry < n_entries; ++entry) {
            if (!std::isfinite(entries[entry]))
              throw InputError(
                  fmt::format("A tabulated function is {} at ({:g}). It must be "
                              "finite at every quadrature point.",
                              entries[entry], fmt::join(point, ", ")));
            host(detail::pack_offset(n_points, n_entries, color.first_batch + i / width, q, entry))
                .set(i % width, entries[entry]);
          }
        }
    }
  });
  Kokkos::deep_copy(detail::flatten(values_), host);
}

template <class Number>
void PointData<Number>::require_domain(const detail::Domain<Number>& expected) const {
  if (domain_.get() != &expected)
    throw UsageError(
        "This PointData belongs to another MatrixFree or Boundary, whose points are "
        "in another order. Make it with the one that runs the loop.");
}

template class PointData<double>;
template class PointData<float>;

}  // namespace sumac
