#include "block_jacobi.h"

#include <cmath>
#include <utility>

#include "../base/exchange.h"
#include "../base/scramble.h"
#include "block_factors.h"
#include "block_matrix.h"
#include "grouping.h"
#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {
namespace {

/// Collective. The layout with the owned entries of `level`, and all others that `entries` name as
/// ghosts. The indices in `entries` become local ones.
std::shared_ptr<const IndexMap> localize(std::vector<MatrixEntry>& entries, const IndexMap& level) {
  const auto is_foreign = [&](GlobalIndex dof) {
    return dof < level.first_owned() ||
           dof >= level.first_owned() + static_cast<GlobalIndex>(level.n_owned());
  };
  std::vector<GlobalIndex> ghosts;
  for (const MatrixEntry& entry : entries)
    if (entry.row == entry.column && is_foreign(entry.row)) ghosts.push_back(entry.row);
  sort_unique(ghosts);
  auto map = std::make_shared<const IndexMap>(level.communicator(), level.n_owned(), ghosts);
  for (MatrixEntry& entry : entries)
    entry = {map->to_local(entry.row), map->to_local(entry.column), entry.value};
  return map;
}

/// Several partial sums let a CPU use its vector units, and a GPU overlap its loads.
SUMAC_FUNCTION float dot_product(const float* a, const float* b, int length) {
  constexpr int n_sums = 8;
  float sum = 0;
  int k = 0;
  if (length >= 2 * n_sums) {
    float sums[n_sums] = {};
    for (; k + n_sums <= length; k += n_sums)
      for (int j = 0; j < n_sums; ++j) sums[j] += a[k + j] * b[k + j];
    for (const float part : sums) sum += part;
  }
  for (; k < length; ++k) sum += a[k] * b[k];
  return sum;
}

/// One thread solves a block, by substituting forwards and then backwards.
struct SolveBlock {
  DeviceBlocks blocks;
  const float* input;
  float* output;

  SUMAC_FUNCTION void operator()(std::size_t block) const {
    const std::size_t* starts = blocks.row_starts.data();
    const float* values = blocks.values.data();
    float* x = blocks.work.data();
    const LocalIndex begin = blocks.block_starts(block);
    const LocalIndex end = blocks.block_starts(block + 1);
    for (LocalIndex i = begin; i < end; ++i) {
      const int width = starts[i + 1] - starts[i] - 1;
      x[i] = input[blocks.dofs(i)] - dot_product(values + starts[i], x + (i - width), width);
    }
    for (LocalIndex i = begin; i < end; ++i) x[i] *= values[starts[i + 1] - 1];
    for (LocalIndex i = end; i-- > begin;) {
      const int width = starts[i + 1] - starts[i] - 1;
      const float* row = values + starts[i];
      float* before = x + (i - width);
      const float solution = x[i];
      for (int k = 0; k < width; ++k) before[k] -= row[k] * solution;
      output[blocks.dofs(i)] = solution;
    }
  }
};

/// Writes L D^1/2 times noise to the DoFs of the blocks.
void write_block_noise(const DeviceBlocks& blocks, Vector<float>& vector) {
  float* output = vector.storage().data();
  const std::uint64_t seed = vector.index_map()->first_owned();
  for_each_index(
      "block_noise", blocks.dofs.size(), KOKKOS_LAMBDA(std::size_t i) {
        const std::size_t last = blocks.row_starts(i + 1) - 1;
        double sum = 0;
        for (std::size_t k = blocks.row_starts(i); k <= last; ++k) {
          const std::size_t j = i - (last - k);
          const double inverse_pivot = blocks.values(blocks.row_starts(j + 1) - 1);
          sum += (k == last ? 1 : blocks.values(k)) * noise_at(seed + j) / std::sqrt(inverse_pivot);
        }
        output[blocks.dofs(i)] = sum;
      });
}

void mark_blocks(const DeviceBlocks& blocks, Vector<float>& marks) {
  float* is_in_block = marks.storage().data();
  const LocalIndex* dofs = blocks.dofs.data();
  for_each_index(
      "mark_blocks", blocks.dofs.size(),
      KOKKOS_LAMBDA(std::size_t i) { is_in_block[dofs[i]] = 1; });
}

/// Turns marks into zeros, and zeros into the inverse of the diagonal.
void invert_unmarked(Vector<float>& marks, const Vector<float>& diagonal) {
  float* entries = marks.view().data();
  const float* d = diagonal.view().data();
  for_each_entry(
      "invert_diagonal", marks.view().size(),
      KOKKOS_LAMBDA(std::size_t i) { entries[i] = entries[i] != 0 ? 0 : 1 / d[i]; });
}

/// Adds the blocks' results to `dst`, and zeroes them.
void collect_into(Vector<float>& dst, Vector<float>& results) {
  results.compress();
  float* to = dst.view().data();
  float* from = results.view().data();
  for_each_entry(
      "collect_blocks", dst.view().size(), KOKKOS_LAMBDA(std::size_t i) {
        to[i] += from[i];
        from[i] = 0;
      });
}

}  // namespace

BlockJacobi::BlockJacobi(const Operator<float>& A, const Vector<float>& diagonal)
    : inverse_diagonal_(A.index_map()) {
  const LogEvent event("block set-up");
  std::vector<MatrixEntry> entries = block_matrix(A);
  const auto map = localize(entries, *A.index_map());
  mpi::fail_together(map->communicator(), [&] {
    const BlockFactors factors(std::move(entries), map->n_local());
    blocks_ = {upload("block_dofs", factors.dofs), upload("block_starts", factors.block_starts),
               upload("block_row_starts", factors.row_starts),
               upload("block_factors", factors.values),
               allocate<float>("block_work", factors.dofs.size())};
  });
  input_ = Vector<float>(map);
  output_ = Vector<float>(map);
  mark_blocks(blocks_, output_);
  collect_into(inverse_diagonal_, output_);
  invert_unmarked(inverse_diagonal_, diagonal);
}

void BlockJacobi::vmult(Vector<float>& dst, const Vector<float>& src) const {
  float* to = dst.view().data();
  float* copy = input_.view().data();
  const float* from = src.view().data();
  const float* d = inverse_diagonal_.view().data();
  for_each_entry(
      {"jacobi", 1}, src.view().size(), KOKKOS_LAMBDA(std::size_t i) {
        copy[i] = from[i];
        to[i] = d[i] * from[i];
      });
  input_.update_ghost_values();
  for_each_index("solve_blocks", blocks_.block_starts.size() - 1,
                 SolveBlock{blocks_, input_.storage().data(), output_.storage().data()});
  collect_into(dst, output_);
}

void BlockJacobi::fill_noise(Vector<float>& dst) const {
  float* to = dst.view().data();
  const float* d = inverse_diagonal_.view().data();
  const std::uint64_t first = dst.index_map()->first_owned();
  for_each_entry(
      "lanczos start", dst.view().size(), KOKKOS_LAMBDA(std::size_t i) {
        to[i] = d[i] != 0 ? noise_at(first + i) / std::sqrt(std::fabs(d[i])) : 0;
      });
  write_block_noise(blocks_, output_);
  collect_into(dst, output_);
}

}  // namespace sumac::detail
