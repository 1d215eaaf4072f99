#pragma once

#include <functional>

#include "sumac/matrix_free/detail/term.h"

namespace sumac::detail {

/// Where a vector stores the nodes of a domain's cells or faces, as [cell][node], with the cells in
/// the order of the colors. A hanging or periodic node is replaced by its stand-in. The nodes of
/// other ranks' discontinuous cells are the ghosts of `with_ghost_cells`.
template <class Number>
DeviceArray<LocalIndex> stored_nodes(const Domain<Number>& domain);

/// The matrices of a prepared linear term on a run of its cells or faces, without constraints.
template <class Number>
struct CellMatrices {
  std::size_t first_cell = 0;
  std::size_t end_cell = 0;
  std::size_t n_rows = 0;
  std::size_t n_columns = 0;
  /// The matrix entries, as [cell][row][column], field after field. The columns of a field end with
  /// a further one for each component, which holds the term's result for the function that is one
  /// in that component.
  DeviceArray<Number> values;
};

/// Where a field of a domain starts in a cell's matrix. The field after the last gives its size.
struct MatrixCorner {
  template <class Number>
  MatrixCorner(const Domain<Number>& domain, int field) {
    for (int i = 0; i < field; ++i) {
      const int n_components = domain.field(i).space->n_components;
      row += domain.field(i).n_nodes() * n_components;
      column += (domain.field(i).n_nodes() + 1) * n_components;
    }
  }

  std::size_t row = 0;
  std::size_t column = 0;
};

/// Calls `visit` for consecutive runs that cover all cells. All cell matrices at once would take
/// more memory than the assembled one.
template <class Number>
void for_each_run_of_matrices(const Term<Number>& term,
                              const std::function<void(const CellMatrices<Number>&)>& visit);

}  // namespace sumac::detail
