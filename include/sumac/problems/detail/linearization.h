#pragma once

#include <optional>
#include <utility>

#include "sumac/multigrid/detail/coupled_preconditioner.h"
#include "sumac/multigrid/direct_solver.h"
#include "sumac/multigrid/flow_preconditioner.h"
#include "sumac/multigrid/multigrid.h"
#include "sumac/physics/jacobian.h"
#include "sumac/solvers/preconditioner_ref.h"

namespace sumac {
/// In place of `MultigridOptions`, it makes a problem factorize its Jacobian. That suits small
/// problems of any kind, and compiles no multigrid levels.
struct WithDirectSolver {};

namespace detail {

/// The preconditioner that a problem builds if it is given `MultigridOptions`.
template <class Element, class... Forms>
using DefaultPreconditioner = std::conditional_t<
    !is_mixed<Element>, Multigrid,
    std::conditional_t<(is_flow_term<Forms> || ...), FlowPreconditioner, CoupledPreconditioner>>;

/// The Jacobian of some terms and a preconditioner for it, each renewed on its own. Neither is made
/// before it is asked for.
class Linearization {
 public:
  /// `choice` is `MultigridOptions`, `WithJacobi`, `WithDirectSolver` or `WithoutPreconditioner`.
  template <class Choice, class Element, class... Terms>
  Linearization(const Choice& choice, const MatrixFree<Element>& matrix_free, const Terms&... terms)
      : u_(matrix_free.create_vector()) {
    bind(choice, matrix_free, sumac::jacobian(terms, u_, std::cref(time_))...);
  }

  /// It cannot move, since its forms refer to its members.
  Linearization(Linearization&&) = delete;

  const Operator<double>& move_to(double time, const Vector<double>& u) {
    time_ = time;
    u_.copy_from(u);
    if (jacobian_)
      jacobian_->update();
    else
      make_jacobian_();
    return *jacobian_;
  }

  const Operator<double>& jacobian() const {
    if (!jacobian_) throw UsageError("There is no Jacobian yet. Linearize first.");
    return *jacobian_;
  }

  /// Sets up or updates the preconditioner for the latest Jacobian.
  PreconditionerRef<double> precondition() {
    if (!jacobian_) throw UsageError("There is no Jacobian to precondition. Linearize first.");
    return precondition_();
  }

  /// Makes the next preconditioner a new one, since an updated `Multigrid` keeps some of its
  /// earlier choices. The present one lasts until then, as a solver may still refer to it.
  void drop_preconditioner() { is_dropped_ = true; }

 private:
  template <class Choice, class Element, class... Forms>
  void bind(const Choice& choice, const MatrixFree<Element>& matrix_free, const Forms&... forms) {
    make_jacobian_ = [this, matrix_free, forms...] { jacobian_ = Operator(matrix_free, forms...); };
    precondition_ = preconditioning(choice, matrix_free, forms...);
  }

  template <class... Arguments>
  static auto preconditioning(WithoutPreconditioner, const Arguments&... /*unused*/) {
    return [] { return PreconditionerRef<double>(); };
  }

  template <class... Arguments>
  auto preconditioning(WithJacobi, const Arguments&... /*unused*/) {
    return [this] {
      return PreconditionerRef<double>(std::as_const(jacobi_.emplace(jacobian_->diagonal())));
    };
  }

  template <class... Arguments>
  auto preconditioning(WithDirectSolver, const Arguments&... /*unused*/) {
    return [this] { return PreconditionerRef<double>(factors_.emplace(*jacobian_)); };
  }

  template <class Element, class... Forms>
  auto preconditioning(const MultigridOptions& options, const MatrixFree<Element>& matrix_free,
                       const Forms&... forms) {
    using Default = DefaultPreconditioner<Element, Forms...>;
    return
        [this, options, matrix_free, forms..., kept = std::make_shared<std::optional<Default>>()] {
          if (std::exchange(is_dropped_, false)) kept->reset();
          if (*kept)
            (*kept)->update();
          else if constexpr (std::is_same_v<Default, CoupledPreconditioner>)
            kept->emplace(options, *jacobian_, matrix_free, forms...);
          else
            kept->emplace(options, matrix_free, forms...);
          return PreconditionerRef<double>(**kept);
        };
  }

  double time_ = 0;
  Vector<double> u_;
  std::function<void()> make_jacobian_;
  std::function<PreconditionerRef<double>()> precondition_;
  std::optional<Operator<double>> jacobian_;
  std::optional<Jacobi<double>> jacobi_;
  std::optional<DirectSolver> factors_;
  bool is_dropped_ = false;
};

}  // namespace detail
}  // namespace sumac
