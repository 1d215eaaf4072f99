#pragma once

#include <functional>
#include <optional>

#include "sumac/solvers/detail/work_vectors.h"
#include "sumac/solvers/preconditioner_ref.h"
#include "sumac/solvers/result.h"

namespace sumac::detail {

/// Estimates of the extreme eigenvalues. Both lie inside the true spectrum. The largest is close
/// after a few steps.
struct Spectrum {
  double smallest = 0;
  double largest = 0;
  std::optional<StopReason> failure = std::nullopt;
};

/// Estimates the eigenvalues of P A by Lanczos' method, with `n_steps + 1` applies and four work
/// vectors. Rows on which P A is the identity, as constrained ones are, take no part. The start is
/// noise, or what `fill_start` writes.
template <class Number>
Spectrum estimate_spectrum(OperatorRef<Number> A, PreconditionerRef<Number> P, int n_steps,
                           WorkVectors<Number>& work,
                           const std::function<void(Vector<Number>&)>& fill_start = {});

}  // namespace sumac::detail
