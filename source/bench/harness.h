#pragma once

// What the benchmarks share: the mesh, the clock and the report.

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <string>

#include "box.h"
#include "sumac/base/detail/kokkos.h"
#include "sumac/base/mpi.h"
#include "sumac/mesh/mesh.h"

namespace sumac::bench {

/// `geometry` is "cartesian", "deformed" or "curved".
inline Mesh<3> box_mesh(const Box& box, const std::string& geometry, int degree) {
  auto mesh = Mesh<3>::box({0, 0, 0}, {1, 1, 1}, box.repetitions);
  mesh.refine(box.refinements);
  const auto bend = [](const sumac::Point<3>& x) {
    const Point moved = deform({x[0], x[1], x[2]});
    return sumac::Point<3>{moved[0], moved[1], moved[2]};
  };
  if (geometry != "cartesian")
    mesh.transform(bend, geometry == "curved" ? curved_degree(degree) : 1);
  mesh.arrays();  // The cells' nodes are part of the finished mesh.
  return mesh;
}

/// The time since it was made, on the slowest rank, once the device is idle.
class Stopwatch {
 public:
  Stopwatch() {
    Kokkos::fence();
    MPI_Barrier(MPI_COMM_WORLD);
    start_ = MPI_Wtime();
  }

  double seconds() const {
    Kokkos::fence();
    return mpi::max(MPI_COMM_WORLD, MPI_Wtime() - start_);
  }

 private:
  double start_;
};

template <class Work>
double median_seconds(const Work& work) {
  return median_seconds(
      work, [] { Kokkos::fence(); },
      [](double seconds) { return mpi::max(MPI_COMM_WORLD, seconds); });
}

/// Prints one line on rank 0.
inline void print_row(const nlohmann::ordered_json& row, bool as_json) {
  if (mpi::rank(MPI_COMM_WORLD) != 0) return;
  if (as_json) {
    fmt::print("{}", row.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  } else {
    for (const auto& [key, value] : row.items())
      if (value.is_number_float())
        fmt::print("{}={:.{}g} ", key, value.get<double>(), key == "checksum" ? 12 : 4);
      else
        fmt::print("{}={} ", key, value.is_string() ? value.get<std::string>() : value.dump());
  }
  fmt::print("\n");
  std::fflush(stdout);
}

}  // namespace sumac::bench
