#pragma once

#include <cmath>
#include <optional>

#include "problem/problem.h"
#include "run/terms.h"

namespace sumac::cli {

/// One entry of some point data, for flat kernels over `batch * n_points + point`.
struct Column {
  Column() = default;
  explicit Column(const PointData<double>& data, int entry = 0)
      : values(data.values().data()),
        n_points(data.domain().n_points()),
        n_entries(data.n_entries()),
        entry(entry) {}

  SUMAC_FUNCTION Simd<double>& operator()(std::size_t i, int offset = 0) const {
    return values[detail::pack_offset(n_points, n_entries, i / n_points, i % n_points,
                                      entry + offset)];
  }

  Simd<double>* values = nullptr;
  int n_points = 1;
  int n_entries = 0;
  int entry = 0;
};

/// The extent of a `Column` on a domain.
inline std::size_t n_packs(const detail::Domain<double>& domain) {
  return domain.n_batches() * domain.n_points();
}

/// A summand of a `Table`.
struct Piece {
  Formula formula;
  /// The material that it is confined to.
  std::optional<int> material;
  int component = 0;
  double sign = 1;
  /// The bounds of its values, both excluded.
  double above = -HUGE_VAL;
  double below = HUGE_VAL;
};

/// A sum of formulas at the quadrature points of a domain, evaluated on the device, and no more
/// often than its variables demand. Its data is a factor m and components f, which stand for
/// m u + f. All calls are collective.
class Table {
 public:
  /// Unless `has_factor`, m stays zero and all dependence on u goes into f. Either no piece has a
  /// material, and `n_materials` is one, or each has one of that many.
  Table(detail::DomainPointer<double> domain, int n_components, const std::vector<Piece>& pieces,
        std::size_t n_materials, bool has_factor);

  /// m and f, if each is one number everywhere and always. Such a table takes no memory until its
  /// data is asked for.
  const std::optional<ReactionConstants>& constants() const { return constants_; }
  /// Likewise for the derivative in u alone.
  const std::optional<double>& constant_slope() const { return constant_slope_; }

  /// Whether `evaluate` reads u.
  bool is_nonlinear() const { return !nonlinear_.empty(); }
  bool uses_time() const { return uses_time_; }
  bool slope_uses_time() const { return slope_uses_time_; }
  bool uses_u() const { return uses_u_; }
  /// Whether a nonlinear piece divides, and so may have a pole in u.
  bool may_have_pole() const;

  /// Returns whether the data has changed. Refuses values that are out of bounds. Of those that
  /// depend on u it does so only if `is_strict`, as a solver may stray on its way.
  bool evaluate(double time, const Column& u = {}, bool is_strict = false);

  const PointData<double>& data() const { return stored().data; }
  Column value(int component = 0) const { return Column(data(), 1 + component); }
  /// The derivative in u.
  Column slope() const { return Column(stored().slope); }

 private:
  struct Program {
    Piece piece;
    detail::DeviceArray<Instruction> code;
  };

  struct Stored {
    /// The sum of `fixed_`. Without nonlinear pieces, the other two share its memory.
    PointData<double> fixed;
    PointData<double> data;
    PointData<double> slope;
  };

  const Stored& stored() const;
  void add(const Program& program, const PointData<double>& values, const Column& slope,
           const Column& u, bool is_checked) const;

  detail::DomainPointer<double> domain_;
  int n_components_;
  std::optional<ReactionConstants> constants_;
  std::optional<double> constant_slope_;
  std::vector<Program> fixed_;
  std::vector<Program> nonlinear_;
  bool uses_time_ = false;
  bool slope_uses_time_ = false;
  bool uses_u_ = false;
  std::optional<double> time_;
  /// For each color. They are kept only if they will be needed again.
  std::vector<detail::PackView<double>> points_;
  mutable std::optional<Stored> stored_;
};

/// The exact derivative in one variable, on the host.
double derivative(const Expression& expression, const Variables& at, Variable variable);

/// Sets `to` to `from` plus `shift`.
void assign(const detail::Domain<double>& domain, const Column& to, const Column& from,
            double shift = 0);

void fill(const detail::Domain<double>& domain, const Column& to, double value);

/// Collective.
double minimum(const detail::Domain<double>& domain, const Column& column);

/// Collective. The plain mean over the points.
double mean(const detail::Domain<double>& domain, const Column& column);

}  // namespace sumac::cli
