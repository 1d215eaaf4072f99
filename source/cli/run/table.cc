#include "run/table.h"

#include <fmt/format.h>

#include "sumac/base/dual.h"
#include "sumac/base/log.h"
#include "sumac/base/mpi.h"

namespace sumac::cli {
namespace {

using Value = Simd<double>;
constexpr std::size_t width = Value::width;

/// Adds a formula at the points of a color. The reduction finds the first value out of bounds.
struct AddFormula {
  const Instruction* code;
  int size;
  double sign, above, below, time;
  bool has_material;
  double material;
  Color<double> color;
  detail::PackView<double> points;
  int dim;
  Column u, value, slope;

  SUMAC_FUNCTION void operator()(std::size_t i, std::size_t& first_fault) const {
    const std::size_t batch = i / value.n_points;
    const std::size_t at = i + std::size_t{color.first_batch} * value.n_points;
    const Value materials = has_material ? color.material(batch) : Value(material);
    bool is_needed = false;
    for (std::size_t lane = 0; lane < width; ++lane) is_needed |= materials[lane] == material;
    if (!is_needed) return;

    Dual<Value> variables[n_variables];
    for (int d = 0; d < 3; ++d)
      variables[d] = d < dim ? points(batch, i % value.n_points, d) : Value(0);
    variables[variable_t] = time;
    variables[variable_u] = {u.values ? u(at) : Value(0), Value(1)};
    const Dual<Value> result = interpret(code, size, variables);
    value(at) += select(materials == material, sign * result.value, 0);
    slope(at) += select(materials == material, sign * result.derivative, 0);

    for (std::size_t lane = 0; lane < width && batch * width + lane < color.n_cells; ++lane)
      if (materials[lane] == material && i * width + lane < first_fault &&
          !(result.value[lane] > above && result.value[lane] < below))
        first_fault = i * width + lane;
  }
};

/// Says what is wrong at a point that `AddFormula` has found.
[[noreturn]] void refuse(const Piece& piece, const AddFormula& kernel, std::size_t fault) {
  const auto read = [&](const Value* address) {
    using Pack = Kokkos::View<const Value*, MemorySpace, Kokkos::MemoryUnmanaged>;
    return detail::download(Pack(address, 1))[0][fault % width];
  };
  const int n = kernel.value.n_points;
  const std::size_t batch = fault / width / n;
  const std::size_t q = fault / width % n;
  Variables at{0, 0, 0, kernel.time, 0};
  for (int d = 0; d < kernel.dim; ++d)
    at[d] = read(kernel.points.data() + detail::pack_offset(n, kernel.dim, batch, q, d));
  if (kernel.u.values)
    at[variable_u] = read(kernel.u.values + detail::pack_offset(n, kernel.u.n_entries,
                                                                kernel.color.first_batch + batch, q,
                                                                kernel.u.entry));
  piece.formula.refuse_at(kernel.dim, at,
                          piece.above == -HUGE_VAL ? "finite"
                          : piece.below == HUGE_VAL
                              ? "positive and finite"
                              : fmt::format("above {} and below {}", piece.above, piece.below));
}

std::vector<detail::PackView<double>> points_of(const detail::Domain<double>& domain) {
  std::vector<detail::PackView<double>> points;
  for (const auto& color : domain.colors) {
    detail::PointGeometry<double> geometry;
    geometry.q_points = color.q_points;
    if (geometry.q_points.size() == 0) {
      geometry.q_points = detail::allocate_packs<double>(
          "q_points", color.n_batches, domain.n_points(), domain.space->mesh->dim);
      detail::compute_point_geometry(domain, color, geometry);
    }
    points.push_back(geometry.q_points);
  }
  return points;
}

/// m and f of some pieces, if those are within their bounds and depend on no point, time or
/// material. Otherwise a kernel evaluates the pieces, and names a point at which one is wrong.
std::optional<ReactionConstants> sum_of_constants(const std::vector<Piece>& pieces,
                                                  std::size_t n_materials, bool has_factor) {
  std::map<std::optional<int>, ReactionConstants> sums;
  for (const Piece& piece : pieces) {
    const Expression& expression = piece.formula.expression;
    for (const Variable variable : {variable_x, variable_y, variable_z, variable_t})
      if (expression.uses(variable)) return {};
    if (has_factor ? !expression.is_affine() : expression.uses(variable_u)) return {};
    const double value = expression();
    if (!(value > piece.above && value < piece.below)) return {};
    sums[piece.material][0] += piece.sign * derivative(expression, {}, variable_u);
    sums[piece.material][1 + piece.component] += piece.sign * value;
  }
  const auto first =
      sums.size() < n_materials || sums.empty() ? ReactionConstants{} : sums.begin()->second;
  for (const auto& entry : sums)
    if (entry.second != first) return {};
  return first;
}

}  // namespace

Table::Table(detail::DomainPointer<double> domain, int n_components,
             const std::vector<Piece>& pieces, std::size_t n_materials, bool has_factor)
    : domain_(std::move(domain)),
      n_components_(n_components),
      constants_(sum_of_constants(pieces, n_materials, has_factor)) {
  std::vector<Piece> with_u;
  for (const Piece& piece : pieces) {
    const Expression& expression = piece.formula.expression;
    const bool is_fixed = has_factor ? expression.is_affine() : !expression.uses(variable_u);
    if (!constants_)
      (is_fixed ? fixed_ : nonlinear_)
          .push_back({piece, detail::upload("code", expression.code())});
    if (expression.uses(variable_u)) with_u.push_back(piece);
    uses_time_ |= expression.uses(variable_t);
    uses_u_ |= expression.uses(variable_u);
    slope_uses_time_ |= expression.uses(variable_t) && expression.uses(variable_u);
  }
  if (const auto sum = sum_of_constants(with_u, n_materials, has_factor))
    constant_slope_ = (*sum)[0];
}

const Table::Stored& Table::stored() const {
  if (stored_) return *stored_;
  const PointData<double> fixed(domain_, 1 + n_components_);
  for (int entry = 0; constants_ && entry <= n_components_; ++entry)
    fill(*domain_, Column(fixed, entry), (*constants_)[entry]);
  if (!is_nonlinear()) return stored_.emplace(Stored{fixed, fixed, fixed});
  return stored_.emplace(Stored{fixed, {domain_, 1 + n_components_}, {domain_, 1}});
}

bool Table::may_have_pole() const {
  for (const Program& program : nonlinear_)
    for (const Instruction& step : program.piece.formula.expression.code())
      if (step.op == Op::divide || (step.op == Op::integer_power && step.index < 0)) return true;
  return false;
}

bool Table::evaluate(double time, const Column& u, bool is_strict) {
  const bool is_outdated = !time_ || (uses_time_ && *time_ != time);
  if (!is_outdated && !is_nonlinear()) return false;
  const LogEvent event("expressions");
  time_ = time;
  if (constants_) return true;
  mpi::fail_together(domain_->communicator(), [&] {
    const PointData<double>& fixed = stored().fixed;
    if (points_.empty()) points_ = points_of(*domain_);
    if (is_outdated) {
      Kokkos::deep_copy(detail::flatten(fixed.values()), Value{});
      for (const Program& program : fixed_) add(program, fixed, Column(fixed), {}, true);
    }
    if (!is_nonlinear()) return;
    Kokkos::deep_copy(detail::flatten(data().values()), detail::flatten(fixed.values()));
    assign(*domain_, slope(), Column(fixed));
    for (const Program& program : nonlinear_) add(program, data(), slope(), u, is_strict);
  });
  if (!uses_time_ && !is_nonlinear()) points_.clear();
  return true;
}

void Table::add(const Program& program, const PointData<double>& values, const Column& slope,
                const Column& u, bool is_checked) const {
  const Piece& piece = program.piece;
  for (std::size_t index = 0; index < points_.size(); ++index) {
    const AddFormula kernel{program.code.data(),
                            static_cast<int>(program.code.size()),
                            piece.sign,
                            piece.above,
                            piece.below,
                            time_.value_or(0),
                            piece.material.has_value(),
                            static_cast<double>(piece.material.value_or(0)),
                            domain_->colors[index],
                            points_[index],
                            domain_->space->mesh->dim,
                            u,
                            Column(values, 1 + piece.component),
                            slope};
    const std::size_t count = std::size_t{kernel.color.n_batches} * domain_->n_points();
    std::size_t fault = 0;
    Kokkos::parallel_reduce("interpret", detail::range(count), kernel,
                            Kokkos::Min<std::size_t>(fault));
    if (is_checked && fault < count * width) refuse(piece, kernel, fault);
  }
}

double derivative(const Expression& expression, const Variables& at, Variable variable) {
  Dual<double> variables[n_variables];
  for (int v = 0; v < n_variables; ++v) variables[v] = {at[v], v == variable ? 1.0 : 0.0};
  const auto& code = expression.code();
  return interpret(code.data(), static_cast<int>(code.size()), variables).derivative;
}

void assign(const detail::Domain<double>& domain, const Column& to, const Column& from,
            double shift) {
  Kokkos::parallel_for(
      "assign_points", detail::range(n_packs(domain)),
      KOKKOS_LAMBDA(std::size_t i) { to(i) = from(i) + shift; });
}

void fill(const detail::Domain<double>& domain, const Column& to, double value) {
  Kokkos::parallel_for(
      "fill_points", detail::range(n_packs(domain)),
      KOKKOS_LAMBDA(std::size_t i) { to(i) = value; });
}

double minimum(const detail::Domain<double>& domain, const Column& column) {
  double result = 0;
  Kokkos::parallel_reduce(
      "least_at_points", detail::range(n_packs(domain)),
      KOKKOS_LAMBDA(std::size_t i, double& least) {
        for (int lane = 0; lane < Simd<double>::width; ++lane)
          if (column(i)[lane] < least) least = column(i)[lane];
      },
      Kokkos::Min<double>(result));
  return mpi::min(domain.communicator(), result);
}

double mean(const detail::Domain<double>& domain, const Column& column) {
  double sums[2] = {0, static_cast<double>(n_packs(domain))};
  // The first lane always holds a cell.
  Kokkos::parallel_reduce(
      "sum_at_points", detail::range(n_packs(domain)),
      KOKKOS_LAMBDA(std::size_t i, double& sum) { sum += column(i)[0]; }, sums[0]);
  mpi::sum(domain.communicator(), sums, 2);
  return sums[1] > 0 ? sums[0] / sums[1] : 0;
}

}  // namespace sumac::cli
