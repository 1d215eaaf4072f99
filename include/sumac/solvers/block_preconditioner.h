#pragma once

#include <initializer_list>
#include <optional>
#include <vector>

#include "sumac/solvers/detail/work_vectors.h"
#include "sumac/solvers/operator_ref.h"

namespace sumac {

/// A preconditioner for a coupled system, made of one for each `Vector::block`:
///
///     BlockPreconditioner diagonal({multigrid, mass_inverse});
///     BlockPreconditioner triangular(A, {multigrid, {mass_inverse, -1}});
///
/// It refers to its parts, which must outlive it.
template <class Number = double>
class BlockPreconditioner {
 public:
  /// Anything whose `vmult` takes the vectors of one field, and a factor on its result.
  class Block {
   public:
    template <class Preconditioner>
    Block(const Preconditioner& preconditioner, double factor = 1)
        : preconditioner_(preconditioner), factor_(factor) {}
    template <class Preconditioner>
    Block(const Preconditioner&& temporary, double = 1) = delete;

   private:
    friend BlockPreconditioner;
    OperatorRef<Number> preconditioner_;
    double factor_;
  };

  /// Block diagonal. It suits MINRES if each block is symmetric and positive definite.
  explicit BlockPreconditioner(std::initializer_list<Block> blocks)
      : BlockPreconditioner(blocks, std::nullopt) {}

  /// Block upper triangular, for GMRES. It starts with the last block, and applies the coupled
  /// operator `A` once for each further one. If `A` is an `Operator`, its constrained rows and
  /// columns are those of the identity here too.
  template <class Coupled>
  BlockPreconditioner(const Coupled& A, std::initializer_list<Block> blocks)
      : BlockPreconditioner(blocks, OperatorRef<Number>(A)) {}
  template <class Coupled>
  BlockPreconditioner(const Coupled&& temporary, std::initializer_list<Block>) = delete;

  /// Collective.
  void vmult(Vector<Number>& dst, const Vector<Number>& src) const;

 private:
  BlockPreconditioner(std::initializer_list<Block> blocks,
                      std::optional<OperatorRef<Number>> coupled);

  std::vector<Block> blocks_;
  std::optional<OperatorRef<Number>> coupled_;
  mutable detail::WorkVectors<Number> work_;
};

}  // namespace sumac
