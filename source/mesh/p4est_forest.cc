#include <numeric>
#include <utility>

#include "../base/exchange.h"
#include "../base/private_communicator.h"
#include "../base/start_up.h"
#include "p4est_api.h"
#include "pinches.h"
#include "rooted_forest.h"
#include "sumac/base/error.h"

namespace sumac::detail {
namespace {

/// The cells of a forest in p4est, which changes them in place. All calls are collective.
template <int dim>
class P4estCells {
  using Api = P4estApi<dim>;
  using Cells = typename Api::Cells;
  using Quadrant = typename Api::Quadrant;

 public:
  explicit P4estCells(const RootedForest& conforming) {
    prepare_p4est();
    trees_ = connect_trees<dim>(*conforming.roots, conforming.comm);
    cells_.reset(Api::create(private_communicator(conforming.comm).comm, trees_.connectivity.get(),
                             0, conforming.max_level,
                             /*fill_uniform=*/1, 0, nullptr, nullptr));
    const std::vector<p4est_locidx_t> count(1, conforming.keys.size());
    Api::partition_given(cells_.get(), gather_all(conforming.comm, count).data());
  }

  P4estCells(const RootSummary& roots, MPI_Comm comm, const std::vector<CellKey>& keys) {
    prepare_p4est();
    trees_ = connect_trees<dim>(roots, comm);
    std::vector<p4est_qcoord_t> quadrants;
    std::vector<p4est_gloidx_t> tree_starts(roots.n_roots + 1);
    for (const CellKey& key : keys) {
      const auto position = key.position(dim);
      for (int d = 0; d < dim; ++d)
        quadrants.push_back(position[d] << (Api::coordinate_bits - key.level));
      quadrants.push_back(key.level);
      ++tree_starts[key.tree + 1];
    }
    MPI_Allreduce(MPI_IN_PLACE, tree_starts.data(), static_cast<int>(tree_starts.size()),
                  P4EST_MPI_GLOIDX, MPI_SUM, comm);
    std::partial_sum(tree_starts.begin(), tree_starts.end(), tree_starts.begin());
    auto rank_starts = gather_all(comm, std::vector<p4est_gloidx_t>(1, keys.size()));
    rank_starts.insert(rank_starts.begin(), 0);
    std::partial_sum(rank_starts.begin(), rank_starts.end(), rank_starts.begin());

    sc_array_t array;
    sc_array_init_data(&array, quadrants.data(), sizeof(p4est_qcoord_t), quadrants.size());
    cells_.reset(Api::inflate(private_communicator(comm).comm, trees_.connectivity.get(),
                              rank_starts.data(), tree_starts.data(), &array, nullptr, nullptr));
    balance();
  }

  P4estCells(const P4estCells& other)
      : trees_(other.trees_), cells_(Api::copy(other.cells_.get(), 0), Api::destroy) {}
  P4estCells(P4estCells&&) noexcept = default;

  bool has_pinches() const { return trees_.has_pinches; }

  void split_all() {
    Api::refine(
        cells_.get(), 0, [](Cells*, p4est_topidx_t, Quadrant*) { return 1; }, nullptr);
    partition();
  }

  // New quadrants start with a mark of zero.
  void apply_marks(const std::vector<Mark>& marks) {
    auto mark = marks.begin();
    for_each_quadrant([&](p4est_topidx_t, Quadrant& q) { q.p.user_long = long(*mark++); });
    const auto splits = [](Cells*, p4est_topidx_t, Quadrant* q) -> int {
      return q->p.user_long > 0;
    };
    const auto merges = [](Cells*, p4est_topidx_t, Quadrant** family) -> int {
      return std::all_of(family, family + (1 << dim),
                         [](Quadrant* q) { return q->p.user_long < 0; });
    };
    Api::refine(cells_.get(), 0, splits, nullptr);
    Api::coarsen(cells_.get(), 0, merges, nullptr);
    balance();
  }

  std::vector<CellKey> keys() const {
    std::vector<CellKey> result;
    result.reserve(cells_->local_num_quadrants);
    for_each_quadrant([&](p4est_topidx_t tree, const Quadrant& q) {
      CellKey key{0, std::uint32_t(tree), 0};
      while (key.level < q.level) {
        const int shift = Api::coordinate_bits - 1 - key.level;
        int child = (q.x >> shift & 1) | (q.y >> shift & 1) << 1;
        if constexpr (dim == 3) child |= (q.z >> shift & 1) << 2;
        key = key.child(dim, child);
      }
      result.push_back(key);
    });
    return result;
  }

 private:
  template <class Visit>
  void for_each_quadrant(const Visit& visit) const {
    for (auto t = cells_->first_local_tree; t <= cells_->last_local_tree; ++t) {
      auto& quadrants =
          static_cast<typename Api::Tree*>(sc_array_index(cells_->trees, t))->quadrants;
      for (std::size_t q = 0; q < quadrants.elem_count; ++q)
        visit(t, *static_cast<Quadrant*>(sc_array_index(&quadrants, q)));
    }
  }

  double n_levels() const {
    int lowest = deepest_level(dim);
    int highest = 0;
    for_each_quadrant([&](p4est_topidx_t, const Quadrant& q) {
      lowest = std::min<int>(lowest, q.level);
      highest = std::max<int>(highest, q.level);
    });
    return 1 + mpi::max(cells_->mpicomm, highest) - mpi::min(cells_->mpicomm, lowest);
  }

  void balance() {
    // Balancing is the costly step on many trees, and two levels need none.
    if (n_levels() > 2) Api::balance(cells_.get(), Api::across_corners, nullptr);
    partition();
  }

  /// Families stay on one rank, so that which of them merge does not depend on the partition.
  void partition() { Api::partition(cells_.get(), 1, nullptr); }

  TreeConnections<dim> trees_;
  std::unique_ptr<Cells, void (*)(Cells*)> cells_{nullptr, Api::destroy};
};

template <int dim>
class P4estForest final : public RootedForest {
 public:
  using Roots = std::shared_ptr<const RootSummary>;

  P4estForest(P4estCells<dim> cells, const Roots& summary, MPI_Comm communicator,
              const RootedForest* related)
      : RootedForest(summary, communicator, cells.keys(), related), cells_(std::move(cells)) {}

  /// Also balances the cells where p4est cannot.
  static Pointer make(P4estCells<dim> cells, const Roots& roots, MPI_Comm comm,
                      const RootedForest* related) {
    auto result = std::make_shared<P4estForest>(std::move(cells), roots, comm, related);
    if (result->min_level == result->max_level)
      return make_conforming_forest(roots, comm, result->max_level, result.get());
    if (!result->cells_.has_pinches()) return result;
    const auto further = marks_that_balance_pinches(*result);
    return further ? result->adapted(*further) : result;
  }

  static Pointer adapt(P4estCells<dim> cells, const RootedForest& forest,
                       const std::vector<Mark>& marks) {
    cells.apply_marks(marks);
    return make(std::move(cells), forest.roots, forest.comm, &forest);
  }

  Pointer refined(int times) const override {
    P4estCells<dim> cells = cells_;
    for (int i = 0; i < times; ++i) cells.split_all();
    return std::make_shared<P4estForest>(std::move(cells), roots, comm, this);
  }

  Pointer adapted(const std::vector<Mark>& marks) const override {
    return adapt(cells_, *this, marks);
  }

 private:
  P4estCells<dim> cells_;
};

}  // namespace

void prepare_p4est() {
  // p4est keeps its id after sc_finalize, and would count its memory in a table that is gone.
  if (p4est_package_id >= 0 && !sc_package_is_registered(p4est_package_id))
    throw UsageError(
        "Local refinement needs p4est, which this program has ended. Call sc_finalize after the "
        "last use of a mesh.");
  static bool is_first_call = true;
  if (std::exchange(is_first_call, false) && p4est_package_id < 0 && sc_package_id < 0)
    sc_set_log_defaults(nullptr, nullptr, SC_LP_ERROR);
}

RootedForest::Pointer make_p4est_forest(const std::shared_ptr<const RootSummary>& roots,
                                        MPI_Comm comm, const std::vector<CellKey>& keys) {
  if (roots->dim == 2) return P4estForest<2>::make({*roots, comm, keys}, roots, comm, nullptr);
  return P4estForest<3>::make({*roots, comm, keys}, roots, comm, nullptr);
}

RootedForest::Pointer adapt_with_p4est(const RootedForest& conforming,
                                       const std::vector<Mark>& marks) {
  if (conforming.dimension == 2)
    return P4estForest<2>::adapt(P4estCells<2>(conforming), conforming, marks);
  return P4estForest<3>::adapt(P4estCells<3>(conforming), conforming, marks);
}

}  // namespace sumac::detail
