#include "block_operators.h"

#include <algorithm>

#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {
namespace {

void copy_entries(double* to, const double* from, std::size_t count) {
  for_each_entry(
      "column copy", count, KOKKOS_LAMBDA(std::size_t i) { to[i] = from[i]; });
}

/// `to_vectors` needs a column for each grid column.
int columns_to_transpose(const ProcessGrid& grid, int n_columns) {
  return grid.n_columns() == 1 ? 0 : std::max(n_columns, grid.n_columns());
}

}  // namespace

BlockOperators::BlockOperators(const ProcessGrid& grid,
                               const std::shared_ptr<const IndexMap>& index_map, int n_columns)
    : n_grid_columns_(grid.n_columns()),
      transposer_(grid, index_map->n_owned(), columns_to_transpose(grid, n_columns)),
      sources_(transposer_.create_columns_rows_block(columns_to_transpose(grid, n_columns))),
      images_(transposer_.create_columns_rows_block(columns_to_transpose(grid, n_columns))),
      src_(index_map),
      dst_(index_map) {}

void BlockOperators::apply(const Block& x, std::initializer_list<Image> images) {
  if (n_grid_columns_ == 1) {
    for (const Image& image : images) apply_to_columns(image.of, image.into, x);
    return;
  }
  const int share = transposer_.column_share(x.n_columns()).count;
  Block sources = sources_.columns(0, share);
  const Block results = images_.columns(0, share);
  transposer_.to_columns_rows(sources, x);
  for (const Image& image : images) {
    apply_to_columns(image.of, results, sources);
    Block target = image.into.columns(0, x.n_columns());
    transposer_.to_linear_algebra(target, results);
  }
}

void BlockOperators::apply_to_columns(OperatorRef<double> A, const Block& dst, const Block& src) {
  for (int j = 0; j < src.n_columns(); ++j) {
    copy_entries(src_.view().data(), column(src, j), src.n_local_rows());
    A.vmult(dst_, src_);
    copy_entries(column(dst, j), dst_.view().data(), src.n_local_rows());
  }
}

std::vector<Vector<double>> BlockOperators::to_vectors(const Block& x) {
  const Block copies = create_block(n_grid_columns_ == 1 ? 0 : n_grid_columns_);
  std::vector<Vector<double>> vectors;
  vectors.reserve(x.n_columns());
  for (int j = 0; j < x.n_columns(); ++j) {
    Block whole = n_grid_columns_ == 1 ? x.columns(j, 1) : sources_.columns(0, 1);
    if (n_grid_columns_ > 1) {
      for (int c = 0; c < n_grid_columns_; ++c) copies.columns(c, 1).copy_from(x.columns(j, 1));
      transposer_.to_columns_rows(whole, copies);
    }
    copy_entries(vectors.emplace_back(src_.index_map()).view().data(), column(whole, 0),
                 whole.n_local_rows());
  }
  return vectors;
}

}  // namespace sumac::detail
