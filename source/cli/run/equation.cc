#include "run/equation.h"

#include <algorithm>
#include <limits>

#include "run/moduli.h"
#include "sumac/base/log.h"
#include "sumac/physics/quantity.h"

namespace sumac::cli {
namespace {

struct LameConstant {
  int which;
  bool is_plane_stress;

  template <class At>
  SUMAC_FUNCTION typename At::Value operator()(const At& at) const {
    return lame_in_plane<typename At::Value>({at.coefficient(0), at.coefficient(1)},
                                             is_plane_stress)[which];
  }
};

struct Quotient {
  template <class At>
  SUMAC_FUNCTION typename At::Value operator()(const At& at) const {
    return at.coefficient(0) / at.coefficient(1);
  }
};

/// Curved cells store their points, so they get them only if a formula asks.
MatrixFreeOptions options_for(const Layout& layout) {
  MatrixFreeOptions options;
  for (const auto& material : layout.materials)
    for (const auto& entry : material.second)
      for (const Variable variable : {variable_x, variable_y, variable_z})
        if (entry.second.expression.uses(variable)) return options;
  options.update_flags = update_gradients | update_JxW_values;
  return options;
}

template <int dim>
Cells cells_of(const FunctionSpace<dim>& space, const MatrixFreeOptions& options) {
  if (space.n_components() == 1) return MatrixFree<AnyElement<dim>>(space, options);
  return MatrixFree<AnyElement<dim, dim>>(space, options);
}

FormulaSum inertia_of(const Layout& layout) {
  const Problem& problem = layout.problem;
  if (!problem.time && !problem.eigen) return {{Piece{Formula{1, {}}, {}}}, 1};
  return material_sum(layout, problem.is_elasticity ? "density" : "capacity");
}

Table table_of(const Cells& cells, const FormulaSum& sum) {
  return {{cells}, sum, Table::value, sum.uses(variable_u)};
}

/// On Cartesian cells the stock kernel holds rounded matrices, which act on a constant like a
/// reaction of epsilon times the largest eigenvalue. Tells whether that would show beside the
/// slowest rate that matters. Kernels that differentiate at the points have no such leak.
template <int dim>
bool stock_kernel_leaks(const Equation& equation, const Mesh<dim>& mesh, double diffusivity) {
  if (!mesh.has_cartesian_cells()) return false;
  const Problem& problem = equation.layout.problem;
  const EdgeLengths edges = mesh.edge_lengths();
  const double width = edges.longest * std::pow(mesh.n_cells(), 1.0 / dim);
  double rate = diffusivity / width / width;
  const bool is_held = equation.layout.is_held;
  const double slope = equation.reaction_terms[0].slope.constant().value_or(0);
  if (problem.time) {
    const double duration = problem.time->end - problem.time->start;
    rate = std::max(is_held ? rate : slope, equation.inertia.min() / duration);
  } else if (!is_held && slope > 0) {
    rate = slope;
  }
  const double spacing = edges.shortest / problem.degree;
  return std::numeric_limits<double>::epsilon() * diffusivity / spacing / spacing > 1e-7 * rate;
}

}  // namespace

ReactionTerm::ReactionTerm(const Region& region, const FormulaSum& sum, const Patch* patch)
    : patch(patch),
      sum(sum),
      slope(region, sum.part(true), Table::slope, !sum.is_affine()),
      load(region, sum.is_affine() ? sum : sum.part(false), Table::load) {}

Equation::Equation(const Layout& layout, const AnySpace& space)
    : layout(layout),
      space(space),
      cells(std::visit([&](const auto& any) { return cells_of(any, options_for(layout)); }, space)),
      inertia(table_of(cells, inertia_of(layout))),
      modulus_(table_of(cells, Moduli(layout).modulus)) {
  reaction_terms.emplace_back(Region{cells}, cell_sum(layout), nullptr);
  for (const Patch& patch : layout.patches) {
    if (patch.input->is_dirichlet) continue;
    const auto faces = [&](const auto& domain) { return Faces(Boundary(domain, patch.where)); };
    reaction_terms.emplace_back(Region{cells, std::visit(faces, cells)}, face_sum(layout, patch),
                                &patch);
  }

  const LogEvent event("coefficients");
  const double start = layout.problem.time ? layout.problem.time->start : 0;
  inertia.move_to(start);
  if (layout.problem.is_elasticity) {
    set_up_elasticity();
  } else {
    const auto constant = modulus_.constant();
    const auto leaks = [&](const auto& any) {
      return stock_kernel_leaks(*this, any.mesh(), constant.value());
    };
    stiffness_.first = constant && !std::visit(leaks, space) ? Factor(*constant) : modulus_.data();
    if (modulus_.reads_u())
      diffusivity_slope_.emplace(Region{cells}, modulus_.sum().part(true), Table::slope, true);
  }
  move_to(start);
}

void Equation::set_up_elasticity() {
  const Table& nu = poisson_ratio_.emplace(table_of(cells, Moduli(layout).poisson_ratio));
  if (modulus_.constants() && nu.constants()) {
    const auto constants =
        lame_in_plane<double>({modulus_.min(), nu.min()}, layout.problem.is_plane_stress);
    stiffness_ = {constants[0], constants[1]};
  } else {
    stiffness_ = {create_point_data(cells), create_point_data(cells)};
  }
}

void Equation::tabulate_lame_constants() {
  int which = 0;
  for (Factor* result : {&stiffness_.first, &stiffness_.second}) {
    const auto constant = quantity(LameConstant{which++, layout.problem.is_plane_stress},
                                   modulus_.data(), poisson_ratio_.value().data());
    visit_displacement(
        [&](const auto& domain) { evaluate(domain, constant, std::get<1>(*result)); }, cells);
  }
}

bool Equation::is_nonlinear_in_cells() const {
  return modulus_.reads_u() || reaction_terms[0].is_nonlinear();
}

bool Equation::is_nonlinear() const {
  return modulus_.reads_u() ||
         std::any_of(reaction_terms.begin(), reaction_terms.end(),
                     [](const ReactionTerm& term) { return term.is_nonlinear(); });
}

bool Equation::jacobian_uses_time() const {
  return modulus_.sum().uses(variable_t) ||
         (poisson_ratio_ && poisson_ratio_->sum().uses(variable_t)) ||
         std::any_of(reaction_terms.begin(), reaction_terms.end(),
                     [](const ReactionTerm& term) { return term.slope.sum().uses(variable_t); });
}

void Equation::move_to(double time) {
  const LogEvent event("coefficients");
  bool has_changed = modulus_.move_to(time);
  if (poisson_ratio_) {
    has_changed |= poisson_ratio_->move_to(time);
    if (has_changed) tabulate_lame_constants();
  }
  for (ReactionTerm& term : reaction_terms) {
    term.load.move_to(time);
    has_changed |= term.slope.move_to(time) && !term.patch;
  }
  if (has_changed) ++version_;
}

void Equation::move_to(double time, const Vector<double>& u, bool is_strict) {
  move_to(time);
  const LogEvent event("coefficients");
  modulus_.move_to(time, u, is_strict);
  if (diffusivity_slope_ && !is_strict) diffusivity_slope_->move_to(time, u, false);
  for (ReactionTerm& term : reaction_terms) term.slope.move_to(time, u, is_strict);
}

double Equation::least_slope() const {
  double least = HUGE_VAL;
  for (const ReactionTerm& term : reaction_terms) least = std::min(least, term.slope.min());
  return least;
}

double Equation::least_decay_rate() const {
  const Table& slope = reaction_terms[0].slope;
  if (const auto constant = inertia.constant()) return slope.min() / *constant;
  if (const auto constant = slope.constant())
    return *constant / (*constant < 0 ? inertia.min() : inertia.max());
  const PointData<double> rates = create_point_data(cells);
  visit_scalar(
      [&](const auto& any) {
        evaluate(any, quantity(Quotient(), slope.data(), inertia.data()), rates);
      },
      cells);
  return rates.min();
}

}  // namespace sumac::cli
