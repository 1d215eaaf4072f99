#pragma once

// Sparse exchanges of lists. A rank's work and memory follow the number of its partners, and not
// that of all ranks. No result depends on the order in which messages arrive.

#include <mpi.h>

#include <cstddef>
#include <functional>
#include <map>
#include <type_traits>
#include <utility>
#include <vector>

#include "sumac/base/mpi.h"

namespace sumac::detail {

/// A list for each of some ranks. Loops visit them by ascending rank.
template <class T>
using Mail = std::map<int, std::vector<T>>;

template <class T>
std::vector<int> ranks_of(const Mail<T>& mail) {
  std::vector<int> ranks;
  ranks.reserve(mail.size());
  for (const auto& entry : mail) ranks.push_back(entry.first);
  return ranks;
}

/// The lists that a rank sends to other ranks and receives from them, without their type.
struct Shipment {
  struct Parcel {
    int rank;
    const void* items;
    std::size_t count;
  };

  /// Collective. Finds out which ranks send to this one.
  void exchange(MPI_Comm comm) const;
  /// Collective. Receives from `senders` alone.
  void exchange(MPI_Comm comm, const std::vector<int>& senders) const;

  std::size_t item_size;
  std::vector<Parcel> outgoing;
  /// Returns the place for the items of a sender, which must stay valid to the end.
  std::function<void*(int sender, std::size_t count)> make_room;
};

/// Moves this rank's list for itself to `incoming`, and returns the `Shipment` of the other lists.
template <class T>
Shipment prepare_shipment(MPI_Comm comm, Mail<T>& outgoing, Mail<T>& incoming) {
  static_assert(std::is_trivially_copyable_v<T>);
  incoming.insert(outgoing.extract(mpi::rank(comm)));
  const auto make_room = [&incoming](int sender, std::size_t count) -> void* {
    std::vector<T>& list = incoming[sender];
    list.resize(count);
    return list.data();
  };
  Shipment shipment{sizeof(T), {}, make_room};
  for (const auto& [rank, list] : outgoing)
    shipment.outgoing.push_back({rank, list.data(), list.size()});
  return shipment;
}

/// Collective. Sends each list to its rank, even an empty one, and returns those that came here.
template <class T>
Mail<T> deliver(MPI_Comm comm, Mail<T> outgoing) {
  Mail<T> incoming;
  prepare_shipment(comm, outgoing, incoming).exchange(comm);
  return incoming;
}

/// Collective. Delivers the lists when each rank knows exactly which `senders` have one for it. A
/// rank then waits for its partners alone.
template <class T>
Mail<T> deliver(MPI_Comm comm, Mail<T> outgoing, const std::vector<int>& senders) {
  Mail<T> incoming;
  prepare_shipment(comm, outgoing, incoming).exchange(comm, senders);
  return incoming;
}

/// The lists that `ask` brings back, in the order of the questions.
template <class T>
struct Answers {
  std::vector<T> values;
  std::vector<std::size_t> starts{0};

  const T* operator[](std::size_t question) const { return values.data() + starts[question]; }
  std::size_t size(std::size_t question) const { return starts[question + 1] - starts[question]; }
};

/// Collective. Has rank `rank_of(question)` call `answer(question, list)`, which appends to a list
/// of `T`.
template <class T, class Question, class RankOf, class Answer>
Answers<T> ask(MPI_Comm comm, const std::vector<Question>& questions, const RankOf& rank_of,
               const Answer& answer) {
  std::vector<int> ranks;
  Mail<Question> asked;
  for (const Question& question : questions) {
    ranks.push_back(rank_of(question));
    asked[ranks.back()].push_back(question);
  }
  const std::vector<int> answering = ranks_of(asked);
  asked = deliver(comm, std::move(asked));

  Mail<T> values;
  Mail<std::size_t> sizes;
  for (const auto& [rank, its_questions] : asked) {
    std::vector<T>& its_values = values[rank];
    std::vector<std::size_t>& its_sizes = sizes[rank];
    for (const Question& question : its_questions) {
      const std::size_t start = its_values.size();
      answer(question, its_values);
      its_sizes.push_back(its_values.size() - start);
    }
  }
  values = deliver(comm, std::move(values), answering);
  sizes = deliver(comm, std::move(sizes), answering);

  struct Unread {
    const T* values;
    const std::size_t* sizes;
  };
  std::map<int, Unread> unread;
  for (const int rank : answering) unread[rank] = {values[rank].data(), sizes[rank].data()};
  Answers<T> answers;
  for (const int rank : ranks) {
    Unread& next = unread[rank];
    answers.values.insert(answers.values.end(), next.values, next.values + *next.sizes);
    answers.starts.push_back(answers.values.size());
    next.values += *next.sizes++;
  }
  return answers;
}

}  // namespace sumac::detail
