#pragma once

#include <cmath>
#include <functional>
#include <memory>
#include <vector>

#include "sumac/base/mpi.h"
#include "sumac/linalg/detail/entrywise.h"
#include "sumac/linalg/vector.h"

namespace sumac::testing {

/// `size` points on a line, cut evenly among the ranks.
inline std::shared_ptr<const IndexMap> line(GlobalIndex size) {
  const GlobalIndex rank = mpi::rank(MPI_COMM_WORLD);
  const GlobalIndex begin = size * rank / mpi::size(MPI_COMM_WORLD);
  const GlobalIndex end = size * (rank + 1) / mpi::size(MPI_COMM_WORLD);
  std::vector<GlobalIndex> ghosts;
  if (begin < end && begin > 0) ghosts.push_back(begin - 1);
  if (begin < end && end < size) ghosts.push_back(end);
  return std::make_shared<IndexMap>(MPI_COMM_WORLD, end - begin, ghosts);
}

template <class Number = double>
Vector<Number> tabulate(const std::shared_ptr<const IndexMap>& map,
                        const std::function<double(GlobalIndex)>& entry) {
  std::vector<Number> values(map->n_owned());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = entry(map->to_global(i));
  Vector<Number> x(map);
  x.copy_from_host(values);
  return x;
}

/// The distance of `x` from `expected`, relative to the latter.
template <class Number>
double relative_error(const Vector<Number>& x, const Vector<Number>& expected) {
  Vector<Number> error = x.clone();
  error.add(-1, expected);
  return error.l2_norm() / expected.l2_norm();
}

/// The left, middle and right entries of a tridiagonal matrix's row.
using Row = Tensor<double, 3>;

/// A three-point finite-difference operator that counts its applies.
template <class Number = double>
class Stencil {
 public:
  Stencil(GlobalIndex size, std::function<Row(GlobalIndex)> row)
      : map(line(size)), row_(std::move(row)) {
    std::vector<Number> weights;
    std::vector<LocalIndex> columns;
    for (LocalIndex i = 0; i < map->n_owned(); ++i)
      for (int k = 0; k < 3; ++k) {
        const GlobalIndex column = map->to_global(i) + k - 1;
        const bool inside = column >= 0 && column < size;
        weights.push_back(inside ? row_(map->to_global(i))[k] : 0);
        columns.push_back(inside ? map->to_local(column) : i);
      }
    weights_ = detail::upload("weights", weights);
    columns_ = detail::upload("columns", columns);
  }

  void vmult(Vector<Number>& dst, const Vector<Number>& src) const {
    ++n_applies;
    src.update_ghost_values();
    Number* to = dst.view().data();
    const Number* from = src.storage().data();
    const Number* weights = weights_.data();
    const LocalIndex* columns = columns_.data();
    detail::for_each_entry(
        "stencil", map->n_owned(), KOKKOS_LAMBDA(std::size_t i) {
          Number sum = 0;
          for (std::size_t k = 3 * i; k < 3 * i + 3; ++k) sum += weights[k] * from[columns[k]];
          to[i] = sum;
        });
  }

  Vector<Number> operator*(const Vector<Number>& x) const {
    Vector<Number> product(map);
    vmult(product, x);
    return product;
  }

  Vector<Number> diagonal() const {
    return tabulate<Number>(map, [&](GlobalIndex i) { return row_(i)[1]; });
  }

  std::shared_ptr<const IndexMap> map;
  mutable int n_applies = 0;

 private:
  std::function<Row(GlobalIndex)> row_;
  detail::DeviceArray<Number> weights_;
  detail::DeviceArray<LocalIndex> columns_;
};

template <class Number = double>
Stencil<Number> constant_stencil(GlobalIndex size, const Row& row) {
  return {size, [=](GlobalIndex) { return row; }};
}

/// -(a u')' + mass u with a varying a, times `scale`. The ends are held at zero or insulated.
template <class Number = double>
Stencil<Number> diffusion(GlobalIndex size, double mass, double scale = 1, bool insulated = false) {
  return {size, [=](GlobalIndex i) {
            const auto a = [&](GlobalIndex edge) {
              return insulated && (edge == 0 || edge == size) ? 0 : 2 + std::sin(0.3 * edge);
            };
            return scale * Row{{-a(i), a(i) + a(i + 1) + mass, -a(i + 1)}};
          }};
}

}  // namespace sumac::testing
