#pragma once

#include "sumac/matrix_free/data.h"
#include "sumac/matrix_free/detail/contiguous_access.h"
#include "sumac/matrix_free/detail/dense_products.h"
#include "sumac/matrix_free/detail/flops.h"
#include "sumac/matrix_free/detail/sum_factorization.h"

namespace sumac::detail {

/// One field on a batch of cells or faces, in reference coordinates.
template <class Batch, bool has_gradients>
class Evaluator {
  using Element = typename Batch::Element;
  using Number = typename Element::Number;
  using Team = typename Batch::Team;
  using Value = typename Batch::Value;
  static constexpr int dim = Team::dim;
  static constexpr int n_components = Element::n_components;
  using Access = NodeAccess<Team, Element>;
  template <bool with_values, bool with_gradients>
  using Products = DenseProducts<Team, n_simplex_nodes(dim, Element::degree), n_components,
                                 with_values, with_gradients>;

 public:
  SUMAC_FUNCTION explicit Evaluator(const Batch& batch) : batch_(batch) {}

  SUMAC_FUNCTION void gather(const Source<Number>& src, bool plain = false) {
    Access(batch_.team, src.map, batch_.batch).gather(src.values, plain || src.plain, values);
  }

  SUMAC_FUNCTION void scatter_add(const Target<Number>& dst) const {
    Access(batch_.team, dst.map, batch_.batch).scatter_add(values, batch_.n_lanes, dst.values);
  }

  /// Only a simplex saves work without the values, which the sweeps need for the gradients.
  template <bool with_values, bool with_gradients>
  SUMAC_FUNCTION void evaluate() {
    evaluate<with_values, with_gradients>(values);
  }

  template <bool with_values, bool with_gradients>
  SUMAC_FUNCTION void integrate() {
    integrate<with_values, with_gradients>(values);
  }

  // These overloads work on `lines` in place of `values`.
  template <bool with_values, bool with_gradients>
  SUMAC_FUNCTION void evaluate(typename Team::OwnLines* lines) {
    batch_.team.flops += flops<with_values, with_gradients>();
    if constexpr (is_simplex<Element>) {
      Products<with_values, with_gradients>::evaluate(batch_.team, batch_.data.basis, lines,
                                                      gradients);
    } else {
      SUMAC_UNROLL_ON_GPU
      for (int c = 0; c < n_components; ++c)
        detail::evaluate<with_gradients>(batch_.team, batch_.data.basis, lines[c], gradients[c]);
    }
  }

  template <bool with_values, bool with_gradients>
  SUMAC_FUNCTION void integrate(typename Team::OwnLines* lines) {
    batch_.team.flops += flops<with_values, with_gradients>();
    if constexpr (is_simplex<Element>) {
      Products<with_values, with_gradients>::integrate(batch_.team, batch_.data.basis, lines,
                                                       gradients);
    } else {
      SUMAC_UNROLL_ON_GPU
      for (int c = 0; c < n_components; ++c)
        detail::integrate<with_values, with_gradients>(batch_.team, batch_.data.basis, lines[c],
                                                       gradients[c]);
    }
  }

  SUMAC_FUNCTION Tensor<Value, dim> gradient(int component, std::size_t own) const {
    Tensor<Value, dim> result;
    for (int d = 0; d < dim; ++d) result[d] = gradients[component][d].entries[own];
    return result;
  }

  SUMAC_FUNCTION void set_gradient(int component, std::size_t own,
                                   const Tensor<Value, dim>& gradient) {
    for (int d = 0; d < dim; ++d) gradients[component][d].entries[own] = gradient[d];
  }

  SUMAC_FUNCTION const Batch& batch() const { return batch_; }

  typename Team::OwnLines values[n_components];
  typename Team::OwnLines gradients[n_components][has_gradients ? dim : 1];

 private:
  template <bool with_values, bool with_gradients>
  static constexpr SUMAC_FUNCTION unsigned flops() {
    if constexpr (is_simplex<Element>)
      return Products<with_values, with_gradients>::flops;
    else
      return n_components * sweep_flops<dim, HypercubeBasis<Element>>(with_gradients);
  }

  const Batch& batch_;
};

}  // namespace sumac::detail
