#pragma once

#include <algorithm>
#include <mutex>

#include "sumac/matrix_free/detail/domain.h"

namespace sumac::detail {

/// The domains of one kind that this process has, so that a new one can share their arrays. It
/// keeps none of them alive.
template <class Number, EntityKind kind = EntityKind::cell>
class LivingDomains {
 public:
  static void add(const DomainPointer<Number>& domain) {
    const std::lock_guard lock(mutex_);
    all_.erase(std::remove_if(all_.begin(), all_.end(), [](const auto& d) { return d.expired(); }),
               all_.end());
    all_.push_back(domain);
  }

  static std::vector<DomainPointer<Number>> on(const MeshArrays& mesh) {
    const std::lock_guard lock(mutex_);
    std::vector<DomainPointer<Number>> found;
    for (const auto& entry : all_)
      if (auto domain = entry.lock(); domain && domain->space->mesh.get() == &mesh)
        found.push_back(std::move(domain));
    return found;
  }

 private:
  static inline std::mutex mutex_;
  static inline std::vector<std::weak_ptr<const Domain<Number>>> all_;
};

}  // namespace sumac::detail
