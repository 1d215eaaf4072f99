#pragma once

#include <deque>

#include "run/spaces.h"
#include "run/table.h"

namespace sumac::cli {

/// The part of an equation that has no gradients, on the cells or on a patch.
struct ReactionTerm {
  ReactionTerm(const Region& region, const FormulaSum& sum, const Patch* patch);

  bool uses_u() const { return !slope.sum().is_empty(); }
  bool is_nonlinear() const { return slope.reads_u(); }

  /// The patch of a boundary term, or null for the term on the cells.
  const Patch* patch;
  FormulaSum sum;
  /// A linear term is `slope` u - `load`. The load of a nonlinear term has the formulas that are
  /// free of u.
  Table slope;
  Table load;
};

/// A patch with the condition `outflow`.
struct Outlet {
  const Patch* patch;
  Table viscosity;
};

/// The data of a problem at the quadrature points of a space. All calls are collective.
///
/// A solver adds up the rows of forces and of volumes, and the entries of u and of the pressure. So
/// an equation with a pressure counts all stresses in a `stress_unit` that makes those alike,
/// whatever the user's units are. Its tables, residuals and states are all in that unit.
class Equation {
 public:
  /// Starts at the problem's first time.
  template <int dim>
  Equation(const Layout& layout, const Spaces<dim>& spaces);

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

  /// Gives the convection of a flow this share of the density.
  void set_convection(double share);

  /// The coefficients of the term with the gradients: the diffusivity; Lame's two constants; in the
  /// mixed formulation the shear modulus and the compressibility; or the viscosity and the density
  /// in the convection.
  struct Stiffness {
    Factor first;
    Factor second;
  };
  /// The coefficients are plain numbers if they are the same everywhere and always, and the stock
  /// kernels for constants are accurate enough.
  const Stiffness& stiffness() const { return stiffness_; }
  /// The derivative of the diffusivity in u, if it has one.
  const std::optional<Table>& diffusivity_slope() const { return diffusivity_slope_; }
  /// The table of the diffusivity, the viscosity or Young's modulus.
  const Table& modulus() const { return modulus_; }

  /// The least factor of u on cells or faces, in the present state.
  double least_slope() const;
  /// The least ratio of the factor of u to the inertia, in the cells.
  double least_decay_rate() const;

  /// Sets the hanging and periodic entries of a state from their masters.
  void distribute_constraints(Vector<double>& state) const;
  /// Zeroes the hanging, periodic and Dirichlet entries of a state.
  void zero_constrained(Vector<double>& state) const;
  /// These two convert the pressure of a state, and undo each other exactly.
  void to_user_units(Vector<double>& state) const;
  void from_user_units(Vector<double>& state) const;

  double diameter() const {
    return std::visit([](const auto& any) { return any.mesh().bounding_box().diameter(); }, space);
  }
  /// The layout of u, without the pressure.
  const std::shared_ptr<const IndexMap>& index_map() const { return index_map_of(cells); }
  Vector<double> create_state() const {
    return std::visit([](const auto& any) { return Vector<double>(any.index_map()); }, state_space);
  }
  MPI_Comm communicator() const { return index_map()->communicator(); }

  const Layout& layout;
  const StateSpace state_space;
  /// The cells of u and the pressure. Absent without a pressure.
  const std::optional<MixedCells> mixed_cells;
  /// The space and the cells of u alone.
  const AnySpace space;
  const Cells cells;
  /// The unit of stresses: a power of two, which is one without a pressure.
  const double stress_unit;
  /// The capacity or the density, or one if the problem needs none.
  Table inertia;
  /// The term on the cells, followed by those on patches.
  std::deque<ReactionTerm> reaction_terms;
  std::deque<Outlet> outlets;

 private:
  void set_up_boundary();
  void set_up_diffusion();
  void set_up_elasticity();
  void set_up_flow();
  void tabulate_elastic_constants();

  Table modulus_;
  std::optional<Table> poisson_ratio_;
  std::optional<Table> diffusivity_slope_;
  Stiffness stiffness_;
  int version_ = 0;
};

}  // namespace sumac::cli
