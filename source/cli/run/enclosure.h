#pragma once

#include <deque>

#include "run/nodal_values.h"
#include "sumac/physics/residual.h"

namespace sumac::cli {

/// Where the material is incompressible, and the normal part of u is prescribed on the whole
/// boundary, the Dirichlet values must let out what they let in. The solvers would spread a small
/// rest over the domain, so this refuses it. All calls are collective, and do nothing without a
/// pressure.
class Enclosure {
 public:
  explicit Enclosure(const Equation& equation);

  /// Whether the whole domain is closed in that way. A constant can then be added to the pressure.
  bool is_closed() const { return is_closed_; }

  /// Before a solve in a closed domain, refuses Dirichlet values whose net flux is more than their
  /// interpolation error can explain.
  void refuse_net_flux(double time);
  /// After a solve, does the same for each separate part of the mesh.
  void refuse_leak(double time, const Vector<double>& state);

  /// Whether a solver's note is on a leak. The solve has then run to its end, even if it has
  /// failed.
  static bool is_note_on_leak(const std::string& note) {
    return note.find("incompatible") != std::string::npos;
  }
  /// The solvers cannot tell a small leak from an error of interpolation, as the two checks above
  /// do. This clears their note on one.
  static void drop_note_on_leak(std::string& note) {
    if (is_note_on_leak(note)) note.clear();
  }

 private:
  /// The faces on which a patch prescribes one component of u.
  struct Wall {
    const Patch* patch;
    int component;
    Faces faces;
    FormulaSum value;
    /// The patch's own interpolant, if the domain is closed and the value is not zero.
    std::optional<BoundaryValues> at_nodes;
  };

  void add_wall(const Patch& patch, int component);
  /// The outward flux of a wall's value, the error of `u` in that, and the value's magnitude.
  static Point<3> integrals_on(const Wall& wall, const Vector<double>& u, double time);
  [[noreturn]] void refuse(double time, const std::map<const Patch*, double>& fluxes) const;

  const Equation& equation_;
  bool is_closed_ = false;
  /// The integral of |n_x| + |n_y| + |n_z| over the boundary, roughly.
  double area_ = 0;
  /// Both are empty if all Dirichlet values are zero.
  std::deque<Wall> walls_;
  std::optional<Residual<double>> coupling_;
  bool uses_time_ = false;
  bool has_checked_ = false;
  /// The largest integral of the values' magnitudes so far.
  double largest_size_ = 0;
};

}  // namespace sumac::cli
