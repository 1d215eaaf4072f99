#pragma once

#include "problem/layout.h"
#include "sumac/physics/locking.h"

namespace sumac::cli {

using StrainEnergy = Locking;

/// Collective. `estimate_locking` with the problem's materials.
template <int dim>
StrainEnergy strain_energy(const Layout& layout, const FunctionSpace<dim>& space,
                           const Vector<double>& u);

}  // namespace sumac::cli
