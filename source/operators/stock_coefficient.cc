#include "sumac/operators/detail/stock_coefficient.h"

namespace sumac::detail {
namespace {

/// sum = (sum or constant) + factor * summand. Without a summand, it fills in the constant.
template <class Number>
struct AddAtPoints {
  Simd<Number>* sum;
  bool is_first;
  Number constant;
  Number factor;
  const Simd<Number>* summand;

  SUMAC_FUNCTION void operator()(std::size_t i) const {
    const Simd<Number> start = is_first ? Simd<Number>(constant) : sum[i];
    sum[i] = summand ? start + factor * summand[i] : start;
  }
};

}  // namespace

template <class Number>
StockCoefficient<Number>::StockCoefficient(const PointData<Number>& data)
    : summands_{{1, 0, data}}, data_(data) {
  if (data.n_entries() != 1)
    throw UsageError("A stock form takes scalar coefficients. Write a kernel for a tensor.");
  data.refresh();
}

template <class Number>
void StockCoefficient<Number>::add(const DomainPointer<Number>& domain, Parameter factor,
                                   const StockCoefficient& other) {
  for (const Summand& summand : other.summands_)
    summands_.push_back({factor, summand.number, summand.data});
  updated_number_ = number();
  if (!data_ && !other.data_) return;
  data_.reset();
  store_at_points(domain);
}

template <class Number>
void StockCoefficient<Number>::store_at_points(const DomainPointer<Number>& domain) {
  if (data_) return;
  data_.emplace(domain, 1);
  owns_data_ = true;
  update();
}

template <class Number>
void StockCoefficient<Number>::update() {
  updated_number_ = number();
  for (const Summand& summand : summands_)
    if (summand.data) summand.data->refresh();
  if (!owns_data_ || !data_) return;
  const auto& sum = data_->values();
  bool is_first = true;
  const auto add_data = [&](double factor, const Simd<Number>* summand) {
    Kokkos::parallel_for(
        "sum_point_data", range(sum.size()),
        AddAtPoints<Number>{sum.data(), is_first, Number(number()), Number(factor), summand});
    is_first = false;
  };
  for (const Summand& summand : summands_)
    if (summand.data) add_data(summand.factor.value(), summand.data->values().data());
  if (is_first) add_data(0, nullptr);
}

template <class Number>
bool StockCoefficient<Number>::has_changed() const {
  for (const Summand& summand : summands_)
    if (summand.data && summand.data->follows_field()) return true;
  return number() != updated_number_;
}

template <class Number>
double StockCoefficient<Number>::number() const {
  double sum = 0;
  for (const Summand& summand : summands_) sum += summand.factor.value() * summand.number.value();
  return sum;
}

template <class Number>
TangentPart<Number> StockCoefficient<Number>::part() const {
  if (data_) return TangentPart<Number>::of(data_->values());
  TangentPart<Number> uniform;
  uniform.constant = number();
  return uniform;
}

template <class Number>
std::size_t StockCoefficient<Number>::bytes() const {
  std::size_t sum = owns_data_ && data_ ? data_->bytes() : 0;
  for (const Summand& summand : summands_) sum += summand.data ? summand.data->bytes() : 0;
  return sum;
}

template <class Number>
StockCoefficient<Number>::StockCoefficient(const StockCoefficient&) = default;
template <class Number>
StockCoefficient<Number>::StockCoefficient(StockCoefficient&&) noexcept = default;
template <class Number>
StockCoefficient<Number>& StockCoefficient<Number>::operator=(const StockCoefficient&) = default;
template <class Number>
StockCoefficient<Number>& StockCoefficient<Number>::operator=(StockCoefficient&&) noexcept =
    default;
template <class Number>
StockCoefficient<Number>::~StockCoefficient() = default;

template class StockCoefficient<double>;
template class StockCoefficient<float>;

}  // namespace sumac::detail
