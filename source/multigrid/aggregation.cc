#include "aggregation.h"

#include <petscksp.h>

#include <algorithm>

#include "petsc_matrix.h"
#include "sumac/base/log.h"
#include "sumac/base/mpi.h"

namespace sumac::detail {
namespace {

/// An orthonormal basis of the span of `modes`, with the layout of a matrix.
std::vector<OwnedVec> orthonormal_basis(Mat matrix, std::vector<std::vector<double>> modes) {
  std::vector<OwnedVec> basis;
  for (std::vector<double>& mode : modes) {
    OwnedVec vector;
    check_petsc(MatCreateVecs(matrix, vector.address(), nullptr));
    double* entries = nullptr;
    check_petsc(VecGetArray(vector, &entries));
    std::copy(mode.begin(), mode.end(), entries);
    check_petsc(VecRestoreArray(vector, &entries));
    mode = std::vector<double>();

    double norm = 0;
    check_petsc(VecNormalize(vector, &norm));
    for (Vec earlier : basis) {
      double overlap = 0;
      check_petsc(VecDot(vector, earlier, &overlap));
      check_petsc(VecAXPY(vector, -overlap, earlier));
    }
    check_petsc(VecNormalize(vector, &norm));
    if (norm > 1e-6) basis.push_back(std::move(vector));
  }
  return basis;
}

/// The levels that GAMG makes of a matrix. Level 0 is the first one below it.
class Gamg {
 public:
  /// `modes` are orthonormal. Plain aggregation makes only one level. Aggregates grow along the
  /// entries with |a_ij| > `threshold` sqrt(a_ii a_jj).
  Gamg(MPI_Comm comm, Mat matrix, const std::vector<OwnedVec>& modes, bool is_plain,
       GlobalIndex max_last_size, double threshold) {
    const std::vector<Vec> vectors(modes.begin(), modes.end());
    PetscOwner<MatNullSpace, MatNullSpaceDestroy> space;
    check_petsc(
        MatNullSpaceCreate(comm, PETSC_FALSE, vectors.size(), vectors.data(), space.address()));
    check_petsc(MatSetNearNullSpace(matrix, space));

    check_petsc(PCCreate(comm, pc_.address()));
    check_petsc(PCSetType(pc_, PCGAMG));
    check_petsc(PCGAMGSetCoarseEqLim(pc_, max_last_size));
    check_petsc(PCGAMGSetNSmooths(pc_, is_plain ? 0 : 1));
    if (is_plain) check_petsc(PCGAMGSetNlevels(pc_, 2));
    check_petsc(PCGAMGSetThreshold(pc_, &threshold, 1));
    check_petsc(PCSetOperators(pc_, matrix, matrix));
    check_petsc(PCSetFromOptions(pc_));
    check_petsc(PCSetUp(pc_));
    check_petsc(PCMGGetLevels(pc_, &n_levels_));
    --n_levels_;
  }

  int n_levels() const { return n_levels_; }

  Mat matrix(int level) const {
    KSP smoother = nullptr;
    Mat matrix = nullptr;
    check_petsc(PCMGGetSmoother(pc_, n_levels_ - 1 - level, &smoother));
    check_petsc(KSPGetOperators(smoother, &matrix, nullptr));
    return matrix;
  }

  Mat prolongation(int level) const {
    Mat matrix = nullptr;
    check_petsc(PCMGGetInterpolation(pc_, n_levels_ - level, &matrix));
    return matrix;
  }

 private:
  PetscOwner<PC, PCDestroy> pc_;
  PetscInt n_levels_ = 0;
};

GlobalIndex n_rows(Mat matrix) {
  PetscInt count = 0;
  check_petsc(MatGetSize(matrix, &count, nullptr));
  return count;
}

/// In a Laplacian a node's m couplings add up to its diagonal entry. Couplings well below 1 / m of
/// that cross a jump in the coefficient, which an aggregate must not do.
double weak_coupling(Mat matrix) {
  MatInfo info;
  PetscInt block_size = 1;
  check_petsc(MatGetInfo(matrix, MAT_GLOBAL_SUM, &info));
  check_petsc(MatGetBlockSize(matrix, &block_size));
  return 0.7 * n_rows(matrix) * block_size / info.nz_used;
}

/// Follows weak couplings only if the strong ones run out, as beside a large lumped mass.
Gamg coarsen(MPI_Comm comm, Mat matrix, const std::vector<OwnedVec>& modes, bool is_plain,
             GlobalIndex max_last_size) {
  Gamg levels(comm, matrix, modes, is_plain, max_last_size, weak_coupling(matrix));
  const int n = levels.n_levels();
  if (n > 0 && (is_plain || n_rows(levels.matrix(n - 1)) <= max_last_size)) return levels;
  return {comm, matrix, modes, is_plain, max_last_size, 0};
}

/// The coarse vectors that a plain prolongation takes to the modes. Its columns are orthonormal and
/// span the modes, so its transpose gives those vectors.
std::vector<OwnedVec> coarse_modes(Mat prolongation, const std::vector<OwnedVec>& modes) {
  std::vector<OwnedVec> coarse(modes.size());
  for (std::size_t i = 0; i < modes.size(); ++i) {
    check_petsc(MatCreateVecs(prolongation, coarse[i].address(), nullptr));
    check_petsc(MatMultTranspose(prolongation, modes[i], coarse[i]));
  }
  return coarse;
}

/// Copies a level out of PETSc. If `prolongation` is null, the result's stays empty.
AggregatedLevel copy_level(MPI_Comm comm, Mat matrix, Mat prolongation) {
  AggregatedLevel level;
  std::int64_t n_idle = 0;
  level.map = map_of_columns(comm, matrix, prolongation);
  level.matrix = copy_rows<double>(matrix, *level.map, &n_idle);
  if (prolongation != nullptr) level.prolongation = copy_rows<float>(prolongation, *level.map);
  level.has_idle_rows = mpi::sum(comm, n_idle) > 0;
  return level;
}

std::vector<PetscSession::Option> gamg_options(MPI_Comm comm) {
  std::vector<PetscSession::Option> options{
      // Only the matrices are wanted, so the solvers on the levels are those that need no set-up.
      {"-mg_levels_ksp_type", "richardson"},
      {"-mg_levels_pc_type", "none"},
      {"-mg_coarse_ksp_type", "preonly"},
      {"-mg_coarse_pc_type", "none"},
      // The last level stays spread over the ranks. PETSc has renamed this option.
      {"-pc_gamg_use_parallel_coarse_grid_solver", "true"},
      {"-pc_gamg_parallel_coarse_grid_solver", "true"},
  };
  // Of PETSc's serial ways to form P^T A P, this one is the fastest for a P with few entries.
  if (mpi::size(comm) == 1) options.emplace_back("-matptap_via", "rap");
  return options;
}

/// Appends the levels of smoothed aggregation below `matrix`, which is that of the last level.
void append_smoothed(std::vector<AggregatedLevel>& levels, Mat matrix,
                     const std::vector<OwnedVec>& modes, GlobalIndex max_last_size) {
  MPI_Comm comm = levels.back().map->communicator();
  if (n_rows(matrix) <= max_last_size) return;
  const Gamg smoothed = coarsen(comm, matrix, modes, false, max_last_size);
  for (int level = 0; level < smoothed.n_levels(); ++level)
    levels.push_back(copy_level(comm, smoothed.matrix(level), smoothed.prolongation(level)));
}

}  // namespace

std::vector<AggregatedLevel> aggregate(const MatrixShare& matrix, int block_size,
                                       std::vector<std::vector<double>> modes,
                                       GlobalIndex max_last_size) {
  const LogEvent event("aggregation");
  MPI_Comm comm = matrix.map->communicator();
  require_petsc_indices(matrix);
  const PetscSession session(gamg_options(comm));
  const PetscMatrix fine(matrix, block_size);
  const auto basis = orthonormal_basis(fine, std::move(modes));
  if (basis.empty()) return {};
  const Gamg plain = coarsen(comm, fine, basis, true, max_last_size);
  if (plain.n_levels() == 0) return {};
  std::vector<AggregatedLevel> levels;
  levels.push_back(copy_level(comm, plain.matrix(0), plain.prolongation(0)));
  append_smoothed(levels, plain.matrix(0), coarse_modes(plain.prolongation(0), basis),
                  max_last_size);
  return levels;
}

std::vector<AggregatedLevel> aggregate(PlainLevel first, GlobalIndex max_last_size) {
  if (first.map->n_global() == 0) return {};
  const LogEvent event("aggregation");
  MPI_Comm comm = first.map->communicator();
  const MatrixShare share = share_of(*first.map, first.share);
  require_petsc_indices(share);
  const PetscSession session(gamg_options(comm));
  const PetscMatrix matrix(share, first.modes.size());
  std::vector<AggregatedLevel> levels;
  levels.push_back(copy_level(comm, matrix, nullptr));
  levels[0].prolongation = std::move(first.prolongation);
  append_smoothed(levels, matrix, orthonormal_basis(matrix, std::move(first.modes)), max_last_size);
  return levels;
}

}  // namespace sumac::detail
