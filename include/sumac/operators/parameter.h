#pragma once

#include <functional>

namespace sumac {

/// A fixed number, or `std::cref(variable)` for one that may change. The variable is read whenever
/// a law is evaluated or a form updated, so it must outlive those.
class Parameter {
 public:
  Parameter(double value = 0) : value_(value) {}
  Parameter(std::reference_wrapper<const double> variable) : variable_(&variable.get()) {}
  Parameter(std::reference_wrapper<double> variable) : variable_(&variable.get()) {}

  double value() const { return variable_ ? *variable_ : value_; }

 private:
  double value_ = 0;
  const double* variable_ = nullptr;
};

}  // namespace sumac
