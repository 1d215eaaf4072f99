#pragma once

// Converts sparse matrices to PETSc's format and back. Calls of PETSc need a `PetscSession`.

#include <petscmat.h>

#include <memory>
#include <type_traits>

#include "host_matrix.h"
#include "petsc_session.h"

namespace sumac::detail {

static_assert(std::is_same_v<PetscScalar, double>,
              "sumac: PETSc must be real, in double precision");

using OwnedMat = PetscOwner<Mat, MatDestroy>;
using OwnedVec = PetscOwner<Vec, VecDestroy>;

/// Collective. Throws an InputError if a matrix is too large for PETSc.
void require_petsc_indices(const MatrixShare& matrix);

/// PETSc's form of a matrix. On one rank it refers to the arrays of the share, and copies no entry.
class PetscMatrix {
 public:
  /// Collective.
  PetscMatrix(const MatrixShare& share, int block_size);

  operator Mat() const { return matrix_; }

 private:
  void wrap(const MatrixShare& share);
  void sum_shares(const MatrixShare& share);

  std::vector<PetscInt> starts_;
  OwnedMat matrix_;
};

/// Collective. The layout of a square matrix, with the ghosts that it and `prolongation` read. The
/// latter may be null.
std::shared_ptr<const IndexMap> map_of_columns(MPI_Comm comm, Mat matrix, Mat prolongation);

/// Copies the entries that are not zero. With `n_idle`, it counts the rows whose diagonal entry is
/// zero, and sets that to one.
template <class Number>
HostRows<Number> copy_rows(Mat matrix, const IndexMap& map, std::int64_t* n_idle = nullptr);

}  // namespace sumac::detail
