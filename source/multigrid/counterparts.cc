#include "counterparts.h"

#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {
namespace {

/// The mesh's cell in each lane of each batch of all colors.
template <class Number>
std::vector<LocalIndex> cells_in_lanes(const Domain<Number>& domain) {
  std::vector<LocalIndex> cells;
  for (const auto& color : domain.colors) {
    const auto of_color = download(color.mesh_cell);
    cells.insert(cells.end(), of_color.begin(), of_color.end());
  }
  return cells;
}

/// Reads point data by the mesh's cells.
struct AtPoints {
  PackView<double> values;
  DeviceArray<LocalIndex> lane_of_cell;

  explicit AtPoints(const PointData<double>& data) : values(data.values()) {
    const auto cells = cells_in_lanes(data.domain());
    std::vector<LocalIndex> lanes(data.domain().space->mesh->n_cells);
    // Backwards, so that a cell's own lane wins over the spare ones that repeat it.
    for (std::size_t lane = cells.size(); lane-- > 0;) lanes[cells[lane]] = lane;
    lane_of_cell = upload("lane_of_cell", lanes);
  }

  SUMAC_FUNCTION double operator()(std::size_t cell, std::size_t q, std::size_t entry) const {
    constexpr std::size_t width = Simd<double>::width;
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

template <class Read>
struct Fill {
  PackView<float> values;
  DeviceArray<LocalIndex> cells;
  Read read;

  SUMAC_FUNCTION void operator()(std::size_t i) const {
    const std::size_t batch = i / values.extent(1);
    const std::size_t q = i % values.extent(1);
    for (std::size_t entry = 0; entry < values.extent(2); ++entry)
      values(batch, q, entry) = Simd<float>::generate(
          [&](int lane) { return read(cells(batch * Simd<float>::width + lane), q, entry); });
  }
};

/// Sets `data` to `read(cell, q, entry)`.
template <class Read>
void fill(const PointData<float>& data, const Read& read) {
  const auto& values = data.values();
  for_each_entry("fill_point_data", values.extent(0) * values.extent(1),
                 Fill<Read>{values, upload("cell_in_lane", cells_in_lanes(data.domain())), read});
}

std::vector<double> cell_means(const PointData<double>& data) {
  const Domain<double>& domain = data.domain();
  const auto& rule = domain.rule.weights;
  std::vector<double> tensor_weights(domain.n_points(), 1);
  for (std::size_t q = 0; q < tensor_weights.size(); ++q)
    for (int d = 0; d < domain.entity_dim(); ++d)
      tensor_weights[q] *= rule[q / power(rule.size(), d) % rule.size()];

  const auto weights = upload("point_weights", tensor_weights);
  const AtPoints read(data);
  const std::size_t n = data.n_entries();
  const auto means = allocate<double>("cell_means", domain.space->mesh->n_cells * n);
  for_each_entry(
      "cell_means", means.size(), KOKKOS_LAMBDA(std::size_t i) {
        double sum = 0;
        for (std::size_t q = 0; q < weights.size(); ++q) sum += weights(q) * read(i / n, q, i % n);
        means(i) = sum;
      });
  return download(means);
}

}  // namespace

const Vector<float>& Counterparts::operator()(const Vector<double>& vector) {
  for (const auto& entry : vectors_)
    if (entry.original == &vector) return entry.copy;
  vectors_.push_back({&vector, Vector<float>(domain_->space->index_map)});
  refresh(vectors_.back());
  return vectors_.back().copy;
}

Counterparts::DataCopy& Counterparts::find(const PointData<double>& data) {
  data.require_domain(*original_);
  for (auto& entry : data_) {
    // A rank without cells cannot tell one PointData from another.
    const bool is_same = entry.original.values().data() == data.values().data();
    if (mpi::min(domain_->communicator(), is_same) > 0) return entry;
  }
  data_.push_back({data, PointData<float>(domain_, data.n_entries()), {}});
  refresh(data_.back());
  return data_.back();
}

void Counterparts::update() {
  for (auto& entry : vectors_) refresh(entry);
  for (auto& entry : data_) refresh(entry);
}

Vector<float> Counterparts::convert(const Vector<double>& vector) const {
  const Vector<float> finer_copy = finer_ ? finer_->convert(vector) : Vector<float>();
  Vector<float> copy(domain_->space->index_map);
  assign(copy, vector, finer_ ? &finer_copy : nullptr);
  return copy;
}

void Counterparts::assign(Vector<float>& copy, const Vector<double>& original,
                          const Vector<float>* finer_copy) const {
  original.require_layout(*original_->space->index_map, "A vector that is given to Multigrid");
  if (finer_copy)
    transfer_->interpolate(copy, *finer_copy);
  else
    copy.copy_from(original);
  domain_->constraints->distribute(copy, true);
}

void Counterparts::refresh(VectorCopy& entry) {
  assign(entry.copy, *entry.original, finer_ ? &(*finer_)(*entry.original) : nullptr);
}

void Counterparts::refresh(DataCopy& entry) {
  if (!finer_) {
    entry.means = cell_means(entry.original);
    return fill(entry.copy, AtPoints(entry.original));
  }
  const int n_entries = entry.copy.n_entries();
  entry.means = average_(finer_->find(entry.original).means, n_entries);
  fill(entry.copy, PerCell{upload("cell_means", entry.means), static_cast<std::size_t>(n_entries)});
}

}  // namespace sumac::detail
