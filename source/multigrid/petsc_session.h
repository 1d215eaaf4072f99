#pragma once

#include <petscsys.h>

#include <utility>
#include <vector>

namespace sumac::detail {

/// Throws a SolverError unless a call of PETSc succeeded.
void check_petsc(PetscErrorCode code);

/// Makes PETSc usable while it lives, and leaves no trace. PETSc then sees only the given options,
/// and returns its errors without printing them. If the program has not initialized PETSc, the
/// session does so and finalizes it again, so that the program may still do it in its own way.
class PetscSession {
 public:
  /// A name, with its dash, and a value.
  using Option = std::pair<const char*, const char*>;

  explicit PetscSession(const std::vector<Option>& options);
  ~PetscSession();
  PetscSession(const PetscSession&) = delete;
  PetscSession& operator=(const PetscSession&) = delete;

 private:
  bool owns_petsc_;
  MPI_Comm previous_world_;
  PetscBool was_finalized_;
  MPI_Errhandler previous_handler_ = MPI_ERRHANDLER_NULL;
  PetscOptions options_ = nullptr;
};

/// Owns an object of PETSc, and must end before the session does.
template <class Handle, PetscErrorCode (*destroy)(Handle*)>
class PetscOwner {
 public:
  PetscOwner() = default;
  PetscOwner(PetscOwner&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  ~PetscOwner() { destroy(&handle_); }

  operator Handle() const { return handle_; }
  /// For the function that creates the object.
  Handle* address() { return &handle_; }

 private:
  Handle handle_ = nullptr;
};

}  // namespace sumac::detail
