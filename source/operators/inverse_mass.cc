#include "sumac/operators/inverse_mass.h"

#include "sumac/base/mpi.h"

namespace sumac {
namespace detail {

// S^-1 interpolates back, from the Gauss points to the nodes.
std::vector<double> inverse_interpolation_transposed(int n_nodes) {
  auto matrix = lagrange_values(gauss_rule(n_nodes).points, gauss_lobatto_rule(n_nodes).points);
  for (int i = 0; i < n_nodes; ++i)
    for (int j = 0; j < i; ++j) std::swap(matrix[i * n_nodes + j], matrix[j * n_nodes + i]);
  return matrix;
}

std::vector<double> inverse_line_mass(int n_nodes) {
  const auto factor = inverse_interpolation_transposed(n_nodes);
  const auto weights = gauss_rule(n_nodes).weights;
  std::vector<double> matrix(factor.size());
  for (int i = 0; i < n_nodes; ++i)
    for (int j = 0; j < n_nodes; ++j)
      for (int q = 0; q < n_nodes; ++q)
        matrix[i * n_nodes + j] += factor[q * n_nodes + i] * factor[q * n_nodes + j] / weights[q];
  return matrix;
}

}  // namespace detail

template <class Number>
std::vector<Color<Number>> InverseMass<Number>::colors_for(const detail::Domain<Number>& cells) {
  detail::Domain<Number> on_own_points;
  on_own_points.space = cells.space;
  on_own_points.rule = detail::gauss_rule(cells.space->degree + 1);
  const bool has_same_points = on_own_points.rule == cells.rule;

  std::vector<Color<Number>> colors = cells.colors;
  mpi::fail_together(cells.communicator(), [&] {
    for (Color<Number>& color : colors) {
      const bool is_curved = color.cell_class == CellClass::curved;
      const bool lacks_weights = is_curved && (color.update_flags & update_JxW_values) == 0;
      if (color.cell_class <= CellClass::affine || (has_same_points && !lacks_weights)) continue;
      // Multilinear cells store nothing, but this finds those that are inverted at the new points.
      detail::PointGeometry<Number> geometry;
      if (is_curved)
        color.JxW = geometry.JxW = detail::allocate_packs<Number>(
            "inverse mass JxW", color.n_batches, on_own_points.n_points(), 1);
      detail::compute_point_geometry(on_own_points, color, geometry);
    }
  });
  return colors;
}

template <class Number>
void InverseMass<Number>::vmult(Vector<Number>& dst, const Vector<Number>& src) const {
  src.require_layout(*index_map_, "The source vector");
  dst.require_layout(*index_map_, "The destination vector");
  for (int i = 0; i < dst.n_blocks(); ++i)
    for (const Color<Number>& color : fields_[i].colors)
      fields_[i].launch(color, {src.block(i).view().data(), dst.block(i).view().data()});
}

template <class Number>
void InverseMass<Number>::add_and_scale(Vector<Number>& u, Number factor, Vector<Number>& r,
                                        Number r_factor) const {
  for (int i = 0; i < u.n_blocks(); ++i) {
    Number* src = r.block(i).view().data();
    const detail::InverseMassPass<Number> pass{
        src,           u.block(i).view().data(),      factor,
        /*adds=*/true, r_factor == 1 ? nullptr : src, r_factor};
    for (const Color<Number>& color : fields_[i].colors) fields_[i].launch(color, pass);
  }
}

template class InverseMass<double>;
template class InverseMass<float>;

}  // namespace sumac
