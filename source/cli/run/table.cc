#include "run/table.h"

#include "sumac/base/log.h"
#include "sumac/base/mpi.h"
#include "sumac/physics/quantity.h"

namespace sumac::cli {
namespace {

/// The content at u = 0.
template <int n>
struct FixedEntries {
  DeviceSum sum;
  Table::Content content;

  template <class At>
  SUMAC_FUNCTION Tensor<typename At::Value, n> operator()(const At& at) const {
    if (n == 1 && content == Table::slope) return {sum.slope(at, 0)};
    return (content == Table::load ? -1 : 1) * sum.at<n>(at, typename At::Value(0));
  }
};

struct EntryAtState {
  DeviceSum sum;
  bool is_slope;

  template <class U, class At>
  SUMAC_FUNCTION U operator()(const U& u, const At& at) const {
    return is_slope ? sum.slope(at, u) : sum.at(at, u)[0];
  }
};

/// The two integrands of a mean.
struct StateAndOne {
  template <class U, class At>
  SUMAC_FUNCTION Tensor<U, 2> operator()(const U& u, const At& /*at*/) const {
    return {u, 1};
  }
};

constexpr int n_arguments = n_variables + 1;

/// The variables in their order, and then the material.
struct Arguments {
  template <class At>
  SUMAC_FUNCTION auto operator()(const At& at) const {
    Tensor<typename At::Value, n_arguments> all{0, 0, 0, at.time(), 0, at.material()};
    for (int d = 0; d < At::dim; ++d) all[d] = at.point()[d];
    return all;
  }
};

struct State {
  template <class U, class At>
  SUMAC_FUNCTION U operator()(const U& u, const At& /*at*/) const {
    return u;
  }
};

template <class Domain>
std::vector<double> arguments_on(const Domain& domain, double time) {
  auto data = domain.create_point_data(n_arguments);
  evaluate(domain, quantity(Arguments()), data, time);
  return data.copy_to_host();
}

/// The cells of a run may lack their points, which a message needs.
template <class Element>
std::vector<double> arguments_with_points(const MatrixFree<Element>& cells, double time) {
  return arguments_on(MatrixFree<Element>(cells.space()), time);
}

template <class Element>
std::vector<double> arguments_with_points(const Boundary<Element>& faces, double time) {
  return arguments_on(faces, time);
}

}  // namespace

double mean_on(const Faces& faces, const Vector<double>& u) {
  const Point<2> sums = visit_scalar(
      [&](const auto& any) { return integral(any, quantity(StateAndOne()), u); }, faces);
  return sums[0] / sums[1];
}

Table::Table(Region region, FormulaSum sum, Content content, bool reads_u)
    : region_(std::move(region)), sum_(std::move(sum)), content_(content), reads_u_(reads_u) {
  if (reads_u) return;
  if (content == slope) {
    if (const auto constant = sum_.constant_slope()) constants_ = Point<3>{*constant, 0, 0};
  } else if (const auto constants = sum_.constant_value()) {
    constants_ = content == load ? -*constants : *constants;
  }
}

std::optional<double> Table::constant() const {
  if (!constants_) return {};
  return (*constants_)[0];
}

bool Table::move_to(double time) {
  if (reads_u_ || (time_ && (*time_ == time || !sum_.uses(variable_t)))) return false;
  const LogEvent event("expressions");
  time_.reset();
  if (!constants_) tabulate(time, nullptr, true);
  time_ = time;
  return !constants_;
}

void Table::move_to(double time, const Vector<double>& u, bool is_strict) {
  if (!reads_u_) return;
  const LogEvent event("expressions");
  tabulate(time, &u, is_strict);
}

const PointData<double>& Table::data() const {
  if (data_) return *data_;
  region_.visit([&](const auto& domain) {
    data_ =
        domain.create_point_data(content_ == load ? ElementOf<decltype(domain)>::n_components : 1);
  });
  if (constants_) tabulate(0, nullptr, false);
  return data_.value();
}

Factor Table::as_factor() const { return constants_ ? Factor((*constants_)[0]) : data(); }

double Table::min() const { return constants_ ? (*constants_)[0] : data().min(); }

double Table::max() const { return constants_ ? (*constants_)[0] : data().max(); }

void Table::tabulate(double time, const Vector<double>* u, bool is_checked) const {
  const DeviceSum sum = sum_.on_device(is_checked);
  const bool is_slope = content_ == slope;
  PointData<double> result = data();
  region_.visit([&](const auto& domain) {
    constexpr int n = ElementOf<decltype(domain)>::n_components;
    if constexpr (n == 1)
      if (u) return evaluate(domain, quantity(EntryAtState{sum, is_slope}), result, *u, time);
    if (content_ == load)
      evaluate(domain, quantity(FixedEntries<n>{sum, content_}), result, time);
    else
      evaluate(domain, quantity(FixedEntries<1>{sum, content_}), result, time);
  });
  if (is_checked && std::isnan(result.max())) refuse_fault(time, u);
}

/// The device only tells that a value is wrong. The host finds out which, and where.
void Table::refuse_fault(double time, const Vector<double>* u) const {
  std::vector<double> arguments;
  std::vector<double> states;
  int dim = 0;
  region_.visit([&](const auto& domain) {
    dim = ElementOf<decltype(domain)>::dim;
    arguments = arguments_with_points(domain, time);
    if constexpr (is_scalar<decltype(domain)>) {
      if (!u) return;
      auto data = domain.create_point_data();
      evaluate(domain, quantity(State()), data, *u);
      states = data.copy_to_host();
    }
  });
  mpi::fail_together(index_map_of(region_.cells)->communicator(), [&] {
    for (std::size_t i = 0; i < arguments.size() / n_arguments; ++i) {
      const double* at = &arguments[i * n_arguments];
      sum_.check(dim, {at[0], at[1], at[2], time, u ? states[i] : 0},
                 static_cast<int>(at[n_variables]));
    }
  });
}

}  // namespace sumac::cli
