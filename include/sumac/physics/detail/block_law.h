#pragma once

// A diagonal block of a coupled Jacobian is the Jacobian of a law of one field, which has the other
// fields as coefficients.

#include "sumac/physics/detail/by_fields.h"
#include "sumac/physics/detail/jacobian_term.h"

namespace sumac::detail {

/// The source of field i's equation. `Law` takes all components. Its own coefficients are followed
/// by a factor on the result, and then by the other fields, unless those are zero.
template <class Law, class Mixed, int i, int n_coefficients, bool has_others>
struct BlockSource {
  Law law;

  template <class U, class Gradient, class At>
  SUMAC_FUNCTION U source(const U& u, const Gradient& grad_u, const At& at) const {
    const auto all = with_others<false>(u, at);
    return own_part<decltype(all)>(source_of(law, all, with_others<true>(grad_u, at), at), at);
  }

  /// The values or the gradients of all components, given those of field i.
  template <bool are_gradients, class Own, class At>
  static SUMAC_FUNCTION auto with_others(const Own& own, [[maybe_unused]] const At& at) {
    if constexpr (std::is_same_v<Own, Nothing>) {
      return own;
    } else {
      using Scalar = std::decay_t<decltype(flat(0, own))>;
      using Entry = std::conditional_t<are_gradients, Tensor<Scalar, Mixed::dim>, Scalar>;
      Tensor<Entry, Mixed::n_components> all{};
      if constexpr (has_others) read_others<are_gradients>(all, at, FieldIndices<Mixed>());
      set_field_part<Mixed, i>(all, own);
      return all;
    }
  }

  template <bool are_gradients, class All, class At, int... j>
  static SUMAC_FUNCTION void read_others(All& all, const At& at, std::integer_sequence<int, j...>) {
    (read_other<are_gradients, j>(all, at), ...);
  }

  template <bool are_gradients, int j, class All, class At>
  static SUMAC_FUNCTION void read_other([[maybe_unused]] All& all, [[maybe_unused]] const At& at) {
    if constexpr (j != i) {
      constexpr int n = Mixed::template Field<j>::n_components;
      constexpr int per_component = are_gradients ? Mixed::dim : 1;
      constexpr int first = Mixed::first_component(j) * per_component;
      SUMAC_UNROLL
      for (int k = 0; k < n * per_component; ++k)
        flat(first + k, all) =
            at.coefficient(n_coefficients + (j < i ? j + 1 : j), (are_gradients ? n : 0) + k);
    }
  }

  template <class All, class Result, class At>
  static SUMAC_FUNCTION auto own_part(const Result& result, const At& at) {
    return at.coefficient(n_coefficients) *
           field_part<Mixed, i>(convert<std::remove_const_t<All>>(result));
  }
};

template <class Source>
struct BlockFluxAndSource : Source {
  template <class U, class Gradient, class At>
  SUMAC_FUNCTION Gradient flux(const U& u, const Gradient& grad_u, const At& at) const {
    const auto all = Source::template with_others<true>(grad_u, at);
    return Source::template own_part<decltype(all)>(
        this->law.flux(Source::template with_others<false>(u, at), all, at), at);
  }
};

/// Adds the numerical flux of the coupled law `Law`. The other fields are continuous or zero, and
/// so the same on both sides.
template <class Block, class Mixed, class Law>
struct BlockWithFaces : Block {
  template <class U, class At>
  SUMAC_FUNCTION auto numerical_flux([[maybe_unused]] const U& u_inner,
                                     [[maybe_unused]] const U& u_outer,
                                     [[maybe_unused]] const At& at) const {
    if constexpr (has_numerical_flux<Law>) {
      const auto inner = Block::template with_others<false>(u_inner, at);
      const auto outer = Block::template with_others<false>(u_outer, at);
      return Block::template own_part<decltype(inner)>(
          numerical_flux_on<Mixed>(this->law.law, inner, outer, at), at);
    } else {
      return NoTerm();
    }
  }
};

/// Throws if a field other than `field` is discontinuous.
void require_continuous_other_fields(const SpaceArrays& space, int field);

/// The fields other than i as a tuple of coefficients. `k` runs from 0 to `n_fields - 2`.
template <int i, class What, int dim, class Number, int... k>
auto other_fields(const MixedSpace<dim>& space, const Vector<Number>& u,
                  std::integer_sequence<int, k...>) {
  const auto field = [&](int j) { return coefficient(space.field(j), u.block(j), What()); };
  return std::make_tuple(field(k < i ? k : k + 1)...);
}

/// `factor` times diagonal block i of a coupled Jacobian, as a form on field i.
template <int i, class Mixed, EntityKind kind, class Law, class... Captured, class Given>
auto block_of_law([[maybe_unused]] const MatrixFree<Mixed>& matrix_free,
                  const JacobianForm<Physics<kind, Law, Captured...>, Given>& form,
                  Parameter factor) {
  using Source =
      BlockSource<LawOn<Mixed, Law>, Mixed, i, sizeof...(Captured), !std::is_void_v<Given>>;
  using InCells = std::conditional_t<has_flux<Law>, BlockFluxAndSource<Source>, Source>;
  constexpr bool has_faces = has_face_term<Mixed, Physics<kind, Law, Captured...>>();
  using Block = BlockWithFaces<InCells, Mixed, std::conditional_t<has_faces, Law, Nothing>>;
  const auto with = [&](const Vector<Given>* state, const auto&... others) {
    using Term = Physics<kind, Block, Captured..., Parameter, std::decay_t<decltype(others)>...>;
    const Term term{Block{InCells{Source{law_on<Mixed>(form.physics.law)}}},
                    std::tuple_cat(form.physics.coefficients, std::make_tuple(factor, others...)),
                    form.physics.groups};
    return JacobianForm<Term, Given>{{}, term, state, form.time};
  };
  if constexpr (std::is_void_v<Given>) {
    return with(nullptr);
  } else {
    form.u->require_layout(*matrix_free.space().index_map(), "The state of the Jacobian");
    if (has_faces && matrix_free.space().field(i).is_discontinuous())
      require_continuous_other_fields(*matrix_free.space().arrays(), i);
    using What = std::conditional_t<offers_gradients(kind), ValuesAndGradients, Values>;
    return std::apply(
        [&](const auto&... others) { return with(&form.u->block(i), others...); },
        other_fields<i, What>(matrix_free.space(), *form.u,
                              std::make_integer_sequence<int, Mixed::n_fields - 1>()));
  }
}

}  // namespace sumac::detail
