#pragma once

#include <deque>

#include "run/pieces.h"
#include "run/terms.h"
#include "sumac/operators/operator.h"

namespace sumac::cli {

/// The term without gradients on the cells or on a patch.
struct Sink {
  Sink(const detail::DomainPointer<double>& domain, const std::vector<Piece>& pieces,
       const Patch* patch);

  detail::DomainPointer<double> domain;
  /// Null for the cells.
  const Patch* patch;
  Table table;
  /// u and, on cells, its gradient. Only a nonlinear problem has it.
  std::optional<PointData<double>> state;
};

/// The spatial part F(t, u) of a problem, with its data at the quadrature points of a space. All
/// calls are collective.
class Equation {
 public:
  Equation(const Layout& layout, const std::shared_ptr<const detail::SpaceArrays>& space);

  bool is_nonlinear() const;
  /// Whether dF/du changes with t.
  bool jacobian_uses_time() const;

  /// Brings all data to a state. See `Table::evaluate`.
  void move_to(double time, const Vector<double>& u, bool is_strict = false);
  /// r = F(time, u), and zero on constrained rows.
  void residual(Vector<double>& r, double time, const Vector<double>& u);
  /// The share that one of `sinks` had in the last residual.
  void share(Vector<double>& r, const Sink& sink, const Vector<double>& u) const;
  /// With the density, for elasticity.
  const Operator<double>& mass();

  const Layout& layout;
  const TermFactory<double>& factory;
  const detail::DomainPointer<double> cells;
  /// See `coefficient_pieces`.
  Table coefficients;
  /// The arguments of `TermFactory::stiffness`: the diffusivity and zero, or lambda and mu.
  const PointData<double> a;
  const PointData<double> b;
  /// That of the cells comes first.
  std::deque<Sink> sinks;

 private:
  std::vector<TermPointer<double>> samplers_;
  Vector<double> unused_;
  std::optional<Operator<double>> residual_;
  bool is_residual_outdated_ = false;
  std::optional<Operator<double>> mass_;
};

}  // namespace sumac::cli
