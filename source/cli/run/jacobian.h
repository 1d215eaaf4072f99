#pragma once

#include <variant>

#include "run/equation.h"
#include "run/fallback.h"
#include "sumac/multigrid/multigrid.h"
#include "sumac/solvers/preconditioner_ref.h"

namespace sumac::cli {

using AnySpace = std::variant<FunctionSpace<2>, FunctionSpace<3>>;

/// Collective. The least factor of u in a term, in the state that its equation is in.
double least_slope(const ReactionTerm& reaction);

/// `shift` M + dF/du, and its preconditioner. All calls are collective.
///
/// Multigrid sees a positive definite relative of it, which has no transport term, and no negative
/// factor of u.
class Jacobian {
 public:
  Jacobian(Equation& equation, AnySpace space);

  const Operator<double>& linearize(double time, const Vector<double>& u, double shift = 0);
  /// For the latest linearization.
  PreconditionerRef<double> precondition();

  /// The least factor of u on cells or faces, in the state that the equation is in.
  double least_slope() const;

  /// Multigrid adds this times the diffusivity, or the shear modulus, to the factor of u. That
  /// makes a singular operator regular.
  double regularization = 0;

  /// What `precondition` refers to, unless the problem asks for Jacobi or for none.
  Fallback fallback;

 private:
  /// A term on faces that depends on u. It has data unless its slope is constant.
  struct Faces {
    const ReactionTerm* reaction;
    std::optional<PointData<double>> data;
  };

  /// Sets it up, or renews it.
  const Multigrid& multigrid();
  void make_definite();
  template <class Number>
  Operator<Number> make_level(const std::shared_ptr<const detail::SpaceArrays>& space,
                              detail::LevelInputs<Number>& inputs);
  template <class Number>
  PointData<Number> tabulate(const ReactionTerm& reaction,
                             const detail::DomainPointer<Number>& faces) const;

  Equation& equation_;
  AnySpace space_;
  double time_ = 0;
  /// The coefficients of the stiffness are in one of these two.
  std::optional<StiffnessConstants> constants_;
  std::optional<StiffnessData<double>> data_;
  std::optional<PointData<double>> transport_;
  std::vector<Faces> faces_;
  std::optional<Operator<double>> operator_;

  std::optional<Jacobi<double>> jacobi_;
  StiffnessConstants definite_constants_;
  std::optional<StiffnessData<double>> definite_data_;
  /// Each renews the data of a term on the faces of a multigrid level.
  std::vector<std::function<void()>> level_face_updates_;
  std::optional<Multigrid> multigrid_;
};

}  // namespace sumac::cli
