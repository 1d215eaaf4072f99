#pragma once

#include <algorithm>

#include "sumac/base/detail/first_error.h"
#include "sumac/base/detail/flop_tally.h"
#include "sumac/matrix_free/data.h"
#include "sumac/matrix_free/detail/flops.h"
#include "sumac/matrix_free/detail/own_scratch.h"
#include "sumac/matrix_free/detail/team.h"

namespace sumac::detail {

struct BatchRange {
  std::uint32_t begin;
  std::uint32_t end;
};

// A program has hundreds of kernels. The next two types keep the code around them from being
// compiled anew for each.

/// Calls a `CpuLaunch` of any type for one chunk, so that all kernels share one parallel loop.
struct ChunkCall {
  const void* launch;
  void (*run)(const void* launch, std::size_t chunk);

  void operator()(std::size_t chunk) const { run(launch, chunk); }
};

/// All kernels of an element share the code that copies and releases the Views of a color.
template <class Element>
struct CpuData : Data<Element> {
  [[gnu::noinline]] explicit CpuData(const Color<typename Element::Number>& color)
      : Data<Element>(color) {}
  [[gnu::noinline]] ~CpuData() = default;
};

/// One CPU thread takes a chunk of batches.
template <class Batch, class Body>
struct CpuLaunch {
  static constexpr int own_size = own_scratch_size<typename Batch::Team, Body>();

  CpuData<typename Batch::Element> data;
  BatchRange batches;
  Body body;
  double* flop_tally;

  SUMAC_FLATTEN [[gnu::noinline]] void run_chunk(std::size_t chunk) const {
    constexpr std::size_t width = Batch::Value::width;
    const std::size_t first = chunk * data.batches_per_chunk;
    const std::size_t end = std::min<std::size_t>(batches.end, first + data.batches_per_chunk);
    const typename Batch::Team team;
    typename Batch::Value own[own_size + 1];
    for (std::size_t batch = std::max<std::size_t>(batches.begin, first); batch < end; ++batch) {
      team.flops = 0;
      body(
          Batch(data, team, batch, std::min(width, data.n_cells - batch * width), {own, own_size}));
    }
    if (flop_tally && first <= batches.begin) *flop_tally = team.flops;
  }

  void run(const char* label) const {
    const std::size_t size = data.batches_per_chunk;
    const auto chunks = range(batches.begin / size, (batches.end + size - 1) / size);
    const auto run_one = [](const void* self, std::size_t chunk) {
      static_cast<const CpuLaunch*>(self)->run_chunk(chunk);
    };
    parallel_for_that_may_throw(label, chunks, ChunkCall{this, run_one});
  }
};

/// The lines that a thread keeps of each component: the values and derivatives, on each side.
template <class Batch, class = void>
inline constexpr int lines_per_component = Batch::Team::dim + 1;
template <class Batch>
inline constexpr int
    lines_per_component<Batch, std::enable_if_t<Batch::kind == EntityKind::interior_face>> =
        2 * (Batch::dim + 1);

/// The shared memory that Kokkos reserves for a team: a double for each thread, and two more.
/// The rest is for alignment.
constexpr int kokkos_shared_bytes(int team_size) { return 8 * (team_size + 2) + 128; }

/// The shared memory that is left for a kernel, of the 48 KiB that a team can have.
constexpr int shared_memory_of_team(int team_size) {
  return 48 * 1024 - kokkos_shared_bytes(team_size);
}

/// One GPU team takes a few cells, with `Team::n_threads` for each.
template <class Batch, class Body, int n_tiles>
struct GpuLaunch {
  using Team = typename Batch::Team;
  using Value = typename Batch::Value;

  static constexpr int own_size = own_scratch_size<Team, Body>();
  static constexpr int usual_cells = std::max(1, 128 / Team::n_threads);
  static constexpr int shared_memory_bytes = shared_memory_of_team(usual_cells * Team::n_threads);
  static constexpr int cells_that_fit =
      shared_memory_bytes /
      std::max<int>(1, (n_tiles * Team::tile_size + own_size) * sizeof(Value));
  /// A team shrinks by up to half if that lets it stay in shared memory.
  static constexpr int cells_per_team =
      2 * cells_that_fit >= usual_cells ? std::min(usual_cells, cells_that_fit) : usual_cells;
  static constexpr int team_size = cells_per_team * Team::n_threads;
  static constexpr int tile_stride = cells_per_team * Team::tile_size;
  static constexpr std::size_t scratch_bytes =
      (n_tiles * tile_stride + cells_per_team * own_size) * sizeof(Value);
  /// The largest cells do not fit into shared memory, and use global memory.
  static constexpr int scratch_level = scratch_bytes <= shared_memory_bytes ? 0 : 1;
  /// `max_registers` is the limit that was fastest on an H100, given the registers that a thread's
  /// own lines take.
  static constexpr int own_registers =
      Batch::n_components * lines_per_component<Batch> * Team::OwnLines::size * sizeof(Value) / 4;
  static constexpr int max_registers = own_registers <= 32    ? 96
                                       : own_registers <= 64  ? 128
                                       : own_registers <= 100 ? 168
                                                              : 255;
  /// CUDA keeps 1 KiB of shared memory for each team.
  static constexpr int shared_bytes_taken =
      (scratch_level == 0 ? scratch_bytes : 0) + kokkos_shared_bytes(team_size) + 1024;
  /// Kokkos refuses a launch unless so many teams fit.
  static constexpr int teams_per_multiprocessor =
      std::max<int>(1, std::min<int>(65536 / max_registers / ((team_size + 31) / 32 * 32),
                                     shared_memory_per_multiprocessor / shared_bytes_taken));
  using Policy =
      Kokkos::TeamPolicy<ExecutionSpace, Kokkos::LaunchBounds<team_size, teams_per_multiprocessor>>;

  Data<typename Batch::Element> data;
  BatchRange batches;
  Body body;
  double* flop_tally;

  template <class Member>
  SUMAC_FUNCTION void operator()(const Member& member) const {
    const unsigned thread = member.team_rank();
    const unsigned cell_in_team = cells_per_team == 1 ? 0 : thread / Team::n_threads;
    const auto& space = member.team_scratch(int{scratch_level});
    auto* scratch = static_cast<Value*>(space.get_shmem(std::size_t{scratch_bytes}));
    if constexpr (scratch_level == 0 && scratch_bytes > 0) assume_shared_memory(scratch);
    const Team team(thread - cell_in_team * Team::n_threads,
                    scratch + cell_in_team * Team::tile_size, tile_stride);

    // Spare threads must reach the barriers too, so they repeat the last cell and write nothing.
    const unsigned batch = batches.begin + member.league_rank() * cells_per_team + cell_in_team;
    const bool is_spare = batch >= batches.end;
    body(Batch(data, team, is_spare ? batches.end - 1 : batch, is_spare ? 0 : 1,
               {scratch + n_tiles * tile_stride + cell_in_team * own_size, own_size}));
    if (flop_tally && member.league_rank() == 0 && thread == 0) *flop_tally = team.flops;
    if constexpr (scratch_level == 0) end_team(member.league_size());
  }

  void run(const char* label) const {
    Policy policy((batches.end - batches.begin + cells_per_team - 1) / cells_per_team, team_size);
    policy.set_scratch_size(scratch_level, Kokkos::PerTeam(scratch_bytes + alignof(Value)));
    Kokkos::parallel_for(label, light_weight(policy), *this);
  }
};

/// Calls `body(Batch)` on the device for some batches of a color. It may use `n_tiles` tiles.
template <class Batch, int n_tiles = Batch::Team::dim, class Body>
void launch(const char* label, const Color<typename Batch::Element::Number>& color,
            BatchRange batches, const Body& body) {
  using Team = typename Batch::Team;
  using Launch = std::conditional_t<on_gpu, GpuLaunch<Batch, Body, Team::tiles_for(n_tiles)>,
                                    CpuLaunch<Batch, Body>>;
  constexpr std::size_t width = Batch::Value::width;
  const double n_cells =
      std::min<std::size_t>(batches.end * width, color.n_cells) - batches.begin * width;
  const LogEvent event(label);
  log_kernel_flops(n_cells * Team::n_points * declared_flops(body));
  Launch{decltype(Launch::data)(color), batches, body, flop_tally<Launch>(n_cells)}.run(label);
}

}  // namespace sumac::detail
