#include "petsc_matrix.h"

#include <algorithm>
#include <limits>

#include "ghost_rows.h"
#include "sumac/base/error.h"

namespace sumac::detail {
namespace {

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

}  // namespace

void require_petsc_indices(const MatrixShare& matrix) {
  MPI_Comm comm = matrix.map->communicator();
  const double largest_index =
      std::max<double>(matrix.map->n_global(), mpi::max(comm, matrix.starts[matrix.n_rows]));
  if (largest_index > static_cast<double>(std::numeric_limits<PetscInt>::max()))
    throw InputError(
        "The last multigrid level is too large for the indices of this PETSc. Refine a coarser "
        "mesh, or use more ranks.");
}

PetscMatrix::PetscMatrix(const MatrixShare& share, int block_size) {
  if (mpi::size(share.map->communicator()) == 1 && sizeof(PetscInt) == sizeof(LocalIndex))
    wrap(share);
  else
    sum_shares(share);
  check_petsc(MatSetBlockSize(matrix_, block_size));
}

void PetscMatrix::wrap(const MatrixShare& share) {
  starts_.assign(share.starts, share.starts + share.n_rows + 1);
  auto* columns = reinterpret_cast<PetscInt*>(const_cast<LocalIndex*>(share.columns));
  check_petsc(MatCreateSeqAIJWithArrays(share.map->communicator(), share.n_rows, share.n_rows,
                                        starts_.data(), columns, const_cast<double*>(share.values),
                                        matrix_.address()));
}

// Each rank adds to its own rows only, and in a fixed order, so that the sums repeat exactly.
void PetscMatrix::sum_shares(const MatrixShare& share) {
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
      ++(entry.column >= first && entry.column < first + n ? n_owned : n_others)[entry.row - first];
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

template <class Number>
HostRows<Number> copy_rows(Mat matrix, const IndexMap& map, std::int64_t* n_idle) {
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

template HostRows<double> copy_rows(Mat, const IndexMap&, std::int64_t*);
template HostRows<float> copy_rows(Mat, const IndexMap&, std::int64_t*);

}  // namespace sumac::detail
