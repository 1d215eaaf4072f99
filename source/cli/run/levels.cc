// The multigrid levels of a Jacobian.

#include "run/changing_stiffness.h"
#include "run/factories.h"
#include "run/jacobian.h"
#include "sumac/base/log.h"

namespace sumac::cli {
namespace {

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

const Multigrid& Jacobian::multigrid() {
  const Problem& problem = equation_.layout.problem;
  const auto& cells = equation_.cells;
  make_definite();
  if (multigrid_) {
    for (const auto& update : level_face_updates_) update();
    multigrid_->update();
    return *multigrid_;
  }

  MultigridOptions options;
  options.smoother_degree = problem.solver.smoother_degree;
  level_face_updates_.clear();
  const auto level = [this](const auto& space, auto& inputs) {
    return make_level(space.arrays(), inputs);
  };
  // Without a negative reaction, the levels may be singular where the Jacobian is not.
  const auto accept = detail::IfSingular::accept;
  using detail::LevelFactory, detail::make_hierarchy;
  return multigrid_.emplace(
      space_.index() == 0
          ? make_hierarchy(options, std::get<0>(space_), cells, LevelFactory<2>::of(level), accept)
          : make_hierarchy(options, std::get<1>(space_), cells, LevelFactory<3>::of(level),
                           accept));
}

template <class Number>
Operator<Number> Jacobian::make_level(const std::shared_ptr<const detail::SpaceArrays>& space,
                                      detail::LevelInputs<Number>& inputs) {
  const auto& factory = factory_for<Number>(*space);
  const auto cells =
      space->n_components == 1 ? cells_of<Number>(space, update_nothing) : cells_of<Number>(space);
  inputs.attach(cells);
  std::vector<TermPointer<Number>> terms;
  if (definite_data_) {
    StiffnessData<Number> data{inputs(definite_data_->a), inputs(definite_data_->b), {}};
    if (definite_data_->mass) data.mass = inputs(*definite_data_->mass);
    terms.push_back(factory.stiffness(cells, data));
  } else {
    terms.push_back(
        std::make_unique<ChangingStiffness<Number>>(factory, cells, definite_constants_));
  }
  for (const auto& [reaction, data] : faces_) {
    const auto faces = detail::make_face_domain(*cells, reaction->patch->faces_on(*space->mesh));
    if (data) {
      const PointData<Number> slopes = tabulate(*reaction, faces);
      level_face_updates_.emplace_back([this, term = reaction, faces, slopes] {
        const PointData<Number> fresh = tabulate(*term, faces);
        Kokkos::deep_copy(detail::flatten(slopes.values()), detail::flatten(fresh.values()));
      });
      terms.push_back(factory.reaction(faces, slopes));
    } else {
      const double slope = std::max(cli::least_slope(*reaction), 0.0);
      terms.push_back(factory.reaction(faces, ReactionConstants{slope}));
    }
  }
  return {cells, std::move(terms)};
}

/// A level has no u at its points, so a nonlinear condition is linearized at the patch's mean.
template <class Number>
PointData<Number> Jacobian::tabulate(const ReactionTerm& reaction,
                                     const detail::DomainPointer<Number>& faces) const {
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
