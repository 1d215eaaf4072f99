#include "rounded_operator.h"

#include <limits>

#include "../matrix_free/dof_map.h"
#include "../matrix_free/face_halo.h"
#include "../matrix_free/local_vectors.h"
#include "grouping.h"
#include "local_terms.h"
#include "sumac/base/mpi.h"

namespace sumac::detail {
namespace {

constexpr std::size_t float_width = Simd<float>::width;
constexpr std::size_t double_width = Simd<double>::width;

/// Finds the entries of `LocalVectors<double>` in a vector of float. Pack `batch * n_nodes + i` is
/// node i of the cells in a batch of double.
struct PackPlaces {
  LocalVectors<double>::Layout layout;
  /// The range of packs that the local vectors hold.
  std::size_t first_pack;
  std::size_t end_pack;

  /// Calls `visit(cell, entry of the local vectors, node, component, whether it is Dirichlet)`.
  template <class Visit>
  SUMAC_FUNCTION void for_each_dof(const NodeMap& map, std::size_t pack, const Visit& visit) const {
    const std::size_t n_components = layout.n_components;
    const std::size_t i = pack % layout.n_nodes;
    const std::size_t first_cell = pack / layout.n_nodes * double_width;
    const std::size_t batch = first_cell / float_width - map.first_batch;
    const LocalIndex* nodes = map.nodes + first_cell % float_width +
                              (batch * layout.n_nodes + i) / layout.nodes_per_entry * float_width;
    const LocalIndex offset = i % layout.nodes_per_entry;
    const std::size_t local_cell = (pack - first_pack) / layout.n_nodes * double_width;
    for (std::size_t lane = 0; lane < double_width; ++lane) {
      const PackedNode node{nodes[lane] + offset};
      const std::size_t entry = layout.node(local_cell + lane, i) * n_components;
      for (std::size_t c = 0; c < n_components; ++c)
        visit(first_cell + lane, entry + c, node.index(), c,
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
    places.for_each_dof(
        src.map, places.first_pack + i,
        [&](std::size_t /*cell*/, std::size_t entry, std::size_t node, std::size_t c,
            bool is_dirichlet) {
          if (src.plain && node >= src.map.first_stand_in_node) node += src.map.n_stand_in_nodes;
          local_src[entry] =
              is_dirichlet && !src.plain ? 0 : src.values[node * places.layout.n_components + c];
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
                              add(node * places.layout.n_components + c, factor * local_dst[entry]);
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
  /// Wraps the term at `index` in `terms`.
  RoundedTerm(DomainPointer<float> domain, std::shared_ptr<LocalTerms<double>> terms,
              std::size_t index, const double& factor)
      : Term<float>(std::move(domain)),
        terms_(std::move(terms)),
        index_(index),
        factor_(&factor),
        local_(term().domain(), local_vector_bytes()) {}

  void prepare(const Vector<float>* /*dst*/) const override { term().prepare(nullptr); }

  /// The first term updates the list for all that share it.
  void update() override {
    if (index_ == 0) terms_->update();
  }

  /// The domain has no cache hints, so `dst` has no fresh runs.
  void run(std::size_t index, BatchRange batches, const Source<float>& src,
           const Target<float>& dst) const override {
    constexpr std::uint32_t ratio = float_width / double_width;
    const Color<double>& color = term().domain().colors[index];
    const std::size_t n_nodes = domain().n_nodes();
    const BatchRange in_double{batches.begin * ratio,
                               std::min(batches.end * ratio, color.n_batches)};
    local_.for_each_range(in_double, [&](BatchRange part) {
      const PackPlaces places{local_.layout(), part.begin * n_nodes, part.end * n_nodes};
      for_each_index("gather_to_double", places.end_pack - places.first_pack,
                     GatherToDouble{places, src, local_.src(), local_.dst()});
      local_.apply(term(), index, part);
      const std::size_t packs_per_run = on_gpu ? 1 : color.batches_per_chunk * n_nodes;
      const ScatterToFloat scatter{places,   dst,           local_.dst(),
                                   *factor_, color.n_cells, packs_per_run};
      for_each_index("scatter_to_float", scatter.n_runs(), scatter);
    });
  }

 private:
  const Term<double>& term() const { return *terms_->list()[index_]; }

  std::shared_ptr<LocalTerms<double>> terms_;
  std::size_t index_;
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
  domain->options.zero_lazily = false;
  domain->kind = original.kind;
  domain->reaches_into_cells = original.reaches_into_cells;
  domain->face_positions = original.face_positions;
  domain->pairs = original.pairs;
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
  const auto local = std::make_shared<LocalTerms<double>>(A);
  std::shared_ptr<FaceHalo<float>> halo;
  for (const Term<double>* term : local->list())
    if (term->domain().halo && !halo) halo = std::make_shared<FaceHalo<float>>(*cells.space);

  std::vector<std::unique_ptr<Term<float>>> terms;
  mpi::fail_together(cells.communicator(), [&] {
    for (const Term<double>* term : local->list()) {
      const auto domain = &term->domain() == &cells
                              ? rounded_cells
                              : without_geometry(term->domain(), rounded_cells->constraints);
      domain->halo = halo;
      terms.push_back(std::make_unique<RoundedTerm>(domain, local, terms.size(), factor));
    }
  });
  return {rounded_cells, std::move(terms)};
}

}  // namespace sumac::detail
