#include "aggregation.h"

#include <petscksp.h>

#include <algorithm>
#include <limits>
#include <type_traits>

#include "../base/exchange.h"
#include "petsc_session.h"
#include "sumac/base/error.h"
#include "sumac/base/log.h"

namespace sumac::detail {
namespace {

static_assert(std::is_same_v<PetscScalar, double>,
              "sumac: PETSc must be real, in double precision");

using OwnedMat = PetscOwner<Mat, MatDestroy>;
using OwnedVec = PetscOwner<Vec, VecDestroy>;

/// Sends the ghost rows of a share to their owners, and returns what the other ranks sent here.
Mail<MatrixEntry> exchange_ghost_rows(const MatrixShare& share) {
  const IndexMap& map = *share.map;
  Mail<MatrixEntry> mail;
  for (const auto& owner : map.ghost_owners()) {
    const std::size_t first = map.n_owned() + owner.offset;
    mail[owner.rank] = first < share.n_rows ? global_entries(share, first, first + owner.count)
                                            : std::vector<MatrixEntry>();
  }
  return deliver(map.communicator(), std::move(mail), ranks_of(map.ghost_holders()));
}

/// PETSc's form of a matrix. On one rank it refers to the arrays of the share, and copies no entry.
class PetscMatrix {
 public:
  PetscMatrix(const MatrixShare& share, int block_size) {
    if (mpi::size(share.map->communicator()) == 1 && sizeof(PetscInt) == sizeof(LocalIndex))
      wrap(share);
    else
      sum_shares(share);
    check_petsc(MatSetBlockSize(matrix_, block_size));
  }

  operator Mat() const { return matrix_; }

 private:
  void wrap(const MatrixShare& share) {
    starts_.assign(share.starts, share.starts + share.n_rows + 1);
    auto* columns = reinterpret_cast<PetscInt*>(const_cast<LocalIndex*>(share.columns));
    check_petsc(MatCreateSeqAIJWithArrays(share.map->communicator(), share.n_rows, share.n_rows,
                                          starts_.data(), columns,
                                          const_cast<double*>(share.values), matrix_.address()));
  }

  /// Each rank adds to its own rows only, and in a fixed order, so that the sums repeat exactly.
  void sum_shares(const MatrixShare& share) {
    const IndexMap& map = *share.map;
    const Mail<MatrixEntry> received = exchange_ghost_rows(share);
    const GlobalIndex first = map.first_owned();
    const PetscInt n = map.n_owned();

    // PETSc stores the owned columns apart from the others, and needs a bound for each part.
    std::vector<PetscInt> n_owned(n);
    std::vector<PetscInt> n_others(n);
    for (PetscInt row = 0; row < n; ++row)
      for (std::size_t k = share.starts[row]; k < share.starts[row + 1]; ++k)
        ++(share.columns[k] < map.n_owned() ? n_owned : n_others)[row];
    for (const auto& [rank, entries] : received)
      for (const MatrixEntry& entry : entries)
        ++(entry.column >= first && entry.column < first + n ? n_owned
                                                             : n_others)[entry.row - first];
    for (PetscInt row = 0; row < n; ++row) {
      n_owned[row] = std::min(n_owned[row], n);
      n_others[row] = std::min<GlobalIndex>(n_others[row], map.n_global() - n);
    }
    check_petsc(MatCreateAIJ(map.communicator(), n, n, map.n_global(), map.n_global(), 0,
                             n_owned.data(), 0, n_others.data(), matrix_.address()));
    check_petsc(MatSetOption(matrix_, MAT_NO_OFF_PROC_ENTRIES, PETSC_TRUE));

    std::vector<PetscInt> columns;
    for (PetscInt row = 0; row < n; ++row) {
      columns.clear();
      for (std::size_t k = share.starts[row]; k < share.starts[row + 1]; ++k)
        columns.push_back(map.to_global(share.columns[k]));
      const PetscInt global_row = first + row;
      check_petsc(MatSetValues(matrix_, 1, &global_row, columns.size(), columns.data(),
                               share.values + share.starts[row], ADD_VALUES));
    }
    for (const auto& [rank, entries] : received)
      for (const MatrixEntry& entry : entries)
        check_petsc(MatSetValue(matrix_, entry.row, entry.column, entry.value, ADD_VALUES));
    check_petsc(MatAssemblyBegin(matrix_, MAT_FINAL_ASSEMBLY));
    check_petsc(MatAssemblyEnd(matrix_, MAT_FINAL_ASSEMBLY));
  }

  std::vector<PetscInt> starts_;
  OwnedMat matrix_;
};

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

/// In a Laplacian a node's m couplings add up to its diagonal entry. Those well below 1 / m of it
/// cross a jump in the coefficient, which an aggregate must not do.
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

/// A plain prolongation has orthonormal columns that span the modes, so its transpose gives the
/// coarse vectors that it takes to them.
std::vector<OwnedVec> coarse_modes(Mat prolongation, const std::vector<OwnedVec>& modes) {
  std::vector<OwnedVec> coarse(modes.size());
  for (std::size_t i = 0; i < modes.size(); ++i) {
    check_petsc(MatCreateVecs(prolongation, coarse[i].address(), nullptr));
    check_petsc(MatMultTranspose(prolongation, modes[i], coarse[i]));
  }
  return coarse;
}

/// Calls `visit(global row, count, global columns, values)` for each owned row.
template <class Visit>
void for_each_row(Mat matrix, const Visit& visit) {
  PetscInt begin = 0;
  PetscInt end = 0;
  check_petsc(MatGetOwnershipRange(matrix, &begin, &end));
  for (PetscInt row = begin; row < end; ++row) {
    PetscInt count = 0;
    const PetscInt* columns = nullptr;
    const double* values = nullptr;
    check_petsc(MatGetRow(matrix, row, &count, &columns, &values));
    visit(row, count, columns, values);
    check_petsc(MatRestoreRow(matrix, row, &count, &columns, &values));
  }
}

std::shared_ptr<const IndexMap> map_of_columns(MPI_Comm comm, Mat matrix, Mat prolongation) {
  PetscInt begin = 0;
  PetscInt end = 0;
  check_petsc(MatGetOwnershipRange(matrix, &begin, &end));
  std::vector<GlobalIndex> ghosts;
  if (mpi::size(comm) > 1)
    for (Mat reader : {matrix, prolongation}) {
      if (reader == nullptr) continue;
      PetscInt count = 0;
      const PetscInt* columns = nullptr;
      check_petsc(MatGetGhosts(reader, &count, &columns));
      ghosts.insert(ghosts.end(), columns, columns + count);
    }
  sort_unique(ghosts);
  return std::make_shared<IndexMap>(comm, end - begin, std::move(ghosts));
}

/// Copies the entries that are not zero. With `n_idle`, it counts the rows whose diagonal entry is
/// zero, and sets that to one.
template <class Number>
HostRows<Number> copy_rows(Mat matrix, const IndexMap& map, std::int64_t* n_idle = nullptr) {
  MatInfo info;
  check_petsc(MatGetInfo(matrix, MAT_LOCAL, &info));
  HostRows<Number> rows;
  rows.columns.reserve(info.nz_used);
  rows.values.reserve(info.nz_used);
  const GlobalIndex first = map.first_owned();
  for_each_row(matrix, [&](PetscInt row, int count, const PetscInt* columns, const double* values) {
    bool has_diagonal = false;
    for (int k = 0; k < count; ++k) {
      if (values[k] == 0) continue;
      const std::size_t offset = columns[k] - first;
      rows.columns.push_back(offset < map.n_owned() ? offset : map.to_local(columns[k]));
      rows.values.push_back(values[k]);
      has_diagonal |= columns[k] == row;
    }
    if (n_idle && !has_diagonal) {
      rows.columns.push_back(row - first);
      rows.values.push_back(1);
      ++*n_idle;
    }
    rows.starts.push_back(rows.columns.size());
  });
  return rows;
}

/// Without a `prolongation`, that of the result stays empty.
AggregatedLevel copy_level(MPI_Comm comm, Mat matrix, Mat prolongation) {
  AggregatedLevel level;
  std::int64_t n_idle = 0;
  level.map = map_of_columns(comm, matrix, prolongation);
  level.matrix = copy_rows<double>(matrix, *level.map, &n_idle);
  if (prolongation != nullptr) level.prolongation = copy_rows<float>(prolongation, *level.map);
  level.has_idle_rows = mpi::sum(comm, n_idle) > 0;
  return level;
}

void require_petsc_indices(const MatrixShare& matrix) {
  MPI_Comm comm = matrix.map->communicator();
  const double largest_index =
      std::max<double>(matrix.map->n_global(), mpi::max(comm, matrix.starts[matrix.n_rows]));
  if (largest_index > static_cast<double>(std::numeric_limits<PetscInt>::max()))
    throw InputError(
        "The last multigrid level is too large for the indices of this PETSc. Refine a coarser "
        "mesh, or use more ranks.");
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
