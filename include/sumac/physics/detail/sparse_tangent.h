#pragma once

// The tangent of a coupled law; see stored_tangent.h. Its rows and columns count the values of all
// components, and then their gradients. Most entries are zero and many are equal, so only the
// distinct ones that are not zero are stored: once for each cell, unless they vary within one.

#include <array>

#include "sumac/physics/detail/state.h"

namespace sumac::detail {

/// An entry that is not zero everywhere.
struct TangentEntry {
  std::uint16_t row;
  std::uint16_t column;
  /// The index of its value among the distinct stored ones.
  std::uint32_t slot;

  bool operator==(const TangentEntry& other) const {
    return row == other.row && column == other.column && slot == other.slot;
  }
};

/// Either the entries stored per cell or those stored per point, as a kernel sees them.
template <class Number>
struct TangentEntries {
  const TangentEntry* entries = nullptr;
  int n_entries = 0;
  int n_slots = 0;
  TangentPart<Number> slots;

  /// y += T x. `batch` counts through all colors.
  SUMAC_FUNCTION void add_product(std::size_t batch, std::size_t point, const Simd<Number>* x,
                                  Simd<Number>* y) const {
    SUMAC_NO_UNROLL
    for (int k = 0; k < n_entries; ++k) {
      const TangentEntry entry = entries[k];
      y[entry.row] += slots(batch, point, entry.slot) * x[entry.column];
    }
  }
};

/// The tangent of a coupled law at all points of a domain on this rank.
template <class Number>
class SparseTangent {
 public:
  using Linearize = typename Tangent<Number>::Linearize;

  explicit SparseTangent(const Domain<Number>& domain) : domain_(&domain) {}

  /// Takes one pass over the points, unless the structure has changed. Collective, but each rank
  /// finds a structure of its own.
  void update(const Linearize& linearize);

  const TangentEntries<Number>& per_cell() const { return stores_[0].on_device; }
  const TangentEntries<Number>& per_point() const { return stores_[1].on_device; }
  std::size_t bytes() const { return bytes_of(buffer_, stores_[0].values, stores_[1].values); }

 private:
  /// Which entries there are, and for each slot the place in a `PointBuffer` that fills it.
  struct Pattern {
    std::vector<TangentEntry> entries;
    std::vector<int> origins;
  };
  /// The pattern of the entries that are stored per cell, and that of those stored per point.
  using Patterns = std::array<Pattern, 2>;

  struct Store {
    Pattern pattern;
    DeviceArray<TangentEntry> entries;
    DeviceArray<int> origins;
    PackView<Number> values;
    TangentEntries<Number> on_device;
  };

  Patterns inspect_and_store(const Linearize& linearize);
  void lay_out(const Patterns& patterns);

  const Domain<Number>* domain_;
  std::array<Store, 2> stores_;
  DeviceArray<Simd<Number>> buffer_;
  DeviceArray<std::uint64_t> signatures_;
};

/// Applies a `SparseTangent`. It knows nothing of the law.
template <class Number>
struct SparseTangentKernel {
  TangentEntries<Number> per_cell;
  TangentEntries<Number> per_point;

  template <class Batch, class Source, class Target>
  SUMAC_FUNCTION void operator()(const Batch& cell, const Source& src, const Target& dst) const {
    const std::size_t batch = cell.data.first_batch + cell.batch;
    if (per_point.n_slots > 0)
      cell.team.prefetch(per_point.slots.address(batch, 0, 0), per_point.slots.batch_stride);
    EvaluationOn<Batch> phi(cell);
    phi.read_dof_values(src);
    phi.evaluate(AllOn<Batch>{});
    cell.for_each_q_point([&](auto q) { submit<Batch>(phi, batch, q); });
    phi.integrate(AllOn<Batch>{});
    phi.distribute_local_to_global(dst);
  }

  template <class Batch, class QPoint>
  SUMAC_FUNCTION void submit(EvaluationOn<Batch>& phi, std::size_t batch, const QPoint& q) const {
    constexpr auto places = buffer_entries(Batch::dim, Batch::n_components, Batch::kind);
    Simd<Number> x[places.point];
    Simd<Number> y[places.point] = {};
    unpack(phi.get_value(q), x);
    if constexpr (offers_gradients(Batch::kind)) unpack(phi.get_gradient(q), x + places.gradient);
    per_cell.add_product(batch, 0, x, y);
    per_point.add_product(batch, q.index, x, y);
    phi.submit_value(pack<typename EvaluationOn<Batch>::value_type>(y), q);
    if constexpr (offers_gradients(Batch::kind))
      phi.submit_gradient(pack<typename EvaluationOn<Batch>::gradient_type>(y + places.gradient),
                          q);
  }

  template <class T>
  static SUMAC_FUNCTION void unpack(const T& tensor, Simd<Number>* numbers) {
    SUMAC_UNROLL_FULLY
    for (int k = 0; k < n_numbers<T>; ++k) numbers[k] = flat(k, tensor);
  }

  template <class T>
  static SUMAC_FUNCTION T pack(const Simd<Number>* numbers) {
    T tensor;
    SUMAC_UNROLL_FULLY
    for (int k = 0; k < n_numbers<T>; ++k) flat(k, tensor) = numbers[k];
    return tensor;
  }
};

}  // namespace sumac::detail
