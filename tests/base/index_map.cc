#include "sumac/base/index_map.h"

#include <stdexcept>

#include "sumac/base/error.h"
#include "sumac/base/mpi.h"
#include "support/testing.h"

namespace sumac {
namespace {

using ::testing::HasSubstr;
using testing::message_of;

int my_rank() { return mpi::rank(MPI_COMM_WORLD); }
int n_ranks() { return mpi::size(MPI_COMM_WORLD); }
bool is_last() { return my_rank() == n_ranks() - 1; }

/// Each rank owns ten entries, and all but the last mirror two of the next rank's.
IndexMap chain(std::size_t n_stand_ins = 0, std::uint64_t numbering = 0) {
  const GlobalIndex next = 10 * (my_rank() + 1);
  return {MPI_COMM_WORLD, 10,
          is_last() ? std::vector<GlobalIndex>{} : std::vector<GlobalIndex>{next + 1, next + 7},
          n_stand_ins, numbering};
}

TEST(Mpi, ReducesOverAllRanks) {
  const double n = n_ranks();
  EXPECT_EQ(mpi::sum(MPI_COMM_WORLD, my_rank() + 1.0), n * (n + 1) / 2);
  EXPECT_EQ(mpi::sum(MPI_COMM_WORLD, std::int64_t{1} << 40), std::int64_t{n_ranks()} << 40);
  EXPECT_EQ(mpi::max(MPI_COMM_WORLD, my_rank()), n - 1);
  EXPECT_EQ(mpi::min(MPI_COMM_WORLD, my_rank()), 0);
}

TEST(Mpi, AFailureOnOneRankIsThrownOnAllWithItsType) {
  const auto last_fails = [] {
    if (is_last()) throw InputError("no such file");
  };
  EXPECT_EQ(message_of<InputError>([&] { mpi::fail_together(MPI_COMM_WORLD, last_fails); }),
            "no such file");
  EXPECT_NO_THROW(mpi::fail_together(MPI_COMM_WORLD, [] {}));
}

TEST(Mpi, OfSeveralFailuresTheLowestRanksWins) {
  const auto all_fail = [] { throw std::out_of_range(std::to_string(my_rank())); };
  EXPECT_EQ(message_of<Error>([&] { mpi::fail_together(MPI_COMM_WORLD, all_fail); }), "0");
}

TEST(IndexMap, TranslatesBetweenLocalAndGlobal) {
  const IndexMap map = chain(3);
  EXPECT_EQ(map.n_global(), 10 * n_ranks());
  EXPECT_EQ(map.first_owned(), 10 * my_rank());
  EXPECT_EQ(map.n_stored(), is_last() ? 13U : 15U);
  for (LocalIndex i = 0; i < map.n_local(); ++i) EXPECT_EQ(map.to_local(map.to_global(i)), i);
  EXPECT_THROW(map.to_local(map.first_owned() + 10), UsageError);
}

TEST(IndexMap, OwnersLearnWhatTheyShare) {
  const IndexMap map = chain();
  EXPECT_EQ(map.ghost_owners().size(), is_last() ? 0U : 1U);
  EXPECT_EQ(map.ghost_holders().size(), my_rank() == 0 ? 0U : 1U);
  for (const auto& owner : map.ghost_owners()) EXPECT_EQ(owner.rank, my_rank() + 1);
  for (const auto& holder : map.ghost_holders()) {
    EXPECT_EQ(holder.rank, my_rank() - 1);
    EXPECT_THAT(map.shared_entries(), ::testing::ElementsAre(1, 7));
  }
}

TEST(IndexMap, ADifferenceOnOneRankIsAnotherLayoutOnAll) {
  EXPECT_TRUE(chain().same_layout(chain()));
  EXPECT_FALSE(chain().same_layout(chain(is_last() ? 1 : 0)));
  EXPECT_FALSE(chain().same_layout(chain(0, is_last() ? 1 : 0)));
}

TEST(IndexMap, RefusesBadGhostsOnEveryRank) {
  const auto refusal = [](const std::vector<GlobalIndex>& ghosts) {
    return message_of<UsageError>([&] {
      return IndexMap(MPI_COMM_WORLD, 10, my_rank() == 0 ? ghosts : std::vector<GlobalIndex>{});
    });
  };
  EXPECT_THAT(refusal({12, 11}), HasSubstr("ascending"));
  EXPECT_THAT(refusal({3}), HasSubstr("ghost 3 belongs to no other rank"));
  EXPECT_THAT(refusal({1000}), HasSubstr("ghost 1000 belongs to no other rank"));
}

TEST(IndexMap, RefusesMoreEntriesThanItCanIndex) {
  const std::size_t count = is_last() ? IndexMap::max_local_size + 1 : 1;
  EXPECT_THAT(message_of<InputError>([&] { return IndexMap(MPI_COMM_WORLD, count); }),
              HasSubstr("Use more ranks"));
}

}  // namespace
}  // namespace sumac
