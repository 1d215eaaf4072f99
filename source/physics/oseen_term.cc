#include "sumac/physics/detail/oseen_term.h"

#include "sumac/physics/detail/cell_metric.h"

namespace sumac::detail {
namespace {

template <class Number>
TangentPart<Number> part_of(const std::optional<PointData<Number>>& data) {
  return data ? TangentPart<Number>::of(data->values()) : TangentPart<Number>();
}

/// Lower bounds for the isotropic and the streamline diffusion, in units of |wind| h with the node
/// spacing h. The second is half the diffusion of upwinding. With much less, the V-cycle is
/// unstable.
constexpr double least_isotropic = 0.1;
constexpr double least_streamline = 0.25;

template <int dim, class Number>
struct DiffusionAtPoint {
  Color<Number> color;
  int n_points;
  /// How many times the nodes divide the edge of a cell.
  int degree;
  double transposed;
  TangentPart<Number> viscosity;
  TangentPart<Number> wind;
  PackView<Number> diffusion;

  SUMAC_FUNCTION void operator()(std::size_t i) const {
    const std::size_t batch = color.first_batch + i / n_points;
    const std::size_t q = i % n_points;
    const auto inverse = inv_jacobian_at<dim>(color, i / n_points, q);
    // Each lane is computed in double, since the squares could leave the range of float.
    for (int lane = 0; lane < Simd<Number>::width; ++lane) {
      Tensor<double, dim> w;
      Matrix<double, dim> per_node;
      for (int d = 0; d < dim; ++d) {
        w[d] = wind(batch, q, d)[lane];
        for (int e = 0; e < dim; ++e) per_node[d][e] = degree * inverse[d][e][lane];
      }
      const auto metric = metric_of(per_node, color.simplex_table.data() != nullptr);
      const double mu = viscosity.stored_or_constant(batch, q)[lane];
      // The nodes that the wind passes in unit time, and the sum of 1 / h^2 over the axes.
      const double rate = std::sqrt(dot(w, metric * w));
      const double curvature = trace(metric);
      const double isotropic = std::fmax(mu, least_isotropic * dim * rate / curvature);
      const double streamline =
          rate > 0 ? std::fmax(0.0, least_streamline / rate - isotropic / dot(w, w)) : 0.0;
      const double equivalent =
          isotropic + transposed * mu / dim + streamline * rate * rate / curvature;
      diffusion(batch, q, ArtificialDiffusion::isotropic).set(lane, isotropic);
      diffusion(batch, q, ArtificialDiffusion::streamline).set(lane, streamline);
      diffusion(batch, q, ArtificialDiffusion::equivalent).set(lane, equivalent);
    }
  }
};

template <int dim, class Number>
void compute_diffusion_in(const PointData<Number>& diffusion,
                          const OseenCoefficients<Number>& given) {
  const Domain<Number>& domain = diffusion.domain();
  for (const Color<Number>& color : domain.colors)
    Kokkos::parallel_for(
        "artificial diffusion", range(std::size_t{color.n_batches} * domain.n_points()),
        DiffusionAtPoint<dim, Number>{color, domain.n_points(), domain.space->degree,
                                      given.transposed, given.viscosity.updated_part(),
                                      part_of(given.wind), diffusion.values()});
}

}  // namespace

template <class Number>
OseenTermBase<Number>::OseenTermBase(const DomainPointer<Number>& domain,
                                     OseenCoefficients<Number> coefficients)
    : Term<Number>(domain), given_(std::move(coefficients)) {
  if (const unsigned missing =
          (update_gradients | update_JxW_values) & ~domain->options.update_flags)
    throw UsageError(missing_flag_message(missing));
  if (!given_.wind) return;
  diffusion_.emplace(domain, ArtificialDiffusion::n_entries);
  update();
}

template <class Number>
void OseenTermBase<Number>::update() {
  given_.viscosity.update();
  given_.mass.update();
  if (!diffusion_) return;
  if (this->domain().space->mesh->dim == 2)
    compute_diffusion_in<2>(*diffusion_, given_);
  else
    compute_diffusion_in<3>(*diffusion_, given_);
}

template <class Number>
void OseenTermBase<Number>::follow_variables() {
  if (given_.viscosity.has_changed() || given_.mass.has_changed()) update();
}

template <class Number>
std::optional<ColorTangent<Number>> OseenTermBase<Number>::tangent(std::size_t color) const {
  using Stored = StoredTangent<Number>;
  Stored stored;
  stored.is_zero = false;
  stored.parts[Stored::a] =
      diffusion_ ? TangentPart<Number>::of(diffusion_->values(), ArtificialDiffusion::equivalent)
                 : given_.viscosity.updated_part();
  stored.parts[Stored::reaction] = given_.mass.updated_part();
  return ColorTangent<Number>{stored, this->domain().colors[color].first_batch};
}

template <class Number>
std::size_t OseenTermBase<Number>::bytes() const {
  return given_.viscosity.bytes() + given_.mass.bytes() + (given_.wind ? given_.wind->bytes() : 0) +
         (diffusion_ ? diffusion_->bytes() : 0);
}

template <class Number>
OseenKernel<Number> OseenTermBase<Number>::kernel() const {
  return {given_.viscosity.updated_part(), given_.mass.updated_part(), part_of(given_.wind),
          part_of(diffusion_), Number(given_.transposed)};
}

template class OseenTermBase<double>;
template class OseenTermBase<float>;

}  // namespace sumac::detail
