#pragma once

// The face terms of the interior penalty method, as far as they know the element only at run time.

#include "sumac/operators/detail/stock_coefficient.h"
#include "sumac/space/dirichlet.h"

namespace sumac::detail {

/// Walls are the boundary faces on which some component is held: it has a weak Dirichlet condition.
struct Walls {
  /// Throws if a group or a component does not exist, or if a group has no faces to integrate over.
  Walls(const SpaceArrays& space, const Dirichlet& dirichlet);

  /// The walls' positions in `MeshArrays::boundary_faces`, in ascending order.
  std::vector<LocalIndex> positions;
  /// For each of all boundary faces, a flag for each component.
  std::vector<std::uint8_t> is_held;
};

/// The penalty on a cell of size one, where k is one. Throws unless the factor is positive.
double unit_penalty(int degree, double factor);

/// The factors of the face terms, for the kernels of one color.
template <class Number>
struct PenaltyWeights {
  /// k, and the penalty times k.
  struct AtPoint {
    Simd<Number> k;
    Simd<Number> penalty;
  };

  /// `inverse_size` is the mean of 1 / `cell_size` over the sides.
  SUMAC_FUNCTION AtPoint at(std::size_t batch, int n_points, std::size_t point,
                            Simd<Number> inverse_size) const {
    if (!stored) return {k, penalty * inverse_size};
    return {load_pack(stored + pack_offset(n_points, 2, batch, point, 0)),
            load_pack(stored + pack_offset(n_points, 2, batch, point, 1))};
  }

  /// On a wall, one if it holds the component, and else zero.
  SUMAC_FUNCTION Simd<Number> holds(std::size_t batch, int n_components, int component) const {
    return load_pack(is_held + batch * n_components + component);
  }

  /// `k` and `penalty` serve a uniform k. If k varies, `stored` has the `AtPoint` of each point.
  Number k;
  Number penalty;
  const Simd<Number>* stored;
  const Simd<Number>* is_held;
};

/// Collective. The interior faces at these positions, without the geometry that update flags add.
template <class Number>
DomainPointer<Number> make_penalty_domain(const Domain<Number>& cells,
                                          const std::vector<LocalIndex>& positions);

/// The `FacePair` of each lane of each batch in a color of faces. A wall has only the inner side.
template <class Number>
DeviceArray<FacePair> pairs_of_color(const Domain<Number>& faces, const Color<Number>& color);

/// Collective. Fills the `AtPoint` of each point of `faces`, from a k at the points of the cells.
/// Throws unless k is positive.
template <class Number>
void compute_penalty_weights(const PointData<Number>& k, double penalty,
                             const Domain<Number>& faces, const PackView<Number>& stored);

/// Adds the diagonal of the face terms of one color, none of whose cells has a constrained node.
template <class Number>
void add_penalty_diagonal(const Domain<Number>& faces, const Color<Number>& color,
                          const PenaltyWeights<Number>& weights, Vector<Number>& diagonal);

/// The base of a term on some interior faces or walls. A derived class adds only the kernel.
template <class Number>
class PenaltyFaces : public Term<Number> {
 public:
  // Both constructors are collective. `k` is bound to the cells, `penalty` is the `unit_penalty`,
  // and the positions ascend.

  /// A term on the interior faces at these positions in `FacePairs::pairs`.
  PenaltyFaces(const Domain<Number>& cells, StockCoefficient<Number> k, double penalty,
               const std::vector<LocalIndex>& positions);
  PenaltyFaces(const Domain<Number>& cells, StockCoefficient<Number> k, double penalty,
               const Walls& walls);

  void update() override;
  void follow_variables() override;
  bool add_own_diagonal(Vector<Number>& diagonal) const override;
  std::size_t bytes() const override { return bytes_of(stored_, is_held_); }

 protected:
  const DomainPointer<Number>& faces() const { return faces_; }
  PenaltyWeights<Number> weights(const Color<Number>& color) const;

 private:
  PenaltyFaces(DomainPointer<Number> faces, StockCoefficient<Number> k, double penalty);
  void read_coefficient();

  DomainPointer<Number> faces_;
  StockCoefficient<Number> k_;
  double penalty_;
  /// See `PenaltyWeights`. Both have the batches of all colors in a row.
  PackView<Number> stored_;
  DeviceArray<Simd<Number>> is_held_;
};

}  // namespace sumac::detail
