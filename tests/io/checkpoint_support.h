#pragma once

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iterator>

#include "sumac/base/mpi.h"
#include "sumac/fields/interpolate.h"
#include "sumac/io/checkpoint.h"
#include "support/testing.h"

namespace sumac::testing {

/// Gives each test a folder that all ranks share.
class CheckpointTest : public ::testing::Test {
 protected:
  void SetUp() override {
    on_root([&] { create_directories(folder); });
  }
  void TearDown() override {
    on_root([&] { remove_all(folder); });
  }

  /// Runs `work` on rank 0, between two barriers.
  static void on_root(const std::function<void()>& work) {
    MPI_Barrier(MPI_COMM_WORLD);
    if (mpi::rank(MPI_COMM_WORLD) == 0) work();
    MPI_Barrier(MPI_COMM_WORLD);
  }

  static std::string contents_of(const std::string& file_name) {
    std::ifstream file(file_name, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  const std::filesystem::path folder =
      ::testing::TempDir() + "checkpoints" + std::to_string(mpi::max(MPI_COMM_WORLD, getpid()));
  const std::string path = folder / "first.h5";
  const std::string other_path = folder / "second.h5";
};

/// A function of two components that tells the nodes of a mesh of any size apart.
template <int dim>
Vector<double> uneven_field(const FunctionSpace<dim>& space) {
  const BoundingBox<dim> box = space.mesh().bounding_box();
  Vector<double> u(space.index_map());
  interpolate(
      space,
      [&](const Point<dim>& point) {
        const Point<dim> x = (point - box.lower) / box.diameter();
        return Point<2>{std::sin(x[0] + 2.3 * x[1] + 3.7 * x[dim - 1]), x[0] * x[0] - x[dim - 1]};
      },
      u);
  return u;
}

}  // namespace sumac::testing
