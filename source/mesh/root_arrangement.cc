#include "root_arrangement.h"

namespace sumac::detail {

bool RootArrangement::fits(const CoarseMesh& mesh) const {
  const int dim = mesh.dim;
  const bool is_simplex = mesh.cell().is_simplex();
  std::vector<bool> is_named(mesh.cells.size() / mesh.cell().n_vertices());
  if (cells.size() != is_named.size()) return false;
  for (const std::uint32_t cell : cells) {
    if (cell >= is_named.size() || is_named[cell]) return false;
    is_named[cell] = true;
  }

  const std::size_t n_roots = axes.size() / dim;
  if (n_roots != cells.size() && (is_simplex || n_roots != cells.size() << dim)) return false;
  for (std::size_t root = 0; root < n_roots; ++root) {
    int taken = 0;
    for (int d = 0; d < dim; ++d) {
      const int axis = axes[root * dim + d];
      if (axis >= 2 * dim || (is_simplex && axis % 2 == 1)) return false;
      taken |= 1 << axis / 2;
    }
    if (taken != (1 << dim) - 1) return false;
  }
  return true;
}

RootArrangement arrangement_of(int dim, const std::vector<Root>& roots) {
  RootArrangement result;
  result.axes.reserve(roots.size() * dim);
  for (const Root& root : roots) {
    if (result.cells.empty() || result.cells.back() != root.source)
      result.cells.push_back(root.source);
    for (int d = 0; d < dim; ++d)
      result.axes.push_back(2 * root.axis[d] + (root.start[d] > root.end[d]));
  }
  return result;
}

void turn_roots(const ReferenceCell& cell, const std::vector<std::uint8_t>& axes,
                std::vector<Root>& roots) {
  auto given = axes.begin();
  for (Root& root : roots) {
    const Root unturned = root;
    std::array<int, 8> old_vertices{};
    for (int d = 0; d < cell.dim; ++d, ++given) {
      const int axis = root.axis[d] = *given / 2;
      const bool runs_back = *given % 2 == 1;
      root.start[d] = (runs_back ? unturned.end : unturned.start)[axis];
      root.end[d] = (runs_back ? unturned.start : unturned.end)[axis];
      if (cell.is_simplex()) old_vertices[1 + d] = 1 + axis;
      for (int v = 0; !cell.is_simplex() && v < cell.n_vertices(); ++v)
        old_vertices[v] |= ((v >> d & 1) ^ int{runs_back}) << axis;
    }
    for (int v = 0; v < cell.n_vertices(); ++v)
      root.vertices[v] = unturned.vertices[old_vertices[v]];
  }
}

}  // namespace sumac::detail
