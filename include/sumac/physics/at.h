#pragma once

#include "sumac/physics/detail/law_inputs.h"

namespace sumac {

/// The last argument of a law's functions: where and when it is evaluated. Nothing is computed or
/// loaded until it is asked for. A law takes it as a template parameter.
template <class Site, class Inputs>
class At {
 public:
  static constexpr int dim = Site::dim;
  /// What the members return: a `Simd`, also while `u` is a `Dual`.
  using Value = typename Inputs::Value;

  /// \cond INTERNAL
  SUMAC_FUNCTION At(const Site& site, const Inputs& inputs) : site_(site), inputs_(inputs) {}
  /// \endcond

  SUMAC_FUNCTION Point<dim, Value> point() const { return site_.point(); }
  SUMAC_FUNCTION Value time() const { return inputs_.time; }
  /// The material tag, as in `select(at.material() == 2, copper, steel)`.
  SUMAC_FUNCTION Value material() const { return site_.material(); }

  /// The outward unit normal.
  SUMAC_FUNCTION Tensor<Value, dim> normal() const {
    static_assert(Site::kind != detail::EntityKind::cell,
                  "sumac: only boundary physics has a normal");
    return site_.normal();
  }

  /// The i-th of the coefficients that were given with the law. A tensor has its entries by rows.
  SUMAC_FUNCTION Value coefficient(int i = 0, int entry = 0) const {
    return inputs_.coefficient(i, entry, site_.batch(), site_.index());
  }

 private:
  const Site& site_;
  const Inputs& inputs_;
};

}  // namespace sumac
