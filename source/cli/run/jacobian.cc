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

}  // namespace

double least_slope(const ReactionTerm& reaction) {
  const auto& slope = reaction.table.constant_slope();
  return slope ? *slope : minimum(*reaction.domain, reaction.table.slope());
}

Jacobian::Jacobian(Equation& equation, AnySpace space)
    : fallback(equation.layout.problem.solver.tolerance),
      equation_(equation),
      space_(std::move(space)) {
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

PreconditionerRef<double> Jacobian::precondition() {
  const Problem& problem = equation_.layout.problem;
  if (!operator_ || problem.solver.preconditioner == SolverInput::none) return {};
  if (problem.solver.preconditioner == SolverInput::jacobi)
    return std::as_const(jacobi_.emplace(operator_->diagonal()));
  if (problem.solver.method == SolverInput::direct || fallback.has_turned()) {
    multigrid_.reset();
    fallback.use(*operator_, problem.path);
  } else {
    fallback.use(*operator_, multigrid());
  }
  return fallback;
}

}  // namespace sumac::cli
