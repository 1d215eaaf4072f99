#pragma once

#include "sumac/matrix_free/domain_base.h"
#include "sumac/matrix_free/fe_evaluation.h"
#include "sumac/space/mixed_space.h"

namespace sumac {

namespace detail {

template <class Element>
using SpaceOf =
    std::conditional_t<is_mixed<Element>, MixedSpace<Element::dim>, FunctionSpace<Element::dim>>;

template <class Mixed, int... i>
std::vector<FieldShape> field_shapes(std::integer_sequence<int, i...> /*fields*/) {
  return {{Mixed::template Field<i>::degree, Mixed::template Field<i>::n_components}...};
}

template <class Mixed, int... i>
void require_continuities(const SpaceArrays& space, std::integer_sequence<int, i...> /*fields*/) {
  if (space.n_fields() != Mixed::n_fields) return;
  (require_continuity(space.field(i), Mixed::template Field<i>::is_discontinuous,
                      "Field " + std::to_string(i) + " of the MatrixFree"),
   ...);
}

/// Refuses an element without a discontinuous field at compile time, wherever interior faces are
/// used.
template <class Element>
constexpr bool check_has_interior_faces() {
  static_assert(has_discontinuous_field<Element>,
                "sumac: interior faces need a DiscontinuousElement, alone or in a MixedElement");
  return has_discontinuous_field<Element>;
}

/// Throws unless sumac::elements has kernels for the two fields of `space`, and returns their
/// shapes.
std::vector<FieldShape> built_field_shapes(const SpaceArrays& space);

}  // namespace detail

/// The cells of a function space, sorted into colors, with their geometry and indices on the
/// device. It never changes, so it stays valid when the mesh is refined, and it is cheap to copy.
/// To start afresh, assign a new one.
///
/// With a `MixedElement` it takes a `MixedSpace`, whose fields then share points and geometry.
template <class Element_>
class MatrixFree : public DomainBase<Cell<Element_>> {
 public:
  using Element = Element_;
  using Number = typename Element::Number;
  using Space = detail::SpaceOf<Element>;
  static constexpr int dim = Element::dim;

  /// Collective.
  explicit MatrixFree(const Space& space, const MatrixFreeOptions& options = {})
      : DomainBase<Cell<Element>>(cells_of(space, options)), space_(space) {}

  const Space& space() const { return space_; }
  const MatrixFreeOptions& options() const { return this->domain()->options; }

  /// The `MatrixFree` of one field of a `MixedElement`, as for its `Multigrid`. It copies no array,
  /// and all fields take each other's `PointData`.
  template <int i>
  auto field() const {
    static_assert(detail::is_mixed<Element> && i >= 0 && i < detail::n_fields_of<Element>,
                  "sumac: field<i> needs a MixedElement that has a field i");
    static_assert(i == 0 || !detail::is_any_element<Element>,
                  "sumac: on AnyElements, only field 0 has kernels of its own. Make a MatrixFree "
                  "from the other field's space, or name the degrees.");
    return MatrixFree<typename Element::template Field<i>>(this->domain()->fields[i],
                                                           space_.field(i));
  }

  /// A vector of zeros with the space's layout.
  Vector<Number> create_vector() const { return Vector<Number>(space_.index_map()); }

  /// Overwrites `dst` with the sum over all cells of `kernel(cell, src, dst, handles...)`, which
  /// gets a handle for each `Vector` or `PointData` in `arguments`. Constrained entries of `dst`
  /// become zero. Collective.
  template <class Kernel, class... Arguments>
  void cell_loop(const Kernel& kernel, const Vector<Number>& src, Vector<Number>& dst,
                 const Arguments&... arguments) const {
    this->loop({}, kernel, src, dst, arguments...);
  }

  /// Sets the hanging and periodic entries of `vector` from their masters. Kernels, norms and
  /// output never read those entries, so only your own code can need this. Collective.
  void distribute_constraints(Vector<Number>& vector) const {
    vector.require_layout(*space_.index_map(), "The vector");
    this->domain()->constraints->distribute(vector, true);
  }

  /// Zeroes the Dirichlet, hanging and periodic entries, as a null vector or a load needs it.
  void zero_constrained(Vector<Number>& vector) const {
    vector.require_layout(*space_.index_map(), "The vector");
    this->domain()->constraints->fill_constrained(vector, 0);
  }

  /// The number of colors on this rank, which may be zero.
  std::size_t n_colors() const { return this->domain()->colors.size(); }

  Data<Element> get_data(std::size_t color) const {
    static_assert(!detail::is_mixed<Element>, "sumac: get the data of a field<i>()");
    return Data<Element>(this->domain()->color(color));
  }

  /// The device memory that this rank keeps.
  std::size_t bytes() const { return this->domain()->bytes(); }

 private:
  template <class>
  friend class MatrixFree;

  MatrixFree(detail::DomainPointer<Number> cells, Space space)
      : DomainBase<Cell<Element>>(std::move(cells)), space_(std::move(space)) {}

  static detail::DomainPointer<Number> cells_of(const Space& space,
                                                const MatrixFreeOptions& options) {
    const auto& arrays = space.arrays();
    if constexpr (detail::is_mixed<Element>)
      detail::require_continuities<Element>(*arrays, detail::FieldIndices<Element>());
    else
      detail::require_continuity(*arrays, Element::is_discontinuous, "The MatrixFree");

    if constexpr (detail::is_any_element<Element>) {
      detail::require_built_degree(arrays->degree);
      const auto rule = detail::CellRule::for_degree(arrays->mesh->family, arrays->degree);
      if constexpr (detail::is_mixed<Element>)
        return detail::make_mixed_domain<Number>(arrays, detail::built_field_shapes(*arrays), rule,
                                                 options);
      else
        return detail::make_cell_domain<Number>(arrays, arrays->degree, Element::n_components, rule,
                                                options);
    } else if constexpr (detail::is_mixed<Element>) {
      return detail::make_mixed_domain<Number>(
          arrays, detail::field_shapes<Element>(detail::FieldIndices<Element>()),
          detail::rule_of<typename Element::template Field<0>>(), options);
    } else {
      return detail::make_cell_domain<Number>(arrays, Element::degree, Element::n_components,
                                              detail::rule_of<Element>(), options);
    }
  }

  Space space_;
};

/// One color of a `Boundary` or of `InteriorFaces`, for `copy_mf_data_to_host`.
template <class Element>
struct FaceData : Data<Element> {
  /// \cond INTERNAL
  FaceData(detail::DomainPointer<typename Element::Number> domain, std::size_t color)
      : Data<Element>(domain->color(color)), faces(std::move(domain)) {}

  detail::DomainPointer<typename Element::Number> faces;
  /// \endcond
};

/// What `Boundary` and `InteriorFaces` share. Only its members are for users.
template <class Batch>
class FaceDomainBase : public DomainBase<Batch> {
 public:
  using typename DomainBase<Batch>::Number;

  /// Like `MatrixFree::cell_loop`, but it adds to `dst`, and leaves constrained entries alone.
  template <class Kernel, class... Arguments>
  void face_loop(const Kernel& kernel, const Vector<Number>& src, Vector<Number>& dst,
                 const Arguments&... arguments) const {
    this->loop({/*adds=*/true}, kernel, src, dst, arguments...);
  }

  /// The number of colors on this rank, which may be zero.
  std::size_t n_colors() const { return this->domain()->colors.size(); }

  auto get_data(std::size_t color) const {
    static_assert(!detail::is_mixed<typename Batch::Element>,
                  "sumac: get the data of the faces of a field<i>()");
    return FaceData<typename Batch::Element>(this->domain(), color);
  }

 protected:
  explicit FaceDomainBase(detail::DomainPointer<Number> faces)
      : DomainBase<Batch>(std::move(faces)) {}
};

/// Some boundary faces of a `MatrixFree`, with their geometry on the device.
template <class Element>
class Boundary : public FaceDomainBase<Face<Element>> {
 public:
  /// The faces in any of `groups`, or the whole boundary if none is named.
  explicit Boundary(const MatrixFree<Element>& matrix_free, const BoundaryGroups& groups = {})
      : FaceDomainBase<Face<Element>>(detail::make_boundary_domain(
            *matrix_free.domain(), groups,
            /*reaches_into_cells=*/!detail::is_any_element<Element>)) {}
};

/// All faces between the cells of a `MatrixFree` that has a discontinuous field, periodic ones too.
/// Each belongs to one rank. They have points and full gradients if the update flags of the cells
/// say so, and share their `PointData` with each `interior_face_term` on those cells.
template <class Element>
class InteriorFaces : public FaceDomainBase<InteriorFace<Element>> {
  static_assert(detail::check_has_interior_faces<Element>());

 public:
  /// Collective.
  explicit InteriorFaces(const MatrixFree<Element>& matrix_free)
      : FaceDomainBase<InteriorFace<Element>>(detail::make_interior_domain(*matrix_free.domain())) {
  }
};

}  // namespace sumac
