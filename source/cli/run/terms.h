#pragma once

// All of the command that is compiled for each degree. Each term reads its coefficients from point
// data, so none of them knows of the problem, or of its expressions.

#include "sumac/matrix_free/detail/term.h"
#include "sumac/matrix_free/point_data.h"

namespace sumac::cli {

template <class Number>
using TermPointer = std::unique_ptr<detail::Term<Number>>;

/// Makes the terms of one element, each on the domain of its data.
template <class Number>
class TermFactory {
 public:
  using Domain = detail::DomainPointer<Number>;
  using Data = PointData<Number>;

  virtual ~TermFactory() = default;

  /// (a grad u, grad v) + (b u, v) for a scalar, and elasticity with lambda = a and mu = b for a
  /// displacement. There, `b` may have a second entry: the factor of (u, v).
  virtual TermPointer<Number> stiffness(const Domain& cells, const Data& a,
                                        const Data& b) const = 0;
  /// (m u + f, v) on cells or faces, where `data` is m and then the components of f. In float, only
  /// on faces and for a scalar.
  virtual TermPointer<Number> sink(const Domain& domain, const Data& data) const = 0;

  // These two are for a scalar in double.

  /// (b u, grad v), with the vector b.
  virtual TermPointer<Number> transport(const Domain& cells, const Data& b) const = 0;
  /// Adds nothing, but writes u and, on cells, its gradient into `state`.
  virtual TermPointer<Number> sampler(const Domain& domain, const Data& state) const = 0;
};

template <class Number>
using StiffnessMaker = TermPointer<Number> (*)(const detail::DomainPointer<Number>&,
                                               const PointData<Number>&, const PointData<Number>&);

/// Solvers spend their time in this term, so it has a file of its own, which is optimized in full.
template <int degree>
struct Stiffness {
  static StiffnessMaker<double> in_double(int dim);
  static StiffnessMaker<float> in_float(int dim);
};

template <int degree>
struct TermFactories {
  static const TermFactory<double>& in_double(int dim, int n_components);
  static const TermFactory<float>& in_float(int dim, int n_components);
};

}  // namespace sumac::cli
