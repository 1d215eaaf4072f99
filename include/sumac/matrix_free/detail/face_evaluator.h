#pragma once

#include "sumac/matrix_free/detail/evaluator.h"
#include "sumac/matrix_free/detail/listed_side_access.h"
#include "sumac/matrix_free/detail/side_access.h"

namespace sumac::detail {

/// Takes nodal values from the face of a coarse cell to the nodes of the part of it that a finer
/// cell has, or does the transpose. `LineMatrix` would need points that are symmetric.
template <bool transposed, class Side>
SUMAC_FUNCTION void interpolate_to_subface(const Side& side, typename Side::Team::OwnLines& lines) {
  using Value = typename Side::Value;
  using Line = Tensor<Value, Side::Element::n_nodes_1d>;
  constexpr int P = Side::Element::n_nodes_1d;
  constexpr int face_dim = Side::Team::dim;

  // The table is for the lower half, and the upper one is its mirror image.
  const auto to_half = [&](Axis axis, const Line& line) {
    const int t = direction<face_dim>(axis);
    const auto is_upper =
        Value::generate([&](int lane) { return side.frame(lane).is_upper_half(t); }) != 0;
    const auto mirrored = [&](const Line& entries) {
      Line result;
      SUMAC_UNROLL
      for (int i = 0; i < P; ++i) result[i] = select(is_upper, entries[P - 1 - i], entries[i]);
      return result;
    };
    const Line in = mirrored(line);
    Line out{};
    SUMAC_UNROLL_ON_GPU
    for (int i = 0; i < P; ++i) {
      SUMAC_UNROLL_ON_GPU
      for (int j = 0; j < P; ++j)
        out[i] += in[j] * load_constant(side.data.to_lower_half.data() +
                                        (transposed ? j * P + i : i * P + j));
    }
    return mirrored(out);
  };

  const auto& team = side.team;
  team.template for_each_line<P, P>(
      [&](int a, int b) { lines.store(a, b, to_half(axis_c, lines.template load<P>(a, b))); });
  if constexpr (face_dim == 2) {
    const auto tile = team.tile(0, lines);
    team.publish(lines, tile);
    team.barrier();
    team.template for_each_line<P, P>([&](int u, int v) {
      tile.template store<axis_a>(u, v, to_half(axis_a, tile.template load<axis_a, P>(u, v)));
    });
    team.barrier();
    team.collect(tile, lines);
  }
}

/// One field on one side of a batch of faces, in the coordinates of the face. Its `gradients` are
/// the derivatives along the face, and its `slopes` those into the cell. Only slopes need the nodes
/// behind the face, so those are read when gradients are evaluated, and not before.
template <class Side>
class FaceEvaluator : public Evaluator<Side, true> {
  using Base = Evaluator<Side, true>;
  using Element = typename Side::Element;
  using Number = typename Element::Number;
  using Team = typename Side::Team;
  static constexpr int n_components = Element::n_components;
  using Access = std::conditional_t<Element::is_discontinuous && Side::n_sides == 2,
                                    SideAccess<Side>, ListedSideAccess<Side>>;

 public:
  using Base::Base;
  using Base::batch;
  using Base::values;

  SUMAC_FUNCTION void gather(const Source<Number>& src, bool plain = false) {
    src_ = src;
    src_.plain = plain || src.plain;
    Access(batch(), src_.map).gather(src_, values);
  }

  template <bool with_values, bool with_gradients>
  SUMAC_FUNCTION void evaluate() {
    if constexpr (with_gradients) Access(batch(), src_.map).gather_slopes(src_, values, slopes);
    interpolate_if_hanging<false, with_gradients>();
    Base::template evaluate<with_values, with_gradients>();
    if constexpr (with_gradients) Base::template evaluate<true, false>(slopes);
  }

  template <bool with_values, bool with_gradients>
  SUMAC_FUNCTION void integrate() {
    Base::template integrate<with_values, with_gradients>();
    if constexpr (with_gradients) Base::template integrate<true, false>(slopes);
    interpolate_if_hanging<true, with_gradients>();
    has_tested_slopes_ = with_gradients;
  }

  SUMAC_FUNCTION void scatter_add(const Target<Number>& dst) const {
    const Access access(batch(), dst.map);
    if (has_tested_slopes_)
      access.scatter_add(values, slopes, dst);
    else
      access.scatter_add(values, nullptr, dst);
  }

  typename Team::OwnLines slopes[n_components];

 private:
  template <bool transposed, bool with_slopes>
  SUMAC_FUNCTION void interpolate_if_hanging() {
    if constexpr (Side::side == 1) {
      if (batch().data.to_lower_half.data() == nullptr) return;
      SUMAC_UNROLL_ON_GPU
      for (int c = 0; c < n_components; ++c) {
        interpolate_to_subface<transposed>(batch(), values[c]);
        if constexpr (with_slopes) interpolate_to_subface<transposed>(batch(), slopes[c]);
      }
    }
  }

  Source<Number> src_ = {};
  /// Whether `integrate` has tested gradients. Like the order of the calls, this is known at
  /// compile time in any usual kernel.
  bool has_tested_slopes_ = false;
};

}  // namespace sumac::detail
