#pragma once

// The benchmark problem, and how it is timed. sumac and its peers must agree on both.

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>

namespace sumac::bench {

using Point = std::array<double, 3>;

/// The unit cube, cut into `repetitions` cells in each direction and then refined uniformly.
struct Box {
  std::array<int, 3> repetitions{1, 1, 1};
  int refinements = 0;

  std::int64_t n_cells(int direction) const {
    return std::int64_t{repetitions[direction]} << refinements;
  }
  std::int64_t n_dofs(int degree) const {
    return (n_cells(0) * degree + 1) * (n_cells(1) * degree + 1) * (n_cells(2) * degree + 1);
  }
  std::int64_t n_discontinuous_dofs(int degree) const {
    return n_cells(0) * n_cells(1) * n_cells(2) * (degree + 1) * (degree + 1) * (degree + 1);
  }
};

/// The box of nearly cubic cells whose size is nearest to `dofs`, which is at most 1e15. It is
/// within 15% from 27 cells on, and within 8% from 216.
inline Box box_for(int degree, double dofs, bool discontinuous = false) {
  const auto size = [&](const Box& box) {
    return discontinuous ? box.n_discontinuous_dofs(degree) : box.n_dofs(degree);
  };
  Box box;
  while (size({{12, 12, 12}, box.refinements}) <= dofs) ++box.refinements;
  for (int d = 0;; d = (d + 1) % 3) {
    Box larger = box;
    ++larger.repetitions[d];
    if (size(box) + size(larger) >= 2 * dofs) return box;
    box = larger;
  }
}

/// The DoFs of a quadratic velocity and a linear pressure.
inline std::int64_t n_stokes_dofs(const Box& box) { return 3 * box.n_dofs(2) + box.n_dofs(1); }

/// The box with equally many cells in each direction whose `n_stokes_dofs` is nearest to `dofs`.
inline Box stokes_box_for(double dofs) {
  Box box{{2, 2, 2}};
  while (true) {
    const int next = box.repetitions[0] + 1;
    const Box larger =
        next < 16 ? Box{{next, next, next}, box.refinements} : Box{{8, 8, 8}, box.refinements + 1};
    if (n_stokes_dofs(box) + n_stokes_dofs(larger) >= 2 * dofs) return box;
    box = larger;
  }
}

/// Bends the unit cube. A `deformed` mesh applies it to the vertices, and a `curved` one to each
/// cell's Gauss-Lobatto points of `curved_degree`. The sine stays above 1/3, so no second
/// derivative vanishes anywhere: no deformed cell is affine, and no curved one is trilinear. The
/// displacement has a gradient below 1/2, so no cell folds.
inline Point deform(const Point& x) {
  Point moved = x;
  for (int d = 0; d < 3; ++d)
    moved[d] += 0.2 * std::sin(0.35 + 0.4 * x[d] + 0.8 * x[(d + 1) % 3] + 1.2 * x[(d + 2) % 3]);
  return moved;
}

inline int curved_degree(int degree) { return std::max(degree, 2); }

/// The checksum is u . A u, where u holds this function at the nodes of the final mesh.
inline double field(const Point& x) {
  return std::sin(3 * x[0] + 1) * std::cos(2 * x[1]) * std::exp(x[2]);
}

/// The factor by which a cell of a discontinuous space multiplies `field`, given the image of its
/// reference center. The field then jumps across the faces, so face terms enter the checksum.
inline double cell_factor(const Point& center) {
  return 2 + std::sin(40 * (center[0] + 2 * center[1] + 3 * center[2]));
}

/// The velocity of the Stokes checksum, which is zero on the boundary. The pressure holds `field`.
inline double velocity_field(const Point& x, int component) {
  const double bubble = x[0] * (1 - x[0]) * x[1] * (1 - x[1]) * x[2] * (1 - x[2]);
  return 64 * bubble * field({x[component], x[(component + 1) % 3], 2 * x[(component + 2) % 3]});
}

/// The time of one `apply()`: the median of seven samples, each of as many calls in a row as take
/// 20 ms. `sync()` waits for the device. `slowest(seconds)` returns the maximum over the ranks,
/// which keeps their numbers of calls equal.
template <class Apply, class Sync, class Slowest>
double median_seconds(const Apply& apply, const Sync& sync, const Slowest& slowest) {
  using Clock = std::chrono::steady_clock;
  const auto time = [&](int n_calls) {
    const auto start = Clock::now();
    for (int call = 0; call < n_calls; ++call) apply();
    sync();
    return slowest(std::chrono::duration<double>(Clock::now() - start).count()) / n_calls;
  };
  const auto calls_for_a_sample = [](double seconds) {
    return static_cast<int>(std::ceil(0.02 / std::max(seconds, 1e-7)));
  };

  time(1);  // The first call may compile kernels and touch new pages.
  const int n_calls = calls_for_a_sample(time(2));
  std::array<double, 7> samples{};
  for (double& sample : samples) sample = time(n_calls);
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2];
}

}  // namespace sumac::bench
