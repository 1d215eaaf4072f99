#pragma once

#include <deque>

#include "run/pieces.h"
#include "run/terms.h"
#include "sumac/operators/operator.h"

namespace sumac::cli {

/// The term without gradients, on the cells or on a patch.
struct ReactionTerm {
  ReactionTerm(const detail::DomainPointer<double>& domain, const std::vector<Piece>& pieces,
               std::size_t n_materials, const Patch* patch);

  detail::DomainPointer<double> domain;
  /// Null for the cells.
  const Patch* patch;
  Table table;
  /// u and, on cells, its gradient. Only a nonlinear problem has it.
  std::optional<PointData<double>> state;
  /// Its part of `Equation::at`. It stays null if it is zero.
  const detail::Term<double>* term = nullptr;
};

/// The spatial part F(t, u) of a problem, with its data at the quadrature points of a space. All
/// calls are collective.
class Equation {
 public:
  /// The arguments of `TermFactory::stiffness`: the diffusivity and zero, or lambda and mu.
  struct Stored {
    PointData<double> a;
    PointData<double> b;
  };

  Equation(const Layout& layout, const std::shared_ptr<const detail::SpaceArrays>& space);

  bool is_nonlinear() const;
  /// Whether dF/du changes with t.
  bool jacobian_uses_time() const;

  /// Brings all data to a state. See `Table::evaluate`.
  void move_to(double time, const Vector<double>& u, bool is_strict = false);
  /// The terms of F with the data of a state. The stiffness comes first.
  const Operator<double>& at(double time, const Vector<double>& u);
  /// r = F(time, u), and zero on constrained rows.
  void residual(Vector<double>& r, double time, const Vector<double>& u);
  /// With the density, for elasticity.
  const Operator<double>& mass();

  /// The same as `stored`, if each is one number everywhere and always, and the stock kernels for
  /// constants are accurate enough.
  const std::optional<StiffnessConstants>& constants() const { return stock_constants_; }
  /// Constants take memory only once this is called.
  const Stored& stored();

  const Layout& layout;
  const TermFactory<double>& factory;
  const detail::DomainPointer<double> cells;
  /// See `coefficient_pieces`.
  Table coefficients;
  /// That of the cells comes first.
  std::deque<ReactionTerm> reaction_terms;

 private:
  std::optional<StiffnessConstants> constants_;
  std::optional<StiffnessConstants> stock_constants_;
  std::optional<Stored> stored_;
  std::vector<TermPointer<double>> samplers_;
  Vector<double> unused_;
  std::optional<Operator<double>> residual_;
  bool is_residual_outdated_ = false;
  std::optional<Operator<double>> mass_;
};

}  // namespace sumac::cli
