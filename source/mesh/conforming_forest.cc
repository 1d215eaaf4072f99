#include "rooted_forest.h"
#include "sumac/base/mpi.h"

namespace sumac::detail {
namespace {

/// This rank's even share of all cells on a level. Siblings stay together, so that whether they
/// merge does not depend on the ranks.
std::vector<CellKey> share_of_level(const RootSummary& roots, MPI_Comm comm, int level) {
  const int family_bits = level > 0 ? roots.dim : 0;
  const int tree_bits = roots.dim * level;
  const std::uint64_t n_families = std::uint64_t{roots.n_roots} << (tree_bits - family_bits);
  const std::uint64_t n_ranks = mpi::size(comm);
  const auto first_of = [&](std::uint64_t rank) {
    return (n_families / n_ranks * rank + n_families % n_ranks * rank / n_ranks) << family_bits;
  };
  const std::uint64_t begin = first_of(mpi::rank(comm));
  std::vector<CellKey> keys(first_of(mpi::rank(comm) + 1) - begin);
  for (std::size_t cell = 0; cell < keys.size(); ++cell) {
    const std::uint64_t tree = (begin + cell) >> tree_bits;
    const std::uint64_t in_tree = begin + cell - (tree << tree_bits);
    keys[cell] = {in_tree << (CellKey::path_bits - tree_bits), std::uint32_t(tree), level};
  }
  return keys;
}

class ConformingForest final : public RootedForest {
 public:
  ConformingForest(const std::shared_ptr<const RootSummary>& summary, MPI_Comm communicator,
                   int level, const RootedForest* related)
      : RootedForest(summary, communicator, share_of_level(*summary, communicator, level),
                     related) {}

  Pointer refined(int times) const override {
    return std::make_shared<ConformingForest>(roots, comm, max_level + times, this);
  }

  Pointer adapted(const std::vector<Mark>& marks) const override {
    double least = 1;
    double most = -1;
    for (const Mark mark : marks) {
      // A root cannot be merged.
      const double change = std::max(static_cast<int>(mark), -max_level);
      least = std::min(least, change);
      most = std::max(most, change);
    }
    least = mpi::min(comm, least);
    if (least >= mpi::max(comm, most)) return refined(static_cast<int>(least));
    require_local_refinement();
    return adapt_with_p4est(*this, marks);
  }
};

}  // namespace

RootedForest::Pointer make_conforming_forest(const std::shared_ptr<const RootSummary>& roots,
                                             MPI_Comm comm, int level,
                                             const RootedForest* related) {
  return std::make_shared<ConformingForest>(roots, comm, level, related);
}

}  // namespace sumac::detail
