#include "sumac/fields/detail/tabulate.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <limits>

#include "../matrix_free/face_materials.h"
#include "../matrix_free/interior_geometry.h"
#include "sumac/base/log.h"
#include "sumac/base/mpi.h"
#include "sumac/fields/detail/grid_sampler.h"

namespace sumac::detail {
namespace {

/// The points of some consecutive lanes of a color, listed as [block][point][lane of the block].
/// The lanes fill whole blocks.
struct PointList {
  std::size_t first_lane;
  std::size_t n_lanes;
  std::size_t n_points;
  std::size_t block_size;

  SUMAC_FUNCTION std::size_t lane(std::size_t i) const {
    return first_lane + i / (block_size * n_points) * block_size + i % block_size;
  }
  SUMAC_FUNCTION std::size_t point(std::size_t i) const { return i / block_size % n_points; }
  std::size_t size() const { return n_lanes * n_points; }
};

struct ListMaterials {
  PointList list;
  /// The cell in each lane. If this is null, `of_cell` has an entry for each lane.
  const LocalIndex* cell_in_lane;
  const int* of_cell;
  int* materials;

  SUMAC_FUNCTION void operator()(std::size_t i) const {
    materials[i] = of_cell[cell_in_lane ? cell_in_lane[list.lane(i)] : list.lane(i)];
  }
};

/// Stores values into point data. The reduction finds the first one that is not finite.
template <class Number>
struct StoreTabulated {
  PointList list;
  const double* values;
  int n_entries;
  Simd<Number>* packs;
  double largest = std::numeric_limits<double>::max();

  SUMAC_FUNCTION void operator()(std::size_t i, std::size_t& first_fault) const {
    constexpr std::size_t width = Simd<Number>::width;
    for (int entry = 0; entry < n_entries; ++entry) {
      const double value = values[i * n_entries + entry];
      if (!(value >= -largest && value <= largest) && i * n_entries + entry < first_fault)
        first_fault = i * n_entries + entry;
      // Other threads write the other lanes.
      auto* pack =
          packs + pack_offset(list.n_points, n_entries, list.lane(i) / width, list.point(i), entry);
      reinterpret_cast<Number*>(pack)[list.lane(i) % width] = static_cast<Number>(value);
    }
  }
};

/// Makes an array at least `size` long, and drops its contents if it has to.
template <class T>
T* with_room(DeviceArray<T>& array, std::size_t size) {
  if (array.size() < size) array = allocate<T>("tabulation", size);
  return array.data();
}

/// The reduction finds the first place at which two arrays differ.
struct FirstDifference {
  const double* a;
  const double* b;

  SUMAC_FUNCTION void operator()(std::size_t i, std::size_t& first) const {
    if (a[i] != b[i] && i < first) first = i;
  }
};

/// Refuses a function whose values differ between the two materials of an interior face. `values`
/// holds its results at `points` for the inner materials.
void require_one_value(const MaterialFunction& function, const PointList& list,
                       const DeviceArray<double>& points, const double* values,
                       std::size_t n_entries, const std::vector<int>& outer_tags) {
  const std::size_t count = list.size();
  const std::size_t dim = points.size() / count;
  const auto of_lane = borrow("outer_materials", outer_tags);
  const auto materials = allocate<int>("tabulation", count);
  const auto outer_values = allocate<double>("tabulation", count * n_entries);
  Kokkos::parallel_for("list_materials", range(count),
                       ListMaterials{list, nullptr, of_lane.data(), materials.data()});
  function(points.data(), materials.data(), count, outer_values.data());
  std::size_t first = 0;
  Kokkos::parallel_reduce("compare_sides", range(outer_values.size()),
                          FirstDifference{values, outer_values.data()},
                          Kokkos::Min<std::size_t>(first));
  if (first >= outer_values.size()) return;
  const auto x = download(DeviceArray<const double>(points.data() + first / n_entries * dim, dim));
  refuse_two_values(x.data(), dim);
}

template <class Number>
void fill_point_data(const PointData<Number>& data, const MaterialFunction& function) {
  const Domain<Number>& domain = data.domain();
  const MeshArrays& mesh = *domain.space->mesh;
  const std::size_t dim = mesh.dim;
  const std::size_t n_points = domain.n_points();
  const int n_entries = data.n_entries();
  const auto of_cell = borrow("materials", mesh.materials);
  DeviceArray<double> points;
  DeviceArray<double> values;
  DeviceArray<int> materials;

  const auto evaluate = [&](const Color<Number>& color, const PointList& list) {
    const std::size_t count = list.size();
    Kokkos::parallel_for(
        "list_materials", range(count),
        ListMaterials{list, color.mesh_cell.data(), of_cell.data(), with_room(materials, count)});
    function(points.data(), materials.data(), count, with_room(values, count * n_entries));
    auto* packs = data.values().data() + pack_offset(n_points, n_entries, color.first_batch, 0, 0);
    std::size_t fault = 0;
    Kokkos::parallel_reduce("store_tabulated", range(count),
                            StoreTabulated<Number>{list, values.data(), n_entries, packs},
                            Kokkos::Min<std::size_t>(fault));
    if (fault >= count * n_entries) return;
    const auto x =
        download(DeviceArray<const double>(points.data() + fault / n_entries * dim, dim));
    throw InputError(fmt::format(
        "A tabulated function is {} at ({:g}). It must be finite at every quadrature point.",
        download(DeviceArray<const double>(values.data() + fault, 1))[0], fmt::join(x, ", ")));
  };

  const auto grid = SampleGrid::of_rule(domain.rule, mesh.dim);
  std::optional<GridSampler> mapping;
  std::optional<InteriorGeometry> interior;
  for (const auto& color : domain.colors) {
    const std::size_t n_lanes = color.mesh_cell.size();
    if (domain.kind == EntityKind::interior_face) {
      if (!interior) interior.emplace(mesh, *domain.pairs);
      points = interior->list_points(domain, color);
      const PointList list{0, n_lanes, n_points, 1};
      evaluate(color, list);
      const std::vector<int> outer = outer_materials(domain, color);
      if (outer != inner_materials(domain, color))
        require_one_value(function, list, points, values.data(), n_entries, outer);
      continue;
    }
    if (domain.kind == EntityKind::boundary_face) {
      std::vector<double> padded;
      for (std::size_t lane = 0; lane < n_lanes; ++lane) {
        const std::size_t face = color.first_cell + std::min<std::size_t>(lane, color.n_cells - 1);
        const double* first = &domain.face_points[face * n_points * dim];
        padded.insert(padded.end(), first, first + n_points * dim);
      }
      points = upload("face_points", padded);
      evaluate(color, {0, n_lanes, n_points, 1});
      continue;
    }
    if (!mapping) mapping.emplace(mesh, grid, GridSampler::only_values);
    for (const CellChunk& chunk : cell_chunks(mesh, grid, n_lanes, color.mesh_cell.data())) {
      const PointList list{chunk.first, chunk.n_cells, n_points, CellChunk::width};
      list_points(chunk, (*mapping)(chunk), with_room(points, list.size() * dim));
      evaluate(color, list);
    }
  }
}

}  // namespace

template <class Number>
PointData<Number> tabulate_in_kernels(const DomainPointer<Number>& domain, int n_entries,
                                      const MaterialFunction& function) {
  const LogEvent event("coefficients");
  PointData<Number> data(domain, n_entries);
  mpi::fail_together(domain->communicator(), [&] { fill_point_data(data, function); });
  return data;
}

template PointData<double> tabulate_in_kernels(const DomainPointer<double>&, int,
                                               const MaterialFunction&);
template PointData<float> tabulate_in_kernels(const DomainPointer<float>&, int,
                                              const MaterialFunction&);

}  // namespace sumac::detail
