#pragma once

#include "sumac/matrix_free/mixed_element.h"

namespace sumac {
namespace detail {

/// The fields after the first, as a sequence in which i stands for field i + 1.
template <class Mixed>
using FurtherFields = std::make_index_sequence<Mixed::n_fields - 1>;

template <class Mixed, class Indices = FurtherFields<Mixed>>
struct MixedData;

template <class Mixed, std::size_t... i>
struct MixedData<Mixed, std::index_sequence<i...>>
    : Data<FieldElement<Mixed, 0>>, Member<i + 1, Data<FieldElement<Mixed, i + 1>>>... {
  explicit MixedData(const Color<typename Mixed::Number>& color)
      : Data<FieldElement<Mixed, 0>>(color),
        Member<i + 1, Data<FieldElement<Mixed, i + 1>>>{
            Data<FieldElement<Mixed, i + 1>>(color.fields[i + 1])}... {}
};

/// The batch of the first field, which gives the points and the geometry, with those of the others.
template <EntityKind entity, class Mixed, class Indices = FurtherFields<Mixed>>
class MixedBatch;

template <EntityKind entity, class Mixed, std::size_t... i>
class MixedBatch<entity, Mixed, std::index_sequence<i...>>
    : public BatchOf<entity, FieldElement<Mixed, 0>>,
      public Member<i + 1, BatchOf<entity, FieldElement<Mixed, i + 1>>>... {
  template <int field>
  using Of = BatchOf<entity, FieldElement<Mixed, field>>;

 public:
  using Element = Mixed;
  static constexpr int n_components = Mixed::n_components;

  SUMAC_FUNCTION MixedBatch(const MixedData<Mixed>& all, const typename Of<0>::Team& threads,
                            std::size_t index, int n_own_lanes,
                            OwnScratch<typename Of<0>::Value> scratch = {})
      : Of<0>(all, threads, index, n_own_lanes, scratch),
        Member<i + 1, Of<i + 1>>{Of<i + 1>(member<i + 1>(all), threads, index, n_own_lanes)}... {}
};

template <EntityKind kind, class Mixed>
using MixedBatchBase =
    std::conditional_t<is_any_element<Mixed>, AnyBatch<Mixed, kind>, MixedBatch<kind, Mixed>>;

}  // namespace detail

/// \cond INTERNAL
template <class... Elements>
struct Data<MixedElement<Elements...>> : detail::MixedData<MixedElement<Elements...>> {
  using Base = detail::MixedData<MixedElement<Elements...>>;
  using Base::Base;
};

template <class... Elements>
class Cell<MixedElement<Elements...>>
    : public detail::MixedBatchBase<detail::EntityKind::cell, MixedElement<Elements...>> {
  using Base = detail::MixedBatchBase<detail::EntityKind::cell, MixedElement<Elements...>>;

 public:
  using Base::Base;
};

template <class... Elements>
class Face<MixedElement<Elements...>>
    : public detail::MixedBatchBase<detail::EntityKind::boundary_face, MixedElement<Elements...>> {
  using Base = detail::MixedBatchBase<detail::EntityKind::boundary_face, MixedElement<Elements...>>;

 public:
  using Base::Base;
};

template <class... Elements>
class InteriorFace<MixedElement<Elements...>>
    : public detail::MixedBatch<detail::EntityKind::interior_face, MixedElement<Elements...>> {
  using Base = detail::MixedBatch<detail::EntityKind::interior_face, MixedElement<Elements...>>;

 public:
  using Base::Base;
};
/// \endcond

/// Field i on the cell or face of a coupled kernel, as in `FEEvaluation p(field_of<1>(cell))`. That
/// evaluator then reads and writes its own field of each vector.
template <int i, class Batch>
SUMAC_FUNCTION const auto& field_of(const Batch& batch) {
  using Mixed = typename Batch::Element;
  static_assert(detail::is_mixed<Mixed> && i >= 0 && i < detail::n_fields_of<Mixed>,
                "sumac: field_of<i> needs a MixedElement that has a field i");
  if constexpr (i == 0)
    return static_cast<const detail::BatchOf<Batch::kind, detail::FieldElement<Mixed, 0>>&>(batch);
  else
    return detail::member<i>(batch);
}

}  // namespace sumac
