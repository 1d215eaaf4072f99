#pragma once

#include "sumac/matrix_free/batch_base.h"
#include "sumac/mesh/detail/face_pairs.h"

namespace sumac {
namespace detail {

/// The geometry of interior faces, as `for_each_point_of` takes it.
template <class Faces>
class AreaGeometry {
  using Number = typename Faces::Element::Number;
  static constexpr int face_dim = Faces::dim - 1;

 public:
  struct Mapping {
    const Faces& faces;
    std::size_t point;
    Number weight;

    SUMAC_FUNCTION Simd<Number> JxW() const {
      return faces.template stored<1>(faces.data.JxW.data(), point)[0] *
             (faces.is_affine() ? weight : Number{1});
    }
  };

  SUMAC_FUNCTION explicit AreaGeometry(const Faces& faces) : faces_(faces) {}

  SUMAC_FUNCTION auto line(int a, int b) const {
    const Number weight = face_dim == 2 ? faces_.data.basis.weights[a] : Number{1};
    return [this, a, b, weight](int c) {
      return Mapping{faces_, lexicographic<face_dim, Faces::Element::n_points_1d>(a, b, c),
                     weight * faces_.data.basis.weights[c]};
    };
  }

 private:
  const Faces& faces_;
};

}  // namespace detail

/// What boundary faces, interior faces and their sides share. Only its members are for users.
template <class Element, int n_sides_, int side_>
class FaceBase : public BatchBase<Element, Element::dim - 1> {
  using Base = BatchBase<Element, Element::dim - 1>;

 public:
  using Base::Base;
  using Base::dim;
  using typename Base::Value;

  template <class Point>
  SUMAC_FUNCTION auto quadrature_point(const Point& q) const {
    if constexpr (n_sides == 2) this->template require<update_quadrature_points>();
    using Reader = detail::PackReader<typename Element::Number, Base::Team::n_points, dim>;
    return Reader(this->data.q_points, this->batch, q.index).template vector<dim>();
  }

  /// The unit normal. It points out of the domain, or from the inner cell to the outer one.
  template <class Point>
  SUMAC_FUNCTION auto normal(const Point& q) const {
    return stored<dim>(this->data.normals.data(), q.index);
  }

  /// How far the cell extends from the face: to the opposite face, or to the opposite vertex of a
  /// simplex. It follows the Jacobian, and so varies on a cell that is not affine.
  template <class Point>
  SUMAC_FUNCTION Value cell_size(const Point& q) const {
    return (side == 0 ? -1 : 1) / normal_slopes(q)[dim - 1];
  }

  /// \cond INTERNAL
  static constexpr int n_sides = n_sides_;
  /// Zero for the inner side, and one for the outer.
  static constexpr int side = side_;
  static constexpr detail::EntityKind kind =
      n_sides == 1 ? detail::EntityKind::boundary_face : detail::EntityKind::interior_face;

  /// Whether one point stands for each face, as it does between affine cells.
  SUMAC_FUNCTION bool is_affine() const {
    return n_sides == 2 && this->data.cell_class != CellClass::curved;
  }

  /// The `part`-th run of n entries at a point, in one of the color's arrays with `n_parts` runs.
  template <int n, int n_parts = 1>
  SUMAC_FUNCTION Tensor<Value, n> stored(const Value* packs, std::size_t point,
                                         int part = 0) const {
    const int n_points = is_affine() ? 1 : Base::Team::n_points;
    Tensor<Value, n> result;
    for (int i = 0; i < n; ++i)
      result[i] =
          detail::load_pack(packs + detail::pack_offset(n_points, n * n_parts, this->batch,
                                                        is_affine() ? 0 : point, part * n + i));
    return result;
  }

  /// The next three functions read the arrays that `FaceBatches` describes.
  template <class Point>
  SUMAC_FUNCTION Tensor<Value, dim> normal_slopes(const Point& q) const {
    return stored<dim, n_sides>(this->data.normal_slopes.data(), q.index, side);
  }
  template <class Point>
  SUMAC_FUNCTION Tensor<Value, dim> dual_tangent(const Point& q, int t) const {
    this->template require<update_gradients>();
    return stored<dim, dim - 1>(this->data.dual_tangents.data(), q.index, t);
  }
  SUMAC_FUNCTION detail::FaceFrame frame(int lane) const {
    return {detail::load_constant(this->data.frames.data() +
                                  (this->batch * 2 + side) * Value::width + lane)};
  }
  /// \endcond
};

/// What a boundary kernel is called with: boundary faces, as a `Cell` holds cells.
template <class Element>
class Face : public FaceBase<Element, 1, 0> {
  using Base = FaceBase<Element, 1, 0>;

 public:
  using Base::Base;

  template <class Visit>
  SUMAC_FUNCTION void for_each_q_point(const Visit& visit) const {
    this->for_each_point_of(
        detail::StoredGeometry<Element, Element::dim - 1>(this->data, this->batch), visit);
  }
};

/// One of the two cells at an `InteriorFace`.
template <class Element, int side_>
class FaceSide : public FaceBase<Element, 2, side_> {
  using Base = FaceBase<Element, 2, side_>;

 public:
  using Base::Base;

  /// The material tag of this side's cell.
  SUMAC_FUNCTION typename Base::Value material() const {
    const auto& tags = side_ == 0 ? this->data.material : this->data.outer_material;
    return detail::load_pack(tags.data() + this->batch);
  }
};

/// What a kernel on interior faces is called with. Each face comes once, and its kernel adds to the
/// cells on both sides. Where a face hangs, it is the fine cell's, and that is the inner one.
template <class Element>
class InteriorFace : public FaceBase<Element, 2, 0> {
  using Base = FaceBase<Element, 2, 0>;

 public:
  template <class Visit>
  SUMAC_FUNCTION void for_each_q_point(const Visit& visit) const {
    this->for_each_point_of(detail::AreaGeometry<Base>(*this), visit);
  }

  /// The sides, as in `FEFaceEvaluation outer(face.outer())`.
  SUMAC_FUNCTION const FaceSide<Element, 0>& inner() const { return inner_; }
  SUMAC_FUNCTION const FaceSide<Element, 1>& outer() const { return outer_; }

  /// \cond INTERNAL
  // The two cells differ in these, so ask `inner()` or `outer()`.
  void material() const = delete;
  template <class Point>
  void cell_size(const Point& q) const = delete;

  SUMAC_FUNCTION InteriorFace(const Data<Element>& arrays, const typename Base::Team& threads,
                              std::size_t index, int n_own_lanes,
                              detail::OwnScratch<typename Base::Value> scratch = {})
      : Base(arrays, threads, index, n_own_lanes, scratch),
        inner_(arrays, threads, index, n_own_lanes),
        outer_(arrays, threads, index, n_own_lanes) {}
  /// \endcond

 private:
  FaceSide<Element, 0> inner_;
  FaceSide<Element, 1> outer_;
};

}  // namespace sumac
