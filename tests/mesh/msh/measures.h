#pragma once

#include <map>

#include "mesh/coarse_mesh.h"

namespace sumac::testing {

/// The sizes of a mesh and its groups, by quadrature over the cells and faces as they are stored.
struct Measures {
  double volume = 0;
  double surface = 0;  ///< Of all faces with one cell, in a group or not.
  std::map<int, double> boundaries;
  std::map<int, double> materials;
};

/// Throws std::logic_error if the mesh breaks a promise of CoarseMesh.
Measures check_and_measure(const detail::CoarseMesh& mesh);

}  // namespace sumac::testing
