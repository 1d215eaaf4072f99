#include "run/equation.h"

#include "run/factories.h"

namespace sumac::cli {
namespace {

struct ToLame {
  Column constants, lambda, mu;
  bool is_plane_stress;

  SUMAC_FUNCTION void operator()(std::size_t i) const {
    const Simd<double> nu = constants(i, poisson_ratio);
    mu(i) = constants(i, youngs_modulus) / (2 * (1 + nu));
    lambda(i) = 2 * mu(i) * nu / (1 - (is_plane_stress ? 1 : 2) * nu);
  }
};

/// Like `Operator::vmult_plain`, for one term.
void run_plain(const detail::Term<double>* term, Vector<double>& dst, const Vector<double>& src) {
  detail::run_terms(&term, 1, dst, src, {/*adds=*/false, /*reads_plain=*/true});
}

}  // namespace

Sink::Sink(const detail::DomainPointer<double>& domain, const std::vector<Piece>& pieces,
           const Patch* patch)
    : domain(domain), patch(patch), table(domain, domain->space->n_components, pieces, true) {}

Equation::Equation(const Layout& layout, const std::shared_ptr<const detail::SpaceArrays>& space)
    : layout(layout),
      factory(factory_for<double>(*space)),
      cells(cells_of<double>(space)),
      coefficients(cells, layout.problem.is_elasticity ? int{n_elastic_constants} : 1,
                   coefficient_pieces(layout), false),
      a(cells, 1),
      b(cells, 1) {
  sinks.emplace_back(cells, cell_pieces(layout), nullptr);
  for (const Patch& patch : layout.patches)
    if (!patch.input->is_dirichlet)
      sinks.emplace_back(detail::make_face_domain(*cells, patch.faces), face_pieces(layout, patch),
                         &patch);
  for (Sink& sink : sinks)
    if (sink.table.is_nonlinear() || (!sink.patch && coefficients.is_nonlinear())) {
      sink.state.emplace(sink.domain, sink.patch ? 1 : 1 + layout.dim);
      samplers_.push_back(factory.sampler(sink.domain, *sink.state));
    }
  if (is_nonlinear()) unused_ = Vector<double>(space->index_map);
}

bool Equation::is_nonlinear() const { return !samplers_.empty(); }

bool Equation::jacobian_uses_time() const {
  return coefficients.uses_time() || std::any_of(sinks.begin(), sinks.end(), [](const Sink& sink) {
           return sink.table.slope_uses_time();
         });
}

void Equation::move_to(double time, const Vector<double>& u, bool is_strict) {
  for (const auto& sampler : samplers_) run_plain(sampler.get(), unused_, u);
  const auto u_on = [](const Sink& sink) { return sink.state ? Column(*sink.state) : Column(); };
  if (coefficients.evaluate(time, u_on(sinks[0]), is_strict)) {
    is_residual_outdated_ = true;
    if (layout.problem.is_elasticity)
      Kokkos::parallel_for(
          "lame_constants", detail::range(n_packs(*cells)),
          ToLame{coefficients.value(), Column(a), Column(b), layout.problem.is_plane_stress});
    else
      assign(*cells, Column(a), coefficients.value());
  }
  for (Sink& sink : sinks) sink.table.evaluate(time, u_on(sink), is_strict);
}

void Equation::residual(Vector<double>& r, double time, const Vector<double>& u) {
  move_to(time, u);
  if (!residual_) {
    std::vector<TermPointer<double>> terms;
    terms.push_back(factory.stiffness(cells, a, b));
    for (const Sink& sink : sinks) terms.push_back(factory.sink(sink.domain, sink.table.data()));
    residual_ = Operator<double>(cells, std::move(terms));
  } else if (is_residual_outdated_) {
    residual_->update();
  }
  is_residual_outdated_ = false;
  residual_->vmult_plain(r, u);
}

void Equation::share(Vector<double>& r, const Sink& sink, const Vector<double>& u) const {
  run_plain(factory.sink(sink.domain, sink.table.data()).get(), r, u);
}

const Operator<double>& Equation::mass() {
  if (mass_) return *mass_;
  const PointData<double> data(cells, 1 + layout.n_components);
  if (layout.problem.is_elasticity)
    assign(*cells, Column(data), coefficients.value(density));
  else
    assign(*cells, Column(data), Column(data), 1);
  std::vector<TermPointer<double>> terms;
  terms.push_back(factory.sink(cells, data));
  return mass_.emplace(cells, std::move(terms));
}

}  // namespace sumac::cli
