#pragma once

// Tells how large the rows of an operator are, from its products alone.

#include <cstdint>

#include "sumac/solvers/operator_ref.h"

namespace sumac::detail {

/// Numbers between -1 and 1 that depend on the global index and the seed alone.
template <class Number>
void randomize(Vector<Number>& vector, std::uint64_t seed);

/// Estimates the size of each row of `A` from its products with a few random vectors.
template <class Number>
void measure_rows(Vector<Number>& sizes, OperatorRef<Number> A, Vector<Number>& spare,
                  Vector<Number>& other_spare);

/// dst = src / sizes, and zero on rows that are empty.
template <class Number>
void scale_rows(Vector<Number>& dst, const Vector<Number>& src, const Vector<Number>& sizes);

}  // namespace sumac::detail
