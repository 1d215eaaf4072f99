#pragma once

#include "sumac/operators/detail/penalty_faces.h"

namespace sumac::detail {

/// The terms of the interior penalty method on interior faces of any kind.
template <class Element>
struct PenaltyFaceKernel {
  using Number = typename Element::Number;
  using Value = Simd<Number>;
  using Batch = InteriorFace<Element>;
  using OwnLines = typename Batch::Team::OwnLines;
  static constexpr int dim = Element::dim;
  static constexpr int n_components = Element::n_components;
  static constexpr int n_points = Batch::Team::n_points;

  /// What one side has on the face. See `SideAccess`.
  struct Trace {
    OwnLines values[n_components];
    OwnLines slopes[n_components];
  };

  PenaltyWeights<Number> weights;

  SUMAC_FUNCTION void operator()(const Batch& face, const Source<Number>& src,
                                 const Target<Number>& dst) const {
    Trace inner;
    Trace outer;
    read(face.inner(), src, inner);
    read(face.outer(), src, outer);
    follow_subface<false>(face, outer);
    SUMAC_UNROLL_ON_GPU
    for (int c = 0; c < n_components; ++c) {
      if (face.data.cell_class == CellClass::cartesian)
        couple_cartesian(face, inner, outer, c);
      else
        couple(face, inner, outer, c);
    }
    follow_subface<true>(face, outer);
    add(face.inner(), inner, dst);
    add(face.outer(), outer, dst);
  }

  template <class Side>
  static SUMAC_FUNCTION void read(const Side& side, const Source<Number>& src, Trace& trace) {
    const SideAccess<Side> access(side, src.map);
    access.gather(src, trace.values);
    access.gather_slopes(src, trace.values, trace.slopes);
  }

  template <class Side>
  static SUMAC_FUNCTION void add(const Side& side, const Trace& trace, const Target<Number>& dst) {
    SideAccess<Side>(side, dst.map).scatter_add(trace.values, trace.slopes, dst);
  }

  template <bool transposed>
  static SUMAC_FUNCTION void follow_subface(const Batch& face, Trace& outer) {
    if (face.data.to_lower_half.data() == nullptr) return;
    SUMAC_UNROLL_ON_GPU
    for (int c = 0; c < n_components; ++c) {
      interpolate_to_subface<transposed>(face.outer(), outer.values[c]);
      interpolate_to_subface<transposed>(face.outer(), outer.slopes[c]);
    }
  }

  /// Replaces one component of both traces by its integrals.
  SUMAC_FUNCTION void couple(const Batch& face, Trace& inner, Trace& outer, int c) const {
    const auto& team = face.team;
    const auto& basis = face.data.basis;
    OwnLines inner_along[dim - 1];
    OwnLines outer_along[dim - 1];
    evaluate<true>(team, basis, inner.values[c], inner_along);
    evaluate<false>(team, basis, inner.slopes[c], inner_along);
    evaluate<true>(team, basis, outer.values[c], outer_along);
    evaluate<false>(team, basis, outer.slopes[c], outer_along);

    face.for_each_q_point([&](const auto& q) {
      const auto from_inner = face.inner().normal_slopes(q);
      const auto from_outer = face.outer().normal_slopes(q);
      const auto [k, penalty] = weights.at(face.batch, n_points, q.index,
                                           0.5 * (from_outer[dim - 1] - from_inner[dim - 1]));
      const Value JxW = q.mapping.JxW();
      const Value mean_weight = -0.5 * k * JxW;
      const Value jump = inner.values[c].entries[q.own] - outer.values[c].entries[q.own];

      // Each derivative adds to the sum of the normal ones, and is replaced by what tests it.
      Value sum = 0;
      const Value tested = mean_weight * jump;
      const auto exchange = [&](Value factor, OwnLines& derivative) {
        sum += factor * derivative.entries[q.own];
        derivative.entries[q.own] = factor * tested;
      };
      exchange(from_inner[dim - 1], inner.slopes[c]);
      exchange(from_outer[dim - 1], outer.slopes[c]);
      SUMAC_UNROLL
      for (int t = 0; t < dim - 1; ++t) {
        exchange(from_inner[t], inner_along[t]);
        exchange(from_outer[t], outer_along[t]);
      }
      const Value flux = penalty * JxW * jump + mean_weight * sum;
      inner.values[c].entries[q.own] = flux;
      outer.values[c].entries[q.own] = -flux;
    });

    integrate<true, true>(team, basis, inner.values[c], inner_along);
    integrate<true, false>(team, basis, inner.slopes[c], inner_along);
    integrate<true, true>(team, basis, outer.values[c], outer_along);
    integrate<true, false>(team, basis, outer.slopes[c], outer_along);
    team.flops += 4 * (flops(true) + flops(false)) + n_points * (6 * dim + 10);
  }

  /// Like `couple`, between Cartesian cells. There a normal derivative is a constant times the
  /// slope, so the sides can be combined at the nodes, and only the jump and the mean go to the
  /// points.
  SUMAC_FUNCTION void couple_cartesian(const Batch& face, Trace& inner, Trace& outer, int c) const {
    constexpr int P = Element::n_nodes_1d;
    const auto& team = face.team;
    const auto& basis = face.data.basis;
    const Value* factors = face.data.normal_slopes.data() + face.batch * 2 * dim;
    const Value from_inner = 0.5 * load_pack(factors + dim - 1);
    const Value from_outer = 0.5 * load_pack(factors + 2 * dim - 1);
    OwnLines& jump = inner.values[c];
    OwnLines& mean = inner.slopes[c];
    team.template for_each_line<P, P>([&](int a, int b) {
      jump.store(a, b, jump.template load<P>(a, b) - outer.values[c].template load<P>(a, b));
      mean.store(a, b,
                 from_inner * mean.template load<P>(a, b) +
                     from_outer * outer.slopes[c].template load<P>(a, b));
    });
    evaluate<false>(team, basis, jump, &jump);
    evaluate<false>(team, basis, mean, &mean);

    face.for_each_q_point([&](const auto& q) {
      const auto [k, penalty] = weights.at(face.batch, n_points, q.index, from_outer - from_inner);
      const Value JxW = q.mapping.JxW();
      const Value at_point = jump.entries[q.own];
      jump.entries[q.own] = (penalty * at_point - k * mean.entries[q.own]) * JxW;
      mean.entries[q.own] = -k * JxW * at_point;
    });

    integrate<true, false>(team, basis, jump, &jump);
    integrate<true, false>(team, basis, mean, &mean);
    team.template for_each_line<P, P>([&](int a, int b) {
      outer.values[c].store(a, b, -jump.template load<P>(a, b));
      outer.slopes[c].store(a, b, from_outer * mean.template load<P>(a, b));
      mean.store(a, b, from_inner * mean.template load<P>(a, b));
    });
    team.flops += 4 * flops(false) + n_points * 12;
  }

  static constexpr SUMAC_FUNCTION int flops(bool with_gradient) {
    return sweep_flops<dim - 1, HypercubeBasis<Element>>(with_gradient);
  }
};

/// Nitsche's terms on walls.
template <class Number>
struct PenaltyWallKernel {
  PenaltyWeights<Number> weights;

  template <class Batch>
  SUMAC_FUNCTION void operator()(const Batch& face, const Source<Number>& src,
                                 const Target<Number>& dst) const {
    FEFaceEvaluation u(face);
    u.read_dof_values(src);
    u.evaluate(values | gradients);
    face.for_each_q_point(
        [&](const auto& q) { submit(face, u, q, u.get_value(q), u.get_normal_derivative(q)); });
    u.integrate(values | gradients);
    u.distribute_local_to_global(dst);
  }

  template <class Batch, class Evaluation, class QPoint, class U>
  SUMAC_FUNCTION void submit(const Batch& face, Evaluation& u, const QPoint& q, U jump,
                             U derivative) const {
    constexpr int n = Batch::n_components;
    const auto [k, penalty] = weights.at(face.batch, Batch::Team::n_points, q.index,
                                         -face.normal_slopes(q)[Batch::dim - 1]);
    for (int c = 0; c < n; ++c) {
      const Simd<Number> is_held = weights.holds(face.batch, n, c);
      component<n>(c, jump) *= is_held;
      component<n>(c, derivative) *= is_held;
    }
    u.submit_value(penalty * jump - k * derivative, q);
    u.submit_normal_derivative(-k * jump, q);
  }
};

/// `Batch` is an `InteriorFace` or a `Face`, and `Kernel` is then `PenaltyFaceKernel` or
/// `PenaltyWallKernel`.
template <class Batch, class Kernel, class Number = typename Batch::Element::Number>
class PenaltyKernelTerm final : public PenaltyFaces<Number> {
 public:
  using PenaltyFaces<Number>::PenaltyFaces;

  void run(std::size_t index, BatchRange batches, const Source<Number>& src,
           const Target<Number>& dst) const override {
    const auto& color = this->domain().colors[index];
    launch_kernel<Batch>(color, batches, Kernel{this->weights(color)}, src, dst);
  }
};

template <class Element>
using PenaltyFaceTerm = PenaltyKernelTerm<InteriorFace<Element>, PenaltyFaceKernel<Element>>;

template <class Element>
using PenaltyWallTerm =
    PenaltyKernelTerm<Face<Element>, PenaltyWallKernel<typename Element::Number>>;

}  // namespace sumac::detail
