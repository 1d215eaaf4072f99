#include "sumac/matrix_free/point_data.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "../mesh/tensor_grid.h"
#include "face_materials.h"
#include "interior_geometry.h"
#include "sumac/base/mpi.h"

namespace sumac {
namespace {

/// Finds the largest of `sign` times one entry in a color, and counts the NaNs.
template <class Number>
struct LargestEntry {
  detail::PackView<Number> values;
  std::size_t first_batch;
  std::size_t n_cells;
  int entry;
  double sign;

  SUMAC_FUNCTION void operator()(std::size_t i, double& largest, std::size_t& n_nans) const {
    constexpr int width = Simd<Number>::width;
    const std::size_t batch = i / values.extent(1);
    const Simd<Number> pack = values(first_batch + batch, i % values.extent(1), entry);
    for (int lane = 0; lane < width && batch * width + lane < n_cells; ++lane) {
      const double value = sign * pack[lane];
      if (value > largest) largest = value;
      if (std::isnan(value)) ++n_nans;
    }
  }
};

template <class Number>
double largest_entry(const PointData<Number>& data, int entry, double sign) {
  if (entry < 0 || entry >= data.n_entries())
    throw UsageError(fmt::format("The PointData has no entry {}. Its entries count from 0 to {}.",
                                 entry, data.n_entries() - 1));
  const auto& domain = data.domain();
  double largest = -HUGE_VAL;
  bool has_nan = false;
  for (const auto& color : domain.colors) {
    double of_color = 0;
    std::size_t n_nans = 0;
    Kokkos::parallel_reduce(
        "point_data_extreme", detail::range(std::size_t{color.n_batches} * domain.n_points()),
        LargestEntry<Number>{data.values(), color.first_batch, color.n_cells, entry, sign},
        Kokkos::Max<double>(of_color), n_nans);
    // The reduction starts from the lowest finite number.
    if (of_color > std::numeric_limits<double>::lowest()) largest = std::max(largest, of_color);
    has_nan = has_nan || n_nans > 0;
  }
  if (mpi::max(domain.communicator(), has_nan) > 0) return std::nan("");
  return mpi::max(domain.communicator(), largest);
}

/// For each cell or face in the order of the colors, its place in the order of `copy_to_host`.
template <class Number>
std::vector<LocalIndex> host_places(const detail::Domain<Number>& domain) {
  std::vector<LocalIndex> places;
  if (domain.kind == detail::EntityKind::cell) {
    for (const auto& color : domain.colors) {
      const auto cells = detail::download(color.mesh_cell);
      places.insert(places.end(), cells.begin(), cells.begin() + color.n_cells);
    }
    return places;
  }
  const auto key = [&](LocalIndex i) {
    const detail::BoundaryFace face = domain.side(i);
    return std::pair(face.cell, face.face);
  };
  std::vector<LocalIndex> sorted(domain.face_positions.size());
  std::iota(sorted.begin(), sorted.end(), 0);
  std::sort(sorted.begin(), sorted.end(), [&](auto a, auto b) { return key(a) < key(b); });
  places.resize(sorted.size());
  for (LocalIndex place = 0; place < sorted.size(); ++place) places[sorted[place]] = place;
  return places;
}

template <class Number>
std::size_t n_host_numbers(const PointData<Number>& data) {
  std::size_t n_cells = 0;
  for (const auto& color : data.domain().colors) n_cells += color.n_cells;
  return n_cells * data.domain().n_points() * data.n_entries();
}

/// Calls `visit(pack, lane, index, is_spare)` for each number, where `index` counts in the order of
/// `copy_to_host`. A spare lane has the index of the last cell of its color.
template <class Number, class Visit>
void for_each_host_number(const PointData<Number>& data, const Visit& visit) {
  constexpr std::size_t width = Simd<Number>::width;
  const int n_points = data.domain().n_points();
  const int n_entries = data.n_entries();
  const std::vector<LocalIndex> places = host_places(data.domain());
  for (const auto& color : data.domain().colors)
    for (std::size_t i = 0; i < color.n_batches * width; ++i) {
      const std::size_t place =
          places[color.first_cell + std::min<std::size_t>(i, color.n_cells - 1)];
      std::size_t index = place * n_points * n_entries;
      for (int q = 0; q < n_points; ++q)
        for (int entry = 0; entry < n_entries; ++entry)
          visit(detail::pack_offset(n_points, n_entries, color.first_batch + i / width, q, entry),
                static_cast<int>(i % width), index++, i >= color.n_cells);
    }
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
  // The device's points may be rounded to float, and so lie outside the function's domain.
  const detail::CellRule& rule = domain_->rule;
  using detail::GridEvaluator;
  auto mapping = mesh.cell().is_simplex()
                     ? GridEvaluator::on_simplex(mesh.dim, mesh.mapping_degree, mesh.dim,
                                                 rule.in_dimension(mesh.dim).points)
                     : GridEvaluator(mesh.dim, mesh.mapping_degree, mesh.dim, rule.line.points);
  std::optional<detail::InteriorGeometry> interior;
  std::vector<double> interior_points;
  const auto points_of = [&](const auto& color, std::size_t lane,
                             std::size_t cell) -> const double* {
    const std::size_t face = std::min<std::size_t>(lane, color.n_cells - 1);
    if (interior) return &interior_points[face * n_points * mesh.dim];
    if (domain_->kind == detail::EntityKind::boundary_face)
      return &domain_->face_points[(color.first_cell + face) * n_points * mesh.dim];
    return mapping.values(&mesh.geometry_nodes[cell * mesh.nodes_per_cell() * mesh.dim]).data();
  };
  std::vector<double> entries(n_entries);
  std::vector<double> outer_entries(n_entries);
  const bool has_two_sides = domain_->kind == detail::EntityKind::interior_face;

  mpi::fail_together(domain_->communicator(), [&] {
    if (has_two_sides) interior.emplace(mesh, *domain_->pairs);
    for (const auto& color : domain_->colors) {
      const auto cells = detail::download(color.mesh_cell);
      if (interior) interior_points = detail::download(interior->list_points(*domain_, color));
      const auto outer_tags =
          has_two_sides ? detail::outer_materials(*domain_, color) : std::vector<int>();
      for (std::size_t i = 0; i < cells.size(); ++i) {
        const double* point = points_of(color, i, cells[i]);
        for (int q = 0; q < n_points; ++q, point += mesh.dim) {
          function(point, mesh.materials[cells[i]], entries.data());
          for (int entry = 0; entry < n_entries; ++entry) {
            if (!std::isfinite(entries[entry]))
              throw InputError(
                  fmt::format("A tabulated function is {} at ({:g}). It must be "
                              "finite at every quadrature point.",
                              entries[entry], fmt::join(point, point + mesh.dim, ", ")));
            host(detail::pack_offset(n_points, n_entries, color.first_batch + i / width, q, entry))
                .set(i % width, entries[entry]);
          }
          if (!has_two_sides || outer_tags[i] == mesh.materials[cells[i]]) continue;
          function(point, outer_tags[i], outer_entries.data());
          if (outer_entries != entries) detail::refuse_two_values(point, mesh.dim);
        }
      }
    }
  });
  Kokkos::deep_copy(detail::flatten(values_), host);
}

template <class Number>
double PointData<Number>::min(int entry) const {
  return -largest_entry(*this, entry, -1);
}

template <class Number>
double PointData<Number>::max(int entry) const {
  return largest_entry(*this, entry, 1);
}

template <class Number>
std::vector<Number> PointData<Number>::copy_to_host() const {
  const auto host =
      Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), detail::flatten(values_));
  std::vector<Number> numbers(n_host_numbers(*this));
  for_each_host_number(*this, [&](std::size_t pack, int lane, std::size_t index, bool is_spare) {
    if (!is_spare) numbers[index] = host(pack)[lane];
  });
  return numbers;
}

template <class Number>
void PointData<Number>::copy_from_host(const std::vector<Number>& numbers) {
  mpi::fail_together(domain_->communicator(), [&] {
    if (numbers.size() != n_host_numbers(*this))
      throw UsageError(fmt::format(
          "copy_from_host got {} numbers, but this rank's part of the PointData has {}: {} for "
          "each of the {} points of each cell or face.",
          numbers.size(), n_host_numbers(*this), n_entries(), domain_->n_points()));
  });
  const auto host = Kokkos::create_mirror_view(detail::flatten(values_));
  for_each_host_number(*this, [&](std::size_t pack, int lane, std::size_t index,
                                  bool /*is_spare*/) { host(pack).set(lane, numbers[index]); });
  Kokkos::deep_copy(detail::flatten(values_), host);
}

template <class Number>
void PointData<Number>::require_domain(const detail::Domain<Number>& expected) const {
  if (domain_->point_set != expected.point_set)
    throw UsageError(
        "This PointData belongs to another MatrixFree or Boundary, or to other InteriorFaces, "
        "whose points are in another order. Make it with the one that runs the loop.");
}

template class PointData<double>;
template class PointData<float>;

}  // namespace sumac
