#pragma once

#include <optional>

#include "sumac/matrix_free/detail/domain.h"
#include "sumac/matrix_free/detail/launch.h"
#include "sumac/matrix_free/detail/stored_tangent.h"

namespace sumac::detail {

/// An integral over a domain: a kernel with its further arguments, and with its type erased.
template <class Number>
class Term {
 public:
  explicit Term(DomainPointer<Number> domain) : domain_(std::move(domain)) {}
  virtual ~Term() = default;

  const Domain<Number>& domain() const { return *domain_; }

  /// Readies the vectors that the kernel reads besides `src`, none of which may be `dst`.
  virtual void prepare(const Vector<Number>* /*dst*/) const {}

  /// Zeroes `dst.fresh`, as the launch of a `KernelCall` does, and adds the integrals to `dst`.
  virtual void run(std::size_t color, BatchRange batches, const Source<Number>& src,
                   const Target<Number>& dst) const = 0;

  /// A linear term that knows what it does at each point gets its diagonal from that. Any other
  /// is applied once for each DoF of a cell.
  virtual std::optional<ColorTangent<Number>> tangent(std::size_t /*color*/) const { return {}; }

  /// Recomputes whatever the term has stored from its arguments.
  virtual void update() {}
  /// The same, if a variable that it refers to has changed, and else nothing.
  virtual void follow_variables() {}

  /// The device memory that the term keeps, apart from its domain.
  virtual std::size_t bytes() const { return 0; }

 private:
  DomainPointer<Number> domain_;
};

struct LoopMode {
  bool adds = false;         ///< To `dst`, where it would else be overwritten.
  bool reads_plain = false;  ///< See `Source::plain`.
};

/// Runs terms on one domain of cells and its boundaries, with one ghost exchange each way.
template <class Number>
void run_terms(const Term<Number>* const* terms, std::size_t n_terms, Vector<Number>& dst,
               const Vector<Number>& src, LoopMode mode = {});

/// Brings the ghosts and the scratch of a further vector up to date.
template <class Number>
void prepare_input(const Domain<Number>& domain, const Vector<Number>& input,
                   const Vector<Number>* dst);

/// Adds a prepared linear term's diagonal to the owned and ghost entries of `diagonal`.
template <class Number>
void add_diagonal(const Term<Number>& term, Vector<Number>& diagonal);

}  // namespace sumac::detail
