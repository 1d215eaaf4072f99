#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace sumac::bench {

struct Case {
  std::string problem;
  int degree;
  std::string geometry;
  double dofs;

  bool is_discontinuous() const { return problem == "sip"; }
};

struct Measurement {
  std::uint64_t n_dofs;
  double apply_seconds;
  double setup_seconds;
  double checksum;
  int simd_lanes;
};

/// Keeps MPI and deal.II initialized, with one thread for each rank, for as long as it lives.
std::shared_ptr<void> initialize_dealii(char** argv);

Measurement measure(const Case& benchmark);

}  // namespace sumac::bench
