// The manual's code on the vectors of a MixedSpace. It is compiled, and never linked or run.

#include <sumac/fields/adaptivity.h>
#include <sumac/io/output.h>

namespace mixed_fields {

using Vector = sumac::Vector<double>;

void write(const sumac::MixedSpace<2>& space, const Vector& u) {
  sumac::write_vtu(
      "flow.vtu", space.mesh(),
      {{"velocity", space.field(0), u.block(0)}, {"pressure", space.field(1), u.block(1)}});
}

void refine(sumac::MixedSpace<2>& space, Vector& u, sumac::FunctionSpace<2>& thermal_space,
            Vector& temperature) {
  const auto indicators = sumac::kelly_indicator(space.field(0), u.block(0));
  const auto marks = sumac::mark_cells(space.mesh(), indicators, 0.6);
  space = sumac::adapt(space, marks, u);
  thermal_space = sumac::adapt(thermal_space, marks, temperature);
}

}  // namespace mixed_fields
