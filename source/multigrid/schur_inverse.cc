#include "schur_inverse.h"

#include <algorithm>
#include <cmath>

#include "open_boundary.h"
#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {
namespace {

template <class Function>
CellNumbers computed_in_cells(std::size_t n_cells, const Function& function) {
  auto numbers = allocate<double>("cell_numbers", n_cells);
  for_each_entry(
      "Schur coefficients", n_cells, KOKKOS_LAMBDA(std::size_t i) { numbers(i) = function(i); });
  return numbers;
}

CellNumbers mean_of(const Domain<double>& cells, const StockCoefficient<double>& coefficient) {
  return mean_in_cells(cells, coefficient.updated_part());
}

CellNumbers scaled_numbers(const CellNumbers& numbers, double factor) {
  return computed_in_cells(
      numbers.size(), KOKKOS_LAMBDA(std::size_t i) { return factor * numbers(i); });
}

/// The speed that a unit force gives each cell. It is capped at the speed that inertia alone
/// allows, which hides how the nodal values swing in a layer that is thinner than a cell. The floor
/// serves cells without a free node.
CellNumbers mobility_in_cells(const Domain<double>& velocity_cells, const Vector<double>& flow,
                              const CellNumbers& mass) {
  const CellNumbers speed = largest_in_cells(velocity_cells, flow);
  const double floor = 1e-10 * largest_of(speed, velocity_cells.communicator());
  return computed_in_cells(
      speed.size(), KOKKOS_LAMBDA(std::size_t i) {
        const double mobility = std::fmax(speed(i), floor);
        return mobility * mass(i) > 1 ? 1 / mass(i) : mobility;
      });
}

CellNumbers weight_of_mass(const CellNumbers& mu, const CellNumbers& c) {
  return computed_in_cells(
      mu.size(), KOKKOS_LAMBDA(std::size_t i) { return 1 / mu(i) + c(i); });
}

// With the compressibility c, a wave with the eigenvalue l of L has 1 / S = 1 / (c + l / (1 + mu
// l)). That is 1 / (c + 1 / mu) + 1 / (s^2 l + s c), where s = 1 + mu c.
CellNumbers times_softening(const CellNumbers& numbers, const CellNumbers& mu,
                            const CellNumbers& c) {
  return computed_in_cells(
      mu.size(), KOKKOS_LAMBDA(std::size_t i) { return numbers(i) * (1 + mu(i) * c(i)); });
}

CellNumbers drift_of(const CellNumbers& wind, const CellNumbers& mobility, const CellNumbers& mu) {
  return computed_in_cells(
      mu.size(), KOKKOS_LAMBDA(std::size_t i) { return -wind(i) * mobility(i) / mu(i); });
}

}  // namespace

SchurInverse::SchurInverse(const FlowBlocks& blocks, const MultigridOptions& options)
    : blocks_(&blocks),
      options_(options),
      cells_(blocks.pressure_cells()),
      mass_weight_(cells_, 1),
      stiffness_(cells_, 1),
      reaction_(cells_, 1),
      penalty_(cells_->space->index_map),
      long_waves_(cells_->space->index_map) {
  // Each closed part of the domain leaves a constant free, which the last level finds.
  options_.null_space = {};
  options_.warn_if_singular = false;
  // The mass matrix takes care of the short waves, so light smoothing will do.
  options_.smoother_degree = (options.smoother_degree + 1) / 2;
  options_.smoothing_range = std::min(options.smoothing_range, 4.0 * options_.smoother_degree);
}

void SchurInverse::update(const FlowCoefficients<double>& coefficients, const Vector<double>& flow,
                          const std::optional<PointData<double>>& wind) {
  const Domain<double>& shared = blocks_->cells()->field(0);
  prepare_input<double>(shared, flow, nullptr);
  // A gradient meets the transposed part of the stress as well. A cell yields only as far as its
  // stiffest part does, so the arithmetic mean serves better than the harmonic one.
  const CellNumbers viscosity =
      scaled_numbers(mean_of(shared, coefficients.viscosity), 1 + coefficients.weights.transposed);
  const CellNumbers compressibility = mean_of(shared, coefficients.compressibility);
  const CellNumbers mobility = mobility_in_cells(shared, flow, mean_of(shared, coefficients.mass));
  update_mass(viscosity, compressibility);
  update_laplacian(viscosity, compressibility, mobility, flow);
  if (wind) update_drift(viscosity, mobility, *wind);
}

void SchurInverse::update_mass(const CellNumbers& viscosity, const CellNumbers& compressibility) {
  fill_cells(mass_weight_, 0, weight_of_mass(viscosity, compressibility));
  if (mass_)
    mass_->update();
  else
    mass_.emplace(blocks_->pressure_mass(mass_weight_));
  const ElementLayout element = cells_->space->element();
  ChebyshevOptions options;
  // That is the condition number on a hypercube, and is close on a simplex.
  options.smoothing_range = 1.05 * std::pow(2 + 1.0 / element.degree, element.dim);
  options.safety_factor = 1.05;
  options.degree = element.dim == 2 ? 5 : 8;
  mass_inverse_.emplace(*mass_, mass_->diagonal(), options);
}

void SchurInverse::update_laplacian(const CellNumbers& viscosity,
                                    const CellNumbers& compressibility, const CellNumbers& mobility,
                                    const Vector<double>& flow) {
  const auto softened = [&](const CellNumbers& numbers) {
    return times_softening(numbers, viscosity, compressibility);
  };
  const CellNumbers stiffness = softened(softened(mobility));
  fill_cells(stiffness_, 0, stiffness);
  fill_cells(reaction_, 0, softened(compressibility));
  penalty_unit_ = penalize_open_boundary(penalty_, *blocks_->cells()->space, flow, stiffness);
  if (laplacian_inverse_) return laplacian_inverse_->update();
  laplacian_inverse_ = blocks_->pressure_multigrid(options_, stiffness_, reaction_,
                                                   {{}, &penalty_, std::cref(penalty_unit_)});
}

// N is -p wind . grad q, which has the Robin condition that an inflow needs built in.
void SchurInverse::update_drift(const CellNumbers& viscosity, const CellNumbers& mobility,
                                const PointData<double>& wind) {
  if (!drift_) convection_ = blocks_->pressure_drift(drift_.emplace(cells_, wind.n_entries() + 1));
  for (int d = 0; d < wind.n_entries(); ++d) {
    const CellNumbers mean =
        mean_in_cells(wind.domain(), TangentPart<double>::of(wind.values()), d);
    fill_cells(*drift_, d, drift_of(mean, mobility, viscosity));
  }
}

void SchurInverse::vmult(Vector<double>& dst, Vector<double>& src) const {
  mass_inverse_->vmult(dst, src);
  if (const Term<double>* term = convection_.get()) run_terms(&term, 1, src, dst, {/*adds=*/true});
  laplacian_inverse_->vmult(long_waves_, src);
  dst.add(1, long_waves_);
}

}  // namespace sumac::detail
