#include "run/jacobian.h"

#include "run/factories.h"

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
  Column a, b, definite_a, definite_b;
  bool is_elasticity;
  double regularization;

  SUMAC_FUNCTION void operator()(std::size_t i) const {
    definite_a(i) = is_elasticity ? a(i) : abs(a(i));
    definite_b(i) = is_elasticity ? b(i) : max(b(i), 0) + regularization * definite_a(i);
    if (definite_b.n_entries > 1) definite_b(i, 1) = regularization * b(i);
  }
};

}  // namespace

Jacobian::Jacobian(Equation& equation, AnySpace space)
    : equation_(equation), space_(std::move(space)), b_(equation.b) {
  if (!equation.layout.problem.is_elasticity) b_ = PointData<double>(equation.cells, 1);
  if (equation.coefficients.is_nonlinear()) transport_.emplace(equation.cells, equation.layout.dim);
  for (const Sink& sink : equation.sinks)
    if (sink.patch && sink.table.uses_u())
      faces_.emplace_back(&sink, PointData<double>(sink.domain, 2));
}

const Operator<double>& Jacobian::linearize(double time, const Vector<double>& u, double shift) {
  time_ = time;
  equation_.move_to(time, u);
  const auto& cells = equation_.cells;
  const Sink& on_cells = equation_.sinks[0];
  if (!equation_.layout.problem.is_elasticity)
    assign(*cells, Column(b_), on_cells.table.slope(), shift);
  if (transport_ && on_cells.state)
    Kokkos::parallel_for("transport", detail::range(n_packs(*cells)),
                         ToTransport{equation_.coefficients.slope(), Column(*on_cells.state, 1),
                                     Column(*transport_)});
  for (const auto& [sink, data] : faces_) assign(*sink->domain, Column(data), sink->table.slope());
  if (operator_) {
    operator_->update();
    return *operator_;
  }

  const auto& factory = equation_.factory;
  std::vector<TermPointer<double>> terms;
  terms.push_back(factory.stiffness(cells, equation_.a, b_));
  if (transport_) terms.push_back(factory.transport(cells, *transport_));
  for (const auto& [sink, data] : faces_) terms.push_back(factory.sink(sink->domain, data));
  return operator_.emplace(cells, std::move(terms));
}

double Jacobian::least_slope() const {
  double least = HUGE_VAL;
  for (const Sink& sink : equation_.sinks)
    least = std::min(least, minimum(*sink.domain, sink.table.slope()));
  return least;
}

PreconditionerRef<double> Jacobian::precondition() {
  const Problem& problem = equation_.layout.problem;
  if (!operator_ || problem.solver.preconditioner == SolverInput::none) return {};
  if (problem.solver.preconditioner == SolverInput::jacobi)
    return std::as_const(jacobi_.emplace(operator_->diagonal()));

  const auto& cells = equation_.cells;
  if (!definite_)
    definite_.emplace(
        PointData<double>(cells, 1),
        PointData<double>(cells, problem.is_elasticity && regularization > 0 ? 2 : 1));
  Kokkos::parallel_for(
      "definite_coefficients", detail::range(n_packs(*cells)),
      ToDefinite{Column(equation_.a), Column(b_), Column(definite_->first),
                 Column(definite_->second), problem.is_elasticity, regularization});
  if (multigrid_) {
    for (const auto& [sink, domain, data] : level_faces_) {
      const PointData<float> fresh = tabulate(*sink, domain);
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
  return multigrid_.emplace(
      space_.index() == 0 ? detail::make_hierarchy<2>(options, std::get<0>(space_), cells, level)
                          : detail::make_hierarchy<3>(options, std::get<1>(space_), cells, level));
}

Operator<float> Jacobian::make_level(const std::shared_ptr<const detail::SpaceArrays>& space,
                                     detail::LevelInputs& inputs) {
  const auto& factory = factory_for<float>(*space);
  const auto cells =
      space->n_components == 1 ? cells_of<float>(space, update_nothing) : cells_of<float>(space);
  inputs.attach(cells);
  const auto& [fine_a, fine_b] = definite_.value();
  const PointData<float> a = inputs(fine_a);
  std::vector<TermPointer<float>> terms;
  terms.push_back(factory.stiffness(cells, a, inputs(fine_b)));
  for (const auto& entry : faces_) {
    const Sink& sink = *entry.first;
    const auto faces = detail::make_face_domain(*cells, sink.patch->faces_on(*space->mesh));
    level_faces_.push_back({&sink, faces, tabulate(sink, faces)});
    terms.push_back(factory.sink(faces, level_faces_.back().data));
  }
  return {cells, std::move(terms)};
}

/// A level has no u at its points, so a nonlinear condition is linearized at the patch's mean.
PointData<float> Jacobian::tabulate(const Sink& sink,
                                    const detail::DomainPointer<float>& faces) const {
  const auto pieces = face_pieces(equation_.layout, *sink.patch);
  const double u = sink.state ? mean(*sink.domain, Column(*sink.state)) : 0;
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
