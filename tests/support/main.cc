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
  double failed = RUN_ALL_TESTS();
  // GoogleTest reports success if a filter has left no test.
  if (GTEST_FLAG_GET(filter) != "*" && testing::UnitTest::GetInstance()->test_to_run_count() == 0)
    failed = 1;
  return static_cast<int>(sumac::mpi::max(MPI_COMM_WORLD, failed));
}
