#pragma once

#include <deque>

#include "run/closed_parts.h"
#include "run/nodal_values.h"
#include "run/wall_flux.h"
#include "sumac/physics/residual.h"

namespace sumac::cli {

/// Where the material is incompressible, and the normal part of u is prescribed on the whole
/// boundary of a part of the mesh, the Dirichlet values must let out what they let in. The solvers
/// see only their interpolant, and cannot tell wrong data from a coarse mesh. This class can, as it
/// has the formulas. All calls are collective, and do nothing without a pressure.
class Enclosure {
 public:
  explicit Enclosure(const Equation& equation);

  /// Whether the whole domain is closed in that way. A constant can then be added to the pressure.
  bool is_closed() const { return is_closed_; }

  /// Before a solve, refuses Dirichlet values that have a net flux into or out of a closed part.
  void refuse_net_flux(double time);
  /// A warning if the values have passed that check, but their interpolant loses much of their
  /// flux. Otherwise it is empty.
  const std::string& warning() const { return warning_; }

  /// Spreads the leak of the interpolant evenly over each closed part, by a source in the residual.
  /// A solver would do the same, but fail if the leak is large.
  void spread_leak(Vector<double>& residual) const;

 private:
  /// The faces on which a patch prescribes one component of u.
  struct Wall {
    const Patch* patch;
    int component;
    Faces faces;
    FormulaSum value;
    /// The patch's own interpolant. If the value is zero, this and `flux` are empty.
    std::optional<BoundaryValues> at_nodes{};
    std::optional<WallFlux> flux{};
    /// For each closed part, the faces of this rank that bound it, and the flux on all ranks.
    std::vector<std::vector<std::size_t>> faces_of_part{};
    std::vector<Flux> fluxes{};
  };

  void add_wall(const Patch& patch, int component);
  void find_faces_of(const ClosedPart& part);
  void integrate(Wall& wall, double time) const;
  /// The integral over a wall of the error in the normal flux of `u`.
  static double error_on(const Wall& wall, const Vector<double>& u, double time);
  /// Refuses the net flux through a closed part, or warns of it. `leak` is the net flux of `u`, and
  /// `error` is that of the patches' own interpolants.
  void judge(std::size_t part, double time, const Vector<double>& u, double leak, double error);
  [[noreturn]] void refuse(std::size_t part, double time) const;
  [[noreturn]] void refuse_leak(double time, double leak) const;

  const Equation& equation_;
  bool is_closed_ = false;
  /// The integral of |n_x| + |n_y| + |n_z| over the boundary, roughly.
  double area_ = 0;
  /// These are empty if all Dirichlet values are zero, or if no part is closed.
  std::vector<ClosedPart> parts_;
  std::deque<Wall> walls_;
  std::optional<BoundaryValues> values_;
  std::optional<Residual<double>> coupling_;
  bool has_moving_nodes_ = false;
  bool uses_time_ = false;
  std::optional<double> checked_time_;
  /// For each part, the largest integral of the values' magnitudes so far.
  std::vector<double> largest_sizes_;
  std::string warning_;
};

}  // namespace sumac::cli
