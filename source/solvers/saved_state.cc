#include "saved_state.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "../base/scramble.h"
#include "sumac/base/error.h"
#include "sumac/base/mpi.h"

namespace sumac::detail {
namespace {

[[noreturn]] void refuse_saved_number(const char* name, double value, const std::string& demand) {
  throw InputError(
      fmt::format("The saved number '{}' is {}, but must be {}.", name, value, demand));
}

template <class Number>
Number require_saved(const std::optional<Number>& value, const char* name) {
  if (!value) throw InputError(fmt::format("The saved state lacks the number '{}'.", name));
  return *value;
}

}  // namespace

SavedState::SavedState(SolverState state, const char* kind) : state_(std::move(state)) {
  if (state_.kind != kind)
    throw InputError(
        fmt::format("The saved state is that of a {}, which a {} cannot take.", state_.kind, kind));
}

double SavedState::number(const char* name, double least) const {
  return require_saved(optional_number(name, least), name);
}

std::optional<double> SavedState::optional_number(const char* name, double least) const {
  const auto entry = state_.numbers.find(name);
  if (entry == state_.numbers.end()) return std::nullopt;
  const double value = entry->second;
  if (!std::isfinite(value)) refuse_saved_number(name, value, "finite");
  if (value < least)
    refuse_saved_number(name, value,
                        least == least_positive ? "positive" : fmt::format("at least {}", least));
  return value;
}

std::int64_t SavedState::count(const char* name) const {
  return require_saved(optional_count(name), name);
}

std::optional<std::int64_t> SavedState::optional_count(const char* name) const {
  const std::optional<double> value = optional_number(name, 0);
  if (!value) return std::nullopt;
  if (*value != std::trunc(*value) || *value > 0x1p53)
    refuse_saved_number(name, *value, "a whole number of at most 2^53");
  return static_cast<std::int64_t>(*value);
}

Vector<double> SavedState::take_vector(const char* name) {
  auto entry = state_.vectors.extract(name);
  return entry ? std::move(entry.mapped()) : Vector<double>();
}

std::int64_t checksum(const Vector<double>& x) {
  constexpr std::int64_t modulus = std::int64_t{1} << 40;
  const double* entries = x.view().data();
  std::uint64_t sum = 0;
  Kokkos::parallel_reduce(
      "checksum", range(x.view().size()),
      KOKKOS_LAMBDA(std::size_t i, std::uint64_t & partial) {
        std::uint64_t bits = 0;
        if (entries[i] != 0) std::memcpy(&bits, entries + i, sizeof(bits));  // -0 counts as 0.
        partial += scramble(bits) >> 24;
      },
      sum);
  return mpi::sum(x.index_map()->communicator(), static_cast<std::int64_t>(sum % modulus)) %
         modulus;
}

}  // namespace sumac::detail
