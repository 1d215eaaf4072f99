#include "sumac/base/log.h"

#include <nlohmann/json.hpp>
#include <optional>

#include "sumac/base/detail/kokkos.h"
#include "sumac/base/mpi.h"
#include "sumac/linalg/vector.h"
#include "support/testing.h"

namespace sumac {
namespace {

namespace tools = Kokkos::Tools::Experimental;
using nlohmann::json;
using ::testing::ContainsRegex;

/// Tells Kokkos's tools of a copy, as `deep_copy` does.
void announce_copy(const char* to, const char* from, std::uint64_t bytes,
                   const char* from_label = "source") {
  const char places[2] = {};
  Kokkos::Tools::beginDeepCopy(Kokkos::Tools::make_space_handle(to), "target", &places[0],
                               Kokkos::Tools::make_space_handle(from), from_label, &places[1],
                               bytes);
  Kokkos::Tools::endDeepCopy();
}

json entry_named(const json& list, const std::string& name) {
  for (const json& entry : list)
    if (entry["name"] == name) return entry;
  ADD_FAILURE() << "There is no entry " << name;
  return {};
}

bool is_root() { return mpi::rank(MPI_COMM_WORLD) == 0; }

TEST(Log, CountsTransfersByDirectionAndRollsThemUp) {
  const Log log;
  announce_copy("Cuda", "Host", 1);
  {
    const LogEvent outer("outer");
    announce_copy("Cuda", "CudaHostPinned", 20);
    for (int i = 0; i < 2; ++i) {
      const LogEvent inner("inner");
      announce_copy("Cuda", "Host", 300);
      announce_copy("Host", "Cuda", 4000);
    }
  }
  const LogCounts inner = log.event("inner");
  EXPECT_EQ(inner.count, 2);
  EXPECT_EQ(inner.cpu_to_gpu_count, 2);
  EXPECT_EQ(inner.cpu_to_gpu_bytes, 600);
  EXPECT_EQ(inner.gpu_to_cpu_count, 2);
  EXPECT_EQ(inner.gpu_to_cpu_bytes, 8000);
  const LogCounts outer = log.event("outer");
  EXPECT_EQ(outer.count, 1);
  EXPECT_EQ(outer.cpu_to_gpu_count, 3);
  EXPECT_EQ(outer.cpu_to_gpu_bytes, 620);
  EXPECT_EQ(outer.gpu_to_cpu_bytes, 8000);
  EXPECT_GE(outer.seconds, inner.seconds);
  EXPECT_EQ(log.total().cpu_to_gpu_bytes, 621);
}

TEST(Log, FillsAndCopiesWithinOneMemoryAreNoTransfers) {
  const Log log;
  announce_copy("Cuda", "Cuda", 8);
  announce_copy("Host", "CudaHostPinned", 8);
  announce_copy("Cuda", "Host", 0);
  announce_copy("Cuda", "Host", 8, "Scalar");
  announce_copy("Cuda", "Host", 8, "(none)");
  const detail::DeviceArray<double> a("a", 10);
  const detail::DeviceArray<double> b("b", 10);
  Kokkos::deep_copy(a, 1.0);
  Kokkos::deep_copy(ExecutionSpace(), a, 2.0);
  Kokkos::deep_copy(b, a);
  EXPECT_EQ(log.total().cpu_to_gpu_count, 0);
  EXPECT_EQ(log.total().gpu_to_cpu_count, 0);
}

TEST(Log, CountsAUsersCopyToAHostMirrorOnce) {
  const detail::DeviceArray<double> array("array", 10);
  const auto mirror = Kokkos::create_mirror(array);
  const Log log;
  {
    const LogEvent event("mine");
    Kokkos::deep_copy(mirror, array);
  }
  EXPECT_EQ(log.event("mine").gpu_to_cpu_count, on_gpu ? 1 : 0);
  EXPECT_EQ(log.event("mine").gpu_to_cpu_bytes, on_gpu ? 80 : 0);
  EXPECT_EQ(log.event("mine").cpu_to_gpu_count, 0);
}

std::uint64_t bytes_seen_by_tool = 0;

TEST(Log, KeepsAnotherToolWorkingAndSetsNoHookThatFences) {
  const auto before = tools::get_callbacks();
  if (detail::is_logging()) GTEST_SKIP() << "The hook is in place already.";
  tools::set_begin_deep_copy_callback([](Kokkos::Tools::SpaceHandle, const char*, const void*,
                                         Kokkos::Tools::SpaceHandle, const char*, const void*,
                                         std::uint64_t bytes) { bytes_seen_by_tool += bytes; });
  std::optional<Log> log(std::in_place);
  EXPECT_EQ(tools::get_callbacks().begin_parallel_for, before.begin_parallel_for);
  EXPECT_EQ(tools::get_callbacks().push_region, before.push_region);
  bytes_seen_by_tool = 0;
  announce_copy("Cuda", "Host", 5);
  EXPECT_EQ(log->total().cpu_to_gpu_bytes, 5);
  log.reset();
  announce_copy("Cuda", "Host", 60);
  EXPECT_EQ(bytes_seen_by_tool, 65U);
  tools::set_callbacks(before);
}

int n_fences = 0;

TEST(Log, FencesAroundEventsOnlyWhenAsked) {
  if (detail::is_logging()) GTEST_SKIP() << "Another log may ask for fences.";
  for (const bool gpu_time : {false, true}) {
    const Log log({gpu_time});
    const auto before = tools::get_callbacks();
    n_fences = 0;
    tools::set_begin_fence_callback([](const char*, std::uint32_t, std::uint64_t*) { ++n_fences; });
    { const LogEvent event("event"); }
    tools::set_callbacks(before);
    EXPECT_EQ(n_fences > 0, gpu_time && on_gpu);
  }
}

TEST(Log, CountsARecursiveEventsWorkOnce) {
  const Log log;
  {
    const LogEvent outer("cycle");
    const LogStage stage("coarse");
    const LogEvent inner("cycle");
    log_flops(7);
  }
  EXPECT_EQ(log.event("cycle").count, 2);
  EXPECT_EQ(log.event("cycle").flops, 7);
  EXPECT_EQ(log.event("cycle").gpu_flops, 0);
}

TEST(Log, SeesOnlyWhatHappensWhileItLives) {
  const Log whole;
  auto early = std::make_unique<LogEvent>("early");
  log_flops(1);
  const Log part;
  log_flops(10);
  early.reset();
  EXPECT_EQ(whole.event("early").flops, 11);
  EXPECT_EQ(part.event("early").count, 0);
  EXPECT_EQ(part.total().flops, 10);
}

TEST(Log, CountsTheFlopsMessagesAndReductionsOfVectors) {
  const int rank = mpi::rank(MPI_COMM_WORLD);
  const bool has_reader = rank + 1 < mpi::size(MPI_COMM_WORLD);
  std::vector<GlobalIndex> ghosts;
  if (rank > 0) ghosts = {10 * rank - 3, 10 * rank - 1};
  const Vector<double> x(std::make_shared<IndexMap>(MPI_COMM_WORLD, 10, ghosts));
  x.update_ghost_values();

  const Log log;
  x.dot(x);
  EXPECT_EQ(log.event("vector dot").flops, 20);
  EXPECT_EQ(log.event("vector dot").gpu_flops, on_gpu ? 20 : 0);
  EXPECT_EQ(log.event("vector dot").reductions, 1);
  EXPECT_EQ(log.event("vector dot").gpu_to_cpu_count, 0);
  x.update_ghost_values();
  EXPECT_EQ(log.total().messages, has_reader ? 1 : 0);
  EXPECT_EQ(log.total().message_bytes, has_reader ? 16 : 0);
}

TEST(Log, ReportsEventsThatOnlySomeRanksSaw) {
  const int n_ranks = mpi::size(MPI_COMM_WORLD);
  const Log log({/*gpu_time=*/true, /*timeline=*/true});
  if (mpi::rank(MPI_COMM_WORLD) == n_ranks - 1) {
    const LogStage stage("solve");
    const LogEvent event("lonely \"one\"\xff");
  }
  for (const char* name : {"set-up", "solve"}) {
    const LogStage stage(name);
    const LogEvent event("shared");
    log_flops(1000);
    announce_copy("Host", "Cuda", 8);
  }
  const std::string table = log.table(MPI_COMM_WORLD);
  const std::string text = log.json(MPI_COMM_WORLD);
  if (!is_root()) {
    EXPECT_EQ(table + text, "");
    return;
  }
  EXPECT_THAT(table, ContainsRegex("CpuToGpu.*GpuToCpu.*\nsolve .*\n  lonely"));
  EXPECT_THAT(table, ContainsRegex("\n  shared +1 [^\n]* " + std::to_string(1000 * n_ranks) + " "));

  const json profile = json::parse(text);
  const json shared = entry_named(profile["events"], "shared");
  EXPECT_EQ(shared["count"], 2);
  EXPECT_EQ(shared["flops"], 2000 * n_ranks);
  EXPECT_EQ(shared["gpu_to_cpu_count"], 2 * n_ranks);
  EXPECT_EQ(shared["gpu_to_cpu_bytes"], 16 * n_ranks);
  EXPECT_EQ(shared["cpu_to_gpu_bytes"], 0);
  const json solve = entry_named(profile["stages"], "solve");
  EXPECT_EQ(entry_named(solve["events"], "shared")["count"], 1);
  const std::string lonely = "lonely \"one\"\uFFFD";
  EXPECT_NEAR(entry_named(solve["events"], lonely)["imbalance"].get<double>(), n_ranks, 1e-12);
  EXPECT_EQ(entry_named(profile["traceEvents"], lonely)["pid"], n_ranks - 1);
}

TEST(Log, IndentsEachEventUnderThoseAroundIt) {
  const Log log;
  for (const char* name : {"first", "second", "first"}) {
    const LogEvent outer(name);
    const LogEvent middle("shared");
    const LogEvent again(name);
    const LogEvent inner("leaf");
  }
  EXPECT_EQ(log.event("shared").count, 3);
  EXPECT_THAT(log.table(MPI_COMM_SELF), ContainsRegex("\n  first +4 [^\n]*\n    shared +2 [^\n]*\n"
                                                      "      leaf +2 [^\n]*\n  second +2 "));
}

TEST(Log, BoundsTheTimelineAndKeepsItsOuterEvents) {
  constexpr int n_calls = 10000;
  const Log log({/*gpu_time=*/false, /*timeline=*/true});
  {
    const LogEvent outer("outer");
    for (int i = 0; i < n_calls; ++i) const LogEvent inner("inner");
  }
  const json profile = json::parse(log.json(MPI_COMM_SELF));
  EXPECT_EQ(entry_named(profile["events"], "inner")["count"], n_calls);
  EXPECT_LT(profile["traceEvents"].size(), n_calls / 2U);
  EXPECT_GT(profile["dropped_trace_events"], n_calls / 2);
  const json outer = entry_named(profile["traceEvents"], "outer");
  const json inner = entry_named(profile["traceEvents"], "inner");
  EXPECT_EQ(outer["ph"], "X");
  EXPECT_LE(outer["ts"], inner["ts"]);
  EXPECT_GE(outer["dur"], inner["dur"]);
}

TEST(Log, ShowsNoLaunchTimeAsAKernelTime) {
  const Log log;
  { const LogEvent event("launch"); }
  EXPECT_EQ(log.table(MPI_COMM_SELF).find("n/a") != std::string::npos, on_gpu);
  EXPECT_EQ(json::parse(log.json(MPI_COMM_SELF))["seconds_include_kernels"], !on_gpu);
}

}  // namespace
}  // namespace sumac
