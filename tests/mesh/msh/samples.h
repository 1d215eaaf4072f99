#pragma once

#include <array>
#include <random>
#include <string>
#include <vector>

#include "mesh/msh/measures.h"

namespace sumac::testing {

std::string contents_of(const std::string& path);

inline detail::CoarseMesh parse(const std::string& text, Simplices simplices = Simplices::split) {
  return detail::parse_msh(text, "a.msh", simplices);
}

/// An entry of expected.json.
struct Sample {
  std::string path;
  bool may_read, may_refuse;
  int dim;
  bool lists_boundaries, lists_materials;
  Measures measures;
  double tolerance;
};

std::vector<Sample> samples_in(const std::string& folder);

/// A mesh to be written as MSH 2.2. Nodes and elements are numbered from 1.
struct MshContents {
  struct Element {
    int type;
    int group;
    std::vector<int> nodes;
  };

  std::vector<std::array<double, 3>> nodes;
  std::vector<Element> elements;

  std::string text() const;
  /// Gives each first-order element the further nodes of the complete one of `order`, as its own.
  void raise_to(int order);
};

/// A box of random size, place and handedness, whose cubes are cut into random shapes and numbered
/// at random. Group 1 holds the cells with x < 1 before the move, and group 2 the rest.
struct RandomMesh {
  RandomMesh(int dim, std::mt19937& random);

  MshContents contents;
  Measures measures;
  double scale;  ///< The size of a cube.
  bool has_only_simplices = true;
};

}  // namespace sumac::testing
