#include "sumac/linalg/vector.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <utility>

#include "../base/private_communicator.h"
#include "ghost_exchange.h"
#include "sumac/base/error.h"
#include "sumac/linalg/detail/entrywise.h"

namespace sumac {
namespace {

using detail::for_each_entry;
using detail::sum_over_entries;
using detail::Sums;

template <class Number>
void fill_entries(Number* x, std::size_t count, Number value) {
  for_each_entry(
      "vector fill", count, KOKKOS_LAMBDA(std::size_t i) { x[i] = value; });
}

template <class Number>
void swap_entries(Number* x, Number* y, std::size_t count) {
  for_each_entry(
      "vector swap", count, KOKKOS_LAMBDA(std::size_t i) {
        const Number entry = x[i];
        x[i] = y[i];
        y[i] = entry;
      });
}

/// The advice for an error about a vector whose layout is `given`, and not `expected`.
const char* layout_advice(const IndexMap& given, const IndexMap& expected) {
  const auto has_block = [](const IndexMap& whole, const IndexMap& part) {
    return std::any_of(whole.blocks().begin(), whole.blocks().end(),
                       [&](const auto& block) { return block->same_layout(part); });
  };
  if (has_block(given, expected))
    return "It has all fields of a MixedSpace, so give the block(i) of the one that is meant.";
  if (has_block(expected, given))
    return "It has only one field of the MixedSpace, and all are needed.";
  return "Make it from the index map of the object that it is used with.";
}

template <class Number>
double scaled_l2_norm(const Number* x, const IndexMap& map, double unit) {
  const auto square = KOKKOS_LAMBDA(std::size_t i) {
    return Sums<1>{(x[i] / unit) * (x[i] / unit)};
  };
  return unit * std::sqrt(sum_over_entries<1>({"vector norm", 3}, map, square)[0]);
}

}  // namespace

template <class Number>
Vector<Number>::Vector() = default;

template <class Number>
Vector<Number>::Vector(std::shared_ptr<const IndexMap> index_map)
    : index_map_(std::move(index_map)),
      storage_(detail::allocate<Number>("vector", layout().n_stored())) {
  fill_entries<Number>(storage_.data(), storage_.size(), 0);
  // Every rank gets here, but only those with neighbours take part in an exchange.
  detail::private_communicator(index_map_->communicator());

  provide_blocks(index_map_->blocks().size());
  // On a rank that owns no entry of the last block, two blocks may end where the ghosts begin. Only
  // one gets that room.
  bool is_room_free = true;
  for (std::size_t i = 0; i < blocks_.size(); ++i) {
    Vector& block = *blocks_[i];
    block.index_map_ = index_map_->blocks()[i];
    const std::size_t begin = index_map_->block_start(i);
    const std::size_t end = begin + block.index_map_->n_owned();
    const bool has_room = is_room_free && end == index_map_->n_owned() &&
                          begin + block.index_map_->n_stored() == storage_.size();
    if (has_room) is_room_free = false;
    block.storage_ = Kokkos::subview(storage_, std::pair(begin, has_room ? storage_.size() : end));
  }
}

template <class Number>
Vector<Number>::Vector(Vector&& other) noexcept {
  if (other.is_block_)
    other.clone().swap_storage(*this);
  else
    swap_storage(other);
}

template <class Number>
Vector<Number>& Vector<Number>::operator=(Vector&& other) noexcept {
  if (is_block_)
    copy_from(other);
  else
    Vector(std::move(other)).swap_storage(*this);
  return *this;
}

template <class Number>
Vector<Number>::~Vector() = default;

template <class Number>
Vector<Number> Vector<Number>::clone() const {
  Vector copy(index_map_);
  copy.copy_from(*this);
  return copy;
}

template <class Number>
void Vector<Number>::swap(Vector& other) noexcept {
  if (!is_block_ && !other.is_block_) return swap_storage(other);
  other.require_layout(layout(), "The vector that is swapped with a block");
  swap_entries(storage_.data(), other.storage_.data(), layout().n_owned());
}

template <class Number>
void Vector<Number>::provide_blocks(std::size_t count) {
  while (blocks_.size() < count) blocks_.emplace_back(std::make_unique<Vector>())->is_block_ = true;
}

template <class Number>
void Vector<Number>::swap_storage(Vector& other) noexcept {
  std::swap(index_map_, other.index_map_);
  std::swap(storage_, other.storage_);
  std::swap(exchange_, other.exchange_);
  std::swap(twin_, other.twin_);
  provide_blocks(other.blocks_.size());
  other.provide_blocks(blocks_.size());
  for (std::size_t i = 0; i < blocks_.size(); ++i) blocks_[i]->swap_storage(*other.blocks_[i]);
}

template <class Number>
int Vector<Number>::n_blocks() const {
  return index_map_ ? std::max(1, static_cast<int>(index_map_->blocks().size())) : 1;
}

template <class Number>
const Vector<Number>& Vector<Number>::block(int i) const& {
  if (i < 0 || i >= n_blocks())
    throw UsageError(fmt::format(
        "The Vector has no block {}; it has {}. A vector of a MixedSpace has one for each field.",
        i, n_blocks()));
  return n_blocks() == 1 ? *this : *blocks_[i];
}

template <class Number>
Vector<Number>& Vector<Number>::block(int i) & {
  return const_cast<Vector&>(std::as_const(*this).block(i));
}

template <class Number>
bool Vector<Number>::contains(const Vector& other) const {
  return &other == this || std::any_of(blocks_.begin(), blocks_.end(),
                                       [&](const auto& block) { return block.get() == &other; });
}

template <class Number>
Vector<Number>& Vector<Number>::with_halo() const {
  if (!needs_twin()) return const_cast<Vector&>(*this);
  if (!twin_) twin_ = std::make_unique<Vector>(index_map_);
  return *twin_;
}

template <class Number>
void Vector<Number>::copy_to_twin() const {
  if (needs_twin()) with_halo().copy_from(*this);
}

template <class Number>
void Vector<Number>::copy_from_twin() {
  if (needs_twin()) copy_from(with_halo());
}

template <class Number>
GlobalIndex Vector<Number>::size() const {
  return index_map_ ? index_map_->n_global() : 0;
}

template <class Number>
typename Vector<Number>::View Vector<Number>::view() & {
  return View(storage_.data(), layout().n_owned());
}

template <class Number>
typename Vector<Number>::ConstView Vector<Number>::view() const& {
  return ConstView(storage_.data(), layout().n_owned());
}

template <class Number>
std::vector<Number> Vector<Number>::copy_to_host() const {
  const LogEvent event("vector download");
  return detail::download(view());
}

template <class Number>
void Vector<Number>::copy_from_host(const std::vector<Number>& owned) {
  const LogEvent event("vector upload");
  const IndexMap& map = layout();
  mpi::fail_together(map.communicator(), [&] {
    if (owned.size() != map.n_owned())
      throw UsageError(
          fmt::format("Vector::copy_from_host: got {} values, but rank {} owns {} entries.",
                      owned.size(), mpi::rank(map.communicator()), map.n_owned()));
  });
  if (!owned.empty())
    Kokkos::deep_copy(view(), detail::HostSpan<const Number>(owned.data(), owned.size()));
}

template <class Number>
void Vector<Number>::fill(Number value) {
  fill_entries(storage_.data(), layout().n_owned(), value);
}

template <class Number>
template <class Other>
void Vector<Number>::copy_from(const Vector<Other>& x) {
  x.require_layout(layout(), "The argument of Vector::copy_from");
  Number* to = storage_.data();
  const Other* from = x.view().data();
  for_each_entry(
      "vector copy", layout().n_owned(),
      KOKKOS_LAMBDA(std::size_t i) { to[i] = static_cast<Number>(from[i]); });
}

template <class Number>
void Vector<Number>::scale(Number a) {
  Number* y = storage_.data();
  for_each_entry(
      {"vector scale", 1}, layout().n_owned(), KOKKOS_LAMBDA(std::size_t i) { y[i] *= a; });
}

template <class Number>
void Vector<Number>::add(Number a, const Vector& x) {
  x.require_layout(layout(), "The argument of Vector::add");
  scale_and_add(1, a, x);
}

template <class Number>
void Vector<Number>::scale_and_add(Number s, Number a, const Vector& x) {
  x.require_layout(layout(), "The argument of Vector::scale_and_add");
  Number* to = storage_.data();
  const Number* from = x.storage_.data();
  const std::size_t count = layout().n_owned();
  if (s == 0)  // The old entries may be anything, and 0 * NaN is not zero.
    for_each_entry(
        {"vector assign", 1}, count, KOKKOS_LAMBDA(std::size_t i) { to[i] = a * from[i]; });
  else
    for_each_entry(
        {"vector add", 3}, count,
        KOKKOS_LAMBDA(std::size_t i) { to[i] = s * to[i] + a * from[i]; });
}

template <class Number>
double Vector<Number>::dot(const Vector& x) const {
  x.require_layout(layout(), "The argument of Vector::dot");
  const Number* a = storage_.data();
  const Number* b = x.storage_.data();
  const auto product = KOKKOS_LAMBDA(std::size_t i) { return Sums<1>{double{a[i]} * b[i]}; };
  return sum_over_entries<1>({"vector dot", 2}, layout(), product)[0];
}

template <class Number>
double Vector<Number>::l2_norm() const {
  const double square = dot(*this);
  if (std::is_same_v<Number, float> || std::isnormal(square)) return std::sqrt(square);
  // The squares may have left the range of double, although the norm has not.
  const double largest = max_norm();
  if (largest == 0 || !std::isfinite(largest)) return largest;
  return scaled_l2_norm(storage_.data(), layout(), largest);
}

// Read as integers, magnitudes keep their order and NaN comes last. So no NaN is lost, as it would
// be in a floating-point comparison, and the compiler may vectorize.
template <class Number>
double Vector<Number>::max_norm() const {
  const LogEvent event("vector max");
  using Bits = std::conditional_t<std::is_same_v<Number, double>, std::int64_t, std::int32_t>;
  const Bits all_but_sign = std::numeric_limits<Bits>::max();
  const Number* x = storage_.data();
  Bits local = 0;
  if (layout().n_owned() > 0)
    Kokkos::parallel_reduce(
        "vector max", detail::range(layout().n_owned()),
        KOKKOS_LAMBDA(std::size_t i, Bits & largest) {
          Bits bits;
          memcpy(&bits, x + i, sizeof(Bits));
          bits &= all_but_sign;
          largest = bits > largest ? bits : largest;
        },
        Kokkos::Max<Bits>(local));
  log_reduction();
  MPI_Allreduce(MPI_IN_PLACE, &local, 1, sizeof(Bits) == 8 ? MPI_INT64_T : MPI_INT32_T, MPI_MAX,
                layout().communicator());
  Number result;
  std::memcpy(&result, &local, sizeof(Bits));
  return result;
}

template <class Number>
void Vector<Number>::update_ghost_values() const {
  update_ghost_values_start();
  update_ghost_values_finish();
}

template <class Number>
void Vector<Number>::update_ghost_values_start() const {
  const LogEvent event("ghost update start");
  for (int i = 0; i < n_blocks(); ++i) {
    block(i).copy_to_twin();
    if (auto* halo = block(i).with_halo().exchange()) halo->start_update();
  }
}

template <class Number>
void Vector<Number>::update_ghost_values_finish() const {
  const LogEvent event("ghost update finish");
  for (int i = 0; i < n_blocks(); ++i)
    if (auto* halo = block(i).with_halo().exchange()) halo->finish_update();
}

template <class Number>
void Vector<Number>::compress() {
  compress_start();
  compress_finish();
}

template <class Number>
void Vector<Number>::compress_start() {
  const LogEvent event("compress start");
  for (int i = 0; i < n_blocks(); ++i) {
    block(i).copy_to_twin();
    if (auto* halo = block(i).with_halo().exchange()) halo->start_compress();
  }
}

template <class Number>
void Vector<Number>::compress_finish() {
  const LogEvent event("compress finish");
  for (int i = 0; i < n_blocks(); ++i) {
    if (auto* halo = block(i).with_halo().exchange()) halo->finish_compress();
    block(i).copy_from_twin();
  }
}

template <class Number>
void Vector<Number>::require_layout(const IndexMap& expected, const char* what) const {
  if (!index_map_)
    throw UsageError(fmt::format(
        "{} has no layout: it was default-constructed or moved from. Make it from an index map.",
        what));
  if (!index_map_->same_layout(expected))
    throw UsageError(fmt::format(
        "{} has another layout than expected ({} entries against {}{}). {}", what, size(),
        expected.n_global(),
        size() == expected.n_global() ? ", but numbered or distributed differently" : "",
        layout_advice(*index_map_, expected)));
}

template <class Number>
const IndexMap& Vector<Number>::layout() const {
  if (!index_map_)
    throw UsageError(
        "This Vector has no layout: it was default-constructed or moved from. Make it from an "
        "index map.");
  return *index_map_;
}

template <class Number>
detail::GhostExchange<Number>* Vector<Number>::exchange() const {
  const IndexMap& map = layout();
  if (!exchange_ && !(map.ghost_owners().empty() && map.ghost_holders().empty()))
    exchange_ = std::make_unique<detail::GhostExchange<Number>>(map, storage_.data());
  return exchange_.get();
}

template class Vector<float>;
template class Vector<double>;
template void Vector<float>::copy_from(const Vector<float>&);
template void Vector<float>::copy_from(const Vector<double>&);
template void Vector<double>::copy_from(const Vector<float>&);
template void Vector<double>::copy_from(const Vector<double>&);

}  // namespace sumac
