// Steps du/dt = -u with a right-hand side on the host and on the device, and holds the log against
// the calls of CUDA's copy functions, which the linker diverts here.

#include "sumac/base/log.h"
#include "sumac/base/mpi.h"
#include "sumac/solvers/time_stepper.h"
#include "support/testing.h"

namespace {

/// Copies between the host and the device, as CUDA is asked for them.
sumac::LogCounts cuda_copies;

}  // namespace

#ifdef KOKKOS_ENABLE_CUDA
namespace {

bool is_on_device(const void* pointer) {
  cudaPointerAttributes attributes{};
  cudaPointerGetAttributes(&attributes, pointer);
  return attributes.type == cudaMemoryTypeDevice;
}

/// Kokkos leaves it to CUDA to find the direction, so the pointers must tell.
void count_copy(const void* to, const void* from, std::size_t bytes) {
  const bool is_upload = is_on_device(to);
  if (is_upload == is_on_device(from)) return;
  (is_upload ? cuda_copies.cpu_to_gpu_count : cuda_copies.gpu_to_cpu_count) += 1;
  (is_upload ? cuda_copies.cpu_to_gpu_bytes : cuda_copies.gpu_to_cpu_bytes) += bytes;
}

}  // namespace

extern "C" {
cudaError_t __real_cudaMemcpy(void*, const void*, std::size_t, cudaMemcpyKind);
cudaError_t __real_cudaMemcpyAsync(void*, const void*, std::size_t, cudaMemcpyKind, cudaStream_t);

cudaError_t __wrap_cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  count_copy(to, from, bytes);
  return __real_cudaMemcpy(to, from, bytes, kind);
}

cudaError_t __wrap_cudaMemcpyAsync(void* to, const void* from, std::size_t bytes,
                                   cudaMemcpyKind kind, cudaStream_t stream) {
  count_copy(to, from, bytes);
  return __real_cudaMemcpyAsync(to, from, bytes, kind, stream);
}
}
#endif

namespace sumac {
namespace {

constexpr int n_owned = 1000;

/// The mass matrix is the identity, but not declared diagonal, so that CG and its reductions run.
struct Decay : TimeProblem {
  explicit Decay(bool is_on_host) : is_on_host(is_on_host) {}

  void residual(Vector<double>& r, double /*time*/, const Vector<double>& u) override {
    if (is_on_host)
      r.copy_from_host(u.copy_to_host());
    else
      r.copy_from(u);
  }
  void mass(Vector<double>& m, const Vector<double>& u) override { vmult(m, u); }
  MassMatrix mass_matrix() override { return {*this, {}, false}; }
  void vmult(Vector<double>& dst, const Vector<double>& src) const { dst.copy_from(src); }

  bool is_on_host;
};

std::vector<double> transfers_in(const LogCounts& counts) {
  return {counts.gpu_to_cpu_count, counts.gpu_to_cpu_bytes, counts.cpu_to_gpu_count,
          counts.cpu_to_gpu_bytes};
}

void check_transfers(bool is_on_host) {
  Vector<double> u(std::make_shared<IndexMap>(MPI_COMM_WORLD, n_owned));
  u.fill(1);
  Decay problem(is_on_host);
  TimeStepper stepper(problem, {TimeScheme::rk4, 0.1});
  stepper.advance(u, 0.1).require_success();

  const Log log;
  cuda_copies = {};
  stepper.advance(u, 0.6).require_success();
  const LogCounts seen_by_cuda = cuda_copies;

  constexpr double n_evaluations = 5 * 4;
  const double count = is_on_host ? n_evaluations : 0;
  const double bytes = count * n_owned * sizeof(double);
  const std::vector<double> expected{count, bytes, count, bytes};
  EXPECT_EQ(log.event("time residual").count, n_evaluations);
  EXPECT_EQ(transfers_in(log.event("time residual")), expected);
  EXPECT_EQ(transfers_in(log.event("time step")), expected);
  EXPECT_EQ(transfers_in(log.total()), expected);
  EXPECT_EQ(transfers_in(seen_by_cuda), expected);
  EXPECT_NEAR(u.max_norm(), std::exp(-0.6), 1e-6);
}

TEST(Transfers, ARightHandSideOnTheHostCostsOneDownloadAndOneUpload) {
  if (!on_gpu) GTEST_SKIP() << "There is no GPU.";
  check_transfers(true);
}

TEST(Transfers, ARightHandSideOnTheDeviceCostsNone) { check_transfers(false); }

}  // namespace
}  // namespace sumac
