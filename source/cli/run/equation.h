#pragma once

#include <deque>

#include "problem/layout.h"
#include "run/table.h"

namespace sumac::cli {

/// The part of an equation that has no gradients, on the cells or on a patch.
struct ReactionTerm {
  ReactionTerm(const Region& region, const FormulaSum& sum, const Patch* patch);

  bool uses_u() const { return !slope.sum().is_empty(); }
  bool is_nonlinear() const { return slope.reads_u(); }

  /// Null for the cells.
  const Patch* patch;
  FormulaSum sum;
  /// A linear term is `slope` u - `load`. The load of any other has the formulas that are free of
  /// u.
  Table slope;
  Table load;
};

/// The data of a problem at the quadrature points of a space. All calls are collective.
class Equation {
 public:
  /// Starts at the problem's first time.
  Equation(const Layout& layout, const AnySpace& space);

  bool is_nonlinear() const;
  /// Whether a stock form cannot stand for the terms on the cells.
  bool is_nonlinear_in_cells() const;
  /// Whether dF/du changes with t.
  bool jacobian_uses_time() const;

  /// Brings the data that is free of u to a time.
  void move_to(double time);
  /// Brings all data to a state. See `Table::move_to`.
  void move_to(double time, const Vector<double>& u, bool is_strict = false);
  /// Counts the changes in time of the data that stock forms store.
  int version() const { return version_; }

  /// The diffusivity, or Lame's two constants.
  struct Stiffness {
    Factor first;
    Factor second;
  };
  /// Numbers if they are the same everywhere and always, and the stock kernels for constants are
  /// accurate enough.
  const Stiffness& stiffness() const { return stiffness_; }
  /// The derivative of the diffusivity in u, if it has one.
  const std::optional<Table>& diffusivity_slope() const { return diffusivity_slope_; }
  /// The table of the diffusivity, or of Young's modulus.
  const Table& modulus() const { return modulus_; }

  /// The least factor of u on cells or faces, in the present state.
  double least_slope() const;
  /// The least of that factor over the inertia, in the cells.
  double least_decay_rate() const;

  /// Sets the hanging and periodic entries from their masters.
  void distribute_constraints(Vector<double>& u) const {
    std::visit([&](const auto& domain) { domain.distribute_constraints(u); }, cells);
  }
  double diameter() const {
    return std::visit([](const auto& any) { return any.mesh().bounding_box().diameter(); }, space);
  }
  const std::shared_ptr<const IndexMap>& index_map() const { return index_map_of(cells); }
  MPI_Comm communicator() const { return index_map()->communicator(); }

  const Layout& layout;
  const AnySpace space;
  const Cells cells;
  /// The capacity or the density, which is one in a steady problem.
  Table inertia;
  /// That of the cells comes first.
  std::deque<ReactionTerm> reaction_terms;

 private:
  void set_up_elasticity();
  void tabulate_lame_constants();

  Table modulus_;
  std::optional<Table> poisson_ratio_;
  std::optional<Table> diffusivity_slope_;
  Stiffness stiffness_;
  int version_ = 0;
};

}  // namespace sumac::cli
