#include "level_coefficients.h"

#include <algorithm>
#include <limits>

#include "cell_numbers.h"
#include "grouping.h"
#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {
namespace {

/// For each lane of a color, the mesh's number of its cell. An interior face has its position among
/// the `FacePairs` instead.
template <class Number>
DeviceArray<LocalIndex> cells_in_lanes(const Domain<Number>& domain, const Color<Number>& color) {
  if (domain.kind != EntityKind::interior_face) return color.mesh_cell;
  const auto first = domain.face_positions.begin() + color.first_cell;
  std::vector<LocalIndex> positions(first, first + color.n_cells);
  positions.resize(color.n_batches * Simd<Number>::width, LocalIndex{positions.back()});
  return upload("face_positions", positions);
}

/// For each cell of the mesh, or each interior face, its lane among those of all batches of a
/// domain.
template <class Number>
DeviceArray<LocalIndex> lanes_of_cells(const Domain<Number>& domain) {
  auto lanes = allocate<LocalIndex>("lane_of_cell", domain.kind == EntityKind::interior_face
                                                        ? domain.pairs->pairs.size()
                                                        : domain.space->mesh->n_cells);
  for (const Color<Number>& color : domain.colors) {
    const auto cells = cells_in_lanes(domain, color);
    const std::size_t first_lane = color.first_batch * Simd<Number>::width;
    for_each_index(
        "lane_of_cell", color.n_cells,
        KOKKOS_LAMBDA(std::size_t i) { lanes(cells(i)) = first_lane + i; });
  }
  return lanes;
}

/// Reads point data by the number of a cell or an interior face.
template <class Number>
struct AtPoints {
  PackView<Number> values;
  DeviceArray<LocalIndex> lane_of_cell;

  explicit AtPoints(const PointData<Number>& data)
      : values(data.values()), lane_of_cell(lanes_of_cells(data.domain())) {}

  SUMAC_FUNCTION double operator()(std::size_t cell, std::size_t q, std::size_t entry) const {
    constexpr std::size_t width = Simd<Number>::width;
    return values(lane_of_cell(cell) / width, q, entry)[lane_of_cell(cell) % width];
  }
};

struct PerCell {
  DeviceArray<double> values;
  std::size_t n_entries;

  SUMAC_FUNCTION double operator()(std::size_t cell, std::size_t /*q*/, std::size_t entry) const {
    return values(cell * n_entries + entry);
  }
};

template <class Number, class Read>
struct Fill {
  PackView<Number> values;
  std::size_t first_batch;
  DeviceArray<LocalIndex> cells;
  Read read;

  SUMAC_FUNCTION void operator()(std::size_t i) const {
    const std::size_t batch = i / values.extent(1);
    const std::size_t q = i % values.extent(1);
    for (std::size_t entry = 0; entry < values.extent(2); ++entry)
      values(first_batch + batch, q, entry) = Simd<Number>::generate(
          [&](int lane) { return read(cells(batch * Simd<Number>::width + lane), q, entry); });
  }
};

/// Reads the means over some faces from the result of `face_integrals`.
struct PerFacesOfCell {
  DeviceArray<double> integrals;
  std::size_t n_entries;

  SUMAC_FUNCTION double operator()(std::size_t cell, std::size_t /*q*/, std::size_t entry) const {
    const std::size_t first = cell * (n_entries + 1);
    return integrals(first + entry) / integrals(first + n_entries);
  }
};

/// Sets `data` to `read(cell, q, entry)`.
template <class Number, class Read>
void fill(const PointData<Number>& data, const Read& read) {
  const auto& values = data.values();
  for (const Color<Number>& color : data.domain().colors)
    for_each_entry(
        "fill_point_data", color.n_batches * values.extent(1),
        Fill<Number, Read>{values, color.first_batch, cells_in_lanes(data.domain(), color), read});
}

template <class Number>
DeviceArray<double> cell_means(const PointData<Number>& data) {
  return mean_in_cells(data.domain(), TangentPart<Number>::of(data.values()), 0, data.n_entries());
}

/// For each cell, the integrals of data on faces over the cell's faces, followed by their area.
template <class Number>
DeviceArray<double> face_integrals(const PointData<Number>& data) {
  constexpr std::size_t width = Simd<Number>::width;
  const Domain<Number>& faces = data.domain();
  const int n_points = faces.n_points();
  const int n = data.n_entries();
  const auto packs = download(flatten(data.values()));
  std::vector<double> integrals(faces.space->mesh->n_cells * (n + 1));
  for (const Color<Number>& color : faces.colors) {
    const auto cells = download(color.mesh_cell);
    const auto JxW = download(flatten(color.JxW));
    for (std::size_t i = 0; i < color.n_cells; ++i) {
      double* sums = &integrals[std::size_t{cells[i]} * (n + 1)];
      const std::size_t batch = color.first_batch + i / width;
      const int lane = i % width;
      for (int q = 0; q < n_points; ++q) {
        const double weight = JxW[pack_offset(n_points, 1, i / width, q, 0)][lane];
        for (int entry = 0; entry < n; ++entry)
          sums[entry] += weight * packs[pack_offset(n_points, n, batch, q, entry)][lane];
        sums[n] += weight;
      }
    }
  }
  return upload("face_integrals", integrals);
}

void interpolate_state(const Transfer& transfer, Vector<float>& coarse, const Vector<float>& fine) {
  transfer.interpolate(coarse, fine);
}

/// Transfers work in float, so the vector passes through in units of its largest entry.
void interpolate_state(const Transfer& transfer, Vector<double>& coarse,
                       const Vector<double>& fine) {
  const double unit = std::max(fine.max_norm(), std::numeric_limits<double>::min());
  const Vector<float> fine_in_units(fine.index_map());
  float* to = fine_in_units.storage().data();
  const double* from = fine.storage().data();
  for_each_entry(
      "state_to_float", fine.index_map()->n_local(),
      KOKKOS_LAMBDA(std::size_t i) { to[i] = from[i] / unit; });
  Vector<float> coarse_in_units(coarse.index_map());
  transfer.interpolate(coarse_in_units, fine_in_units);
  coarse.copy_from(coarse_in_units);
  coarse.scale(unit);
}

}  // namespace

template <class Number>
void LevelCoefficients<Number>::attach(const DomainPointer<Number>& domain) {
  domain_ = domain;
  vectors_.clear();
  data_.clear();
  fields_.clear();
}

template <class Number>
const Vector<Number>& LevelCoefficients<Number>::operator()(const Vector<double>& vector) {
  for (const auto& entry : vectors_)
    if (entry.original == &vector) return entry.copy;
  vectors_.push_back({&vector, Vector<Number>(domain_->space->index_map)});
  refresh(vectors_.back());
  return vectors_.back().copy;
}

template <class Number>
auto LevelCoefficients<Number>::find(const PointData<double>& data) -> DataCopy& {
  const bool is_on_faces =
      data.domain().kind == EntityKind::interior_face && domain_->space->is_discontinuous();
  data.require_domain(is_on_faces ? *make_interior_domain(*original_) : *original_);
  for (auto& entry : data_) {
    // A rank without cells cannot tell one PointData from another.
    const bool is_same = entry.original.values().data() == data.values().data();
    if (mpi::min(domain_->communicator(), is_same) > 0) return entry;
  }
  const auto domain = is_on_faces ? make_interior_domain(*domain_) : domain_;
  data_.push_back({data, PointData<Number>(domain, data.n_entries()), {}});
  refresh(data_.back());
  return data_.back();
}

template <class Number>
PointData<Number> LevelCoefficients<Number>::at_points(const FieldCoefficient& field,
                                                       const DomainPointer<Number>& domain) {
  if (!finer_) {
    fields_.push_back({field, follow_field(domain, field), nullptr, {}});
  } else {
    const auto is_same = [&](const FieldCopy& entry) {
      return entry.original.vector == field.vector && entry.original.space == field.space &&
             entry.original.has_values == field.has_values &&
             entry.original.has_gradients == field.has_gradients &&
             entry.copy.domain().kind == domain->kind;
    };
    // Several terms may read one field, each on faces of its own.
    auto n_earlier = std::count_if(fields_.begin(), fields_.end(), is_same);
    const auto finer =
        std::find_if(finer_->fields_.begin(), finer_->fields_.end(),
                     [&](const FieldCopy& entry) { return is_same(entry) && n_earlier-- == 0; });
    if (finer == finer_->fields_.end())
      throw UsageError("A form reads a field on a level of Multigrid, but not on the finer one.");
    fields_.push_back({field, PointData<Number>(domain, field.n_entries()), &*finer, {}});
  }
  refresh(fields_.back());
  // A level must not change under its smoother.
  PointData<Number> frozen = fields_.back().copy;
  frozen.follow(nullptr);
  return frozen;
}

template <class Number>
void LevelCoefficients<Number>::update() {
  for (auto& entry : vectors_) refresh(entry);
  for (auto& entry : data_) refresh(entry);
  for (auto& entry : fields_) refresh(entry);
}

template <class Number>
Vector<Number> LevelCoefficients<Number>::convert(const Vector<double>& vector) const {
  const Vector<Number> finer_copy = finer_ ? finer_->convert(vector) : Vector<Number>();
  Vector<Number> copy(domain_->space->index_map);
  assign(copy, vector, finer_ ? &finer_copy : nullptr);
  return copy;
}

template <class Number>
std::vector<double> LevelCoefficients<Number>::vector_sizes() const {
  std::vector<double> sizes;
  for (const auto& entry : vectors_) sizes.push_back(entry.original->max_norm());
  for (const auto& entry : fields_)
    sizes.push_back(
        std::visit([](const auto* vector) { return vector->max_norm(); }, entry.original.vector));
  return sizes;
}

template <class Number>
void LevelCoefficients<Number>::assign(Vector<Number>& copy, const Vector<double>& original,
                                       const Vector<Number>* finer_copy) const {
  original.require_layout(*original_->space->index_map, "A vector that is given to Multigrid");
  if (finer_copy)
    interpolate_state(*transfer_, copy, *finer_copy);
  else
    copy.copy_from(original);
  domain_->constraints->distribute(copy, true);
}

template <class Number>
void LevelCoefficients<Number>::refresh(VectorCopy& entry) {
  assign(entry.copy, *entry.original, finer_ ? &(*finer_)(*entry.original) : nullptr);
}

template <class Number>
void LevelCoefficients<Number>::refresh(DataCopy& entry) {
  if (!finer_) {
    if (entry.copy.domain().kind == EntityKind::cell) entry.means = cell_means(entry.original);
    return fill(entry.copy, AtPoints<double>(entry.original));
  }
  const int n_entries = entry.copy.n_entries();
  entry.means = on_this_mesh(finer_->find(entry.original).means, n_entries);
  fill(entry.copy, PerCell{entry.means, static_cast<std::size_t>(n_entries)});
}

template <class Number>
void LevelCoefficients<Number>::refresh(FieldCopy& entry) {
  const bool on_cells = entry.copy.domain().kind == EntityKind::cell;
  if (!entry.finer) {
    entry.copy.refresh();
    if (entry.copy.domain().kind == EntityKind::interior_face) return;
    entry.means = on_cells ? cell_means(entry.copy) : face_integrals(entry.copy);
    return;
  }
  const int n_entries = entry.copy.n_entries();
  entry.means = on_this_mesh(entry.finer->means, on_cells ? n_entries : n_entries + 1);
  if (on_cells)
    fill(entry.copy, PerCell{entry.means, static_cast<std::size_t>(n_entries)});
  else
    fill(entry.copy, PerFacesOfCell{entry.means, static_cast<std::size_t>(n_entries)});
}

template <class Number>
DeviceArray<double> LevelCoefficients<Number>::on_this_mesh(const DeviceArray<double>& finer_means,
                                                            int n_entries) const {
  return average_ ? upload("cell_means", average_(download(finer_means), n_entries)) : finer_means;
}

template class LevelCoefficients<float>;
template class LevelCoefficients<double>;

}  // namespace sumac::detail
