// A term yields its cell matrices column by column, in single precision. Their rounding errors
// would give a constant function an energy of 1e-7 times the diagonal, which swamps the true one in
// a singular problem, or on a stiff inclusion. The term itself does far better on a constant. So it
// is applied to the constants too, and the diagonal is corrected to give that very result.

#include "assembly.h"

#include <algorithm>
#include <cmath>

#include "../matrix_free/local_vectors.h"
#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {
namespace {

constexpr std::size_t width = Simd<float>::width;
using Layout = LocalVectors<float>::Layout;

/// The sources are the unit vectors of a cell's DoFs, followed by a constant for each component.
void set_source(const LocalVectors<float>& local, std::size_t n_cells, std::size_t source) {
  const Layout layout = local.layout();
  const std::size_t n_dofs = layout.n_nodes * layout.n_components;
  float* src = local.src();
  float* dst = local.dst();
  for_each_entry(
      "assembly_source", n_cells * n_dofs, KOKKOS_LAMBDA(std::size_t i) {
        const std::size_t dof = i % n_dofs;
        const std::size_t place = layout(i / n_dofs, dof);
        src[place] = dof == source || n_dofs + dof % layout.n_components == source ? 1 : 0;
        dst[place] = 0;
      });
}

/// The cell matrices of a range of batches.
class CellMatrices {
 public:
  CellMatrices(const Term<float>& term, const LocalVectors<float>& local, std::size_t color,
               BatchRange batches)
      : layout_(local.layout()), n_dofs_(layout_.n_nodes * layout_.n_components) {
    const std::size_t n_cells = (batches.end - batches.begin) * width;
    for (std::size_t source = 0; source < n_dofs_ + layout_.n_components; ++source) {
      set_source(local, n_cells, source);
      local.apply(term, color, batches);
      results_.push_back(download(Vector<float>::View(local.dst(), n_cells * n_dofs_)));
    }
  }

  void read_row(std::size_t cell, std::size_t i, std::vector<double>& row) const {
    const std::size_t n = layout_.n_components;
    const std::size_t place = layout_(cell, i);
    for (std::size_t j = 0; j < n_dofs_; ++j) row[j] = results_[j][place];
    for (std::size_t c = 0; c < n; ++c) {
      double error = -results_[n_dofs_ + c][place];
      for (std::size_t j = c; j < n_dofs_; j += n) error += row[j];
      row[i - i % n + c] -= error;
    }
  }

 private:
  Layout layout_;
  std::size_t n_dofs_;
  /// For each source.
  std::vector<std::vector<float>> results_;
};

void add(std::vector<SparseMatrix::Entry>& row, LocalIndex column, double value) {
  const auto at = std::partition_point(row.begin(), row.end(),
                                       [&](const auto& entry) { return entry.column < column; });
  if (at != row.end() && at->column == column)
    at->value += value;
  else
    row.insert(at, {column, value});
}

/// A free DoF's weight in one of a cell's own DoFs.
struct Contribution {
  std::size_t cell_dof;
  LocalIndex dof;
  double weight;
};

/// `node_at(i)` is an entry of `Color::local_to_global`.
template <class NodeAt>
std::vector<Contribution> free_dofs_of_cell(const SpaceArrays& space, std::size_t n_dofs,
                                            const NodeAt& node_at) {
  const Constraints& constraints = space.constraints;
  const LocalIndex n = space.n_components;
  const std::size_t n_local = space.index_map->n_local();
  std::vector<Contribution> contributions;
  const auto add_if_free = [&](std::size_t i, LocalIndex dof, double weight) {
    if (space.is_dirichlet[dof] == 0) contributions.push_back({i, dof, weight});
  };
  for (std::size_t i = 0; i < n_dofs; ++i) {
    const LocalIndex stored = (node_at(i / n) & ~dirichlet_bit) * n + i % n;
    if (stored < n_local) {
      add_if_free(i, stored, 1);
      continue;
    }
    const std::size_t* starts = &constraints.row_starts[stored - n_local];
    for (std::size_t k = starts[0]; k < starts[1]; ++k)
      add_if_free(i, constraints.masters[k], constraints.weights[k]);
  }
  return contributions;
}

void add_color(SparseMatrix& matrix, const Term<float>& term, const LocalVectors<float>& local,
               std::size_t index) {
  const Color<float>& color = term.domain().colors[index];
  const auto nodes =
      Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), color.local_to_global);
  std::vector<double> row(term.domain().n_nodes() * matrix.space->n_components);

  local.for_each_range(color, [&](BatchRange batches) {
    const CellMatrices cell_matrices(term, local, index, batches);
    const std::size_t first = batches.begin * width;
    const std::size_t end = std::min<std::size_t>(batches.end * width, color.n_cells);
    for (std::size_t cell = first; cell < end; ++cell) {
      const auto dofs = free_dofs_of_cell(*matrix.space, row.size(), [&](std::size_t node) {
        return nodes(cell / width, node, cell % width);
      });
      for (const Contribution& i : dofs) {
        cell_matrices.read_row(cell - first, i.cell_dof, row);
        for (const Contribution& j : dofs)
          add(matrix.rows[i.dof], j.dof, i.weight * row[j.cell_dof] * j.weight);
      }
    }
  });
}

void require_finite(const SparseMatrix& matrix) {
  for (const auto& row : matrix.rows)
    for (const auto& entry : row)
      if (!std::isfinite(entry.value))
        throw SolverError(
            "The operator gives NaN or infinite values on the last multigrid level. Check that its "
            "coefficients are finite, and within the range of single precision.");
}

}  // namespace

SparseMatrix assemble(const Operator<float>& A) {
  const Domain<float>& domain = A.terms().front()->domain();
  SparseMatrix matrix{domain.space, {}};
  matrix.rows.resize(A.index_map()->n_local());

  Vector<float> is_constrained(A.index_map());
  domain.constraints->fill_constrained(is_constrained, 1);
  const auto flags = is_constrained.copy_to_host();
  for (LocalIndex dof = 0; dof < flags.size(); ++dof)
    if (flags[dof] != 0) add(matrix.rows[dof], dof, 1);

  for (const Term<float>* term : A.terms()) term->prepare(nullptr);
  mpi::fail_together(domain.communicator(), [&] {
    for (const Term<float>* term : A.terms()) {
      const LocalVectors<float> local(term->domain());
      for (std::size_t color = 0; color < term->domain().colors.size(); ++color)
        add_color(matrix, *term, local, color);
    }
    require_finite(matrix);
  });
  return matrix;
}

}  // namespace sumac::detail
