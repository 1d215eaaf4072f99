#include "run/preconditioner.h"

#include "run/terms.h"
#include "sumac/base/log.h"
#include "sumac/physics/jacobian.h"
#include "sumac/physics/quantity.h"

namespace sumac::cli {
namespace {

struct Magnitude {
  template <class At>
  SUMAC_FUNCTION typename At::Value operator()(const At& at) const {
    return abs(at.coefficient(0));
  }
};

struct DefiniteMass {
  double shift;
  double regularization;

  template <class T>
  SUMAC_FUNCTION T of(const T& slope, const T& inertia, const T& modulus) const {
    const T factor = slope + shift * inertia;
    return select(factor < 0, T(0), factor) + regularization * modulus;
  }

  template <class At>
  SUMAC_FUNCTION typename At::Value operator()(const At& at) const {
    return of(at.coefficient(0), at.coefficient(1), at.coefficient(2));
  }
};

}  // namespace

Preconditioner::Preconditioner(const Equation& equation)
    : fallback(equation.layout.problem.solver.tolerance), equation_(equation) {}

void Preconditioner::move_to(double time, const Vector<double>& u, double shift) {
  time_ = time;
  shift_ = shift;
  for (const ReactionTerm& term : equation_.reaction_terms)
    if (term.patch && term.uses_u())
      walls_[&term] = term.is_nonlinear() ? mean_on(term.slope.region().faces.value(), u) : 0;
}

PreconditionerRef<double> Preconditioner::set_up(const Operator<double>& jacobian) {
  return set_up(jacobian, [&] { return PreconditionerRef<double>(multigrid()); });
}

PreconditionerRef<double> Preconditioner::set_up(
    const Operator<double>& jacobian,
    const std::function<PreconditionerRef<double>()>& set_up_multigrid) {
  const Problem& problem = equation_.layout.problem;
  if (problem.solver.preconditioner == SolverInput::none) return {};
  if (problem.solver.preconditioner == SolverInput::jacobi)
    return std::as_const(jacobi_.emplace(jacobian.diagonal()));
  if (problem.solver.method == SolverInput::direct || fallback.has_turned()) {
    multigrid_.reset();
    fallback.use_factors(jacobian, problem.path);
  } else {
    fallback.use(jacobian, set_up_multigrid());
  }
  return fallback;
}

void Preconditioner::reset() {
  fallback.reset();
  multigrid_.reset();
  jacobi_.reset();
}

const Multigrid& Preconditioner::multigrid() {
  make_definite();
  if (!multigrid_)
    return multigrid_.emplace(
        std::visit([&](const auto& cells) { return make_multigrid(cells); }, equation_.cells));
  multigrid_->update();
  return *multigrid_;
}

void Preconditioner::make_definite() {
  const LogEvent event("coefficients");
  const Problem& problem = equation_.layout.problem;
  if (problem.is_elasticity && !problem.time && regularization == 0) return;
  const auto tabulate = [&](Factor& result, const auto& quantity) {
    if (result.index() == 0) result = create_point_data(equation_.cells);
    std::visit([&](const auto& cells) { evaluate(cells, quantity, std::get<1>(result)); },
               equation_.cells);
  };
  if (equation_.modulus().reads_u())
    tabulate(diffusivity_, quantity(Magnitude(), equation_.modulus().data()));
  else
    diffusivity_ = equation_.stiffness().first;

  const DefiniteMass mass{shift_, regularization};
  std::visit(
      [&](const auto&... values) {
        if constexpr ((std::is_same_v<decltype(values), const double&> && ...))
          mass_ = mass.of(values...);
        else
          tabulate(mass_, quantity(mass, values...));
      },
      equation_.reaction_terms[0].slope.as_factor(), equation_.inertia.as_factor(),
      problem.is_elasticity ? equation_.stiffness().second : diffusivity_);
}

template <class Element>
Multigrid Preconditioner::make_multigrid(const MatrixFree<Element>& cells) const {
  const Problem& problem = equation_.layout.problem;
  MultigridOptions options = multigrid_options(problem.solver);
  // Without a negative reaction, the levels may be singular where the Jacobian is not.
  options.warn_if_singular = false;
  const auto make = [&](const auto&... forms) { return Multigrid(options, cells, forms...); };
  const double* constant_mass = std::get_if<double>(&mass_);
  if constexpr (Element::n_components == 1) {
    const auto matrix_of = [&](const ReactionTerm& wall) {
      return jacobian(boundary_physics(wall.patch->where, DampingWall{wall.sum.on_device()},
                                       std::cref(walls_.at(&wall))),
                      std::cref(time_));
    };
    std::vector<decltype(matrix_of(equation_.reaction_terms[0]))> walls;
    for (const ReactionTerm& term : equation_.reaction_terms)
      if (walls_.count(&term) > 0) walls.push_back(matrix_of(term));
    if (constant_mass)
      return make(helmholtz(std::get<0>(diffusivity_), std::cref(*constant_mass)), walls);
    const auto* k = std::get_if<PointData<double>>(&diffusivity_);
    return make(helmholtz(k ? *k : equation_.modulus().data(), std::get<1>(mass_)), walls);
  } else {
    if (!problem.time && regularization == 0)
      return with_stiffness<Element::n_components>(equation_, make);
    const Factor& lambda = equation_.stiffness().first;
    const Factor& mu = equation_.stiffness().second;
    if (constant_mass)
      return make(elasticity(std::get<0>(lambda), std::get<0>(mu), std::cref(*constant_mass)));
    return lambda.index() == 0
               ? make(elasticity(std::get<0>(lambda), std::get<0>(mu), std::get<1>(mass_)))
               : make(elasticity(std::get<1>(lambda), std::get<1>(mu), std::get<1>(mass_)));
  }
}

}  // namespace sumac::cli
