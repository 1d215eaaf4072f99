#include "run/strain_energy.h"

#include "run/moduli.h"

namespace sumac::cli {
namespace {

struct LameOfMaterials {
  DeviceModuli coefficients;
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
  const Moduli coefficients(layout);
  const LameOfMaterials lame{coefficients.on_device(), layout.problem.is_plane_stress};
  return estimate_locking(space, quantity(lame), u);
}

template StrainEnergy strain_energy(const Layout&, const FunctionSpace<2>&, const Vector<double>&);
template StrainEnergy strain_energy(const Layout&, const FunctionSpace<3>&, const Vector<double>&);

}  // namespace sumac::cli
