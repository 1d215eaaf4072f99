#include "rounded_operator.h"

#include <limits>

#include "../matrix_free/dof_map.h"
#include "../matrix_free/local_vectors.h"
#include "grouping.h"
#include "sumac/base/mpi.h"

namespace sumac::detail {
namespace {

constexpr std::size_t float_width = Simd<float>::width;
constexpr std::size_t double_width = Simd<double>::width;

/// Finds the entries of `LocalVectors<double>` in a vector of float. Pack `batch * n_nodes + i` is
/// node i of the cells in a batch of double.
struct PackPlaces {
  std::size_t n_nodes;
  std::size_t n_components;
  /// Those that the local vectors hold.
  std::size_t first_pack;
  std::size_t end_pack;

  /// Calls `visit(cell, entry of the local vectors, node, component, whether it is Dirichlet)`.
  template <class Visit>
  SUMAC_FUNCTION void for_each_dof(const NodeMap& map, std::size_t pack, const Visit& visit) const {
    const std::size_t first_cell = pack / n_nodes * double_width;
    const std::size_t batch = first_cell / float_width - map.first_batch;
    const LocalIndex* nodes =
        map.nodes + (batch * n_nodes + pack % n_nodes) * float_width + first_cell % float_width;
    std::size_t entry = (pack - first_pack) * double_width * n_components;
    for (std::size_t lane = 0; lane < double_width; ++lane) {
      const PackedNode node{nodes[lane]};
      for (std::size_t c = 0; c < n_components; ++c, ++entry)
        visit(first_cell + lane, entry, node.index(), c,
              node.has_dirichlet() &&
                  (n_components == 1 || map.is_dirichlet[node.index() * n_components + c] != 0));
    }
  }
};

/// Fills the local source, and zeroes the local target.
struct GatherToDouble {
  PackPlaces places;
  Source<float> src;
  double* local_src;
  double* local_dst;

  SUMAC_FUNCTION void operator()(std::size_t i) const {
    places.for_each_dof(src.map, places.first_pack + i,
                        [&](std::size_t /*cell*/, std::size_t entry, std::size_t node,
                            std::size_t c, bool is_dirichlet) {
                          if (src.plain && node >= src.map.first_scratch_node)
                            node += src.map.n_scratch_nodes;
                          local_src[entry] = is_dirichlet && !src.plain
                                                 ? 0
                                                 : src.values[node * places.n_components + c];
                          local_dst[entry] = 0;
                        });
  }
};

/// One thread adds a run of packs. On a CPU, no two runs share a DoF.
struct ScatterToFloat {
  PackPlaces places;
  Target<float> dst;
  const double* local_dst;
  double factor;
  std::size_t n_cells;
  std::size_t packs_per_run;

  SUMAC_FUNCTION void operator()(std::size_t run) const {
    const std::size_t begin = (places.first_pack / packs_per_run + run) * packs_per_run;
    for (std::size_t pack = begin < places.first_pack ? places.first_pack : begin;
         pack < begin + packs_per_run && pack < places.end_pack; ++pack)
      places.for_each_dof(dst.map, pack,
                          [&](std::size_t cell, std::size_t entry, std::size_t node, std::size_t c,
                              bool is_dirichlet) {
                            if (cell < n_cells && !is_dirichlet)
                              add(node * places.n_components + c, factor * local_dst[entry]);
                          });
  }

  SUMAC_FUNCTION void add(std::size_t dof, float value) const {
    if constexpr (on_gpu)
      atomic_add(dst.values + dof, value);
    else
      dst.values[dof] += value;
  }

  std::size_t n_runs() const {
    return (places.end_pack - 1) / packs_per_run - places.first_pack / packs_per_run + 1;
  }
};

/// The threads of a CPU each take a long run of a color's cells, so they need all of it at once.
std::size_t local_vector_bytes() {
  return !on_gpu && ExecutionSpace().concurrency() > 1 ? std::numeric_limits<std::size_t>::max()
                                                       : LocalVectors<double>::usual_bytes();
}

class RoundedTerm final : public Term<float> {
 public:
  RoundedTerm(DomainPointer<float> domain, const Term<double>& term, const double& factor)
      : Term<float>(std::move(domain)),
        term_(&term),
        factor_(&factor),
        local_(term.domain(), local_vector_bytes()) {}

  void prepare(const Vector<float>* /*dst*/) const override { term_->prepare(nullptr); }

  /// The domain has no cache hints, so `dst` has no fresh runs.
  void run(std::size_t index, BatchRange batches, const Source<float>& src,
           const Target<float>& dst) const override {
    constexpr std::uint32_t ratio = float_width / double_width;
    const Color<double>& color = term_->domain().colors[index];
    const std::size_t n_nodes = domain().n_nodes();
    const std::size_t n_components = domain().space->n_components;
    const BatchRange in_double{batches.begin * ratio,
                               std::min(batches.end * ratio, color.n_batches)};
    local_.for_each_range(in_double, [&](BatchRange part) {
      const PackPlaces places{n_nodes, n_components, part.begin * n_nodes, part.end * n_nodes};
      for_each_index("gather_to_double", places.end_pack - places.first_pack,
                     GatherToDouble{places, src, local_.src(), local_.dst()});
      local_.apply(*term_, index, part);
      const std::size_t packs_per_run = on_gpu ? 1 : color.batches_per_chunk * n_nodes;
      const ScatterToFloat scatter{places,   dst,           local_.dst(),
                                   *factor_, color.n_cells, packs_per_run};
      for_each_index("scatter_to_float", scatter.n_runs(), scatter);
    });
  }

 private:
  const Term<double>* term_;
  const double* factor_;
  LocalVectors<double> local_;
};

}  // namespace

DomainPointer<float> without_geometry(
    const Domain<double>& original,
    const std::shared_ptr<const DeviceConstraints<float>>& constraints) {
  const auto domain = std::make_shared<Domain<float>>();
  domain->space = original.space;
  domain->constraints = constraints;
  domain->rule = original.rule;
  domain->options.update_flags = update_nothing;
  domain->kind = original.kind;
  domain->order = original.order;
  const DofMapBuilder<float> dof_maps(*domain);
  std::uint32_t first_batch = 0;
  for (const Color<double>& given : original.colors) {
    Color<float>& color = domain->colors.emplace_back();
    static_cast<DofMap&>(color) = dof_maps.from(given);
    color.cell_class = given.cell_class;
    color.phase = given.phase;
    color.n_cells = given.n_cells;
    color.first_cell = given.first_cell;
    color.n_batches = (given.n_cells + float_width - 1) / float_width;
    color.first_batch = first_batch;
    first_batch += color.n_batches;
    // A wider batch may reach into two of the given chunks.
    color.batches_per_chunk =
        float_width == double_width ? given.batches_per_chunk : color.n_batches;
    std::vector<LocalIndex> cells = download(given.mesh_cell);
    cells.resize(color.n_batches * float_width, LocalIndex{cells.back()});
    color.mesh_cell = upload("mesh_cell", cells);
  }
  return domain;
}

Operator<float> rounded_operator(const Operator<double>& A, const double& factor,
                                 const Domain<double>& cells,
                                 const DomainPointer<float>& rounded_cells) {
  std::vector<std::unique_ptr<Term<float>>> terms;
  mpi::fail_together(cells.communicator(), [&] {
    for (const Term<double>* term : A.terms())
      terms.push_back(std::make_unique<RoundedTerm>(
          &term->domain() == &cells ? rounded_cells
                                    : without_geometry(term->domain(), rounded_cells->constraints),
          *term, factor));
  });
  return {rounded_cells, std::move(terms)};
}

}  // namespace sumac::detail
