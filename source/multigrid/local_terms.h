#pragma once

#include <memory>
#include <vector>

#include "sumac/operators/operator.h"

namespace sumac::detail {

/// The terms of an operator, in which a term that cannot run on cell-local columns is replaced by
/// its `local_parts`. The terms last as long as the operator.
template <class Number>
class LocalTerms {
 public:
  /// Collective.
  explicit LocalTerms(const Operator<Number>& A) {
    for (const Term<Number>* term : A.terms()) {
      auto parts = term->local_parts();
      if (parts.empty()) terms_.push_back(term);
      for (auto& part : parts) {
        // The pointer owns nothing, since the operator keeps its domains.
        part->place_in({DomainPointer<Number>(), &term->system()}, term->first_field());
        terms_.push_back(parts_.emplace_back(std::move(part)).get());
      }
    }
  }

  /// Call this after the operator's own update.
  void update() {
    for (const auto& part : parts_) part->update();
  }

  /// Collective.
  void prepare() const {
    for (const Term<Number>* term : terms_) term->prepare(nullptr);
  }

  const std::vector<const Term<Number>*>& list() const { return terms_; }

 private:
  std::vector<std::unique_ptr<Term<Number>>> parts_;
  std::vector<const Term<Number>*> terms_;
};

}  // namespace sumac::detail
