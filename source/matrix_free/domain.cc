#include "sumac/matrix_free/detail/domain.h"

namespace sumac::detail {

template <class Number>
std::size_t Domain<Number>::bytes() const {
  std::size_t sum = bytes_of(hints.cold_lines, hints.cold_starts);
  if (hints.lazy_zeroing) sum += hints.lazy_zeroing->bytes();
  if (kind == EntityKind::cell) sum += constraints->bytes();
  for (const auto& c : colors)
    sum += bytes_of(c.q_points, c.inv_jacobian, c.JxW, c.normals, c.local_to_global,
                    c.constraint_mask, c.mesh_cell, c.material, c.origin, c.shape);
  return sum;
}

template struct Domain<double>;
template struct Domain<float>;

}  // namespace sumac::detail
