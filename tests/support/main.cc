#include <cstdlib>

#include "sumac/base/mpi.h"
#include "sumac/base/runtime.h"
#include "support/testing.h"

std::string sumac::testing::data_file(const std::string& name) {
  const char* folder = std::getenv("SUMAC_TEST_DATA");
  return std::string(folder ? folder : SUMAC_TEST_DATA) + "/" + name;
}

int main(int argc, char** argv) {
  const sumac::Runtime runtime(argc, argv);
  if (!runtime.is_root()) GTEST_FLAG_SET(brief, true);
  testing::InitGoogleMock(&argc, argv);
  const double failed = RUN_ALL_TESTS();
  return static_cast<int>(sumac::mpi::max(MPI_COMM_WORLD, failed));
}
