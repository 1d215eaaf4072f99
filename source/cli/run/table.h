#pragma once

#include "run/domains.h"
#include "run/formula_sum.h"

namespace sumac::cli {

/// A sum of formulas at the quadrature points of some cells or faces. It is evaluated on the
/// device, and no more often than its variables demand. All calls are collective.
class Table {
 public:
  enum Content {
    /// The sum, which is a scalar.
    value,
    /// The negative of the sum at u = 0, with an entry for each component of the field.
    load,
    /// The derivative in u.
    slope
  };

  /// `reads_u` says that the content depends on u.
  Table(Region region, FormulaSum sum, Content content, bool reads_u = false);

  const Region& region() const { return region_; }
  const FormulaSum& sum() const { return sum_; }
  bool reads_u() const { return reads_u_; }

  /// The entries, if each is one number everywhere and always. Such a table takes no memory until
  /// its data is asked for.
  const std::optional<Point<3>>& constants() const { return constants_; }
  std::optional<double> constant() const;

  /// Evaluates a table that does not read u, and refuses values that are out of bounds. Returns
  /// whether the data has changed.
  bool move_to(double time);
  /// Evaluates a table that reads u. It refuses values only if `is_strict`, as a solver may stray
  /// on its way.
  void move_to(double time, const Vector<double>& u, bool is_strict);

  const PointData<double>& data() const;
  /// The constant if there is one, and else the data.
  Factor as_factor() const;
  double min() const;
  double max() const;

 private:
  void tabulate(double time, const Vector<double>* u, bool is_checked) const;
  void refuse_fault(double time, const Vector<double>* u) const;

  Region region_;
  FormulaSum sum_;
  Content content_;
  bool reads_u_;
  std::optional<Point<3>> constants_;
  std::optional<double> time_;
  mutable std::optional<PointData<double>> data_;
};

/// Collective. The mean of a scalar field over some faces.
double mean_on(const Faces& faces, const Vector<double>& u);

}  // namespace sumac::cli
