#include "run/checks.h"

#include <fmt/format.h>

#include <limits>

#include "run/entries.h"
#include "run/parts.h"
#include "run/strain_energy.h"
#include "sumac/base/log.h"
#include "sumac/fields/norms.h"

namespace sumac::cli {
namespace {

constexpr double last_digit = std::numeric_limits<double>::epsilon();

/// A result must have four digits.
constexpr double worst_error = 1e-4;

/// Cells lock if this part of their energy is false. They are too stiff by at least as much.
constexpr double worst_false_energy = 0.05;

/// The relative error that is to be expected from the solver's tolerance.
double allowed_error(const Problem& problem) {
  return std::clamp(100 * problem.solver.tolerance, worst_error, 1e-2);
}

/// A relative variation of u below this may be the solver's error alone.
double least_variation(const Problem& problem) {
  return std::clamp(1e3 * problem.solver.tolerance, 1e-10, 1e-3);
}

const char* kind_of_locking(const StrainEnergy& energy) {
  if (energy.in_jumps > 0) return "stress that jumps between them because they cannot bend";
  return energy.false_shear > energy.false_pressure
             ? "shear that arises because they cannot bend"
             : "pressure that arises because they cannot bend and keep their volume";
}

void warn_of_locking(const StrainEnergy& energy, std::vector<std::string>& warnings) {
  const double part = energy.false_shear + energy.false_pressure + energy.in_jumps;
  if (!(part > worst_false_energy)) return;
  warnings.push_back(fmt::format(
      "The linear cells lock, so the body is too stiff: {} of its strain energy is {}. "
      "Set degree = 2 or more in [element]. If the material is nearly incompressible, also set "
      "formulation = mixed in [equation].",
      part < 0.9 ? fmt::format("about {:.0f}%", 100 * part) : "most", kind_of_locking(energy)));
}

bool may_lock(const Problem& problem) { return problem.is_elasticity && problem.degree == 1; }

StrainEnergy energy_of(const Equation& equation, const Vector<double>& u) {
  return std::visit([&](const auto& space) { return strain_energy(equation.layout, space, u); },
                    equation.space);
}

class SteadyCheck {
 public:
  SteadyCheck(Equation& equation, const Vector<double>& u, const Balance& balance)
      : equation_(equation),
        problem_(equation.layout.problem),
        balance_(balance),
        u_(u),
        magnitude_(u_.max_norm()) {
    // Newton's error is relative to its guess, which matters where the solution is zero.
    if (!problem_.initial.empty() && equation.is_nonlinear())
      guess_magnitude_ = nodal_values(equation, problem_.initial, "initial", 0).max_norm();
    for (int c = 0; c < equation.layout.n_components; ++c) {
      double sum = problem_.is_vector() ? balance.net_source[c] : -balance.net_source[c];
      net_flow_ += std::abs(sum) / 2;
      for (const auto& group : balance.groups) {
        sum += group.second[c];
        net_flow_ += std::abs(group.second[c]) / 2;
      }
      imbalance_ = std::hypot(imbalance_, sum);
    }
  }

  /// The first warning of three checks. They find different effects of the same causes, so one is
  /// enough.
  std::optional<std::string> doubt() const {
    if (auto warning = doubt_level()) return warning;
    if (auto warning = doubt_fluxes()) return warning;
    return doubt_gradient();
  }

  void check_locking(std::vector<std::string>& warnings) const {
    if (!may_lock(problem_)) return;
    const StrainEnergy energy = energy_of(equation_, u_);
    if (energy.relative_strain > least_variation(problem_)) warn_of_locking(energy, warnings);
  }

 private:
  /// Without a Dirichlet wall, u must rise until the terms that depend on it carry off the rest.
  std::optional<std::string> doubt_level() const {
    if (equation_.layout.is_held || problem_.is_vector()) return {};
    double conductance = 0;
    for (const ReactionTerm& reaction : equation_.reaction_terms)
      conductance += conductance_of(reaction);
    const double error = (imbalance_ + last_digit * balance_.gross) / conductance;
    if (!(error > allowed_error(problem_) * std::max(magnitude_, guess_magnitude_))) return {};
    return fmt::format(
        "The problem is nearly singular, so rounding and the solver's tolerance leave u uncertain "
        "by a constant of about {:.1e}. Only a weak reaction or Robin wall sets that constant: add "
        "a dirichlet boundary, or strengthen those.",
        error);
  }

  std::optional<std::string> doubt_fluxes() const {
    if (balance_.groups.empty()) return {};
    // Flows may cancel within a group. They count too, as far as the residual cannot explain them.
    const double flow = std::max(net_flow_, 0.03 * (balance_.gross - 2 * balance_.leftover));
    const double allowed = allowed_error(problem_) * flow;
    if (std::max(imbalance_, balance_.rounding) <= allowed || is_at_rest()) return {};
    const char* fluxes = problem_.is_vector() ? "forces" : "fluxes";
    if (imbalance_ <= std::max(allowed, 10 * balance_.rounding) && balance_.rounding > allowed)
      return fmt::format(
          "Rounding leaves the {} uncertain by about {:.1e}, beside a total of {:.1e}, since u "
          "hardly varies next to a wall. Lessen the contrast of the coefficients, or count u from "
          "its value on that wall.",
          fluxes, std::max(balance_.rounding, imbalance_), net_flow_);
    return fmt::format(
        "The {} do not balance: {:.1e} is missing from a total of {:.1e}, so they and u may be "
        "wrong. Lower the tolerance in [solver]. If that does not help, rounding is the cause: "
        "lessen the contrast of the coefficients.",
        fluxes, imbalance_, net_flow_);
  }

  std::optional<std::string> doubt_gradient() const {
    if (problem_.is_vector()) return {};
    const double n_nodes_across = std::pow(u_.size(), 1.0 / equation_.layout.dim);
    const double spread = cli::spread(u_);
    if (spread > 30 * n_nodes_across * last_digit * magnitude_ || !is_driven()) return {};
    return fmt::format(
        "Rounding has spoiled the gradient of u, and so the H1 seminorm and the flux in a picture: "
        "u is {:.1e}, but varies by only {:.1e}. Count u from a value near its mean.",
        magnitude_, spread);
  }

  /// Whether nothing flows, or the body moves rigidly. Fluxes are then noise, and rightly so.
  bool is_at_rest() const {
    if (is_driven()) return false;
    const double least = least_variation(problem_);
    if (problem_.is_vector()) return energy_of(equation_, u_).relative_strain <= least;
    if (spread(u_) <= least * std::max(magnitude_, guess_magnitude_)) return true;
    // Separate parts of a mesh may rest at different values.
    const Norms all =
        std::visit([&](const auto& space) { return norms(space, u_); }, equation_.space);
    return all.h1_seminorm * equation_.diameter() <= least * all.l2_norm;
  }

  /// Whether the data calls for a flow, even if u is too large to show it.
  bool is_driven() const {
    const double spread = balance_.dirichlet_spread;
    if (!problem_.is_vector() && spread > 8 * last_digit * magnitude_ &&
        spread < least_variation(problem_) * magnitude_)
      return true;
    const double error = least_variation(problem_) * std::max(magnitude_, guess_magnitude_);
    auto size = balance_.term_sizes.begin();
    for (const ReactionTerm& reaction : equation_.reaction_terms)
      if (*size++ > error * conductance_of(reaction)) return true;
    return false;
  }

  double conductance_of(const ReactionTerm& reaction) const {
    if (!reaction.uses_u()) return 0;
    return sum_of_magnitudes(conductances(equation_, reaction, 0, u_));
  }

  const Equation& equation_;
  const Problem& problem_;
  const Balance& balance_;
  const Vector<double>& u_;
  double magnitude_;
  double guess_magnitude_ = 0;
  /// The mean of what enters and what leaves, and their difference.
  double net_flow_ = 0;
  double imbalance_ = 0;
};

/// The kernels for a constant diffusivity hold rounded matrices, which shift all eigenvalues alike.
double eigenvalue_bias(const Equation& equation) {
  const double* diffusivity = std::get_if<double>(&equation.stiffness().first);
  if (!diffusivity || equation.layout.problem.is_elasticity) return 0;
  const double spacing =
      equation.diameter() / std::pow(equation.index_map()->n_global(), 1.0 / equation.layout.dim);
  return 4 * last_digit * *diffusivity / equation.inertia.min() / spacing / spacing;
}

std::optional<std::string> doubt_eigenvalues(const Equation& equation, const EigenResult& result,
                                             bool may_be_zero) {
  const std::vector<double>& values = result.eigenvalues;
  const double largest = std::max(std::abs(values.front()), std::abs(values.back()));
  // If all modes may be rigid motions or constants, there is nothing to measure them by.
  const std::size_t n_rigid =
      equation.layout.problem.is_elasticity ? 3 * (equation.layout.dim - 1) : 1;
  if (may_be_zero && values.size() <= n_rigid) return {};
  const double bias = eigenvalue_bias(equation);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double error = result.rounding_errors[i] + bias;
    if (error <= worst_error * (may_be_zero ? largest : std::abs(values[i]))) continue;
    // A mesh of several parts has more rigid motions or constants.
    if (may_be_zero && largest <= 100 * error) return {};
    return fmt::format(
        "Rounding leaves eigenvalue {} uncertain by about {:.1e}, as it is tiny beside the "
        "stiffness of a cell. Lessen the contrast of the coefficients, or use larger cells.",
        i + 1, error);
  }
  return {};
}

}  // namespace

void check_steady(Equation& equation, const Vector<double>& u, const Balance& balance,
                  std::vector<std::string>& warnings) {
  const LogEvent event("checks");
  const SteadyCheck check(equation, u, balance);
  if (const auto warning = check.doubt()) warnings.push_back(*warning);
  check.check_locking(warnings);
}

void check_eigenpairs(const Equation& equation, const EigenResult& result, bool may_be_zero,
                      std::vector<std::string>& warnings) {
  const LogEvent event("checks");
  if (const auto warning = doubt_eigenvalues(equation, result, may_be_zero))
    warnings.push_back(*warning);
  const Layout& layout = equation.layout;
  if (!may_lock(layout.problem)) return;
  for (const Vector<double>& mode : result.modes) {
    const StrainEnergy energy = energy_of(equation, mode);
    // The first mode that is no rigid motion decides. Higher ones are less accurate on any mesh.
    if (energy.relative_strain > least_variation(layout.problem))
      return warn_of_locking(energy, warnings);
  }
}

}  // namespace sumac::cli
