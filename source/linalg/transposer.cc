// Only the ranks of one grid row exchange entries. What a rank has for a peer is contiguous in the
// linear-algebra layout, so MPI works on that block in place. In the columns-rows layout, the
// pieces of the peers interleave, unless there is only one column. So the exchange goes in rounds:
// short columns pass in groups through a buffer that stays in cache, and long ones go singly and
// straight to their place. No count then exceeds the length of a column or of that buffer.

#include "sumac/linalg/transposer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <limits>

#include "../base/private_communicator.h"
#include "gpu_aware_mpi.h"
#include "sumac/base/error.h"
#include "sumac/base/log.h"
#include "sumac/base/mpi.h"
#include "sumac/linalg/detail/entrywise.h"

namespace sumac {
namespace detail {
namespace {

constexpr std::size_t buffer_bytes = std::size_t{1} << 19;

/// The first `total % n_parts` parts get one more than the others.
template <class Index>
Share<Index> share_of(Index total, Index n_parts, Index part) {
  const Index least = total / n_parts;
  const Index rest = total % n_parts;
  return {part * least + std::min(part, rest), least + (part < rest ? 1 : 0)};
}

void require_valid_sizes(const ProcessGrid& grid, std::size_t n_rows, int n_columns,
                         int n_components) {
  const double most_rows = mpi::max(grid.row_communicator(), static_cast<double>(n_rows));
  const double most_columns = mpi::max(grid.communicator(), n_columns);
  const double most_components = mpi::max(grid.communicator(), n_components);
  mpi::fail_together(grid.communicator(), [&] {
    if (n_columns < 0 || n_columns != most_columns)
      throw UsageError(fmt::format(
          "Transposer: got {} columns. Give all ranks the same number, of 0 or more.", n_columns));
    if (n_components < 1 || n_components != most_components || n_rows % n_components != 0)
      throw UsageError(
          fmt::format("Transposer: {} rows do not come in groups of {}. Give all ranks the same "
                      "number of components, which divides their rows.",
                      n_rows, n_components));
    if (static_cast<double>(n_rows) != most_rows)
      throw UsageError(
          fmt::format("Transposer: the ranks of grid row {} have from {} to {} rows. Build the "
                      "same problem in each grid column.",
                      grid.row(), n_rows, most_rows));
    if (constexpr std::size_t limit = std::numeric_limits<int>::max(); n_rows > limit)
      throw InputError(
          fmt::format("Transposer: {} rows on a rank pass MPI's count limit of {}. Use a grid with "
                      "more rows.",
                      n_rows, limit));
  });
}

void copy_columns_on_device(double* to, std::size_t to_stride, const double* from,
                            std::size_t from_stride, std::size_t n_rows, std::size_t n_columns) {
  for_each_entry(
      "transpose copy", n_rows * n_columns, KOKKOS_LAMBDA(std::size_t k) {
        to[k / n_rows * to_stride + k % n_rows] = from[k / n_rows * from_stride + k % n_rows];
      });
}

}  // namespace

enum class Towards { columns_rows, linear_algebra };

template <class Scalar>
class TransposePlan {
 public:
  TransposePlan(const ProcessGrid& grid, std::size_t n_rows, int n_columns, int n_components,
                TransposeAlgorithm algorithm)
      : grid_(grid),
        me_(grid.column()),
        n_peers_(grid.n_columns()),
        n_rows_(n_rows),
        max_columns_(n_columns),
        n_components_(n_components),
        algorithm_(algorithm) {
    require_valid_sizes(grid, n_rows, n_columns, n_components);
    const std::size_t fitting = buffer_bytes / sizeof(Scalar) / std::max<std::size_t>(n_rows, 1);
    round_width_ = std::max(1, std::min<int>(fitting, columns_of(0, n_columns).count));
    const std::size_t n_buffered = round_width_ > 1 ? n_rows * round_width_ : 0;
    if (!is_staged_) {
      buffer_ = allocate<double>("transpose buffer", n_buffered * reals_per_entry);
    } else {
      staged_buffer_ = stage(n_buffered);
      staged_by_rows_ = stage(rows_of(me_).count * n_columns);
      staged_by_columns_ = stage(n_rows * columns_of(me_, n_columns).count);
    }
    for (Side* side : {&by_rows_, &by_columns_}) {
      side->counts.resize(n_peers_);
      side->offsets.resize(n_peers_);
    }
    by_columns_.type = std::is_same_v<Scalar, double> ? MPI_DOUBLE : MPI_C_DOUBLE_COMPLEX;
    MPI_Type_contiguous(rows_of(me_).count, by_columns_.type, &by_rows_.type);
    MPI_Type_commit(&by_rows_.type);
  }

  ~TransposePlan() {
    if (!detail::has_mpi_ended()) MPI_Type_free(&by_rows_.type);
  }

  TransposePlan(const TransposePlan&) = delete;
  TransposePlan& operator=(const TransposePlan&) = delete;

  const ProcessGrid& grid() const { return grid_; }
  std::size_t n_rows() const { return n_rows_; }

  Share<std::size_t> rows_of(int peer) const {
    const auto groups = share_of<std::size_t>(n_rows_ / n_components_, n_peers_, peer);
    return {groups.first * n_components_, groups.count * n_components_};
  }

  Share<int> columns_of(int peer, int n_columns) const {
    return share_of(n_columns, n_peers_, peer);
  }

  void transpose(Towards goal, const MultiVector<Scalar>& linear_algebra,
                 const MultiVector<Scalar>& columns_rows) {
    const LogEvent event("transpose");
    require_layouts(linear_algebra, columns_rows);
    const Reals by_rows = reals_of(linear_algebra);
    const Reals by_columns = reals_of(columns_rows);
    const int n_columns = linear_algebra.n_columns();
    if (is_staged_) {
      const HostSpan<double> host_rows(staged_by_rows_.data(), by_rows.size());
      const HostSpan<double> host_columns(staged_by_columns_.data(), by_columns.size());
      if (goal == Towards::columns_rows) transfer(host_rows, by_rows);
      if (goal == Towards::linear_algebra) transfer(host_columns, by_columns);
      run_rounds(goal, host_rows.data(), host_columns.data(), n_columns);
      if (goal == Towards::columns_rows) transfer(by_columns, host_columns);
      if (goal == Towards::linear_algebra) transfer(by_rows, host_rows);
    } else {
      run_rounds(goal, by_rows.data(), by_columns.data(), n_columns);
    }
  }

 private:
  using Reals = Kokkos::View<double*, MemorySpace, Kokkos::MemoryUnmanaged>;
  using Staged = Kokkos::View<double*, PinnedSpace>;
  static constexpr std::size_t reals_per_entry = std::is_same_v<Scalar, double> ? 1 : 2;

  /// One end of a round's messages, with a count and an offset for each peer.
  struct Side {
    Scalar* data = nullptr;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    std::vector<int> counts;
    std::vector<int> offsets;
  };

  struct Columns {
    Scalar* first;
    std::size_t stride;
  };

  static Reals reals_of(const MultiVector<Scalar>& x) {
    return Reals(reinterpret_cast<double*>(x.view().data()), x.view().size() * reals_per_entry);
  }

  static Staged stage(std::size_t n_entries) {
    return allocate_view<Staged>("block on host", n_entries * reals_per_entry);
  }

  template <class To, class From>
  static void transfer(const To& to, const From& from) {
    const LogEvent event("transpose staging");
    if (from.size() > 0) Kokkos::deep_copy(to, from);
  }

  void require_layouts(const MultiVector<Scalar>& linear_algebra,
                       const MultiVector<Scalar>& columns_rows) const {
    const auto require = [&](const char* name, const MultiVector<Scalar>& x, MPI_Comm comm,
                             std::size_t n_rows, int n_columns) {
      if (x.n_local_rows() == n_rows && x.n_columns() == n_columns &&
          mpi::size(x.communicator()) == mpi::size(comm))
        return;
      throw UsageError(fmt::format(
          "Transposer: the block in the {} layout has {} x {} entries on one of {} ranks, where {} "
          "x {} on one of {} are due. Let the Transposer create it, with at most {} columns.",
          name, x.n_local_rows(), x.n_columns(), mpi::size(x.communicator()), n_rows, n_columns,
          mpi::size(comm), max_columns_));
    };
    const int n_columns = std::min(linear_algebra.n_columns(), max_columns_);
    mpi::fail_together(grid_.communicator(), [&] {
      require("linear-algebra", linear_algebra, grid_.communicator(), rows_of(me_).count,
              n_columns);
      require("columns-rows", columns_rows, grid_.column_communicator(), n_rows_,
              columns_of(me_, n_columns).count);
    });
  }

  Scalar* buffer() const {
    return reinterpret_cast<Scalar*>(is_staged_ ? staged_buffer_.data() : buffer_.data());
  }

  void run_rounds(Towards goal, double* linear_algebra, double* columns_rows, int n_columns) {
    by_rows_.data = reinterpret_cast<Scalar*>(linear_algebra);
    for (int done = 0; done < columns_of(0, n_columns).count; done += round_width_) {
      const Share<int> mine = columns_in_round(me_, n_columns, done);
      Scalar* columns =
          reinterpret_cast<Scalar*>(columns_rows) + (mine.count > 0 ? n_rows_ * done : 0);
      by_columns_.data = round_width_ > 1 ? buffer() : columns;
      plan_round(n_columns, done);
      if (goal == Towards::linear_algebra) reorder(goal, columns, mine);
      communicate(goal);
      if (goal == Towards::columns_rows) reorder(goal, columns, mine);
    }
  }

  Share<int> columns_in_round(int peer, int n_columns, int done) const {
    const Share<int> all = columns_of(peer, n_columns);
    return {all.first + std::min(done, all.count), std::clamp(all.count - done, 0, round_width_)};
  }

  /// The linear-algebra side counts whole columns, and the other side entries.
  void plan_round(int n_columns, int done) {
    const int width = columns_in_round(me_, n_columns, done).count;
    for (int peer = 0; peer < n_peers_; ++peer) {
      const Share<int> columns = columns_in_round(peer, n_columns, done);
      by_rows_.counts[peer] = peer != me_ && rows_of(me_).count > 0 ? columns.count : 0;
      by_rows_.offsets[peer] = columns.first;
      by_columns_.counts[peer] = peer != me_ ? rows_of(peer).count * width : 0;
      by_columns_.offsets[peer] = rows_of(peer).first * width;
    }
  }

  /// Copies between `columns` and the pieces that MPI does not put in place: this rank's own, and
  /// those in the buffer.
  void reorder(Towards goal, Scalar* columns, Share<int> mine) {
    const LogEvent event("transpose reorder");
    for (int peer = 0; peer < n_peers_; ++peer) {
      const Share<std::size_t> rows = rows_of(peer);
      if (rows.count == 0 || (peer != me_ && round_width_ == 1)) continue;
      Columns from{peer == me_ ? by_rows_.data + rows.count * mine.first
                               : buffer() + by_columns_.offsets[peer],
                   rows.count};
      Columns to{columns + rows.first, n_rows_};
      if (goal == Towards::linear_algebra) std::swap(from, to);
      copy(to, from, rows.count, mine.count);
    }
  }

  void copy(Columns to, Columns from, std::size_t n_rows, int n_columns) const {
    if (on_gpu && !is_staged_) {
      copy_columns_on_device(reinterpret_cast<double*>(to.first), to.stride * reals_per_entry,
                             reinterpret_cast<double*>(from.first), from.stride * reals_per_entry,
                             n_rows * reals_per_entry, n_columns);
      return;
    }
    for (int j = 0; j < n_columns; ++j)
      std::memmove(to.first + to.stride * j, from.first + from.stride * j, n_rows * sizeof(Scalar));
  }

  void communicate(Towards goal) {
    if (n_peers_ == 1) return;
    if (!is_staged_) ExecutionSpace().fence();
    const LogEvent event("transpose communication");
    const bool gathers = goal == Towards::columns_rows;
    const Side& from = gathers ? by_rows_ : by_columns_;
    const Side& to = gathers ? by_columns_ : by_rows_;
    const double unit = sizeof(Scalar) * (gathers ? rows_of(me_).count : 1);
    for (const int count : from.counts)
      if (count > 0) log_message(unit * count);

    MPI_Comm comm = grid_.row_communicator();
    if (algorithm_ == TransposeAlgorithm::all_to_all) {
      MPI_Alltoallv(from.data, from.counts.data(), from.offsets.data(), from.type, to.data,
                    to.counts.data(), to.offsets.data(), to.type, comm);
      return;
    }
    for (int root = 0; root < n_peers_; ++root) {
      Scalar* piece = by_rows_.data + rows_of(me_).count * by_rows_.offsets[root];
      if (gathers)
        MPI_Gatherv(piece, from.counts[root], from.type, to.data, to.counts.data(),
                    to.offsets.data(), to.type, root, comm);
      else
        MPI_Scatterv(from.data, from.counts.data(), from.offsets.data(), from.type, piece,
                     to.counts[root], to.type, root, comm);
    }
  }

  ProcessGrid grid_;
  int me_;
  int n_peers_;
  std::size_t n_rows_;
  int max_columns_;
  int n_components_;
  TransposeAlgorithm algorithm_;
  /// The most columns that a rank gathers in one round.
  int round_width_ = 1;
  /// Whether the blocks pass through the host, because MPI cannot reach them.
  bool is_staged_ = n_peers_ > 1 && !mpi_reaches_device();
  DeviceArray<double> buffer_;
  Side by_rows_;
  Side by_columns_;
  Staged staged_buffer_;
  Staged staged_by_rows_;
  Staged staged_by_columns_;
};

}  // namespace detail

template <class Scalar>
Transposer<Scalar>::Transposer(const ProcessGrid& grid, std::size_t n_local_rows, int n_columns,
                               int n_components, TransposeAlgorithm algorithm)
    : plan_(std::make_unique<detail::TransposePlan<Scalar>>(grid, n_local_rows, n_columns,
                                                            n_components, algorithm)) {}

template <class Scalar>
Transposer<Scalar>::Transposer(Transposer&&) noexcept = default;

template <class Scalar>
Transposer<Scalar>& Transposer<Scalar>::operator=(Transposer&&) noexcept = default;

template <class Scalar>
Transposer<Scalar>::~Transposer() = default;

template <class Scalar>
Share<std::size_t> Transposer<Scalar>::row_share() const {
  return plan_->rows_of(plan_->grid().column());
}

template <class Scalar>
Share<int> Transposer<Scalar>::column_share(int n_columns) const {
  return plan_->columns_of(plan_->grid().column(), n_columns);
}

template <class Scalar>
MultiVector<Scalar> Transposer<Scalar>::create_linear_algebra_block(int n_columns) const {
  return {plan_->grid().communicator(), row_share().count, n_columns};
}

template <class Scalar>
MultiVector<Scalar> Transposer<Scalar>::create_columns_rows_block(int n_columns) const {
  return {plan_->grid().column_communicator(), plan_->n_rows(),
          n_columns < 0 ? n_columns : column_share(n_columns).count};
}

template <class Scalar>
void Transposer<Scalar>::to_columns_rows(MultiVector<Scalar>& dst, const MultiVector<Scalar>& src) {
  plan_->transpose(detail::Towards::columns_rows, src, dst);
}

template <class Scalar>
void Transposer<Scalar>::to_linear_algebra(MultiVector<Scalar>& dst,
                                           const MultiVector<Scalar>& src) {
  plan_->transpose(detail::Towards::linear_algebra, dst, src);
}

template class Transposer<double>;
template class Transposer<std::complex<double>>;

}  // namespace sumac
