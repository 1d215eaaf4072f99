#include "sumac/linalg/vector.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "linalg/gpu_aware_mpi.h"
#include "sumac/base/error.h"
#include "sumac/base/log.h"
#include "sumac/base/mpi.h"
#include "support/testing.h"

namespace sumac {
namespace {

using ::testing::Each;
using ::testing::HasSubstr;
using testing::message_of;

int my_rank() { return mpi::rank(MPI_COMM_WORLD); }
int n_ranks() { return mpi::size(MPI_COMM_WORLD); }

constexpr GlobalIndex per_rank = 9001;

/// Every rank mirrors each third entry of all others, and has two stand-ins.
std::shared_ptr<const IndexMap> overlapping_map(std::uint64_t numbering = 0) {
  std::vector<GlobalIndex> ghosts;
  for (GlobalIndex i = 0; i < per_rank * n_ranks(); i += 3)
    if (i / per_rank != my_rank()) ghosts.push_back(i);
  return std::make_shared<IndexMap>(MPI_COMM_WORLD, per_rank, ghosts, 2, numbering);
}

/// Entry i holds `factor * i`.
template <class Number>
Vector<Number> ramp(const std::shared_ptr<const IndexMap>& map, Number factor = 1) {
  std::vector<Number> values(map->n_owned());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = factor * map->to_global(i);
  Vector<Number> x(map);
  x.copy_from_host(values);
  return x;
}

template <class Number>
void expect_ramp_with_ghosts(const Vector<Number>& x, Number factor) {
  const IndexMap& map = *x.index_map();
  std::vector<Number> expected(map.n_stored());
  for (std::size_t i = 0; i < map.n_local(); ++i) expected[i] = factor * map.to_global(i);
  EXPECT_EQ(detail::download(x.storage()), expected);
}

template <class Number>
class Vectors : public ::testing::Test {};
using Precisions = ::testing::Types<float, double>;
TYPED_TEST_SUITE(Vectors, Precisions, );

TYPED_TEST(Vectors, ArithmeticTouchesOwnedEntriesOnly) {
  const auto map = overlapping_map();
  const auto x = ramp<TypeParam>(map);
  Vector<TypeParam> y(map);
  y.fill(std::numeric_limits<TypeParam>::quiet_NaN());
  y.scale_and_add(0, 2, x);
  y.add(3, x);
  y.scale_and_add(2, -4, x);
  y.scale(0.5);
  EXPECT_EQ(y.clone().copy_to_host(), ramp<TypeParam>(map, 3).copy_to_host());
  const auto stored = detail::download(y.storage());
  EXPECT_THAT(std::vector<TypeParam>(stored.begin() + per_rank, stored.end()), Each(0));
}

TYPED_TEST(Vectors, ReductionsSumInDouble) {
  const auto x = ramp<TypeParam>(overlapping_map(), -1);
  x.update_ghost_values();
  const double n = x.size();
  const double squares = (n - 1) * n * (2 * n - 1) / 6;
  EXPECT_EQ(x.dot(x), squares);
  EXPECT_EQ(x.l2_norm(), std::sqrt(squares));
  EXPECT_EQ(x.max_norm(), n - 1);
}

TYPED_TEST(Vectors, NormsShowANaNOnAnyRank) {
  std::vector<TypeParam> values(per_rank, 1);
  if (my_rank() == n_ranks() - 1) values[77] = std::numeric_limits<TypeParam>::quiet_NaN();
  Vector<TypeParam> x(overlapping_map());
  x.copy_from_host(values);
  EXPECT_TRUE(std::isnan(x.max_norm()));
  EXPECT_TRUE(std::isnan(x.l2_norm()));
}

TYPED_TEST(Vectors, SeveralExchangesRunAtOnce) {
  const auto map = overlapping_map();
  const auto x = ramp<TypeParam>(map);
  auto y = ramp<TypeParam>(map);
  for (const TypeParam factor : {2, 4}) {
    y.scale(2);
    x.update_ghost_values_start();
    y.update_ghost_values_start();
    y.update_ghost_values_finish();
    x.update_ghost_values_finish();
    expect_ramp_with_ghosts<TypeParam>(x, 1);
    expect_ramp_with_ghosts(y, factor);
  }
}

TYPED_TEST(Vectors, CompressAddsGhostsToOwnersAndZeroesThem) {
  const auto map = overlapping_map();
  auto x = ramp<TypeParam>(map);
  x.update_ghost_values();
  x.compress_start();
  x.add(1, ramp<TypeParam>(map));
  x.compress_finish();
  std::vector<TypeParam> expected(map->n_stored());
  for (LocalIndex i = 0; i < per_rank; ++i) {
    const GlobalIndex global = map->to_global(i);
    expected[i] = global * (1 + (global % 3 == 0 ? n_ranks() : 1));
  }
  EXPECT_EQ(detail::download(x.storage()), expected);
}

TEST(Vector, NormSurvivesSquaresOutOfRange) {
  Vector<double> x(overlapping_map());
  for (const double value : {0.0, 1e-200, 1e200}) {
    x.fill(value);
    EXPECT_DOUBLE_EQ(x.l2_norm(), value * std::sqrt(x.size()));
  }
}

TEST(Vector, ALongOneHasEachEntryVisitedOnce) {
  const LocalIndex n_owned = (1 << 20) + 77;
  Vector<float> x(std::make_shared<const IndexMap>(MPI_COMM_WORLD, n_owned));
  x.fill(1);
  x.scale(2);
  EXPECT_EQ(x.dot(x), 4.0 * x.size());
}

TEST(Vector, ConvertsBetweenPrecisions) {
  const auto map = overlapping_map();
  Vector<float> single(map);
  single.copy_from(ramp<double>(map));
  Vector<double> back(map);
  back.copy_from(single);
  EXPECT_EQ(back.copy_to_host(), ramp<double>(map).copy_to_host());
}

TEST(Vector, WorksWithEmptyAndIsolatedRanks) {
  // Rank 0 owns everything, rank 1 mirrors one entry, and the others have no part at all.
  const auto map = std::make_shared<IndexMap>(MPI_COMM_WORLD, my_rank() == 0 ? 5 : 0,
                                              std::vector<GlobalIndex>(my_rank() == 1, 4));
  auto x = ramp<double>(map);
  EXPECT_EQ(x.dot(x), 30);
  x.update_ghost_values();
  expect_ramp_with_ghosts(x, 1.0);
  x.compress();
  EXPECT_EQ(x.max_norm(), n_ranks() > 1 ? 8 : 4);
}

TEST(Vector, GhostMessagesPassTheUsersOwn) {
  MPI_Comm comm = MPI_COMM_WORLD;
  const auto x = ramp<double>(overlapping_map());
  int received = 0;
  const int sent = 42;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &request);
  x.update_ghost_values();
  MPI_Send(&sent, 1, MPI_INT, (my_rank() + 1) % n_ranks(), 0, comm);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(received, sent);
  expect_ramp_with_ghosts(x, 1.0);
}

TEST(Vector, MovesOnlyTheHaloAndKeepsItsBuffers) {
  namespace tools = Kokkos::Tools::Experimental;
  const auto map = overlapping_map();
  auto x = ramp<double>(map);
  x.update_ghost_values();
  x.compress();

  static int n_allocations = 0;
  const Log log;
  tools::set_allocate_data_callback(
      [](Kokkos::Tools::SpaceHandle, const char*, const void*, std::uint64_t) { ++n_allocations; });
  x.update_ghost_values();
  x.compress();
  tools::set_allocate_data_callback(nullptr);

  EXPECT_EQ(n_allocations, 0);
  const double halo = sizeof(double) * (map->shared_entries().size() + map->n_ghosts());
  const double staged = detail::mpi_reaches_device() ? 0 : halo;
  const LogCounts counts = log.total();
  EXPECT_EQ(counts.message_bytes, halo);
  EXPECT_EQ(counts.gpu_to_cpu_bytes, staged);
  EXPECT_EQ(counts.cpu_to_gpu_bytes, staged);
}

TEST(Vector, KeepsItsExchangeWhenMoved) {
  auto x = ramp<double>(overlapping_map());
  x.update_ghost_values_start();
  Vector<double> y;
  y = std::move(x);
  y.update_ghost_values_finish();
  expect_ramp_with_ghosts(y, 1.0);
}

TEST(Vector, RefusesAnotherLayout) {
  Vector<double> x(overlapping_map());
  const Vector<double> renumbered(overlapping_map(1));
  EXPECT_THAT(message_of<UsageError>([&] { x.add(1, renumbered); }), HasSubstr("another layout"));
  EXPECT_THAT(message_of<UsageError>([&] { x.dot({}); }), HasSubstr("no layout"));
  EXPECT_THAT(message_of<UsageError>([] { Vector<double>().fill(0); }), HasSubstr("no layout"));
  const std::vector<double> short_on_root(per_rank - (my_rank() == 0));
  EXPECT_THAT(message_of<UsageError>([&] { x.copy_from_host(short_on_root); }),
              HasSubstr("rank 0 owns 9001"));
}

TEST(Vector, RefusesAnExchangeOutOfOrder) {
  if (n_ranks() == 1) GTEST_SKIP() << "One rank exchanges nothing.";
  Vector<double> x(overlapping_map());
  EXPECT_THROW(x.compress_finish(), UsageError);
  x.update_ghost_values_start();
  EXPECT_THROW(x.compress_start(), UsageError);
  x.update_ghost_values_finish();
}

}  // namespace
}  // namespace sumac
