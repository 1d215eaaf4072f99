#include "run/strain_energy.h"

#include "run/point_coefficients.h"

namespace sumac::cli {
namespace {

struct LameOfMaterials {
  PointCoefficients coefficients;
  bool is_plane_stress;

  template <class At>
  SUMAC_FUNCTION Tensor<Simd<double>, 2> operator()(const At& at) const {
    return lame_in_plane(coefficients(0, at), is_plane_stress);
  }
};

}  // namespace

template <int dim>
StrainEnergy strain_energy(const Layout& layout, const FunctionSpace<dim>& space,
                           const Vector<double>& u) {
  const MaterialCoefficients coefficients(layout);
  const LameOfMaterials lame{coefficients.at_points(), layout.problem.is_plane_stress};
  return estimate_locking(space, quantity(lame), u);
}

template StrainEnergy strain_energy(const Layout&, const FunctionSpace<2>&, const Vector<double>&);
template StrainEnergy strain_energy(const Layout&, const FunctionSpace<3>&, const Vector<double>&);

}  // namespace sumac::cli
