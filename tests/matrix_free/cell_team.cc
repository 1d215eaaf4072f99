#include "sumac/matrix_free/cell_team.h"

#include "sumac/base/log.h"
#include "sumac/fields/interpolate.h"
#include "sumac/matrix_free/matrix_free.h"
#include "support/testing.h"

namespace sumac {
namespace {

using Kokkos::LayoutLeft;
using Kokkos::LayoutRight;
using Value = Simd<double>;
using Quadratic = Element<2, 2>;

constexpr SUMAC_FUNCTION int extent(std::size_t r) { return 2 + r % 2; }

template <std::size_t rank, class Layout>
using Global = Kokkos::View<typename detail::Pointers<Value, rank>::type, Layout, MemorySpace>;

template <class View, std::size_t... r>
SUMAC_FUNCTION auto without_first(const View& view, std::index_sequence<r...>) {
  return Kokkos::subview(view, Kokkos::pair<int, int>(1, 1 + extent(r))...);
}

/// Passes `left` through scratch of both layouts into the inside of `right`, whose rim it fills.
template <bool by_team, std::size_t... r>
struct Relay {
  static constexpr int scratch_per_cell = 2 * (extent(r) * ...);

  Global<sizeof...(r), LayoutLeft> left;
  Global<sizeof...(r), LayoutRight> right;

  template <class Cell>
  SUMAC_FUNCTION void operator()(const Cell& cell) const {
    const CellTeam<Cell> team(cell);
    const auto first = team.template scratch<LayoutRight>(extent(r)...);
    const auto second = team.template scratch<LayoutLeft>(extent(r)...);
    const auto inside = without_first(right, std::index_sequence<r...>());
    if constexpr (by_team) {
      team.fill(right, -1);
      team.fill(inside, -2);
      team.copy(first, left);
      team.copy(second, first);
      team.copy(inside, second);
    } else {
      team.once([&] {
        team.thread_fill(right, -1);
        team.thread_fill(inside, -2);
        team.thread_copy(first, left);
        team.thread_copy(second, first);
        team.thread_copy(inside, second);
      });
    }
  }
};

}  // namespace

template <bool by_team, std::size_t... r>
struct is_device_copyable<Relay<by_team, r...>> : std::true_type {};

namespace {

MatrixFree<Quadratic> strip(int n_cells, MPI_Comm comm) {
  return MatrixFree<Quadratic>(
      FunctionSpace<2>(Mesh<2>::box({0, 0}, {1, 1}, {n_cells, 1}, {}, comm), 2));
}

template <bool by_team, std::size_t... r>
void check_relay(const MatrixFree<Quadratic>& one_cell, std::index_sequence<r...>) {
  SCOPED_TRACE(sizeof...(r));
  Relay<by_team, r...> relay;
  relay.left = decltype(relay.left)("left", extent(r)...);
  relay.right = decltype(relay.right)("right", (extent(r) + 1)...);
  const auto left = Kokkos::create_mirror_view(relay.left);
  for (std::size_t i = 0; i < left.size(); ++i)
    for (int lane = 0; lane < Value::width; ++lane) left.data()[i].set(lane, 100.0 * i + lane);
  Kokkos::deep_copy(relay.left, left);
  one_cell.for_each(relay);
  const auto right = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), relay.right);

  int n_wrong = 0;
  for (std::size_t i = 0; i < right.size(); ++i) {
    int rest = i;
    int index[sizeof...(r)];
    for (std::size_t k = 0; k < sizeof...(r); rest /= extent(k++) + 1)
      index[k] = rest % (extent(k) + 1);
    const Value expected = ((index[r] > 0) && ...) ? left((index[r] - 1)...) : Value(-1);
    for (int lane = 0; lane < Value::width; ++lane)
      n_wrong += right(index[r]...)[lane] != expected[lane];
  }
  EXPECT_EQ(n_wrong, 0);
}

template <bool by_team, std::size_t... ranks>
void check_ranks() {
  const auto one_cell = strip(1, MPI_COMM_SELF);
  (check_relay<by_team>(one_cell, std::make_index_sequence<ranks>()), ...);
}

TEST(CellTeam, CopiesAndFillsAnyLayoutOfAnyRankTogether) {
  check_ranks<true, 1, 2, 3, 4, 5, 6, 7>();
}

// On a CPU the team is one thread, so the test above has covered that for all ranks.
TEST(CellTeam, CopiesAndFillsAnyLayoutByOneThread) {
  if constexpr (on_gpu)
    check_ranks<false, 1, 2, 3, 4, 5, 6, 7>();
  else
    check_ranks<false, 3>();
}

/// The history of a point is a 2 x 2 matrix: the largest value so far and the number of commits,
/// and below them the gradient at that largest value. It integrates the largest value.
template <int n_unused = 0>
struct Peak {
  static constexpr int scratch_per_point = 4;
  static constexpr int scratch_per_cell = n_unused;
  bool commits;

  template <class Cell, class Source, class Target, class History>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source src, Target dst, History history) const {
    const CellTeam team(cell);
    const auto committed = team.view(history, 2, 2);
    const auto trial = team.scratch(team.n_points, 2, 2);
    team.copy(trial, committed);
    FEEvaluation phi(cell);
    phi.read_dof_values(src);
    phi.evaluate(values | gradients);
    cell.for_each_q_point([&](auto q) {
      const auto is_new_peak = phi.get_value(q) > trial(q.index, 0, 0);
      trial(q.index, 0, 0) = select(is_new_peak, phi.get_value(q), trial(q.index, 0, 0));
      trial(q.index, 0, 1) += 1;
      for (int d = 0; d < 2; ++d)
        trial(q.index, 1, d) = select(is_new_peak, phi.get_gradient(q)[d], trial(q.index, 1, d));
      phi.submit_value(trial(q.index, 0, 0), q);
    });
    phi.integrate(values);
    phi.distribute_local_to_global(dst);
    if (commits) team.copy(committed, trial);
  }
};

struct IntegrateEntry {
  static constexpr int flops_per_point = 7;
  int entry;

  template <class Cell, class Source, class Target, class Data>
  SUMAC_FUNCTION void operator()(const Cell& cell, Source /*src*/, Target dst, Data data) const {
    FEEvaluation phi(cell);
    cell.for_each_q_point([&](auto q) { phi.submit_value(data(q, entry), q); });
    phi.integrate(values);
    phi.distribute_local_to_global(dst);
  }
};

template <class Kernel>
void check_history() {
  // 45 cells leave spare lanes on a CPU, and spare threads in the second team of a GPU.
  const auto matrix_free = strip(45, MPI_COMM_WORLD);
  const auto history = matrix_free.create_point_data(4);
  auto u = matrix_free.create_vector();
  auto ones = matrix_free.create_vector();
  auto dst = matrix_free.create_vector();
  ones.fill(1);
  const auto load = [&](double height, bool commits) {
    interpolate(
        matrix_free.space(), [&](const Point<2>& x) { return height * (x[0] + 3 * x[1]); }, u);
    matrix_free.cell_loop(Kernel{commits}, u, dst, history);
    return dst.dot(ones);
  };
  EXPECT_NEAR(load(2, true), 4, 1e-12);
  EXPECT_NEAR(load(5, false), 10, 1e-12);
  EXPECT_NEAR(load(1, true), 4, 1e-12);
  EXPECT_NEAR(load(3, true), 6, 1e-12);
  const double integrals[] = {6, 3, 3, 9};
  for (int entry = 0; entry < 4; ++entry) {
    matrix_free.cell_loop(IntegrateEntry{entry}, u, dst, history);
    EXPECT_NEAR(dst.dot(ones), integrals[entry], 1e-11) << "entry " << entry;
  }
}

TEST(CellTeam, KeepsTrialHistoryInScratchUntilItIsCommitted) { check_history<Peak<>>(); }

TEST(CellTeam, HasScratchBeyondTheFastMemoryOfAGpu) { check_history<Peak<1000>>(); }

struct Mistake {
  static constexpr int scratch_per_cell = 12;
  int rows;
  int columns;

  template <class Cell, class Data>
  SUMAC_FUNCTION void operator()(const Cell& cell, Data data) const {
    const CellTeam<Cell> team(cell);
    team.copy(team.scratch(rows, 1), team.view(data, columns));
  }
};

TEST(CellTeam, RefusesExtentsThatDoNotFit) {
  if (on_gpu) GTEST_SKIP() << "A GPU ends the program.";
  const auto one_cell = strip(1, MPI_COMM_SELF);
  const auto data = one_cell.create_point_data(1);
  const auto refusal = [&](const Mistake& mistake) {
    return testing::message_of<UsageError>([&] { one_cell.for_each(mistake, data); });
  };
  one_cell.for_each(Mistake{9, 1}, data);
  EXPECT_THAT(refusal({8, 1}), ::testing::HasSubstr("other extents"));
  EXPECT_THAT(refusal({13, 1}), ::testing::HasSubstr("more scratch"));
  EXPECT_THAT(refusal({9, 2}), ::testing::HasSubstr("do not multiply"));
}

TEST(KernelFlops, AreThoseOfTheSweepsAndThoseDeclared) {
  constexpr int n_cells = 11;
  const auto matrix_free = strip(n_cells, MPI_COMM_SELF);
  const auto data = matrix_free.create_point_data(4);
  const auto src = matrix_free.create_vector();
  auto dst = matrix_free.create_vector();
  const Log log;
  for (int i = 0; i < 2; ++i) {
    const LogEvent event("values");
    matrix_free.cell_loop(IntegrateEntry{0}, src, dst, data);
  }
  {
    const LogEvent event("both");
    matrix_free.cell_loop(Peak<>{false}, src, dst, data);
  }
  // Three numbers take 2 flops to split, 3 + 1 + 2 for the outer results and 3 for the middle one.
  constexpr int sweep = 3 * 11;
  EXPECT_EQ(log.event("values").flops, 2 * n_cells * (2 * sweep + 9 * 7));
  EXPECT_EQ(log.event("both").flops, n_cells * (4 * sweep + 2 * sweep));
  EXPECT_EQ(log.event("both").gpu_flops, on_gpu ? log.event("both").flops : 0);
  EXPECT_EQ(log.event("cell_loop").flops, log.total().flops);
}

}  // namespace
}  // namespace sumac
