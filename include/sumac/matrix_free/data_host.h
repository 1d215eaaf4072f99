#pragma once

#include "sumac/matrix_free/detail/geometry.h"

namespace sumac {
namespace detail {

/// A host View that says which flag is missing, if it is read without having been computed.
template <class DataType>
class CheckedMirror : public Kokkos::View<DataType, Kokkos::LayoutRight, Kokkos::HostSpace> {
 public:
  using View = Kokkos::View<DataType, Kokkos::LayoutRight, Kokkos::HostSpace>;

  CheckedMirror() = default;
  CheckedMirror(const View& view, UpdateFlags flag) : View(view), flag_(flag) {}

  template <class... Indices>
  auto& operator()(Indices... indices) const {
    if (this->data() == nullptr) throw UsageError(detail::missing_flag_message(flag_));
    return View::operator()(indices...);
  }

 private:
  UpdateFlags flag_ = update_nothing;
};

}  // namespace detail

/// One color's data as plain numbers on the host, the same on every back end. Each View has a row
/// for each cell, with `padding_length` places, which the points or DoFs fill from the start.
/// Reading geometry that was not computed throws.
template <int dim, class Number>
struct DataHost {
  template <class DataType>
  using View = Kokkos::View<DataType, Kokkos::LayoutRight, Kokkos::HostSpace>;

  std::size_t n_cells = 0;
  int n_q_points = 0;
  int dofs_per_cell = 0;
  int padding_length = 0;
  /// The number of cells in earlier colors.
  std::size_t first_cell = 0;

  /// At (cell, q). On quadrilaterals and hexahedra, the points are in lexicographic order.
  detail::CheckedMirror<Point<dim, Number>**> q_points;
  /// At (cell, q, d, e): d xi_d / d x_e.
  detail::CheckedMirror<Number** [dim][dim]> inv_jacobian;
  detail::CheckedMirror<Number**> JxW;
  /// At (cell, i): rank-local DoFs, one component after another, each in lexicographic order.
  View<LocalIndex**> local_to_global;
  /// For each cell, its `ConstraintBits`.
  View<std::uint8_t*> constraint_mask;
  /// For each cell, its place among the mesh's local cells, as `Mesh::cell_id` takes it.
  View<LocalIndex*> mesh_cell;
};

/// The coordinates of point `q` of a color's `cell`, or face. Call it on the device.
template <class Element>
SUMAC_FUNCTION auto get_quadrature_point(const Data<Element>& data, std::size_t cell, int q) {
  using Number = typename Element::Number;
  constexpr int width = Simd<Number>::width;
  if ((data.update_flags & update_quadrature_points) == 0)
    detail::refuse(detail::missing_flag_message(update_quadrature_points));
  Point<Element::dim, Number> point;
  if (data.normals.size() > 0) {
    for (int d = 0; d < Element::dim; ++d)
      point[d] = data.q_points(cell / width, q, d)[cell % width];
    return point;
  }
  const auto pack = detail::position(data, cell / width, q);
  for (int d = 0; d < Element::dim; ++d) point[d] = pack[d][cell % width];
  return point;
}

template <int dim, class Number>
Point<dim, Number> get_quadrature_point_host(const DataHost<dim, Number>& host, std::size_t cell,
                                             int q) {
  return host.q_points(cell, q);
}

/// A number for point `q` of a color's `cell` that no other point of any color has. It is less than
/// the rank's cells times `padding_length`, and the same for a `Data` and its `DataHost`.
template <class DataOrDataHost>
SUMAC_FUNCTION std::size_t local_q_point_id(const DataOrDataHost& data, std::size_t cell, int q) {
  return (data.first_cell + cell) * data.padding_length + q;
}

namespace detail {

/// Reads a color through the accessors that kernels use, and writes plain numbers.
template <class Element>
struct Unpack {
  using Number = typename Element::Number;
  static constexpr int dim = Element::dim;
  static constexpr int width = Simd<Number>::width;
  template <class DataType>
  using View = Kokkos::View<DataType, Kokkos::LayoutRight, MemorySpace>;

  Data<Element> data;
  View<Point<dim, Number>**> q_points;
  View<Number** [dim][dim]> inv_jacobian;
  View<Number**> JxW;
  View<LocalIndex**> local_to_global;

  SUMAC_FUNCTION void operator()(std::size_t cell) const {
    visit_geometry(data, cell / width, [&](const auto& geometry) {
      if constexpr (is_simplex<Element>) {
        for (int q = 0; q < Element::n_points; ++q) unpack_point(cell, q, geometry.at(q));
      } else {
        constexpr int Q = Element::n_points_1d;
        for (int line = 0; line < Element::n_points / Q; ++line)
          for (int c = 0; c < Q; ++c)
            unpack_point(cell, lexicographic<dim, Q>(line % Q, line / Q, c),
                         geometry.line(line % Q, line / Q)(c));
      }
    });
    for (int i = 0; i < Element::n_nodes; ++i) {
      LocalIndex node = data.node(cell, i).index();
      if (node >= data.first_stand_in_node)
        node = data.stand_in_nodes(node - data.first_stand_in_node);
      for (int c = 0; c < Element::n_components; ++c)
        local_to_global(cell, c * Element::n_nodes + i) = node * Element::n_components + c;
    }
  }

  template <class Mapping>
  SUMAC_FUNCTION void unpack_point(std::size_t cell, int q, const Mapping& mapping) const {
    if (q_points.size() > 0) q_points(cell, q) = get_quadrature_point(data, cell, q);
    if (JxW.size() > 0) JxW(cell, q) = mapping.JxW()[cell % width];
    if (inv_jacobian.size() == 0) return;
    const auto inverse = mapping.inv_jacobian();
    for (int d = 0; d < dim; ++d)
      for (int e = 0; e < dim; ++e) inv_jacobian(cell, q, d, e) = inverse[d][e][cell % width];
  }
};

}  // namespace detail

/// Copies a color's data to the host, with the geometry in `flags`. Throws if that was not
/// computed.
template <class Element>
DataHost<Element::dim, typename Element::Number> copy_mf_data_to_host(const Data<Element>& data,
                                                                      UpdateFlags flags) {
  if (data.normals.size() > 0)
    throw UsageError(
        "This Data has faces, and not cells. Keep it as the FaceData that get_data returns, and "
        "include sumac/matrix_free/face_data_host.h.");
  if (const unsigned missing = flags & ~data.update_flags)
    throw UsageError(detail::missing_flag_message(missing));

  detail::Unpack<Element> unpack{data, {}, {}, {}, {}};
  const auto allocate = [&](auto& view, const std::string& label) {
    view = std::decay_t<decltype(view)>(label, data.n_cells, data.padding_length);
  };
  if ((flags & update_quadrature_points) != 0) allocate(unpack.q_points, "q_points");
  if ((flags & update_gradients) != 0) allocate(unpack.inv_jacobian, "inv_jacobian");
  if ((flags & update_JxW_values) != 0) allocate(unpack.JxW, "JxW");
  allocate(unpack.local_to_global, "local_to_global");
  Kokkos::parallel_for("unpack_data", detail::range(data.n_cells), unpack);

  const auto mirror = [](const auto& view) {
    return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  };
  DataHost<Element::dim, typename Element::Number> host;
  const auto copy_geometry = [&](auto& to, const auto& from, UpdateFlags flag) {
    using Mirror = std::decay_t<decltype(to)>;
    to = Mirror((flags & flag) != 0 ? mirror(from) : typename Mirror::View(), flag);
  };
  const auto copy_per_cell = [&](auto& to, const auto& from) {
    to = std::decay_t<decltype(to)>(from.label(), data.n_cells);
    Kokkos::deep_copy(to, Kokkos::subview(from, std::pair<std::size_t, std::size_t>(0, to.size())));
  };
  host.n_cells = data.n_cells;
  host.n_q_points = Element::n_points;
  host.dofs_per_cell = Element::n_nodes * Element::n_components;
  host.padding_length = data.padding_length;
  host.first_cell = data.first_cell;
  copy_geometry(host.q_points, unpack.q_points, update_quadrature_points);
  copy_geometry(host.inv_jacobian, unpack.inv_jacobian, update_gradients);
  copy_geometry(host.JxW, unpack.JxW, update_JxW_values);
  host.local_to_global = mirror(unpack.local_to_global);
  copy_per_cell(host.constraint_mask, data.constraint_mask);
  copy_per_cell(host.mesh_cell, data.mesh_cell);
  return host;
}

/// Copies a color's data to the host, with all the geometry that was computed.
template <class Element>
auto copy_mf_data_to_host(const Data<Element>& data) {
  return copy_mf_data_to_host(data, data.update_flags);
}

}  // namespace sumac
