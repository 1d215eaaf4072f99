#pragma once

#include <optional>

#include "sumac/matrix_free/detail/domain.h"
#include "sumac/matrix_free/detail/launch.h"
#include "sumac/matrix_free/detail/stored_tangent.h"
#include "sumac/matrix_free/mixed_element.h"

namespace sumac::detail {

/// An integral over a domain: a kernel with its further arguments, and with its type erased.
template <class Number>
class Term {
 public:
  explicit Term(DomainPointer<Number> domain) : domain_(std::move(domain)) {}
  virtual ~Term() = default;

  const Domain<Number>& domain() const { return *domain_; }

  /// A domain with all fields of the operator that the term is part of. The term acts on as many of
  /// them as its own domain has, from `first_field()` on.
  const Domain<Number>& system() const { return system_ ? *system_ : *domain_; }
  int first_field() const { return first_field_; }

  /// Makes a term of one field part of a coupled system.
  void place_in(DomainPointer<Number> system, int field) {
    if (next_) next_->place_in(system, field);
    system_ = std::move(system);
    first_field_ = field;
  }

  /// Chains a term to this one. A form with terms on several domains returns them as such a chain.
  void append(std::unique_ptr<Term> term) {
    if (next_) return next_->append(std::move(term));
    next_ = std::move(term);
  }
  std::unique_ptr<Term> take_next() { return std::move(next_); }

  /// Readies the vectors that the kernel reads besides `src`, none of which may be `dst`.
  virtual void prepare(const Vector<Number>* /*dst*/) const {}

  /// Zeroes `dst.fresh`, as the launch of a `KernelCall` does, and adds the integrals to `dst`.
  virtual void run(std::size_t color, BatchRange batches, const Source<Number>& src,
                   const Target<Number>& dst) const = 0;

  /// Like `run`, with a handle for each field of the domain.
  virtual void run_fields(std::size_t color, BatchRange batches, const Source<Number>* src,
                          const Target<Number>* dst) const {
    run(color, batches, *src, *dst);
  }

  /// A linear term may give its tangent at each point, from which its diagonal follows. Any other
  /// term is applied once for each DoF of a cell.
  virtual std::optional<ColorTangent<Number>> tangent(std::size_t /*color*/) const { return {}; }

  /// A term may add its diagonal itself, to the vector of its field `with_halo`. It then returns
  /// true.
  virtual bool add_own_diagonal(Vector<Number>& /*diagonal*/) const { return false; }

  /// A term that reads more than the nodes of each cell or face cannot give cell matrices. It then
  /// returns terms that can, and whose sum it is. They refer to this term, so call their `update`
  /// after its own. Collective.
  virtual std::vector<std::unique_ptr<Term>> local_parts() const { return {}; }

  /// Recomputes whatever the term has stored from its arguments.
  virtual void update() {}
  /// Like `update`, but only if a variable that the term refers to has changed.
  virtual void follow_variables() {}

  /// The device memory that the term keeps, apart from its domain.
  virtual std::size_t bytes() const { return 0; }

 private:
  DomainPointer<Number> domain_;
  DomainPointer<Number> system_;
  int first_field_ = 0;
  std::unique_ptr<Term> next_;
};

/// A term that couples the fields of a mixed space.
template <class Number, int n_fields>
class CoupledTerm : public Term<Number> {
 public:
  using Term<Number>::Term;

  virtual void run(std::size_t color, BatchRange batches, const Sources<Number, n_fields>& src,
                   const Targets<Number, n_fields>& dst) const = 0;

  void run_fields(std::size_t color, BatchRange batches, const Source<Number>* src,
                  const Target<Number>* dst) const final {
    Sources<Number, n_fields> sources;
    Targets<Number, n_fields> targets;
    std::copy_n(src, n_fields, sources.entries);
    std::copy_n(dst, n_fields, targets.entries);
    run(color, batches, sources, targets);
  }

  void run(std::size_t /*color*/, BatchRange /*batches*/, const Source<Number>& /*src*/,
           const Target<Number>& /*dst*/) const final {
    throw UsageError("This takes an operator on one field, and not one on a MixedSpace.");
  }
};

/// The base of a term on an element, and the handles that its kernel gets.
template <class Element, int n_fields = n_fields_of<Element>>
struct TermTraits {
  using Base = CoupledTerm<typename Element::Number, n_fields>;
  using Source = Sources<typename Element::Number, n_fields>;
  using Target = Targets<typename Element::Number, n_fields>;
};

template <class Element>
struct TermTraits<Element, 1> {
  using Base = Term<typename Element::Number>;
  using Source = detail::Source<typename Element::Number>;
  using Target = detail::Target<typename Element::Number>;
};

template <class Batch>
using TermOn = typename TermTraits<typename Batch::Element>::Base;
template <class Batch>
using SourceOn = typename TermTraits<typename Batch::Element>::Source;
template <class Batch>
using TargetOn = typename TermTraits<typename Batch::Element>::Target;

/// How the kernels of a color read a vector that has passed `prepare_input`. A null `vector` gives
/// a handle with null values.
template <class Element, class Number = typename Element::Number>
auto source_handle(const Domain<Number>& domain, const Color<Number>& color,
                   const Vector<typename Element::Number>* vector, bool plain) {
  const auto of_field = [&](int i, const Color<Number>& own) {
    return Source<Number>{vector ? vector->block(i).with_halo().storage().data() : nullptr,
                          domain.field(i).node_map(own), plain};
  };
  if constexpr (is_mixed<Element>) {
    Sources<Number, Element::n_fields> sources;
    for (int i = 0; i < Element::n_fields; ++i) sources[i] = of_field(i, color.fields[i]);
    return sources;
  } else {
    return of_field(0, color);
  }
}

struct LoopMode {
  bool adds = false;         ///< Adds to `dst`, in place of overwriting it.
  bool reads_plain = false;  ///< See `Source::plain`.
};

/// Runs terms on one domain of cells and on its faces, with one ghost exchange each way.
template <class Number>
void run_terms(const Term<Number>* const* terms, std::size_t n_terms, Vector<Number>& dst,
               const Vector<Number>& src, LoopMode mode = {});

/// Brings the ghosts and the stand-ins of a further vector up to date.
template <class Number>
void prepare_input(const Domain<Number>& domain, const Vector<Number>& input,
                   const Vector<Number>* dst);

/// Adds a prepared linear term's diagonal to the owned and ghost entries of `diagonal`, which has
/// all fields of its system.
template <class Number>
void add_diagonal(const Term<Number>& term, Vector<Number>& diagonal);

/// Collective. `add_diagonal` leaves the entries of other ranks' discontinuous cells in their
/// stand-ins. This adds those to the cells.
template <class Number>
void collect_stand_ins(const Term<Number>* const* terms, std::size_t n_terms,
                       Vector<Number>& diagonal);

}  // namespace sumac::detail
