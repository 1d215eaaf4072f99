// A program that initializes p4est itself, "Before" or "After" it makes a Runtime.

#include <p4est_base.h>

#include <string>

#include "sumac/base/error.h"
#include "sumac/base/runtime.h"
#include "sumac/mesh/mesh.h"

namespace {

bool refines_locally() {
  auto mesh = sumac::Mesh<2>::cube();
  mesh.refine(1);
  mesh.refine_where([](const sumac::Point<2>& x) { return x[0] < 0.5 && x[1] < 0.5; });
  return mesh.n_cells() == 7;
}

void start_p4est() {
  sc_init(MPI_COMM_WORLD, 0, 0, nullptr, SC_LP_ERROR);
  p4est_init(nullptr, SC_LP_ERROR);
}

bool start_p4est_before(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  start_p4est();
  const sumac::Runtime outlives_mpi(argc, argv);
  const bool is_well = refines_locally();
  sc_finalize();
  MPI_Finalize();
  return is_well;
}

bool start_p4est_after(int argc, char** argv) {
  const sumac::Runtime runtime(argc, argv);
  bool is_well = refines_locally();
  start_p4est();
  is_well &= refines_locally();
  sc_finalize();
  try {
    refines_locally();
  } catch (const sumac::UsageError&) {
    return is_well;
  }
  return false;
}

}  // namespace

int main(int argc, char** argv) {
  const bool is_before = argc > 1 && std::string(argv[1]) == "Before";
  return (is_before ? start_p4est_before : start_p4est_after)(argc, argv) ? 0 : 1;
}
