#include "flow_triangle.h"

#include <algorithm>

#include "grouping.h"

namespace sumac::detail {
namespace {

/// B times a velocity, as a term on the pressure that ignores its source.
class DivergenceTerm final : public Term<double> {
 public:
  DivergenceTerm(const Domain<double>& cells, AddDivergence add, const Vector<double>& velocity)
      : Term(cells.fields[1]), cells_(&cells), add_(add), velocity_(&velocity) {}

  void prepare(const Vector<double>* dst) const override {
    prepare_input(cells_->field(0), *velocity_, dst);
  }

  void run(std::size_t color, BatchRange batches, const Source<double>& /*src*/,
           const Target<double>& dst) const override {
    const Domain<double>& field = cells_->field(0);
    const Source<double> velocity{velocity_->with_halo().storage().data(),
                                  field.node_map(field.colors[color]), /*plain=*/false};
    add_(cells_->colors[color], batches, velocity, dst);
  }

 private:
  const Domain<double>* cells_;
  AddDivergence add_;
  const Vector<double>* velocity_;
};

/// The null vectors of the whole operator that move the fluid.
NullSpace<double> velocity_modes(const NullSpace<double>& whole) {
  std::vector<Vector<double>> modes;
  for (const Vector<double>& vector : whole.basis()) {
    Vector<double> mode = vector.block(0).clone();
    for (const Vector<double>& earlier : modes) mode.add(-mode.dot(earlier), earlier);
    const double length = mode.l2_norm();
    if (length < 1e-8) continue;
    mode.scale(1 / length);
    modes.push_back(std::move(mode));
  }
  return NullSpace<double>(std::move(modes));
}

/// Narrows the smoothing range for a Laplacian with a uniform coefficient, whose short waves have a
/// narrow range of eigenvalues.
MultigridOptions suited_to(const FlowCoefficients<double>& flow, MultigridOptions options) {
  if (flow.weights.transposed == 0 && flow.convection == Convection::none && !flow.viscosity.data())
    options.smoothing_range = (options.smoothing_range + 1) / 2;
  return options;
}

/// Sets the wind of some batches of a color from the state in a buffer.
void store_wind(const PackView<double>& wind, const TangentPart<double>& density,
                const PointBuffer<double>& state, std::size_t first_batch) {
  const std::size_t n_points = state.n_points;
  for_each_index(
      "wind", (state.batches.end - state.batches.begin) * n_points, KOKKOS_LAMBDA(std::size_t i) {
        const std::size_t batch = first_batch + state.batches.begin + i / n_points;
        const std::size_t q = i % n_points;
        for (std::size_t d = 0; d < wind.extent(2); ++d)
          wind(batch, q, d) = density.stored_or_constant(batch, q) * state(i / n_points, q, d);
      });
}

}  // namespace

FlowTriangle::FlowTriangle(const FlowBlocks& blocks, const MultigridOptions& options)
    : blocks_(&blocks),
      options_(options),
      add_divergence_(blocks.divergence()),
      unit_load_(blocks.unit_load()),
      schur_inverse_(blocks, options),
      defect_(blocks.cells()->field(1).space->index_map),
      pressure_(defect_.index_map()) {
  options_.null_space = velocity_modes(options.null_space);
}

void FlowTriangle::update(const FlowCoefficients<double>& coefficients) {
  if (coefficients.convection != Convection::none) update_wind(coefficients);
  if (velocity_inverse_)
    velocity_inverse_->update();
  else
    velocity_inverse_ = blocks_->velocity_multigrid(suited_to(coefficients, options_), wind_);
  Vector<double> flow(unit_load_.index_map());
  velocity_inverse_->vmult(flow, unit_load_);
  schur_inverse_.update(coefficients, flow, wind_);
}

void FlowTriangle::update_wind(const FlowCoefficients<double>& coefficients) {
  const DomainPointer<double>& cells = blocks_->cells()->fields[0];
  const int dim = cells->space->mesh->dim;
  if (!wind_) wind_.emplace(cells, dim);
  if (!coefficients.velocity) return;

  prepare_input<double>(*cells, *coefficients.velocity, nullptr);
  const int n_points = cells->n_points();
  const int n_entries = buffer_entries(dim, dim, EntityKind::cell).reaction;
  const std::uint32_t n_at_once = std::min<std::size_t>(cells->n_batches(), on_gpu ? 1 << 14 : 64);
  const auto state = allocate_packs<double>("state", n_at_once, n_points, n_entries);
  for (const Color<double>& color : cells->colors)
    for (std::uint32_t first = 0; first < color.n_batches; first += n_at_once) {
      const PointBuffer<double> buffer{
          state.data(), n_points, n_entries, {first, std::min(first + n_at_once, color.n_batches)}};
      blocks_->write_velocity(color, buffer, *coefficients.velocity);
      store_wind(wind_->values(), coefficients.density.updated_part(), buffer, color.first_batch);
    }
}

void FlowTriangle::vmult(Vector<double>& dst, const Vector<double>& src) const {
  const Domain<double>& cells = *blocks_->cells();
  velocity_inverse_->vmult(dst.block(0), src.block(0));

  const LogEvent event("Schur complement");
  defect_.scale_and_add(0, -1, src.block(1));
  const DivergenceTerm divergence(cells, add_divergence_, dst.block(0));
  const Term<double>* terms[] = {&divergence};
  run_terms(terms, 1, defect_, pressure_, {/*adds=*/true});
  schur_inverse_.vmult(pressure_, defect_);
  cells.field(1).constraints->copy_constrained(pressure_, src.block(1));
  dst.block(1).copy_from(pressure_);
}

}  // namespace sumac::detail
