#include "run/equation.h"

#include <algorithm>
#include <limits>

#include "run/moduli.h"
#include "sumac/base/log.h"
#include "sumac/physics/quantity.h"

namespace sumac::cli {
namespace {

/// One of the two coefficients in `Equation::Stiffness`, from Young's modulus and Poisson's ratio.
struct ElasticConstant {
  int which;
  bool is_plane_stress;
  bool is_mixed;

  template <class T>
  SUMAC_FUNCTION T of(const Tensor<T, 2>& given) const {
    return (is_mixed ? mixed_in_plane(given, is_plane_stress)
                     : lame_in_plane(given, is_plane_stress))[which];
  }

  template <class At>
  SUMAC_FUNCTION typename At::Value operator()(const At& at) const {
    return of<typename At::Value>({at.coefficient(0), at.coefficient(1)});
  }
};

struct Multiple {
  double factor;

  template <class At>
  SUMAC_FUNCTION typename At::Value operator()(const At& at) const {
    return factor * at.coefficient(0);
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
std::optional<MixedCells> mixed_cells_of(const Layout& layout, const Spaces<dim>& spaces) {
  if (!spaces.mixed) return {};
  return MatrixFree<WithPressure<dim>>(*spaces.mixed, options_for(layout));
}

template <int dim>
Cells cells_of(const Layout& layout, const FunctionSpace<dim>& space,
               const std::optional<MixedCells>& mixed) {
  if (mixed) return std::get<MatrixFree<WithPressure<dim>>>(*mixed).template field<0>();
  if (space.n_components() == 1) return MatrixFree<AnyElement<dim>>(space, options_for(layout));
  return MatrixFree<AnyElement<dim, dim>>(space, options_for(layout));
}

double start_of(const Problem& problem) { return problem.time ? problem.time->start : 0; }

FormulaSum inertia_of(const Layout& layout) {
  const Problem& problem = layout.problem;
  if (!problem.time && !problem.eigen && !problem.has_convection)
    return {{Piece{Formula{1, {}}, {}}}, 1};
  return material_sum(layout, problem.is_vector() ? "density" : "capacity");
}

Table table_of(const Cells& cells, const FormulaSum& sum) {
  return {{cells}, sum, Table::value, sum.uses(variable_u)};
}

/// The stress that a unit of u makes across a typical cell, and within a time step.
template <int dim>
double stress_unit_of(const Layout& layout, const Cells& cells, const Mesh<dim>& mesh) {
  const Problem& problem = layout.problem;
  if (!problem.has_pressure) return 1;
  const auto typical = [&](const FormulaSum& sum) {
    Table table = table_of(cells, sum);
    table.move_to(start_of(problem));
    return std::sqrt(table.min()) * std::sqrt(table.max());
  };
  const EdgeLengths edges = mesh.edge_lengths();
  const double spacing = std::sqrt(edges.shortest) * std::sqrt(edges.longest) / problem.degree;
  double unit = typical(Moduli(layout).modulus) / spacing;
  if (problem.time) {
    const double step = std::min(problem.time->step, problem.time->end - problem.time->start);
    unit += typical(inertia_of(layout)) * spacing / step;
  }
  return std::exp2(std::round(std::log2(unit)));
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

template <int dim>
Equation::Equation(const Layout& layout, const Spaces<dim>& spaces)
    : layout(layout),
      state_space(spaces.state()),
      mixed_cells(mixed_cells_of(layout, spaces)),
      space(spaces.u),
      cells(cells_of(layout, spaces.u, mixed_cells)),
      stress_unit(stress_unit_of(layout, cells, spaces.u.mesh())),
      inertia(table_of(cells, inertia_of(layout).times(1 / stress_unit))),
      modulus_(table_of(cells, Moduli(layout).modulus.times(1 / stress_unit))) {
  reaction_terms.emplace_back(Region{cells}, cell_sum(layout).times(1 / stress_unit), nullptr);
  set_up_boundary();

  const LogEvent event("coefficients");
  const double start = start_of(layout.problem);
  inertia.move_to(start);
  if (layout.problem.is_elasticity)
    set_up_elasticity();
  else if (layout.problem.is_flow)
    set_up_flow();
  else
    set_up_diffusion();
  move_to(start);
}

template Equation::Equation(const Layout&, const Spaces<2>&);
template Equation::Equation(const Layout&, const Spaces<3>&);

void Equation::set_up_boundary() {
  for (const Patch& patch : layout.patches) {
    if (patch.input->is_dirichlet) continue;
    const auto faces = [&](const auto& domain) { return Faces(Boundary(domain, patch.where)); };
    const Region region{cells, std::visit(faces, cells)};
    if (patch.input->is_outflow)
      outlets.push_back({&patch, {region, modulus_.sum(), Table::value}});
    else
      reaction_terms.emplace_back(region, face_sum(layout, patch).times(1 / stress_unit), &patch);
  }
}

void Equation::set_up_diffusion() {
  const auto constant = modulus_.constant();
  const auto leaks = [&](const auto& any) {
    return stock_kernel_leaks(*this, any.mesh(), constant.value());
  };
  stiffness_.first = constant && !std::visit(leaks, space) ? Factor(*constant) : modulus_.data();
  if (modulus_.reads_u())
    diffusivity_slope_.emplace(Region{cells}, modulus_.sum().part(true), Table::slope, true);
}

void Equation::set_up_flow() {
  if (!layout.problem.has_convection) {
    stiffness_ = {modulus_.as_factor(), modulus_.as_factor()};  // No term reads the second.
    return;
  }
  if (modulus_.constants() && inertia.constants())
    stiffness_.first = modulus_.min();
  else
    stiffness_ = {modulus_.data(), create_point_data(cells)};
  set_convection(1);
}

void Equation::set_convection(double share) {
  if (double* density = std::get_if<double>(&stiffness_.second)) {
    *density = share * inertia.min();
    return;
  }
  const auto density = quantity(Multiple{share}, inertia.data());
  visit_vector([&](const auto& any) { evaluate(any, density, std::get<1>(stiffness_.second)); },
               cells);
}

void Equation::set_up_elasticity() {
  const Table& nu = poisson_ratio_.emplace(table_of(cells, Moduli(layout).poisson_ratio));
  if (modulus_.constants() && nu.constants()) {
    const auto constant = [&](int which) {
      return ElasticConstant{which, layout.problem.is_plane_stress, layout.problem.has_pressure}
          .of<double>({modulus_.min(), nu.min()});
    };
    stiffness_ = {constant(0), constant(1)};
  } else {
    stiffness_ = {create_point_data(cells), create_point_data(cells)};
  }
}

void Equation::tabulate_elastic_constants() {
  int which = 0;
  for (Factor* result : {&stiffness_.first, &stiffness_.second}) {
    const ElasticConstant formula{which++, layout.problem.is_plane_stress,
                                  layout.problem.has_pressure};
    const auto constant = quantity(formula, modulus_.data(), poisson_ratio_.value().data());
    visit_vector([&](const auto& domain) { evaluate(domain, constant, std::get<1>(*result)); },
                 cells);
  }
}

bool Equation::is_nonlinear_in_cells() const {
  return modulus_.reads_u() || reaction_terms[0].is_nonlinear();
}

bool Equation::is_nonlinear() const {
  return modulus_.reads_u() || layout.problem.has_convection ||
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
    if (has_changed) tabulate_elastic_constants();
  }
  for (ReactionTerm& term : reaction_terms) {
    term.load.move_to(time);
    has_changed |= term.slope.move_to(time) && !term.patch;
  }
  for (Outlet& outlet : outlets) outlet.viscosity.move_to(time);
  if (has_changed) ++version_;
}

void Equation::move_to(double time, const Vector<double>& u, bool is_strict) {
  move_to(time);
  const LogEvent event("coefficients");
  modulus_.move_to(time, u, is_strict);
  if (diffusivity_slope_ && !is_strict) diffusivity_slope_->move_to(time, u, false);
  for (ReactionTerm& term : reaction_terms) term.slope.move_to(time, u, is_strict);
}

void Equation::distribute_constraints(Vector<double>& state) const {
  const auto distribute = [&](const auto& any) { any.distribute_constraints(state); };
  mixed_cells ? std::visit(distribute, *mixed_cells) : std::visit(distribute, cells);
}

void Equation::zero_constrained(Vector<double>& state) const {
  const auto zero = [&](const auto& any) { any.zero_constrained(state); };
  mixed_cells ? std::visit(zero, *mixed_cells) : std::visit(zero, cells);
}

void Equation::to_user_units(Vector<double>& state) const {
  if (mixed_cells) state.block(1).scale(stress_unit);
}

void Equation::from_user_units(Vector<double>& state) const {
  if (mixed_cells) state.block(1).scale(1 / stress_unit);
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
