#include "run/equation.h"

#include <limits>

#include "multigrid/float_range.h"
#include "run/factories.h"
#include "sumac/base/log.h"
#include "sumac/base/mpi.h"

namespace sumac::cli {
namespace {

template <class T>
SUMAC_FUNCTION void to_lame(const T& E, const T& nu, bool is_plane_stress, T& lambda, T& mu) {
  mu = E / (2 * (1 + nu));
  lambda = 2 * mu * nu / (1 - (is_plane_stress ? 1 : 2) * nu);
}

struct ToLame {
  Column constants, lambda, mu;
  bool is_plane_stress;

  SUMAC_FUNCTION void operator()(std::size_t i) const {
    to_lame(constants(i, youngs_modulus), constants(i, poisson_ratio), is_plane_stress, lambda(i),
            mu(i));
  }
};

/// On Cartesian cells the stock kernel holds rounded matrices, which act on a constant like a
/// reaction of epsilon times the largest eigenvalue. Tells whether that would show beside the
/// slowest rate that matters. Kernels that differentiate at the points have no such leak.
bool stock_kernel_leaks(const Equation& equation, double diffusivity) {
  const detail::Domain<double>& cells = *equation.cells;
  const Problem& problem = equation.layout.problem;
  const bool is_cartesian =
      std::any_of(cells.colors.begin(), cells.colors.end(),
                  [](const auto& color) { return color.cell_class == CellClass::cartesian; });
  if (mpi::max(cells.communicator(), is_cartesian ? 1 : 0) == 0) return false;
  const detail::Magnitudes edges = detail::range_of_edge_lengths(cells);
  const double n_cells = mpi::sum(cells.communicator(), 1.0 * cells.space->mesh->n_cells);
  const double width = edges.largest * std::pow(n_cells, 1.0 / equation.layout.dim);

  double rate = diffusivity / width / width;
  const bool is_held = !equation.layout.dirichlet.parts.empty();
  const double slope = equation.reaction_terms[0].table.constant_slope().value_or(0);
  if (problem.time) {
    const double duration = problem.time->end - problem.time->start;
    rate = std::max(is_held ? rate : slope, 1 / duration);
  } else if (!is_held && slope > 0) {
    rate = slope;
  }
  const double spacing = edges.least / problem.degree;
  return std::numeric_limits<double>::epsilon() * diffusivity / spacing / spacing > 1e-7 * rate;
}

/// Like `Operator::vmult_plain`, for one term.
void run_plain(const detail::Term<double>* term, Vector<double>& dst, const Vector<double>& src) {
  detail::run_terms(&term, 1, dst, src, {/*adds=*/false, /*reads_plain=*/true});
}

}  // namespace

ReactionTerm::ReactionTerm(const detail::DomainPointer<double>& domain,
                           const std::vector<Piece>& pieces, std::size_t n_materials,
                           const Patch* patch)
    : domain(domain),
      patch(patch),
      table(domain, domain->space->n_components, pieces, n_materials, true) {}

Equation::Equation(const Layout& layout, const std::shared_ptr<const detail::SpaceArrays>& space)
    : layout(layout),
      factory(factory_for<double>(*space)),
      cells(cells_of<double>(space)),
      coefficients(cells, layout.problem.is_elasticity ? int{n_elastic_constants} : 1,
                   coefficient_pieces(layout), layout.materials.size(), false) {
  reaction_terms.emplace_back(cells, cell_pieces(layout), layout.materials.size(), nullptr);
  for (const Patch& patch : layout.patches)
    if (!patch.input->is_dirichlet)
      reaction_terms.emplace_back(detail::make_face_domain(*cells, patch.faces),
                                  face_pieces(layout, patch), 1, &patch);

  const LogEvent event("coefficients");
  if (const auto& given = coefficients.constants()) {
    auto& [a, b, mass] = constants_.emplace();
    a = (*given)[1];
    if (layout.problem.is_elasticity)
      to_lame((*given)[1 + youngs_modulus], (*given)[1 + poisson_ratio],
              layout.problem.is_plane_stress, a, b);
    if (layout.problem.is_elasticity || !stock_kernel_leaks(*this, a))
      stock_constants_ = constants_;
  }
  for (ReactionTerm& reaction : reaction_terms)
    if (reaction.table.is_nonlinear() || (!reaction.patch && coefficients.is_nonlinear())) {
      reaction.state.emplace(reaction.domain, reaction.patch ? 1 : 1 + layout.dim);
      samplers_.push_back(factory.sampler(reaction.domain, *reaction.state));
    }
  if (is_nonlinear()) unused_ = Vector<double>(space->index_map);
}

bool Equation::is_nonlinear() const { return !samplers_.empty(); }

bool Equation::jacobian_uses_time() const {
  return coefficients.uses_time() ||
         std::any_of(reaction_terms.begin(), reaction_terms.end(),
                     [](const ReactionTerm& reaction) { return reaction.table.slope_uses_time(); });
}

const Equation::Stored& Equation::stored() {
  if (stored_) return *stored_;
  stored_ = Stored{{cells, 1}, {cells, 1}};
  if (constants_) {
    fill(*cells, Column(stored_->a), constants_->a);
    fill(*cells, Column(stored_->b), constants_->b);
  }
  return *stored_;
}

void Equation::move_to(double time, const Vector<double>& u, bool is_strict) {
  const LogEvent event("coefficients");
  for (const auto& sampler : samplers_) run_plain(sampler.get(), unused_, u);
  const auto u_on = [](const ReactionTerm& reaction) {
    return reaction.state ? Column(*reaction.state) : Column();
  };
  if (coefficients.evaluate(time, u_on(reaction_terms[0]), is_strict) && !constants_) {
    is_residual_outdated_ = true;
    const auto& [a, b] = stored();
    if (layout.problem.is_elasticity)
      Kokkos::parallel_for(
          "lame_constants", detail::range(n_packs(*cells)),
          ToLame{coefficients.value(), Column(a), Column(b), layout.problem.is_plane_stress});
    else
      assign(*cells, Column(a), coefficients.value());
  }
  for (ReactionTerm& reaction : reaction_terms)
    reaction.table.evaluate(time, u_on(reaction), is_strict);
}

const Operator<double>& Equation::at(double time, const Vector<double>& u) {
  move_to(time, u);
  const bool is_outdated = std::exchange(is_residual_outdated_, false);
  const LogEvent event("operator set-up");
  if (residual_) {
    if (is_outdated) residual_->update();
    return *residual_;
  }
  std::vector<TermPointer<double>> terms;
  terms.push_back(
      constants() ? factory.stiffness(cells, *constants())
                  : factory.stiffness(cells, StiffnessData<double>{stored().a, stored().b, {}}));
  for (ReactionTerm& reaction : reaction_terms) {
    const auto& given = reaction.table.constants();
    if (given == ReactionConstants{}) continue;
    terms.push_back(given ? factory.reaction(reaction.domain, *given)
                          : factory.reaction(reaction.domain, reaction.table.data()));
    reaction.term = terms.back().get();
  }
  return residual_.emplace(cells, std::move(terms));
}

void Equation::residual(Vector<double>& r, double time, const Vector<double>& u) {
  at(time, u).vmult_plain(r, u);
}

const Operator<double>& Equation::mass() {
  if (mass_) return *mass_;
  std::vector<TermPointer<double>> terms;
  const auto& given = coefficients.constants();
  if (!layout.problem.is_elasticity) {
    terms.push_back(factory.reaction(cells, ReactionConstants{1}));
  } else if (given) {
    terms.push_back(factory.reaction(cells, ReactionConstants{(*given)[1 + density]}));
  } else {
    const PointData<double> data(cells, 1 + layout.n_components);
    assign(*cells, Column(data), coefficients.value(density));
    terms.push_back(factory.reaction(cells, data));
  }
  return mass_.emplace(cells, std::move(terms));
}

}  // namespace sumac::cli
