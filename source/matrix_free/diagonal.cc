// A cell adds c^T A c to the diagonal entry of a DoF, where A is the cell's matrix and c the local
// column of that DoF: its values at the cell's nodes. Without hanging or periodic nodes, c is a
// unit vector. In round r, every cell applies its kernel to its r-th column. A term that gives its
// tangent needs these rounds only for the cells with such nodes.

#include "cell_diagonals.h"
#include "local_vectors.h"
#include "sparse_rows.h"
#include "sumac/base/log.h"

namespace sumac::detail {
namespace {

/// The local columns of those cells of a color whose columns are not all unit vectors.
template <class Number>
struct LocalColumns {
  /// For each cell, where its columns start. Empty if the color has no such cell.
  std::vector<std::size_t> host_starts;
  DeviceArray<std::size_t> starts;
  DeviceRows<Number> entries;
  DeviceArray<LocalIndex> dofs;
};

template <class Number>
LocalColumns<Number> constrained_columns(const Domain<Number>& domain, const Color<Number>& color) {
  constexpr std::size_t width = Simd<Number>::width;
  if (color.stand_in_nodes.size() == 0) return {};
  const auto masks = download(color.constraint_mask);
  if (std::none_of(masks.begin(), masks.end(), [](unsigned m) { return (m & has_stand_ins) != 0; }))
    return {};

  const SpaceArrays& space = *domain.space;
  const Constraints& constraints = space.constraints;
  const LocalIndex n_components = space.n_components;
  const LocalIndex n_dofs = domain.n_nodes() * n_components;
  const auto nodes =
      Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), color.local_to_global);
  RowBuilder<Number> columns;
  std::vector<LocalIndex> dofs;
  std::vector<std::size_t> starts{0};
  for (std::size_t cell = 0; cell < color.n_cells; ++cell) {
    std::vector<SparseEntry> entries;
    const auto add = [&](LocalIndex dof, LocalIndex local_dof, double weight) {
      entries.push_back({dof, local_dof, weight});
    };
    for (LocalIndex i = 0; (masks[cell] & has_stand_ins) != 0 && i < n_dofs; ++i) {
      const LocalIndex node =
          PackedNode{nodes(cell / width, i / n_components, cell % width)}.index();
      if (node < color.first_stand_in_node) {
        add(node * n_components + i % n_components, i, 1);
        continue;
      }
      const std::size_t row = (node - color.first_stand_in_node) * n_components + i % n_components;
      for (std::size_t k = constraints.row_starts[row]; k < constraints.row_starts[row + 1]; ++k)
        add(constraints.masters[k], i, constraints.weights[k]);
    }
    append_by_rows(entries, columns, dofs);
    starts.push_back(dofs.size());
  }
  return {starts, upload("column_starts", starts), columns.to_device("local_columns"),
          upload("column_dofs", dofs)};
}

/// Adds the result of the round before to the diagonal, and sets up this round's column.
template <class Number>
struct NextRound {
  DofMap nodes;
  DeviceArray<std::size_t> starts;
  DeviceRows<Number> entries;
  DeviceArray<LocalIndex> dofs;
  typename LocalVectors<Number>::Layout layout;
  Number* src;
  Number* dst;
  Number* diagonal;
  std::size_t first_cell;
  std::size_t end_cell;
  std::size_t cells_per_chunk;
  bool has_unit_columns;
  std::size_t round = 0;

  /// Calls `visit(place, weight)` for the entries of a column, and returns its DoF's diagonal
  /// entry.
  template <class Visit>
  SUMAC_FUNCTION Number* visit_column(std::size_t cell, std::size_t r, const Visit& visit) const {
    if ((nodes.constraint_mask(cell) & has_stand_ins) == 0) {
      const std::size_t n = layout.n_components;
      if (!has_unit_columns || r >= layout.n_nodes * n) return nullptr;
      // A discontinuous cell that is its own periodic neighbor has each column on both sides.
      const std::size_t n_per_side = nodes.nodes_per_entry;
      if (layout.n_nodes == 2 * n_per_side && n_per_side > 1 &&
          nodes.node(cell, 0).bits == nodes.node(cell, n_per_side).bits) {
        if (r >= n_per_side * n) return nullptr;
        visit(layout(cell - first_cell, n_per_side * n + r), Number(1));
      }
      visit(layout(cell - first_cell, r), Number(1));
      return diagonal + nodes.node(cell, r / n).index() * n + r % n;
    }
    const std::size_t column = starts(cell) + r;
    if (column >= starts(cell + 1)) return nullptr;
    for (std::size_t k = entries.starts(column); k < entries.starts(column + 1); ++k)
      visit(layout(cell - first_cell, entries.columns(k)), entries.weights(k));
    return diagonal + dofs(column);
  }

  SUMAC_FUNCTION void operator()(std::size_t chunk) const {
    const std::size_t begin = chunk * cells_per_chunk;
    for (std::size_t cell = begin < first_cell ? first_cell : begin;
         cell < begin + cells_per_chunk && cell < end_cell; ++cell) {
      Number product = 0;
      const auto take = [&](std::size_t place, Number weight) {
        product += weight * dst[place];
        src[place] = 0;
      };
      if (Number* entry = round > 0 ? visit_column(cell, round - 1, take) : nullptr) {
        if constexpr (on_gpu)
          atomic_add(entry, product);
        else
          *entry += product;
      }
      visit_column(cell, round, [&](std::size_t place, Number weight) {
        src[place] += weight;
        dst[place] = 0;
      });
    }
  }

  void run() const {
    const std::size_t end = (end_cell + cells_per_chunk - 1) / cells_per_chunk;
    Kokkos::parallel_for("diagonal", range(first_cell / cells_per_chunk, end), *this);
  }
};

/// Ranges that cover the batches with a cell that has columns. A GPU would rather run through many
/// batches in vain than launch once more.
std::vector<BatchRange> ranges_with_columns(const std::vector<std::size_t>& starts,
                                            std::size_t width) {
  constexpr std::uint32_t longest_gap = on_gpu ? 4096 : 0;
  std::vector<BatchRange> ranges;
  for (std::size_t cell = 0; cell + 1 < starts.size(); ++cell) {
    if (starts[cell] == starts[cell + 1]) continue;
    const std::uint32_t batch = cell / width;
    if (ranges.empty() || batch > ranges.back().end + longest_gap) ranges.push_back({batch, batch});
    ranges.back().end = batch + 1;
  }
  return ranges;
}

template <class Number>
void add_by_columns(const Term<Number>& term, std::size_t index, BatchRange batches,
                    const LocalColumns<Number>& columns, bool has_unit_columns,
                    const LocalVectors<Number>& local, Vector<Number>& diagonal) {
  constexpr std::size_t width = Simd<Number>::width;
  const Domain<Number>& domain = term.domain();
  const Color<Number>& color = domain.colors[index];
  NextRound<Number> next{color,
                         columns.starts,
                         columns.entries,
                         columns.dofs,
                         local.layout(),
                         local.src(),
                         local.dst(),
                         diagonal.storage().data(),
                         batches.begin * width,
                         std::min<std::size_t>(batches.end * width, color.n_cells),
                         color.batches_per_chunk * width,
                         has_unit_columns};
  std::size_t n_rounds = has_unit_columns ? domain.n_nodes() * domain.space->n_components : 0;
  const auto& starts = columns.host_starts;
  for (std::size_t cell = next.first_cell; cell < next.end_cell && !starts.empty(); ++cell)
    n_rounds = std::max(n_rounds, starts[cell + 1] - starts[cell]);

  for (; next.round != n_rounds; ++next.round) {
    next.run();
    local.apply(term, index, batches);
  }
  next.run();
}

template <int dim, class Number>
void add_by_tangent(const Domain<Number>& domain, const Color<Number>& color,
                    const ColorTangent<Number>& stored, Vector<Number>& diagonal) {
  const ReferenceTangent<dim, Number> tangent(color, stored, domain.space->n_components);
  if (tangent.is_zero()) return;
  const DiagonalTarget<Number> target{color.local_to_global.data(),
                                      color.constraint_mask.data(),
                                      color.n_cells,
                                      domain.n_nodes(),
                                      tangent.n_components,
                                      tangent.are_components_alike(),
                                      diagonal.storage().data(),
                                      color.nodes_per_entry > 1};
  if (domain.rule.family == CellFamily::simplex)
    add_simplex_diagonal(domain, tangent, target);
  else
    add_factorized_diagonal(domain, tangent, target);
}

/// The diagonal block of a coupled term for one field. It reads zeros in the other fields, and
/// drops what it adds to those.
template <class Number>
class DiagonalBlockTerm final : public Term<Number> {
 public:
  DiagonalBlockTerm(const Term<Number>& term, int field)
      : Term<Number>(term.domain().fields[field]),
        term_(term),
        field_(field),
        zeros_(term.domain().space->index_map),
        dropped_(term.domain().space->index_map) {}

  void run(std::size_t color, BatchRange batches, const Source<Number>& src,
           const Target<Number>& dst) const override {
    Source<Number> sources[max_fields];
    Target<Number> targets[max_fields];
    for (int i = 0; i < term_.domain().n_fields(); ++i) {
      const Domain<Number>& other = term_.domain().field(i);
      const NodeMap map = other.node_map(other.colors[color]);
      sources[i] = {zeros_.block(i).with_halo().storage().data(), map, false};
      targets[i] = {dropped_.block(i).with_halo().storage().data(), map};
    }
    sources[field_] = src;
    targets[field_] = dst;
    term_.run_fields(color, batches, sources, targets);
  }

 private:
  const Term<Number>& term_;
  int field_;
  Vector<Number> zeros_;
  Vector<Number> dropped_;
};

/// Adds the diagonal of a term on one field to a vector of that field `with_halo`.
template <class Number>
void add_field_diagonal(const Term<Number>& term, Vector<Number>& diagonal) {
  if (term.add_own_diagonal(diagonal)) return;
  const Domain<Number>& domain = term.domain();
  std::optional<LocalVectors<Number>> local;

  for (std::size_t index = 0; index < domain.colors.size(); ++index) {
    const Color<Number>& color = domain.colors[index];
    const auto tangent = term.tangent(index);
    if (tangent)
      (domain.space->mesh->dim == 2 ? add_by_tangent<2, Number>
                                    : add_by_tangent<3, Number>)(domain, color, *tangent, diagonal);

    const LocalColumns<Number> columns = constrained_columns(domain, color);
    const auto ranges = tangent ? ranges_with_columns(columns.host_starts, Simd<Number>::width)
                                : std::vector{BatchRange{0, color.n_batches}};
    for (const BatchRange range : ranges) {
      if (!local) local.emplace(domain);
      local->for_each_range(range, [&](BatchRange batches) {
        add_by_columns(term, index, batches, columns, !tangent, *local, diagonal);
      });
    }
  }
}

}  // namespace

template <class Number>
void add_diagonal(const Term<Number>& term, Vector<Number>& diagonal) {
  const LogEvent event("diagonal");
  diagonal.edit_blocks([&](int field, Vector<Number>& block) {
    if (term.domain().n_fields() > 1)
      add_field_diagonal(DiagonalBlockTerm<Number>(term, field), block);
    else if (field == term.first_field())
      add_field_diagonal(term, block);
  });
}

template void add_diagonal(const Term<double>&, Vector<double>&);
template void add_diagonal(const Term<float>&, Vector<float>&);

}  // namespace sumac::detail
