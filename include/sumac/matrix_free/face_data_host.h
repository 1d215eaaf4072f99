#pragma once

#include "sumac/matrix_free/data_host.h"
#include "sumac/matrix_free/matrix_free.h"

namespace sumac {

/// One color of a `Boundary` or of `InteriorFaces` as plain numbers on the host, the same on every
/// back end. Each View has a row for each face. Side 0 is the inner cell, and side 1 the outer one.
template <int dim, class Number>
struct FaceDataHost {
  template <class DataType>
  using View = Kokkos::View<DataType, Kokkos::LayoutRight, Kokkos::HostSpace>;

  /// The `mesh_cell` of an outer cell that this rank does not own.
  static constexpr LocalIndex on_other_rank = ~LocalIndex{0};

  std::size_t n_faces = 0;
  int n_q_points = 0;
  /// One on a `Boundary`, and two on `InteriorFaces`.
  int n_sides = 0;

  /// At (face, q). A periodic face lies where its inner cell is. Reading points that were not
  /// computed throws.
  detail::CheckedMirror<Point<dim, Number>**> q_points;
  /// At (face, q): the unit normal that points out of the inner cell.
  View<Point<dim, Number>**> normals;
  View<Number**> JxW;
  /// At (face, side, q): what a kernel's `cell_size` gives.
  View<Number***> cell_size;
  /// At (face, side): the cell's place among the mesh's local cells, and which of its faces this
  /// is.
  View<LocalIndex**> mesh_cell;
  View<int**> face_number;
};

namespace detail {

/// A face kernel that writes what its accessors give as plain numbers.
template <int dim, class Number>
struct UnpackFaces {
  template <class DataType>
  using View = Kokkos::View<DataType, Kokkos::LayoutRight, MemorySpace>;

  /// Empty if the points are not wanted.
  View<Point<dim, Number>**> q_points;
  View<Point<dim, Number>**> normals;
  View<Number**> JxW;
  View<Number***> cell_size;

  template <class Faces>
  SUMAC_FUNCTION void operator()(const Faces& faces) const {
    faces.for_each_q_point([&](auto q) { unpack_point(faces, q); });
  }

  template <class Faces, class QPoint>
  SUMAC_FUNCTION void unpack_point(const Faces& faces, const QPoint& q) const {
    for (int lane = 0; lane < q.n_lanes; ++lane) {
      const std::size_t face = q.batch * Simd<Number>::width + lane;
      JxW(face, q.index) = faces.JxW(q)[lane];
      for (int d = 0; d < dim; ++d) {
        normals(face, q.index)[d] = faces.normal(q)[d][lane];
        if (q_points.size() > 0) q_points(face, q.index)[d] = faces.quadrature_point(q)[d][lane];
      }
      if constexpr (Faces::n_sides == 2) {
        cell_size(face, 0, q.index) = faces.inner().cell_size(q)[lane];
        cell_size(face, 1, q.index) = faces.outer().cell_size(q)[lane];
      } else {
        cell_size(face, 0, q.index) = faces.cell_size(q)[lane];
      }
    }
  }
};

/// Sets the cells of the faces from `first_face` on, in the order of the domain's colors.
template <int dim, class Number>
void list_sides(const Domain<Number>& domain, std::size_t first_face,
                FaceDataHost<dim, Number>& host) {
  host.mesh_cell = decltype(host.mesh_cell)("mesh_cell", host.n_faces, host.n_sides);
  host.face_number = decltype(host.face_number)("face_number", host.n_faces, host.n_sides);
  for (std::size_t face = 0; face < host.n_faces; ++face) {
    const BoundaryFace inner = domain.side(first_face + face);
    host.mesh_cell(face, 0) = inner.cell;
    host.face_number(face, 0) = inner.face;
    if (host.n_sides == 1) continue;
    const FacePair& pair = domain.pairs->pairs[domain.face_positions[first_face + face]];
    const bool is_ours = pair.outer < domain.space->mesh->n_cells;
    host.mesh_cell(face, 1) = is_ours ? pair.outer : FaceDataHost<dim, Number>::on_other_rank;
    host.face_number(face, 1) = pair.outer_frame.face();
  }
}

}  // namespace detail

/// Copies a color of faces to the host, with its points if `flags` has them. Throws if something in
/// `flags` was not computed.
template <class Element>
FaceDataHost<Element::dim, typename Element::Number> copy_mf_data_to_host(
    const FaceData<Element>& data, UpdateFlags flags) {
  if (const unsigned missing = flags & ~data.update_flags)
    throw UsageError(detail::missing_flag_message(missing));
  const bool has_points = (flags & update_quadrature_points) != 0;

  FaceDataHost<Element::dim, typename Element::Number> host;
  host.n_faces = data.n_cells;
  host.n_q_points = data.faces->n_points();
  host.n_sides = data.faces->kind == detail::EntityKind::interior_face ? 2 : 1;
  detail::list_sides(*data.faces, data.first_cell, host);

  detail::UnpackFaces<Element::dim, typename Element::Number> unpack;
  const auto allocate = [&](auto& view, const std::string& label, auto... extents) {
    view = std::decay_t<decltype(view)>(label, host.n_faces, extents..., host.n_q_points);
  };
  if (has_points) allocate(unpack.q_points, "q_points");
  allocate(unpack.normals, "normals");
  allocate(unpack.JxW, "JxW");
  allocate(unpack.cell_size, "cell_size", host.n_sides);
  if (host.n_sides == 1)
    detail::launch<Face<Element>>("unpack_faces", data, {0, data.n_batches}, unpack);
  else if constexpr (Element::is_discontinuous)
    detail::launch<InteriorFace<Element>>("unpack_faces", data, {0, data.n_batches}, unpack);

  const auto mirror = [](const auto& view) {
    return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  };
  using Points = decltype(host.q_points);
  host.q_points = Points(has_points ? mirror(unpack.q_points) : typename Points::View(),
                         update_quadrature_points);
  host.normals = mirror(unpack.normals);
  host.JxW = mirror(unpack.JxW);
  host.cell_size = mirror(unpack.cell_size);
  return host;
}

/// Copies a color of faces to the host, with all the geometry that was computed.
template <class Element>
auto copy_mf_data_to_host(const FaceData<Element>& data) {
  return copy_mf_data_to_host(data, data.update_flags);
}

}  // namespace sumac
