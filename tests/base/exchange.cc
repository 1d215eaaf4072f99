#include "base/exchange.h"

#include <chrono>
#include <thread>

#include "base/private_communicator.h"
#include "base/rendezvous.h"
#include "base/scramble.h"
#include "sumac/base/log.h"
#include "support/testing.h"

namespace sumac::detail {
namespace {

using ::testing::ElementsAre;

class Exchange : public ::testing::Test {
 protected:
  /// Whether one rank writes to another in a round. In some rounds a rank has no partner at all.
  static bool writes(int round, int from, int to) {
    return scramble(1 + (round * 64 + from) * 64 + to) % 3 != 0 && round % 7 != from;
  }

  /// Some lists are empty, and some too long for MPI to buffer.
  static std::vector<int> letter(int round, int from, int to) {
    const int kind = (round + from + 2 * to) % 10;
    std::vector<int> list(kind == 9 ? 20000 : kind);
    std::iota(list.begin(), list.end(), (round * 64 + from) * 64 + to);
    return list;
  }

  Mail<int> outgoing(int round) const {
    Mail<int> mail;
    for (int to = 0; to < n_ranks; ++to)
      if (writes(round, self, to)) mail[to] = letter(round, self, to);
    return mail;
  }

  Mail<int> incoming(int round) const {
    Mail<int> mail;
    for (int from = 0; from < n_ranks; ++from)
      if (writes(round, from, self)) mail[from] = letter(round, from, self);
    return mail;
  }

  MPI_Comm comm = MPI_COMM_WORLD;
  int self = mpi::rank(comm);
  int n_ranks = mpi::size(comm);
  int next = (self + 1) % n_ranks;
  int previous = (self + n_ranks - 1) % n_ranks;
};

TEST_F(Exchange, RoundsDoNotMixWhenRanksRunAhead) {
  for (int round = 0; round < 200; ++round) {
    if (round % 5 == 0 && round / 5 % n_ranks == self)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    const Mail<int> expected = incoming(round);
    const Mail<int> received = round % 8 < 5 ? deliver(comm, outgoing(round))
                                             : deliver(comm, outgoing(round), ranks_of(expected));
    EXPECT_TRUE(received == expected) << "in round " << round;
  }
}

TEST_F(Exchange, EndsIfNoRankSends) {
  EXPECT_TRUE(deliver(comm, Mail<int>()).empty());
  EXPECT_TRUE(deliver(comm, Mail<int>(), {}).empty());
}

TEST_F(Exchange, LogsAMessageForEachPartnerAndAReductionToFindThem) {
  const Mail<double> mail{{next, {1, 2, 3}}};
  const int n_partners = n_ranks > 1 ? 1 : 0;
  const Log log;
  deliver(comm, mail, {previous});
  EXPECT_EQ(log.total().reductions, 0);
  deliver(comm, mail);
  EXPECT_EQ(log.total().reductions, n_partners);
  EXPECT_EQ(log.total().messages, 2 * n_partners);
  EXPECT_EQ(log.total().message_bytes, 48 * n_partners);
}

TEST_F(Exchange, AnswersComeInTheOrderOfTheQuestions) {
  // Rank 1 has no questions, and a question's answer has as many items as it says.
  const auto questions = self == 1 ? std::vector<int>() : std::vector{5, 0, 3, 4, 1, 3, 2};
  const auto answers = ask<int>(
      comm, questions, [&](int question) { return question % n_ranks; },
      [&](int question, std::vector<int>& list) {
        list.insert(list.end(), question, 10 * question + self);
      });
  ASSERT_EQ(answers.starts.size(), questions.size() + 1);
  for (std::size_t k = 0; k < questions.size(); ++k)
    EXPECT_EQ(std::vector(answers[k], answers[k] + answers.size(k)),
              std::vector(questions[k], 10 * questions[k] + questions[k] % n_ranks));
}

TEST_F(Exchange, GhostListsPassOverARankWithoutEntries) {
  // Rank 0 mirrors the last two entries of all, and rank 1 of 3 stores nothing.
  const bool is_idle = self != 0 && self != n_ranks - 1;
  const bool has_ghosts = self == 0 && n_ranks > 1;
  const IndexMap map(comm, is_idle ? 0 : 3,
                     has_ghosts ? std::vector<GlobalIndex>{4, 5} : std::vector<GlobalIndex>());
  std::vector<GlobalIndex> indices(map.n_owned());
  std::iota(indices.begin(), indices.end(), map.first_owned());
  import_ghosts(map, indices);
  for (LocalIndex i = 0; i < map.n_local(); ++i) EXPECT_EQ(indices[i], map.to_global(i));

  std::vector<std::uint8_t> flags(map.n_local());
  for (LocalIndex i = 0; i < map.n_local(); ++i) flags[i] = indices[i] == (self == 0 ? 4 : 5);
  unite_flags(map, flags);
  for (LocalIndex i = 0; i < map.n_local(); ++i) EXPECT_EQ(flags[i] != 0, indices[i] >= 4);
}

TEST_F(Exchange, PassesAWildcardReceiveOfTheUser) {
  int received = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &request);
  const Mail<int> mail{{next, {self}}};
  EXPECT_THAT(deliver(comm, mail)[previous], ElementsAre(previous));
  EXPECT_THAT(deliver(comm, mail, {previous})[previous], ElementsAre(previous));
  const int sent = 42;
  MPI_Send(&sent, 1, MPI_INT, next, 0, comm);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(received, sent);
}

TEST_F(Exchange, LeavesTheUsersMessagesAlone) {
  const std::vector<int> tags{0, 1, 2, 3};
  std::vector<MPI_Request> requests(tags.size());
  for (const int& tag : tags) MPI_Isend(&tag, 1, MPI_INT, next, tag, comm, &requests[tag]);
  for (int round = 0; round < 2; ++round) EXPECT_TRUE(deliver(comm, Mail<int>()).empty());
  for (const int tag : tags) {
    int received = -1;
    MPI_Recv(&received, 1, MPI_INT, previous, tag, comm, MPI_STATUS_IGNORE);
    EXPECT_EQ(received, tag);
  }
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
}

TEST_F(Exchange, ACommunicatorHasOneDuplicateWhichIsFreedWithIt) {
  MPI_Comm of_world = private_communicator(comm).comm;
  MPI_Comm users = MPI_COMM_NULL;
  MPI_Comm_dup(comm, &users);
  MPI_Comm duplicate = private_communicator(users).comm;
  EXPECT_NE(duplicate, of_world);
  EXPECT_THAT(deliver(users, Mail<int>{{next, {self}}})[previous], ElementsAre(previous));
  EXPECT_EQ(private_communicator(users).comm, duplicate);

  const auto note_end = [](MPI_Comm, int, void* is_freed, void*) -> int {
    *static_cast<bool*>(is_freed) = true;
    return MPI_SUCCESS;
  };
  int key = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, note_end, &key, nullptr);
  bool is_freed = false;
  MPI_Comm_set_attr(duplicate, key, &is_freed);
  MPI_Comm_free(&users);
  EXPECT_TRUE(is_freed);
  MPI_Comm_free_keyval(&key);
}

TEST_F(Exchange, ErrorsOnADuplicateAreFatalWhateverTheUserChose) {
  MPI_Comm users = MPI_COMM_NULL;
  MPI_Comm_dup(comm, &users);
  MPI_Comm_set_errhandler(users, MPI_ERRORS_RETURN);
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_get_errhandler(private_communicator(users).comm, &handler);
  EXPECT_EQ(handler, MPI_ERRORS_ARE_FATAL);
  MPI_Errhandler_free(&handler);
  MPI_Comm_free(&users);
}

TEST_F(Exchange, RanksThatComeLateLearnThatAnotherGaveUp) {
  MPI_Comm place = duplicate_of(comm);
  EXPECT_TRUE(barrier_with_timeout(place, no_timeout));
  if (self == 0) {
    EXPECT_EQ(barrier_with_timeout(place, Timeout(0)), mpi::size(comm) == 1);
  }
  MPI_Barrier(comm);
  if (self != 0) {
    EXPECT_FALSE(barrier_with_timeout(place, no_timeout));
  }
  MPI_Barrier(comm);
}

}  // namespace
}  // namespace sumac::detail
