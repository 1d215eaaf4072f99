#include "free_constants.h"

#include <cmath>

#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {
namespace {

/// The entries of a vector's block that lie in one part.
template <class Number>
struct PartEntries {
  PartEntries(const FreeConstant<Number>& constant, const Vector<Number>& vector)
      : map(constant.parts->labels.index_map().get()),
        labels(constant.parts->labels.view().data()),
        weights(constant.parts->weights.view().data()),
        part(static_cast<Number>(constant.part)) {
    const Vector<Number>& block = vector.block(constant.parts->field);
    block.require_layout(*map, "The block of the pressure");
    values = block.storage().data();
  }

  enum { plain, weighted, magnitude, n_sums };

  Sums<n_sums> sums() const {
    const PartEntries e = *this;
    return sum_over_entries<n_sums>(
        {"part sums", 4}, *map, KOKKOS_LAMBDA(std::size_t i) {
          const double value = e.labels[i] == e.part ? e.values[i] : 0;
          return Sums<n_sums>{{value, value * e.weights[i], std::fabs(value)}};
        });
  }

  /// The sum of the weights of the entries that are smaller than their weight times `density`.
  double volume_below(double density) const {
    const PartEntries e = *this;
    return sum_over_entries<1>(
        {"part volume below", 2}, *map, KOKKOS_LAMBDA(std::size_t i) {
          const double weight = e.labels[i] == e.part ? e.weights[i] : 0;
          return Sums<1>{std::fabs(e.values[i]) < density * weight ? weight : 0};
        })[0];
  }

  void subtract(Number constant, Number per_weight) const {
    const PartEntries e = *this;
    for_each_entry(
        {"part shift", 3}, map->n_owned(), KOKKOS_LAMBDA(std::size_t i) {
          e.values[i] -= e.labels[i] == e.part ? constant + per_weight * e.weights[i] : 0;
        });
  }

  const IndexMap* map;
  const Number* labels;
  const Number* weights;
  Number part;
  Number* values;
};

}  // namespace

template <class Number>
void FreeConstants<Number>::add_labels(Vector<Number>& labels) const {
  for (std::size_t k = 0; k < list_.size(); ++k)
    PartEntries<Number>(list_[k], labels).subtract(-static_cast<Number>(k + 1), 0);
}

template <class Number>
void FreeConstants<Number>::remove_means(Vector<Number>& u) const {
  for (const FreeConstant<Number>& constant : list_) {
    const PartEntries<Number> entries(constant, u);
    entries.subtract(entries.sums()[PartEntries<Number>::weighted] / constant.volume, 0);
  }
}

template <class Number>
std::vector<double> FreeConstants<Number>::balance(Vector<Number>& residual) const {
  std::vector<double> sums;
  sums.reserve(list_.size());
  for (const FreeConstant<Number>& constant : list_) {
    const PartEntries<Number> entries(constant, residual);
    sums.push_back(entries.sums()[PartEntries<Number>::plain]);
    entries.subtract(0, sums.back() / constant.volume);
  }
  return sums;
}

template <class Number>
std::vector<double> FreeConstants<Number>::magnitudes(const Vector<Number>& residual) const {
  std::vector<double> sums;
  sums.reserve(list_.size());
  for (const FreeConstant<Number>& constant : list_)
    sums.push_back(PartEntries<Number>(constant, residual).sums()[PartEntries<Number>::magnitude]);
  return sums;
}

template <class Number>
double FreeConstants<Number>::share_without_source(std::size_t constant, const Vector<Number>& rhs,
                                                   double sum) const {
  const double volume = list_[constant].volume;
  const PartEntries<Number> entries(list_[constant], rhs);
  return entries.volume_below(0.1 * std::abs(sum) / volume) / volume;
}

template class FreeConstants<float>;
template class FreeConstants<double>;

}  // namespace sumac::detail
