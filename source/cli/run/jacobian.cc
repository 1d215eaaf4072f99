#include "run/jacobian.h"

#include "run/changing_stiffness.h"
#include "run/factories.h"
#include "sumac/base/log.h"

namespace sumac::cli {
namespace {

/// dk/du times the gradient of u.
struct ToTransport {
  Column slope, gradient, transport;

  SUMAC_FUNCTION void operator()(std::size_t i) const {
    for (int d = 0; d < transport.n_entries; ++d) transport(i, d) = slope(i) * gradient(i, d);
  }
};

struct ToDefinite {
  /// `mass` is empty unless it is needed.
  Column a, b, definite_a, definite_b, mass;
  bool is_elasticity;
  double regularization;

  SUMAC_FUNCTION void operator()(std::size_t i) const {
    definite_a(i) = is_elasticity ? a(i) : abs(a(i));
    definite_b(i) = is_elasticity ? b(i) : max(b(i), 0) + regularization * definite_a(i);
    if (mass.values) mass(i) = regularization * b(i);
  }
};

}  // namespace

double least_slope(const ReactionTerm& reaction) {
  const auto& slope = reaction.table.constant_slope();
  return slope ? *slope : minimum(*reaction.domain, reaction.table.slope());
}

Jacobian::Jacobian(Equation& equation, AnySpace space)
    : equation_(equation), space_(std::move(space)) {
  const LogEvent event("coefficients");
  if (equation.reaction_terms[0].table.constant_slope()) constants_ = equation.constants();
  if (!constants_) {
    const auto& [a, b] = equation.stored();
    data_ = {
        a, equation.layout.problem.is_elasticity ? b : PointData<double>(equation.cells, 1), {}};
  }
  if (equation.coefficients.is_nonlinear()) transport_.emplace(equation.cells, equation.layout.dim);
  for (const ReactionTerm& reaction : equation.reaction_terms) {
    if (!reaction.patch || !reaction.table.uses_u()) continue;
    Faces& faces = faces_.emplace_back(Faces{&reaction, {}});
    if (!reaction.table.constant_slope()) faces.data.emplace(reaction.domain, 2);
  }
}

const Operator<double>& Jacobian::linearize(double time, const Vector<double>& u, double shift) {
  time_ = time;
  equation_.move_to(time, u);
  const LogEvent event("operator set-up");
  const auto& cells = equation_.cells;
  const ReactionTerm& on_cells = equation_.reaction_terms[0];
  if (!equation_.layout.problem.is_elasticity) {
    const auto& slope = on_cells.table.constant_slope();
    if (constants_)
      constants_->b = slope.value() + shift;
    else if (slope)
      fill(*cells, Column(data_.value().b), *slope + shift);
    else
      assign(*cells, Column(data_.value().b), on_cells.table.slope(), shift);
  }
  if (transport_ && on_cells.state)
    Kokkos::parallel_for("transport", detail::range(n_packs(*cells)),
                         ToTransport{equation_.coefficients.slope(), Column(*on_cells.state, 1),
                                     Column(*transport_)});
  for (const auto& [reaction, data] : faces_)
    if (data) assign(*reaction->domain, Column(*data), reaction->table.slope());
  if (operator_) {
    operator_->update();
    return *operator_;
  }

  const auto& factory = equation_.factory;
  std::vector<TermPointer<double>> terms;
  if (constants_)
    terms.push_back(std::make_unique<ChangingStiffness<double>>(factory, cells, *constants_));
  else
    terms.push_back(factory.stiffness(cells, data_.value()));
  if (transport_) terms.push_back(factory.transport(cells, *transport_));
  for (const auto& [reaction, data] : faces_)
    terms.push_back(
        data ? factory.reaction(reaction->domain, *data)
             : factory.reaction(reaction->domain, ReactionConstants{cli::least_slope(*reaction)}));
  return operator_.emplace(cells, std::move(terms));
}

double Jacobian::least_slope() const {
  double least = HUGE_VAL;
  for (const ReactionTerm& reaction : equation_.reaction_terms)
    least = std::min(least, cli::least_slope(reaction));
  return least;
}

void Jacobian::make_definite() {
  const LogEvent event("coefficients");
  const bool is_elasticity = equation_.layout.problem.is_elasticity;
  if (constants_) {
    const auto [a, b, unused] = *constants_;
    definite_constants_ = is_elasticity
                              ? StiffnessConstants{a, b, regularization * b}
                              : StiffnessConstants{a, std::max(b, 0.0) + regularization * a, 0};
    return;
  }
  const auto& cells = equation_.cells;
  if (!definite_data_) {
    definite_data_ = {{cells, 1}, {cells, 1}, {}};
    if (is_elasticity && regularization > 0) definite_data_->mass.emplace(cells, 1);
  }
  const auto& [a, b, mass] = *definite_data_;
  Kokkos::parallel_for(
      "definite_coefficients", detail::range(n_packs(*cells)),
      ToDefinite{Column(data_.value().a), Column(data_.value().b), Column(a), Column(b),
                 mass ? Column(*mass) : Column(), is_elasticity, regularization});
}

PreconditionerRef<double> Jacobian::precondition() {
  const Problem& problem = equation_.layout.problem;
  if (!operator_ || problem.solver.preconditioner == SolverInput::none) return {};
  if (problem.solver.preconditioner == SolverInput::jacobi)
    return std::as_const(jacobi_.emplace(operator_->diagonal()));

  const auto& cells = equation_.cells;
  make_definite();
  if (multigrid_) {
    for (const auto& [reaction, domain, data] : level_faces_) {
      const PointData<float> fresh = tabulate(*reaction, domain);
      Kokkos::deep_copy(detail::flatten(data.values()), detail::flatten(fresh.values()));
    }
    multigrid_->update();
    return *multigrid_;
  }

  MultigridOptions options;
  options.smoother_degree = problem.solver.smoother_degree;
  level_faces_.clear();
  const auto level = [&](const auto& space, detail::LevelInputs& inputs) {
    return make_level(space.arrays(), inputs);
  };
  // Without a negative reaction, the levels may be singular where the Jacobian is not.
  const auto accept = detail::IfSingular::accept;
  return multigrid_.emplace(
      space_.index() == 0
          ? detail::make_hierarchy<2>(options, std::get<0>(space_), cells, level, accept)
          : detail::make_hierarchy<3>(options, std::get<1>(space_), cells, level, accept));
}

Operator<float> Jacobian::make_level(const std::shared_ptr<const detail::SpaceArrays>& space,
                                     detail::LevelInputs& inputs) {
  const auto& factory = factory_for<float>(*space);
  const auto cells =
      space->n_components == 1 ? cells_of<float>(space, update_nothing) : cells_of<float>(space);
  inputs.attach(cells);
  std::vector<TermPointer<float>> terms;
  if (definite_data_) {
    StiffnessData<float> data{inputs(definite_data_->a), inputs(definite_data_->b), {}};
    if (definite_data_->mass) data.mass = inputs(*definite_data_->mass);
    terms.push_back(factory.stiffness(cells, data));
  } else {
    terms.push_back(
        std::make_unique<ChangingStiffness<float>>(factory, cells, definite_constants_));
  }
  for (const auto& [reaction, data] : faces_) {
    const auto faces = detail::make_face_domain(*cells, reaction->patch->faces_on(*space->mesh));
    if (data) {
      level_faces_.push_back({reaction, faces, tabulate(*reaction, faces)});
      terms.push_back(factory.reaction(faces, level_faces_.back().data));
    } else {
      const double slope = std::max(cli::least_slope(*reaction), 0.0);
      terms.push_back(factory.reaction(faces, ReactionConstants{slope}));
    }
  }
  return {cells, std::move(terms)};
}

/// A level has no u at its points, so a nonlinear condition is linearized at the patch's mean.
PointData<float> Jacobian::tabulate(const ReactionTerm& reaction,
                                    const detail::DomainPointer<float>& faces) const {
  const auto pieces = face_pieces(equation_.layout, *reaction.patch);
  const double u = reaction.state ? mean(*reaction.domain, Column(*reaction.state)) : 0;
  return {faces, 2, [&](const double* point, int /*material*/, double* entries) {
            const Variables at = variables_at(equation_.layout.dim, point, time_, u);
            double slope = 0;
            for (const Piece& piece : pieces)
              slope += piece.sign * derivative(piece.formula.expression, at, variable_u);
            entries[0] = std::isfinite(slope) && slope > 0 ? slope : 0;
            entries[1] = 0;
          }};
}

}  // namespace sumac::cli
