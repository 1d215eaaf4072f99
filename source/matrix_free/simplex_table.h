#pragma once

#include <vector>

#include "sumac/base/detail/simplex.h"
#include "sumac/matrix_free/detail/domain.h"
#include "sumac/matrix_free/detail/simplex_basis.h"

namespace sumac::detail {

/// The table that a `SimplexBasis` reads, for the cells or faces of a domain. Empty on hypercubes.
template <class Number>
DeviceArray<Number> make_simplex_table(const Domain<Number>& domain) {
  if (domain.rule.family != CellFamily::simplex) return {};
  const int dim = domain.entity_dim();
  const WeightedPoints rule = domain.rule.in_dimension(dim);
  const SimplexTableLayout layout{dim, n_simplex_nodes(dim, domain.space->degree),
                                  domain.n_points()};

  std::vector<Number> table(rule.weights.begin(), rule.weights.end());
  table.resize(layout.size());
  const auto shapes = simplex_shapes(dim, domain.space->degree, rule.points);
  for (int kind = 0; kind <= dim; ++kind)
    for (int q = 0; q < layout.n_points; ++q) {
      if (kind < dim) table[layout.coordinate(q, kind)] = rule.points[q][kind];
      for (int node = 0; node < layout.n_nodes; ++node)
        table[layout.to_points(q, node, kind)] = table[layout.to_nodes(q, node, kind)] =
            shapes[kind][q * layout.n_nodes + node];
    }
  return upload("simplex_table", table);
}

}  // namespace sumac::detail
