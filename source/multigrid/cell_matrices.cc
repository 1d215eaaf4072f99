#include "cell_matrices.h"

#include "../matrix_free/local_vectors.h"
#include "../space/ghost_cells.h"
#include "grouping.h"

namespace sumac::detail {
namespace {

/// In one field, stores a cell's result for the column before `column`, and sets up the source for
/// that one. The sources are the unit vectors of the cell's DoFs, and a constant for each
/// component.
template <class Number>
struct NextColumn {
  typename LocalVectors<Number>::Layout layout;
  Number* src;
  Number* dst;
  /// The cell matrices, from the first cell of the range on.
  Number* matrices;
  std::size_t n_cells;
  MatrixCorner start;
  MatrixCorner size;
  std::size_t column;

  SUMAC_FUNCTION void operator()(std::size_t cell) const {
    const std::size_t n = layout.n_components;
    const std::size_t n_dofs = layout.n_nodes * n;
    const std::size_t first = layout(cell, 0);
    const std::size_t node_stride = layout(cell, n) - first;
    for (std::size_t node = 0, dof = 0; node < layout.n_nodes; ++node)
      for (std::size_t c = 0; c < n; ++c, ++dof) {
        const std::size_t place = first + node * node_stride + c;
        if (column > 0 && cell < n_cells)
          matrices[(cell * size.row + start.row + dof) * size.column + column - 1] = dst[place];
        src[place] = start.column + dof == column || start.column + n_dofs + c == column ? 1 : 0;
        dst[place] = 0;
      }
  }
};

/// Computes the matrices of the first `n_cells` cells of some batches. `local` has vectors for each
/// field of the term.
template <class Number>
void compute_matrices(const Term<Number>& term, std::size_t color, BatchRange batches,
                      const std::vector<LocalVectors<Number>>& local, std::size_t n_cells,
                      Number* matrices) {
  const LogEvent event("cell matrices");
  const Domain<Number>& domain = term.domain();
  const MatrixCorner size(domain, domain.n_fields());
  Source<Number> sources[max_fields];
  Target<Number> targets[max_fields];
  for (int i = 0; i < domain.n_fields(); ++i) {
    sources[i] = {local[i].src(), local[i].node_map(batches), false};
    targets[i] = {local[i].dst(), local[i].node_map(batches)};
  }
  for (std::size_t column = 0; column <= size.column; ++column) {
    for (int i = 0; i < domain.n_fields(); ++i)
      for_each_index("next_column", (batches.end - batches.begin) * Simd<Number>::width,
                     NextColumn<Number>{local[i].layout(), local[i].src(), local[i].dst(), matrices,
                                        n_cells, MatrixCorner(domain, i), size, column});
    if (column < size.column) term.run_fields(color, batches, sources, targets);
  }
}

/// A cell of another rank has a stand-in for each of its faces that we reach, but only one ghost.
void move_stand_ins_to_ghosts(const SpaceArrays& space, const DeviceArray<LocalIndex>& nodes) {
  const LocalIndex n_cells = space.mesh->n_cells;
  const LocalIndex n = space.element().nodes_per_cell();
  const GhostCells ghosts(space);
  std::vector<LocalIndex> cells(space.faces->ghost_sides.size());
  if (cells.empty()) return;
  for (LocalIndex side = 0; side < cells.size(); ++side)
    cells[side] = ghosts.local_cell(n_cells + side);
  const auto cell_of_side = upload("ghost_cells", cells);
  for_each_index(
      "ghost_nodes", nodes.size(), KOKKOS_LAMBDA(std::size_t i) {
        if (const LocalIndex cell = nodes(i) / n; cell >= n_cells)
          nodes(i) = cell_of_side(cell - n_cells) * n + nodes(i) % n;
      });
}

}  // namespace

template <class Number>
DeviceArray<LocalIndex> stored_nodes(const Domain<Number>& domain) {
  const std::size_t n_nodes = domain.n_nodes();
  std::size_t n_cells = 0;
  for (const Color<Number>& color : domain.colors) n_cells += color.n_cells;
  auto nodes = allocate<LocalIndex>("stored_nodes", n_cells * n_nodes);
  for (const Color<Number>& color : domain.colors) {
    const DofMap map = color;
    LocalIndex* of_color = nodes.data() + color.first_cell * n_nodes;
    for_each_index(
        "stored_nodes", color.n_cells, KOKKOS_LAMBDA(std::size_t cell) {
          for (std::size_t i = 0; i < n_nodes; ++i)
            of_color[cell * n_nodes + i] = map.node(cell, i).index();
        });
  }
  if (domain.kind == EntityKind::interior_face && domain.space->is_discontinuous())
    move_stand_ins_to_ghosts(*domain.space, nodes);
  return nodes;
}

template <class Number>
void for_each_run_of_matrices(const Term<Number>& term,
                              const std::function<void(const CellMatrices<Number>&)>& visit) {
  // Each run is followed by a pass over all rows, most of which it does not touch. On a GPU those
  // passes cost too much.
  constexpr std::size_t n_runs = on_gpu ? 1 : 16;
  constexpr std::size_t width = Simd<Number>::width;
  const Domain<Number>& domain = term.domain();
  const MatrixCorner size(domain, domain.n_fields());
  const std::size_t n_entries = size.row * size.column;
  std::size_t n_cells = 0;
  for (const Color<Number>& color : domain.colors) n_cells += color.n_cells;
  std::vector<LocalVectors<Number>> local;
  local.reserve(domain.n_fields());
  for (int i = 0; i < domain.n_fields(); ++i) local.emplace_back(domain.field(i));
  const LocalVectors<Number>& shortest =
      *std::min_element(local.begin(), local.end(),
                        [](const auto& a, const auto& b) { return a.max_cells() < b.max_cells(); });
  const std::size_t capacity = std::max(n_cells / n_runs, std::min(n_cells, shortest.max_cells()));
  CellMatrices<Number> run{0, 0, size.row, size.column,
                           allocate<Number>("cell_matrices", capacity * n_entries)};

  for (std::size_t index = 0; index < domain.colors.size(); ++index) {
    const Color<Number>& color = domain.colors[index];
    shortest.for_each_range(color, [&](BatchRange batches) {
      const std::size_t count =
          std::min<std::size_t>(batches.end * width, color.n_cells) - batches.begin * width;
      if (run.end_cell + count > run.first_cell + capacity) {
        visit(run);
        run.first_cell = run.end_cell;
      }
      compute_matrices(term, index, batches, local, count,
                       run.values.data() + (run.end_cell - run.first_cell) * n_entries);
      run.end_cell += count;
    });
  }
  visit(run);
}

template DeviceArray<LocalIndex> stored_nodes(const Domain<float>&);
template DeviceArray<LocalIndex> stored_nodes(const Domain<double>&);
template void for_each_run_of_matrices(const Term<float>&,
                                       const std::function<void(const CellMatrices<float>&)>&);
template void for_each_run_of_matrices(const Term<double>&,
                                       const std::function<void(const CellMatrices<double>&)>&);

}  // namespace sumac::detail
