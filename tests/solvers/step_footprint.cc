// What a time step allocates, launches and moves between the host and the device.

#include <malloc.h>

#include <set>

#include "heat.h"
#include "sumac/base/log.h"

namespace sumac {
namespace {

namespace tools = Kokkos::Tools::Experimental;
using testing::Exact;
using testing::Heat;
using testing::Reaction;

class StepFootprint : public ::testing::TestWithParam<testing::SchemeAndOrder> {};

INSTANTIATE_TEST_SUITE_P(TimeStepper, StepFootprint, ::testing::ValuesIn(testing::schemes),
                         testing::scheme_name);

/// The labels of the allocations and kernels that Kokkos reports while it lives.
class Labels {
 public:
  static inline std::vector<std::string> allocations;
  static inline std::set<std::string> kernels;

  Labels() {
    allocations.clear();
    kernels.clear();
    tools::set_allocate_data_callback(
        [](Kokkos::Tools::SpaceHandle, const char* label, const void*, std::uint64_t bytes) {
          // Kokkos reports an empty allocation for each launch of GPU teams.
          if (bytes > 0) allocations.emplace_back(label);
        });
    const auto note = [](const char* label, std::uint32_t, std::uint64_t*) {
      kernels.insert(label);
    };
    tools::set_begin_parallel_for_callback(note);
    tools::set_begin_parallel_reduce_callback(note);
  }
  ~Labels() { tools::set_callbacks(before_); }

 private:
  tools::EventSet before_ = tools::get_callbacks();
};

/// Takes three steps to warm up, and watches three more.
void expect_quiet_steps(TimeProblem& problem, TimeScheme scheme, Vector<double> u) {
  TimeStepper stepper(problem, {scheme, 0.05});
  stepper.advance(u, 0.15).require_success();
  const Log log;
  const Labels labels;
  EXPECT_EQ(stepper.advance(u, 0.3).steps, 6);
  EXPECT_THAT(Labels::allocations, ::testing::IsEmpty());
  EXPECT_EQ(log.event("vector download").count + log.event("vector upload").count, 0);
  if (mpi::size(MPI_COMM_WORLD) > 1) return;  // The halo may pass through the host.
  const LogCounts coarse = log.event("coarse solve");
  EXPECT_EQ(coarse.gpu_to_cpu_count, on_gpu ? coarse.count : 0);
  EXPECT_EQ(log.total().gpu_to_cpu_count, coarse.gpu_to_cpu_count);
  EXPECT_EQ(log.total().cpu_to_gpu_count, coarse.cpu_to_gpu_count);
}

TEST_P(StepFootprint, AllocatesAndTransfersNothingOnceWarm) {
  for (const bool is_linear : {false, true}) {
    Heat heat(is_linear ? 0 : 0.1);
    heat.problem.is_linear = is_linear;
    expect_quiet_steps(heat.problem, GetParam().scheme, heat.exact(0));
  }
}

TEST(TimeStepper, MovesOnlyTheCoarsestLevelWithMultigridAndLabelsAllItDoes) {
  const Labels labels;
  const Heat heat;
  TransientProblem problem(heat.matrix_free, physics(Reaction{0.1}));
  problem.dirichlet_values.add(heat.space, {}, Exact());
  EXPECT_NEAR(heat.order_of(problem, {TimeScheme::bdf2}), 2, 0.25);
  // Kokkos names an unlabelled kernel after its mangled type, which holds the namespace.
  const auto are_readable = ::testing::Each(::testing::Not(::testing::ContainsRegex("^$|sumac")));
  EXPECT_THAT(Labels::kernels, are_readable);
  EXPECT_THAT(Labels::allocations, are_readable);
  EXPECT_THAT(Labels::allocations, ::testing::Contains("vector"));
  expect_quiet_steps(problem, TimeScheme::bdf2, heat.exact(0));
}

TEST(TimeStepper, DoesNotGrowInMemoryOverTenThousandSteps) {
  if (mpi::rank(MPI_COMM_WORLD) > 0) return;
  const MatrixFree<testing::Gauss> alone(
      {Mesh<2>::box({0, 0}, {1, 1}, {3, 2}, {}, MPI_COMM_SELF), 2, dirichlet_everywhere()});
  TransientProblem problem(alone, physics(Reaction{0.1}));
  problem.dirichlet_values.add(alone.space(), {}, Exact());
  auto u = alone.create_vector();
  TimeStepper stepper(problem, {TimeScheme::bdf2, 1. / 1024});
  stepper.advance(u, 100. / 1024).require_success();

  const auto heap_bytes = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  const std::size_t before = heap_bytes();
  EXPECT_EQ(stepper.advance(u, 10100. / 1024).steps, 10100);
  // The least that a step could leak is a block of 32 bytes.
  EXPECT_LT(heap_bytes(), before + 8 * 10000);
}

}  // namespace
}  // namespace sumac
