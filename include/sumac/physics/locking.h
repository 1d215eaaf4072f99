#pragma once

#include "sumac/physics/detail/sampled_quantity.h"
#include "sumac/physics/quantity.h"

namespace sumac {

/// The parts of a displacement's strain energy that linear cells would shed if they could bend. The
/// body is too stiff by at least their sum. All three are zero above degree 1.
struct Locking {
  /// On quadrilaterals and hexahedra, the shear that bending forces on them.
  double false_shear = 0;
  /// On quadrilaterals and hexahedra, the pressure that arises as they cannot bend and keep their
  /// volume.
  double false_pressure = 0;
  /// On simplices, the energy in the jumps of the stress from cell to cell.
  double in_jumps = 0;
  /// The strain times the diameter of the mesh, over the displacement, in root mean squares. If
  /// this is as small as the solver's error, the body moves rigidly and the rest is noise.
  double relative_strain = 0;
};

namespace detail {

using LamePacks = Tensor<Simd<double>, 2>;

/// Writes Lame's constants at the first `n_points` of each batch's first line, as [batch][point].
using WriteLame = std::function<void(const SampledChunk& cells, int n_points, LamePacks* lame)>;

template <class AtPoints>
struct LameAtPoints {
  AtPoints quantity;
  SampledChunk cells;
  int n_points;
  LamePacks* lame;

  SUMAC_FUNCTION void operator()(std::size_t batch, int k) const {
    lame[batch * n_points + k] = quantity(FieldPoint(cells, batch, 0, k));
  }
};

/// Collective. `u` must have its ghost, hanging and periodic entries set; see `completed`.
Locking estimate_locking(const SpaceArrays& space, const Vector<double>& u,
                         const WriteLame& write_lame);

}  // namespace detail

/// Tells whether linear elements lock under the displacement `u` of an isotropic elastic body.
/// `lame` is a `quantity` that returns lambda and mu as `lame_constants` does, with the same limits
/// as a quantity for `nodal_average`. Collective.
template <int dim, class Function, class... Captured, class Number>
Locking estimate_locking(const FunctionSpace<dim>& space,
                         const detail::Quantity<Function, Captured...>& lame,
                         const Vector<Number>& u, double time = 0) {
  using AtPoints = decltype(detail::sampled<dim, dim>(lame, time));
  static_assert(AtPoints::n_entries == 2, "sumac: the quantity must return lambda and mu");
  const AtPoints at_points = detail::sampled<dim, dim>(lame, time);
  return detail::estimate_locking(
      *space.arrays(), detail::completed(*space.arrays(), u),
      [&](const detail::SampledChunk& cells, int n_points, detail::LamePacks* result) {
        detail::for_each_pair("lame_constants", cells.chunk.n_batches(), n_points,
                              detail::LameAtPoints<AtPoints>{at_points, cells, n_points, result});
      });
}

}  // namespace sumac
