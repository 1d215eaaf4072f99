#include <HYPRE.h>
#include <HYPRE_IJ_mv.h>
#include <HYPRE_parcsr_ls.h>
#include <fmt/core.h>

#include <limits>
#include <numeric>
#include <type_traits>

#include "host_solver.h"
#include "sumac/base/error.h"
#include "sumac/base/mpi.h"

namespace sumac::detail {
namespace {

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, HYPRE_Int (*)(Handle)>;

template <class Object, class Handle>
Object object_of(const Owned<Handle>& handle, HYPRE_Int (*get)(Handle, void**)) {
  void* object = nullptr;
  get(handle.get(), &object);
  return static_cast<Object>(object);
}

class BoomerAmg final : public HostSolver {
 public:
  explicit BoomerAmg(const SparseMatrix& matrix)
      : map_(matrix.space->index_map),
        first_(map_->first_owned()),
        last_(first_ + static_cast<HYPRE_BigInt>(map_->n_owned()) - 1),
        rows_(map_->n_owned()),
        matrix_(make_matrix(matrix)),
        b_(make_vector()),
        x_(make_vector()),
        amg_(make_solver(*matrix.space)) {
    std::iota(rows_.begin(), rows_.end(), first_);
    call(HYPRE_BoomerAMGSetup);
    const double error = mpi::max(map_->communicator(), HYPRE_GetError());
    if (error != 0)
      throw SolverError(fmt::format(
          "BoomerAMG failed to set up, with hypre's error code {}. Check the operator's "
          "coefficients, or raise max_direct_dofs to {}.",
          error, map_->n_global()));
  }

  void solve(std::vector<double>& owned) override {
    HYPRE_IJVectorSetValues(b_.get(), rows_.size(), rows_.data(), owned.data());
    HYPRE_ParVectorSetConstantValues(object_of<HYPRE_ParVector>(x_, HYPRE_IJVectorGetObject), 0);
    call(HYPRE_BoomerAMGSolve);
    HYPRE_IJVectorGetValues(x_.get(), rows_.size(), rows_.data(), owned.data());
  }

 private:
  Owned<HYPRE_IJMatrix> make_matrix(const SparseMatrix& matrix) const {
    HYPRE_IJMatrix handle = nullptr;
    HYPRE_IJMatrixCreate(map_->communicator(), first_, last_, first_, last_, &handle);
    HYPRE_IJMatrixSetObjectType(handle, HYPRE_PARCSR);
    HYPRE_IJMatrixInitialize(handle);
    std::vector<HYPRE_BigInt> columns;
    std::vector<double> values;
    for (std::size_t local_row = 0; local_row < matrix.rows.size(); ++local_row) {
      columns.clear();
      values.clear();
      for (const auto& [column, value] : matrix.rows[local_row]) {
        columns.push_back(map_->to_global(column));
        values.push_back(value);
      }
      const HYPRE_BigInt row = map_->to_global(local_row);
      HYPRE_Int count = values.size();
      if (count > 0)
        HYPRE_IJMatrixAddToValues(handle, 1, &count, &row, columns.data(), values.data());
    }
    HYPRE_IJMatrixAssemble(handle);
    return {handle, HYPRE_IJMatrixDestroy};
  }

  Owned<HYPRE_IJVector> make_vector() const {
    HYPRE_IJVector handle = nullptr;
    HYPRE_IJVectorCreate(map_->communicator(), first_, last_, &handle);
    HYPRE_IJVectorSetObjectType(handle, HYPRE_PARCSR);
    HYPRE_IJVectorInitialize(handle);
    HYPRE_IJVectorAssemble(handle);
    return {handle, HYPRE_IJVectorDestroy};
  }

  /// A fixed number of symmetric cycles, so that the map is linear and suits CG.
  static Owned<HYPRE_Solver> make_solver(const SpaceArrays& space) {
    constexpr int l1_symmetric_gauss_seidel = 8;
    HYPRE_Solver amg = nullptr;
    HYPRE_BoomerAMGCreate(&amg);
    HYPRE_BoomerAMGSetTol(amg, 0);
    HYPRE_BoomerAMGSetMaxIter(amg, 2);
    HYPRE_BoomerAMGSetRelaxType(amg, l1_symmetric_gauss_seidel);
    HYPRE_BoomerAMGSetStrongThreshold(amg, space.mesh->dim == 2 ? 0.25 : 0.5);
    HYPRE_BoomerAMGSetNumFunctions(amg, space.n_components);
    return {amg, HYPRE_BoomerAMGDestroy};
  }

  void call(HYPRE_PtrToParSolverFcn function) const {
    function(amg_.get(), object_of<HYPRE_ParCSRMatrix>(matrix_, HYPRE_IJMatrixGetObject),
             object_of<HYPRE_ParVector>(b_, HYPRE_IJVectorGetObject),
             object_of<HYPRE_ParVector>(x_, HYPRE_IJVectorGetObject));
  }

  std::shared_ptr<const IndexMap> map_;
  HYPRE_BigInt first_;
  HYPRE_BigInt last_;
  std::vector<HYPRE_BigInt> rows_;
  Owned<HYPRE_IJMatrix> matrix_;
  Owned<HYPRE_IJVector> b_;
  Owned<HYPRE_IJVector> x_;
  Owned<HYPRE_Solver> amg_;
};

}  // namespace

std::unique_ptr<HostSolver> make_boomer_amg(const SparseMatrix& matrix) {
  if (matrix.space->index_map->n_global() > std::numeric_limits<HYPRE_BigInt>::max())
    throw InputError(
        "The last multigrid level has more DoFs than this hypre can count. Refine a coarser mesh.");
  HYPRE_Init();
  HYPRE_ClearAllErrors();
  return std::make_unique<BoomerAmg>(matrix);
}

}  // namespace sumac::detail
