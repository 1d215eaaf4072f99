#include "sumac/physics/detail/sparse_tangent.h"

#include <cstring>
#include <map>

#include "../base/scramble.h"
#include "buffer_size.h"
#include "sumac/base/mpi.h"

namespace sumac::detail {
namespace {

/// Sums two numbers for each entry of the tangent. The first is a hash of its values at all points,
/// which is zero for zeros, so equal entries are found without comparing each pair. The second
/// counts the batches in which it varies within a cell.
template <class Number>
struct ComputeSignatures {
  PointBuffer<Number> buffer;
  int first_entry;
  /// The buffer's first batch, counted through all colors.
  std::size_t first_batch;
  std::uint64_t* signatures;

  SUMAC_FUNCTION void operator()(std::size_t i) const {
    constexpr int width = Simd<Number>::width;
    const int n_entries = buffer.n_entries - first_entry;
    const std::size_t batch = i / n_entries;
    const int entry = i % n_entries;
    const Simd<Number> first = buffer(batch, 0, first_entry + entry);
    Simd<Number> n_changes = 0;
    for (int q = 1; q < buffer.n_points; ++q)
      n_changes += select(buffer(batch, q, first_entry + entry) == first, 0, 1);
    bool varies = false;
    for (int lane = 0; lane < width; ++lane) varies = varies || n_changes[lane] != 0;

    std::uint64_t hash = 0;
    for (int q = 0; q < (varies ? buffer.n_points : 1); ++q)
      for (int lane = 0; lane < width; ++lane) {
        const double value = buffer(batch, q, first_entry + entry)[lane];
        if (value == 0) continue;
        std::uint64_t bits = 0;
        memcpy(&bits, &value, sizeof(bits));
        const std::size_t place = ((first_batch + batch) * buffer.n_points + q) * width + lane;
        hash += scramble(bits ^ scramble(2 * place + (varies ? 2 : 1)));
      }
    if (hash != 0) Kokkos::atomic_add(signatures + 2 * entry, hash);
    if (varies) Kokkos::atomic_add(signatures + 2 * entry + 1, std::uint64_t{1});
  }
};

template <class Number>
struct FillSlots {
  PointBuffer<Number> buffer;
  std::size_t first_batch;
  /// The stored points of each cell: all, or one.
  int n_points;
  TangentEntries<Number> store;
  const int* origins;

  SUMAC_FUNCTION void operator()(std::size_t i) const {
    const std::size_t batch = i / n_points;
    const std::size_t q = i % n_points;
    for (int slot = 0; slot < store.n_slots; ++slot)
      *store.slots.address(first_batch + batch, q, slot) = buffer(batch, q, origins[slot]);
  }
};

/// Where a buffer has an entry of the tangent.
int place_in_buffer(const BufferEntries& places, int row, int column) {
  const int n = places.n_values;
  const int m = places.n_gradients;
  if (row < n)
    return column < n ? places.reaction + row * n + column
                      : places.advection + row * m + column - n;
  return column < n ? places.transport + (row - n) * n + column
                    : places.diffusion + (row - n) * m + column - n;
}

}  // namespace

template <class Number>
void SparseTangent<Number>::update(const Linearize& linearize) {
  mpi::fail_together(domain_->communicator(), [&] {
    const Patterns patterns = inspect_and_store(linearize);
    if (patterns[0].entries == stores_[0].pattern.entries &&
        patterns[1].entries == stores_[1].pattern.entries)
      return;
    lay_out(patterns);
    inspect_and_store(linearize);
  });
}

template <class Number>
auto SparseTangent<Number>::inspect_and_store(const Linearize& linearize) -> Patterns {
  const auto places =
      buffer_entries(domain_->space->mesh->dim, domain_->space->n_components, domain_->kind);
  const int size = places.n_values + places.n_gradients;
  const int n_points = domain_->n_points();
  const std::uint32_t n_batches = batches_in_buffer(*domain_, places.end);
  if (signatures_.size() == 0) {
    buffer_ =
        allocate<Simd<Number>>("tangent_buffer", std::size_t{n_batches} * n_points * places.end);
    signatures_ = allocate<std::uint64_t>("tangent_signatures", 2 * size * size);
  }
  Kokkos::deep_copy(signatures_, 0);

  for (const auto& color : domain_->colors)
    for (std::uint32_t begin = 0; begin < color.n_batches; begin += n_batches) {
      const std::size_t count = std::min(n_batches, color.n_batches - begin);
      const PointBuffer<Number> buffer{
          buffer_.data(), n_points, places.end, {begin, static_cast<std::uint32_t>(begin + count)}};
      const std::size_t first = color.first_batch + begin;
      linearize(color, buffer);
      Kokkos::parallel_for(
          "sign_tangent", range(count * size * size),
          ComputeSignatures<Number>{buffer, places.reaction, first, signatures_.data()});
      for (const Store& store : stores_) {
        const int n_stored = store.values.extent_int(1);
        if (store.origins.size() > 0)
          Kokkos::parallel_for(
              "store_tangent", range(count * n_stored),
              FillSlots<Number>{buffer, first, n_stored, store.on_device, store.origins.data()});
      }
    }

  // The entries are listed by columns, so that successive products add to different sums, and need
  // not wait for each other.
  const std::vector<std::uint64_t> signatures = download(signatures_);
  Patterns patterns;
  std::map<std::uint64_t, std::uint32_t> slots[2];
  for (int column = 0; column < size; ++column)
    for (int row = 0; row < size; ++row) {
      const int place = place_in_buffer(places, row, column);
      const std::uint64_t* signature = &signatures[2 * (place - places.reaction)];
      if (signature[0] == 0) continue;
      const int kind = signature[1] > 0 ? 1 : 0;
      const auto [found, is_new] = slots[kind].try_emplace(signature[0], slots[kind].size());
      if (is_new) patterns[kind].origins.push_back(place);
      patterns[kind].entries.push_back(
          {static_cast<std::uint16_t>(row), static_cast<std::uint16_t>(column), found->second});
    }
  return patterns;
}

template <class Number>
void SparseTangent<Number>::lay_out(const Patterns& patterns) {
  stores_ = {};  // The old arrays go first, as memory may not hold both.
  for (std::size_t kind = 0; kind < patterns.size(); ++kind) {
    const Pattern& pattern = patterns[kind];
    const int n_slots = static_cast<int>(pattern.origins.size());
    Store store{pattern,
                upload("tangent_entries", pattern.entries),
                upload("tangent_origins", pattern.origins),
                allocate_packs<Number>("tangent", domain_->n_batches(),
                                       kind == 0 ? 1 : domain_->n_points(), n_slots),
                {}};
    store.on_device = {store.entries.data(), static_cast<int>(pattern.entries.size()), n_slots,
                       TangentPart<Number>::of(store.values)};
    stores_[kind] = std::move(store);
  }
}

template class SparseTangent<double>;
template class SparseTangent<float>;

}  // namespace sumac::detail
