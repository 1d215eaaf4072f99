#pragma once

#include <algorithm>

#include "problem/values.h"

namespace sumac::cli {

using Keys = std::vector<std::string>;

inline Keys operator+(Keys a, const Keys& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

/// Fills a `Problem`. It has a member for each section, which may rely on those above it.
class Reader {
 public:
  Reader(const std::vector<Section>& sections, Problem& problem)
      : sections_(sections), problem_(problem), values_(section("constants")) {}

  void mesh() const;
  void element(const std::vector<int>& degrees) const;
  void equation() const;
  void boundaries() const;

  void time() const;
  void eigen(int n_ranks) const;
  void solver() const;
  void adaptivity() const;

  void output() const;
  void lines() const;
  void checkpoint() const;

 private:
  void formulation() const;
  Formulas material_data(const Section& given, const Keys& keys) const;

  bool has(const std::string& kind) const {
    return std::any_of(sections_.begin(), sections_.end(),
                       [&](const Section& section) { return section.kind == kind; });
  }

  /// The section of a kind, or an empty one if the file has none.
  Section section(const std::string& kind) const {
    for (const Section& section : sections_)
      if (section.kind == kind) return section;
    return {kind, "", problem_.path, {}};
  }

  /// The keys for all components.
  Keys each(const std::string& stem) const {
    if (!problem_.is_vector()) return {stem};
    return {problem_.key(stem, 0), problem_.key(stem, 1), problem_.key(stem, 2)};
  }

  std::string variables(bool may_use_u) const {
    return std::string(has("time") ? "xyzt" : "xyz") +
           (may_use_u && !problem_.is_vector() ? "u" : "");
  }

  const std::vector<Section>& sections_;
  Problem& problem_;
  Values values_;
};

}  // namespace sumac::cli
