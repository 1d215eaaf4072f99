#pragma once

// The kernels that apply a stored tangent. They know nothing of the law, so each is compiled once
// for an element.

#include "sumac/physics/detail/residual_term.h"
#include "sumac/physics/detail/tangent.h"

namespace sumac::detail {

/// The stored tangent at one point.
template <class Number>
struct PointTangent {
  using Stored = StoredTangent<Number>;

  const Stored& stored;
  std::size_t batch;
  std::size_t point;

  SUMAC_FUNCTION Simd<Number> operator()(typename Stored::Part part, int entry = 0) const {
    return stored.parts[part](batch, point, entry);
  }

  /// y += M x, where M is a part that is stored whole, or as its upper triangle.
  template <bool is_symmetric = false, class X, class Y>
  SUMAC_FUNCTION void add_product(typename Stored::Part part, const X& x, Y& y) const {
    constexpr int n = n_numbers<X>;
    SUMAC_UNROLL
    for (int i = 0; i < n_numbers<Y>; ++i) {
      SUMAC_UNROLL
      for (int j = 0; j < n; ++j) {
        if (is_symmetric && j < i) continue;
        const auto entry = (*this)(part, i * n + j - (is_symmetric ? i * (i + 1) / 2 : 0));
        flat(i, y) += entry * flat(j, x);
        if constexpr (is_symmetric)
          if (j > i) flat(j, y) += entry * flat(i, x);
      }
    }
  }

  template <class U>
  SUMAC_FUNCTION U reaction_times(const U& u) const {
    if (n_numbers<U> == 1 || stored.has_scalar_reaction) return (*this)(Stored::reaction)*u;
    U result{};
    add_product(Stored::reaction, u, result);
    return result;
  }

  template <class Gradient>
  SUMAC_FUNCTION Gradient diffusion_times(const Gradient& gradient) const {
    if (stored.diffusion == Diffusion::scalar) return (*this)(Stored::a)*gradient;
    Gradient result{};
    if (stored.diffusion == Diffusion::symmetric)
      add_product<true>(Stored::matrix, gradient, result);
    else
      add_product(Stored::matrix, gradient, result);
    return result;
  }
};

template <class Number>
struct FaceTangentKernel {
  StoredTangent<Number> stored;

  template <class Face>
  SUMAC_FUNCTION void operator()(const Face& face, Source<Number> src, Target<Number> dst) const {
    const std::size_t batch = face.data.first_batch + face.batch;
    FEFaceEvaluation phi(face);
    phi.read_dof_values(src);
    phi.evaluate(values);
    face.for_each_q_point([&](auto q) {
      const PointTangent<Number> tangent{stored, batch, q.index};
      phi.submit_value(tangent.reaction_times(phi.get_value(q)), q);
    });
    phi.integrate(values);
    phi.distribute_local_to_global(dst);
  }
};

/// Applies any tangent on cells but those of small and finite strain. The most common structure has
/// a loop without branches.
template <class Number>
struct CellTangentKernel {
  using Stored = StoredTangent<Number>;
  Stored stored;

  template <class Cell>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source<Number> src, Target<Number> dst) const {
    const std::size_t batch = cell.data.first_batch + cell.batch;
    const bool has_advection = stored.parts[Stored::advection].values != nullptr;
    const bool has_transport = stored.parts[Stored::transport].values != nullptr;
    stored.prefetch(cell, batch);
    FEEvaluation phi(cell);
    phi.read_dof_values(src);
    phi.evaluate(values | gradients);
    if (stored.diffusion == Diffusion::scalar && stored.has_scalar_reaction && !has_advection &&
        !has_transport)
      cell.for_each_q_point([&](auto q) {
        const PointTangent<Number> tangent{stored, batch, q.index};
        phi.submit_gradient(tangent(Stored::a) * phi.get_gradient(q), q);
        phi.submit_value(tangent(Stored::reaction) * phi.get_value(q), q);
      });
    else
      cell.for_each_q_point([&](auto q) {
        const PointTangent<Number> tangent{stored, batch, q.index};
        const auto u = phi.get_value(q);
        const auto gradient = phi.get_gradient(q);
        auto sink = tangent.reaction_times(u);
        auto flux = tangent.diffusion_times(gradient);
        if (has_advection) tangent.add_product(Stored::advection, gradient, sink);
        if (has_transport) tangent.add_product(Stored::transport, u, flux);
        phi.submit_gradient(flux, q);
        phi.submit_value(sink, q);
      });
    phi.integrate(values | gradients);
    phi.distribute_local_to_global(dst);
  }
};

/// Applies a tangent of small or finite strain, which has only the diffusion block.
template <class Number>
struct StrainTangentKernel {
  using Stored = StoredTangent<Number>;
  Stored stored;

  template <class Cell>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source<Number> src, Target<Number> dst) const {
    constexpr int dim = Cell::dim;
    const std::size_t batch = cell.data.first_batch + cell.batch;
    stored.prefetch(cell, batch);
    FEEvaluation phi(cell);
    phi.read_dof_values(src);
    phi.evaluate(gradients);
    if (stored.diffusion == Diffusion::small_strain)
      cell.for_each_q_point([&](auto q) {
        const PointTangent<Number> tangent{stored, batch, q.index};
        const auto H = phi.get_gradient(q);
        auto stress = tangent(Stored::a) * H + tangent(Stored::c) * transpose(H);
        const auto pressure = tangent(Stored::b) * trace(H);
        for (int d = 0; d < dim; ++d) stress[d][d] += pressure;
        phi.submit_gradient(stress, q);
      });
    else
      cell.for_each_q_point([&](auto q) {
        const PointTangent<Number> tangent{stored, batch, q.index};
        const auto H = phi.get_gradient(q);
        Matrix<Simd<Number>, dim> G;
        SUMAC_UNROLL
        for (int i = 0; i < dim * dim; ++i) flat(i, G) = tangent(Stored::matrix, i);
        const auto GHt = G * transpose(H);
        auto factor = tangent(Stored::c) * GHt;
        const auto pressure = tangent(Stored::b) * trace(GHt);
        for (int d = 0; d < dim; ++d) factor[d][d] += pressure;
        phi.submit_gradient(tangent(Stored::a) * H + factor * G, q);
      });
    phi.integrate(gradients);
    phi.distribute_local_to_global(dst);
  }
};

/// Adds a stored tangent times `src` to `dst`, with the kernel that suits its structure.
template <class Batch, class Number>
void apply_tangent(const StoredTangent<Number>& stored, const Color<Number>& color,
                   BatchRange batches, const Source<Number>& src, const Target<Number>& dst) {
  if (stored.is_zero) return zero_fresh<Batch>(color, batches, dst);
  if constexpr (Batch::kind == EntityKind::cell && Batch::n_components == Batch::dim)
    if (stored.diffusion == Diffusion::small_strain || stored.diffusion == Diffusion::finite_strain)
      return launch_kernel<Batch>(color, batches, StrainTangentKernel<Number>{stored}, src, dst);
  using Kernel = std::conditional_t<Batch::kind == EntityKind::cell, CellTangentKernel<Number>,
                                    FaceTangentKernel<Number>>;
  launch_kernel<Batch>(color, batches, Kernel{stored}, src, dst);
}

#define SUMAC_TANGENT_KERNELS(Number, ...)                                         \
  template void apply_tangent<Cell<__VA_ARGS__>>(const StoredTangent<Number>&,     \
                                                 const Color<Number>&, BatchRange, \
                                                 const Source<Number>&, const Target<Number>&);
SUMAC_FOR_COMMON_ELEMENTS(2, extern SUMAC_TANGENT_KERNELS)
SUMAC_FOR_COMMON_ELEMENTS(3, extern SUMAC_TANGENT_KERNELS)

}  // namespace sumac::detail
