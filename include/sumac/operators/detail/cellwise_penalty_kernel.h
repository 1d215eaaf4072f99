#pragma once

#include "sumac/operators/detail/neighbor_access.h"
#include "sumac/operators/detail/symmetric_matrix.h"

namespace sumac::detail {

/// The interior penalty operator with a uniform k, on a cell that is not Cartesian and on its
/// regular faces. The cell extrapolates its own traces from its points, and tests the face terms
/// there too. So the faces reuse the sweeps between the cell's nodes and its points.
template <class Element>
class CellwisePenaltyKernel {
  using Number = typename Element::Number;
  using Value = Simd<Number>;
  static constexpr int dim = Element::dim;
  static constexpr int P = Element::n_nodes_1d;
  static constexpr int Q = Element::n_points_1d;
  static constexpr int n_face_points = power(Q, dim - 1);
  static constexpr int n_weights = FaceWeightLayout{dim, Q}.size();

  /// The quantities that the scratch holds at the points of each face, one plane for each.
  enum Plane { own_value, neighbor_value, neighbor_derivative, own_derivative, n_planes };
  /// Two planes are overwritten by what the cell's value and its outward derivative are tested
  /// with.
  static constexpr Plane value_flux = neighbor_derivative;
  static constexpr Plane derivative_flux = own_derivative;

 public:
  using Batch = Cell<Element>;
  static constexpr int n_tiles = dim;
  static constexpr int scratch_per_cell = 2 * dim * n_planes * n_face_points;
  static constexpr double flops_per_point =
      Element::n_components *
      (2.0 * sweep_flops<dim, HypercubeBasis<Element>>(true) / Element::n_points +
       dim * (2 * dim - 1) + 2.0 * dim * (2 * P + 7 * dim + line_flops(4, Q)) / Q +
       2.0 * dim * (dim - 1) * (2 * line_flops(Q, P) + 3 * line_flops(Q, Q)) / (Q * Q));

  explicit CellwisePenaltyKernel(const Rule& rule)
      : ends_(line_ends(rule.points)), outward_(outward_weights<Number, P>()) {}

  /// Curved cells need their `metric`, as a `CurvedHelmholtzKernel` has it.
  SUMAC_FUNCTION void operator()(const Batch& cell, const Number* src, Number* dst,
                                 const PenaltyLaunch<Number>& launch, const Value* metric) const {
    if constexpr (on_gpu)
      cell.team.prefetch(launch.faces.weights + cell.batch * n_weights, n_weights);
    SUMAC_NO_UNROLL
    for (int c = 0; c < Element::n_components; ++c) apply(cell, src + c, dst + c, launch, metric);
  }

 private:
  using Access = NeighborAccess<Batch>;
  using Line = Tensor<Value, Q>;
  using OwnLines = typename Batch::Team::OwnLines;
  using Layout = FaceWeightLayout;

  /// A CPU prefetches the next batch's weights bit by bit, where it has most to compute: half of
  /// them at the points of the cell, and the rest along the lines of its faces.
  struct Lookahead {
    static constexpr int n_lines = n_weights * sizeof(Value) / cache_line_bytes;
    static constexpr int per_point = (n_lines / 2 + Element::n_points / 2) / Element::n_points;
    static constexpr int per_face_line =
        1 + (n_lines - per_point * Element::n_points) / (dim == 3 ? 12 * Q : 4);

    std::uintptr_t address;

    SUMAC_FUNCTION void fetch([[maybe_unused]] int count) {
      if constexpr (!on_gpu) {
        SUMAC_UNROLL
        for (int i = 0; i < count; ++i, address += cache_line_bytes) prefetch_line(address);
      }
    }
  };

  SUMAC_FUNCTION void apply(const Batch& cell, const Number* src, Number* dst,
                            const PenaltyLaunch<Number>& launch, const Value* metric) const {
    const auto& team = cell.team;
    const Access access(cell, launch.faces.first_nodes);
    OwnLines values;
    OwnLines gradient[dim];
    const auto tile = team.tile(0, values);

    access.gather(src, values);
    read_neighbors<axis_c>(cell, access, src);
    if constexpr (dim == 3) read_neighbors<axis_b>(cell, access, src);
    read_neighbors<axis_a>(cell, access, src);
    evaluate<true>(team, cell.data.basis, values, gradient);
    Lookahead ahead{address_of(launch.faces.weights + (cell.batch + 1) * n_weights)};
    apply_metric(cell, launch.k, metric, gradient, ahead);

    // `evaluate` has left the values at the points in the tile.
    extrapolate<axis_c>(cell, tile, access.next(src, 1));
    if constexpr (dim == 3) extrapolate<axis_b>(cell, tile, access.next(src, 5));
    extrapolate<axis_a>(cell, tile, access.next(src, 3));
    if constexpr (dim == 3) interpolate_along_j(cell);
    team.barrier();
    couple_along_i(cell, launch, ahead);
    if constexpr (dim == 3) couple_along_j(cell, launch, ahead);

    test_ends<axis_a>(cell, tile, access.next(dst, Access::itself));
    team.barrier();
    if constexpr (dim == 3) {
      test_ends<axis_b>(cell, tile, {});
      team.barrier();
    }
    test_ends<axis_c>(cell, tile, access.next(src, Access::itself));
    team.collect(tile, values);
    integrate<true, true>(team, cell.data.basis, values, gradient);
    access.scatter(dst, launch.overwrites,
                   [&](int u, int v) { return values.template load<P>(u, v); });
  }

  static SUMAC_FUNCTION void apply_metric(const Batch& cell, Number k, const Value* metric,
                                          OwnLines* gradient, Lookahead& ahead) {
    const auto at_points = [&](const auto& geometry, const auto& flux_of) {
      cell.for_each_point_of(geometry, [&](const auto& q) {
        ahead.fetch(Lookahead::per_point);
        Tensor<Value, dim> at_point;
        for (int d = 0; d < dim; ++d) at_point[d] = gradient[d].entries[q.own];
        const Tensor<Value, dim> flux = flux_of(q, at_point);
        for (int d = 0; d < dim; ++d) gradient[d].entries[q.own] = flux[d];
      });
    };
    const auto& data = cell.data;
    if (data.cell_class == CellClass::multilinear)
      at_points(Geometry<Element, CellClass::multilinear>(data, cell.batch),
                [&](const auto& q, const auto& g) {
                  const auto& map = q.mapping;
                  return map.adjugate * ((k * map.weight / map.determinant) * (g * map.adjugate));
                });
    else if (data.cell_class == CellClass::affine)
      at_points(Geometry<Element, CellClass::affine>(data, cell.batch),
                [&](const auto& q, const auto& g) {
                  return q.mapping.to_reference(k * q.mapping.to_real(g));
                });
    else
      at_points(Geometry<Element, CellClass::curved>(data, cell.batch), [&](const auto& q,
                                                                            const auto& g) {
        constexpr int n = n_symmetric(dim);
        Tensor<Value, n> entries;
        for (int e = 0; e < n; ++e)
          entries[e] =
              load_pack(metric + pack_offset(Element::n_points, n, cell.batch, q.index, e));
        return symmetric_times(entries, g);
      });
  }

  /// Point (i, j) of a face is entry i + Q j of its planes.
  static SUMAC_FUNCTION Value* plane(const Batch& cell, int face, Plane which) {
    return cell.own_scratch.begin + (face * n_planes + which) * n_face_points;
  }

  /// The entry at the end of line (u, v) of a tile, on the lower side or the upper one.
  template <Axis axis>
  static SUMAC_FUNCTION Value& at_end(const Batch& cell, int side, Plane which, int u, int v) {
    constexpr bool is_u_first = dim == 2 || direction<dim>(axis == axis_c ? axis_a : axis_c) <
                                                direction<dim>(axis == axis_b ? axis_a : axis_b);
    return plane(cell, 2 * direction<dim>(axis) + side, which)[is_u_first ? u + Q * v : v + Q * u];
  }

  template <int length, int stride>
  static SUMAC_FUNCTION Tensor<Value, length> load(const Value* first) {
    Tensor<Value, length> line;
    SUMAC_UNROLL
    for (int i = 0; i < length; ++i) line[i] = first[i * stride];
    return line;
  }

  template <int stride>
  static SUMAC_FUNCTION void store(Value* first, const Line& line) {
    SUMAC_UNROLL
    for (int i = 0; i < Q; ++i) first[i * stride] = line[i];
  }

  /// Shares out n lines of each face among the threads, and calls `visit(face, line)`.
  template <int n, class Visit>
  static SUMAC_FUNCTION void for_each_face_line(const Batch& cell, const Visit& visit) {
    if constexpr (on_gpu) {
      SUMAC_NO_UNROLL
      for (unsigned i = cell.team.thread(); i < 2 * dim * n; i += Batch::Team::n_threads)
        visit(i / n, i % n);
    } else {
      SUMAC_NO_UNROLL
      for (int face = 0; face < 2 * dim; ++face) {
        SUMAC_NO_UNROLL
        for (int line = 0; line < n; ++line) visit(face, line);
      }
    }
  }

  template <Axis axis>
  SUMAC_FUNCTION void read_neighbors(const Batch& cell, const Access& access,
                                     const Number* src) const {
    access.template read_traces<axis>(
        src, outward_, [&](int side, int u, int v, Value value, Value derivative) {
          at_end<axis>(cell, side, neighbor_value, u, v) = value;
          at_end<axis>(cell, side, neighbor_derivative, u, v) = derivative;
        });
  }

  template <Axis axis, class Tile>
  SUMAC_FUNCTION void extrapolate(const Batch& cell, const Tile& tile,
                                  const typename Access::template Cells<const Number>& next) const {
    cell.team.template for_each_line<Q, Q>([&](int u, int v) {
      Access::fetch(next, u, v);
      const auto ends = ends_ * tile.template load<axis, Q>(u, v);
      at_end<axis>(cell, 0, own_derivative, u, v) = ends[0];
      at_end<axis>(cell, 0, own_value, u, v) = ends[1];
      at_end<axis>(cell, 1, own_value, u, v) = ends[2];
      at_end<axis>(cell, 1, own_derivative, u, v) = ends[3];
    });
  }

  /// The transpose of `extrapolate`. Axis a overwrites the tile, and the others add to it.
  template <Axis axis, class Tile>
  SUMAC_FUNCTION void test_ends(const Batch& cell, const Tile& tile,
                                const typename Access::template Cells<const Number>& next) const {
    cell.team.template for_each_line<Q, Q>([&](int u, int v) {
      if (axis != axis_b) Access::fetch(next, u, v);
      Line line = ends_.transposed_times(
          {at_end<axis>(cell, 0, derivative_flux, u, v), at_end<axis>(cell, 0, value_flux, u, v),
           at_end<axis>(cell, 1, value_flux, u, v), at_end<axis>(cell, 1, derivative_flux, u, v)});
      if constexpr (axis != axis_a) line += tile.template load<axis, Q>(u, v);
      tile.template store<axis>(u, v, line);
    });
  }

  static SUMAC_FUNCTION void interpolate_along_j(const Batch& cell) {
    for_each_face_line<P>(cell, [&](int face, int i) {
      Value* values = plane(cell, face, neighbor_value) + i;
      Value* derivatives = values + (neighbor_derivative - neighbor_value) * n_face_points;
      store<Q>(values, cell.data.basis.values * load<P, Q>(values));
      store<Q>(derivatives, cell.data.basis.values * load<P, Q>(derivatives));
    });
  }

  /// Interpolates the neighbors' traces to the points along i, and computes all terms but those
  /// with a derivative along j. The neighbor's value is then zero wherever there is none.
  static SUMAC_FUNCTION void couple_along_i(const Batch& cell, const PenaltyLaunch<Number>& launch,
                                            Lookahead& ahead) {
    const auto& basis = cell.data.basis;
    for_each_face_line<Layout{dim, Q}.lines_per_face()>(cell, [&](int face, int j) {
      ahead.fetch(Lookahead::per_face_line);
      const Value* weights = launch.faces.weights + Layout{dim, Q}(cell.batch, face, 0, j, 0);
      const auto weight = [&](int i, int which) {
        return load_pack(weights + Layout{dim, Q}(0, 0, i, 0, which));
      };
      Value* first = plane(cell, face, own_value) + Q * j;
      const auto line_of = [&](Plane which) { return first + which * n_face_points; };
      const Value has_neighbor = select(weight(0, Layout::neighbor) > 0, 1, 0);
      const Line neighbor = basis.values * (has_neighbor * load<P, 1>(line_of(neighbor_value)));
      const Line own = load<Q, 1>(line_of(own_value));
      if constexpr (dim == 3) store<1>(line_of(neighbor_value), neighbor);

      Line flux = along_face(basis, own, neighbor, weight, Layout::own_i);
      const Line across = basis.values * load<P, 1>(line_of(neighbor_derivative));
      SUMAC_UNROLL
      for (int i = 0; i < Q; ++i) {
        const Value own_weight = weight(i, Layout::own);
        const Value neighbor_weight = weight(i, Layout::neighbor);
        const Value jump = own[i] - neighbor[i];
        Value& derivative = line_of(own_derivative)[i];
        flux[i] = launch.k * (launch.penalty * (own_weight + neighbor_weight) * jump -
                              own_weight * derivative + neighbor_weight * across[i] - flux[i]);
        derivative = -launch.k * own_weight * jump;
      }
      store<1>(line_of(value_flux), flux);
    });
    cell.team.barrier();
  }

  static SUMAC_FUNCTION void couple_along_j(const Batch& cell, const PenaltyLaunch<Number>& launch,
                                            Lookahead& ahead) {
    for_each_face_line<Q>(cell, [&](int face, int i) {
      ahead.fetch(Lookahead::per_face_line);
      const Value* weights = launch.faces.weights + Layout{dim, Q}(cell.batch, face, 0, i, 0);
      const auto weight = [&](int j, int which) {
        return load_pack(weights + Layout{dim, Q}(0, 0, 0, j, which));
      };
      Value* first = plane(cell, face, own_value) + i;
      const auto line_of = [&](Plane which) { return first + which * n_face_points; };
      const Line flux = along_face(cell.data.basis, load<Q, Q>(line_of(own_value)),
                                   load<Q, Q>(line_of(neighbor_value)), weight, Layout::own_j);
      store<Q>(line_of(value_flux), load<Q, Q>(line_of(value_flux)) - Value(launch.k) * flux);
    });
    cell.team.barrier();
  }

  /// The parts of <{du/dn}, v> + <[u], {dv/dn}> that have a derivative along a line of a face.
  template <class Weight>
  static SUMAC_FUNCTION Line along_face(const HypercubeBasis<Element>& basis, const Line& own,
                                        const Line& neighbor, const Weight& weight,
                                        int own_weight) {
    Line jump;
    SUMAC_UNROLL
    for (int i = 0; i < Q; ++i) jump[i] = weight(i, own_weight) * (own[i] - neighbor[i]);
    Line sum = basis.derivatives.transposed_times(jump);
    const Line own_slope = basis.derivatives * own;
    SUMAC_UNROLL
    for (int i = 0; i < Q; ++i) sum[i] += weight(i, own_weight) * own_slope[i];
    const Line neighbor_slope = basis.derivatives * neighbor;
    SUMAC_UNROLL
    for (int i = 0; i < Q; ++i) sum[i] += weight(i, own_weight + 1) * neighbor_slope[i];
    return sum;
  }

  LineMatrix<Value, 4, Q> ends_;
  Tensor<Value, P> outward_;
};

}  // namespace sumac::detail
