#include "petsc_session.h"

#include <fmt/format.h>

#include <cstdlib>
#include <optional>
#include <string>

#include "sumac/base/error.h"

namespace sumac::detail {
namespace {

/// Removes a variable from the environment while it lives.
class HiddenVariable {
 public:
  explicit HiddenVariable(const char* name) : name_(name) {
    if (const char* value = std::getenv(name)) value_ = value;
    if (value_) unsetenv(name);
  }
  ~HiddenVariable() {
    if (value_) setenv(name_, value_->c_str(), 1);
  }
  HiddenVariable(const HiddenVariable&) = delete;
  HiddenVariable& operator=(const HiddenVariable&) = delete;

 private:
  const char* name_;
  std::optional<std::string> value_;
};

void initialize_without_user_options() {
  const HiddenVariable options("PETSC_OPTIONS");
  const HiddenVariable yaml_options("PETSC_OPTIONS_YAML");
  // PETSc keeps pointers to these.
  static const char* arguments[] = {"sumac", "-skip_petscrc", "-no_signal_handler", nullptr};
  int argc = 3;
  char** argv = const_cast<char**>(arguments);
  // Other ranks may take no part. Objects can still live on any communicator.
  PETSC_COMM_WORLD = MPI_COMM_SELF;
  check_petsc(PetscInitialize(&argc, &argv, nullptr, nullptr));
}

/// `Character` is const in PETSc 3.26, and is not in 3.22.
template <class Character>
std::string describe_error(PetscErrorCode code,
                           PetscErrorCode (*look_up)(PetscErrorCode, const char**, Character**)) {
  const char* kind = nullptr;
  Character* details = nullptr;
  look_up(code, &kind, &details);
  return fmt::format("{} ({})", kind ? kind : "unknown error", details ? details : "no details");
}

}  // namespace

void check_petsc(PetscErrorCode code) {
  if (code == 0) return;
  has_failed_alone = true;
  throw SolverError(
      fmt::format("PETSc failed to coarsen the last multigrid level: {}. Check the operator's "
                  "coefficients, or raise max_direct_dofs.",
                  describe_error(code, PetscErrorMessage)));
}

PetscSession::PetscSession(const std::vector<Option>& options)
    : owns_petsc_(PetscInitializeCalled == PETSC_FALSE),
      previous_world_(PETSC_COMM_WORLD),
      was_finalized_(PetscFinalizeCalled) {
  if (owns_petsc_) {
    MPI_Comm_get_errhandler(MPI_COMM_SELF, &previous_handler_);
    initialize_without_user_options();
  }
  check_petsc(PetscPushErrorHandler(PetscReturnErrorHandler, nullptr));
  check_petsc(PetscOptionsCreate(&options_));
  for (const auto& [name, value] : options)
    check_petsc(PetscOptionsSetValue(options_, name, value));
  check_petsc(PetscOptionsPush(options_));
}

PetscSession::~PetscSession() {
  PetscOptionsPop();
  PetscOptionsDestroy(&options_);
  PetscPopErrorHandler();
  if (!owns_petsc_) return;
  PetscFinalize();
  MPI_Comm_set_errhandler(MPI_COMM_SELF, previous_handler_);
  MPI_Errhandler_free(&previous_handler_);
  PETSC_COMM_WORLD = previous_world_;
  PetscFinalizeCalled = was_finalized_;
}

}  // namespace sumac::detail
