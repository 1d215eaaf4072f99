#pragma once

// Values at the nodes of a space. All calls are collective.

#include "run/device_formula.h"
#include "run/equation.h"
#include "sumac/fields/dirichlet_data.h"

namespace sumac::cli {

/// Interpolates the formulas whose keys have a stem, such as "initial". A missing one is zero.
Vector<double> nodal_values(const Equation& equation, const Formulas& formulas,
                            const std::string& stem, double time);

/// Sets the entries that a Dirichlet patch prescribes to one.
DirichletData marker_of(const Equation& equation, const Patch& patch);

/// The Dirichlet values of a problem.
class BoundaryValues {
 public:
  explicit BoundaryValues(const Equation& equation);
  /// The values of one patch, also where later patches replace them. So they need not be finite.
  BoundaryValues(const Equation& equation, const Patch& patch);

  /// Sets the Dirichlet entries of u, or of a state with a pressure.
  void apply(double time, Vector<double>& state) const;
  /// Like `apply`, for a state that already has the Dirichlet values of another time.
  void update(double time, Vector<double>& state) const;

 private:
  void add(const Equation& equation, const Patch& patch);
  void refuse_fault(const Vector<double>& u) const;

  /// The patches before the first one that changes in time, and all others.
  DirichletData fixed_;
  DirichletData changing_;
  bool uses_time_ = false;
  bool must_be_finite_ = true;
  std::vector<DeviceFormula> formulas_;
};

}  // namespace sumac::cli
