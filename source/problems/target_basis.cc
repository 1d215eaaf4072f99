#include "target_basis.h"

#include "../physics/buffer_size.h"
#include "sumac/base/detail/simplex.h"
#include "sumac/fields/detail/grid_sampler.h"
#include "sumac/physics/detail/quantity_kernel.h"

namespace sumac::detail {
namespace {

using Pack = Simd<double>;

constexpr LocalIndex no_node = ~LocalIndex{0};

struct ListNodesOfLanes {
  CellNodeTable table;
  int n_nodes;
  const LocalIndex* cells;
  std::size_t n_cells;
  LocalIndex* nodes;

  SUMAC_FUNCTION void operator()(std::size_t batch, int node) const {
    for (int lane = 0; lane < Pack::width; ++lane) {
      const std::size_t i = batch * Pack::width + lane;
      nodes[(batch * n_nodes + node) * Pack::width + lane] =
          i < n_cells ? table(cells[i], node) : no_node;
    }
  }
};

/// A work array, whose slabs are [batch][component], and the nodes of its batches.
struct NodalPacks {
  Pack* work;
  const LocalIndex* nodes;
  int n_nodes;
  int n_components;

  SUMAC_FUNCTION const LocalIndex* lanes(std::size_t slab, int node) const {
    return nodes + (slab / n_components * n_nodes + node) * Pack::width;
  }
  SUMAC_FUNCTION std::size_t dof(std::size_t slab, LocalIndex node) const {
    return std::size_t{node} * n_components + slab % n_components;
  }
};

struct ReadNodalPacks : NodalPacks {
  const double* src;

  SUMAC_FUNCTION void operator()(std::size_t slab, int node) const {
    const LocalIndex* indices = lanes(slab, node);
    Pack pack = 0;
    for (int lane = 0; lane < Pack::width; ++lane)
      if (indices[lane] != no_node) pack.set(lane, src[dof(slab, indices[lane])]);
    work[slab * n_nodes + node] = pack;
  }
};

struct AddNodalPacks : NodalPacks {
  double* dst;
  bool has_threads;

  SUMAC_FUNCTION void operator()(std::size_t slab, int node) const {
    const LocalIndex* indices = lanes(slab, node);
    const Pack pack = work[slab * n_nodes + node];
    for (int lane = 0; lane < Pack::width && indices[lane] != no_node; ++lane)
      if (has_threads)
        atomic_add(dst + dof(slab, indices[lane]), pack[lane]);
      else
        dst[dof(slab, indices[lane])] += pack[lane];
  }
};

/// Takes [slab][in][stride] to [slab][out][stride].
struct MultiplyLines {
  const double* table;
  int n_in;
  int n_out;
  int stride;
  const Pack* in;
  Pack* out;

  SUMAC_FUNCTION void operator()(std::size_t slab, int k) const {
    const Pack* line = in + slab * n_in * stride + k;
    for (int row = 0; row < n_out; ++row) {
      Pack sum = 0;
      for (int i = 0; i < n_in; ++i) sum += table[row * n_in + i] * line[i * stride];
      out[(slab * n_out + row) * stride + k] = sum;
    }
  }
};

struct ReadPointPacks {
  Pack* work;
  const Pack* data;
  const double* units;
  int n_points;
  int n_components;

  SUMAC_FUNCTION void operator()(std::size_t slab, int q) const {
    const std::size_t c = slab % n_components;
    work[slab * n_points + q] =
        data[pack_offset(n_points, n_components, slab / n_components, q, c)] / units[c];
  }
};

struct WeighPointPacks {
  Pack* work;
  const Pack* weights;
  int n_points;
  int n_components;

  SUMAC_FUNCTION void operator()(std::size_t slab, int q) const {
    work[slab * n_points + q] *= weights[slab / n_components * n_points + q];
  }
};

}  // namespace

TargetBasis::TargetBasis(const SpaceArrays& space, const DomainPointer<double>& cells)
    : n_components_(space.n_components),
      n_nodes_(space.element().nodes_per_cell()),
      n_points_(cells->n_points()),
      weights_(point_weights(cells)) {
  const int dim = space.mesh->dim;
  const bool is_simplex = space.mesh->cell().is_simplex();
  const std::vector<double> values =
      is_simplex
          ? simplex_values(dim, space.degree, cells->rule.in_dimension(dim).points)
          : lagrange_values(gauss_lobatto_rule(space.degree + 1).points, cells->rule.line.points);
  n_sweeps_ = is_simplex ? 1 : dim;
  line_nodes_ = is_simplex ? n_nodes_ : space.degree + 1;
  line_points_ = static_cast<int>(values.size()) / line_nodes_;
  std::vector<double> transposed;
  for (int node = 0; node < line_nodes_; ++node)
    for (int q = 0; q < line_points_; ++q) transposed.push_back(values[q * line_nodes_ + node]);
  to_points_ = upload("target_shapes", values);
  to_nodes_ = upload("target_shapes", transposed);
  for (double& value : transposed) value *= value;
  squares_to_nodes_ = upload("target_shapes", transposed);

  const DeviceCellNodes cell_nodes(space.cell_nodes);
  const std::size_t per_batch = static_cast<std::size_t>(n_nodes_) * Pack::width;
  nodes_ = allocate<LocalIndex>("target_nodes", cells->n_batches() * per_batch);
  for (const auto& color : cells->colors)
    for_each_pair("target_nodes", color.n_batches, n_nodes_,
                  ListNodesOfLanes{cell_nodes.table(), n_nodes_, color.mesh_cell.data(),
                                   color.n_cells, nodes_.data() + color.first_batch * per_batch});
  ExecutionSpace().fence();

  const std::size_t size = batches_in_buffer(*cells, 2 * n_components_);
  for (std::size_t first = 0; first < cells->n_batches(); first += size)
    chunks_.push_back({first, std::min(size, cells->n_batches() - first)});
  for (auto& array : work_)
    array = allocate<Pack>("target_work", size * n_components_ * std::max(n_points_, n_nodes_));
}

void TargetBasis::add_moments(Vector<double>& dst, const PointData<double>& data,
                              const std::vector<double>& units) const {
  const auto device_units = upload("units", units);
  for (const Chunk& chunk : chunks_) {
    const Pack* packs =
        data.values().data() + pack_offset(n_points_, n_components_, chunk.first, 0, 0);
    for_each_pair(
        "read_points", chunk.n_batches * n_components_, n_points_,
        ReadPointPacks{work_[0].data(), packs, device_units.data(), n_points_, n_components_});
    integrate(chunk, to_nodes_, dst);
  }
  ExecutionSpace().fence();
}

void TargetBasis::add_mass(Vector<double>& dst, const Vector<double>& src) const {
  for (const Chunk& chunk : chunks_) {
    const LocalIndex* nodes = nodes_.data() + chunk.first * n_nodes_ * Pack::width;
    for_each_pair(
        "read_nodes", chunk.n_batches * n_components_, n_nodes_,
        ReadNodalPacks{{work_[0].data(), nodes, n_nodes_, n_components_}, src.storage().data()});
    sweep(chunk, to_points_, line_nodes_, line_points_);
    integrate(chunk, to_nodes_, dst);
  }
}

void TargetBasis::add_mass_diagonal(Vector<double>& dst) const {
  for (const Chunk& chunk : chunks_) {
    Kokkos::deep_copy(work_[0], Pack(1));
    integrate(chunk, squares_to_nodes_, dst);
  }
}

void TargetBasis::sweep(const Chunk& chunk, const DeviceArray<double>& table, int n_in,
                        int n_out) const {
  for (int d = 0; d < n_sweeps_; ++d) {
    const int stride = power(n_out, d);
    for_each_pair(
        "sweep_target", chunk.n_batches * n_components_ * power(n_in, n_sweeps_ - 1 - d), stride,
        MultiplyLines{table.data(), n_in, n_out, stride, work_[0].data(), work_[1].data()});
    std::swap(work_[0], work_[1]);
  }
}

void TargetBasis::integrate(const Chunk& chunk, const DeviceArray<double>& table,
                            Vector<double>& dst) const {
  const std::size_t n_slabs = chunk.n_batches * n_components_;
  for_each_pair("weigh_points", n_slabs, n_points_,
                WeighPointPacks{work_[0].data(), weights_.values().data() + chunk.first * n_points_,
                                n_points_, n_components_});
  sweep(chunk, table, line_points_, line_nodes_);
  const LocalIndex* nodes = nodes_.data() + chunk.first * n_nodes_ * Pack::width;
  for_each_pair("add_to_nodes", n_slabs, n_nodes_,
                AddNodalPacks{{work_[0].data(), nodes, n_nodes_, n_components_},
                              dst.storage().data(),
                              ExecutionSpace().concurrency() > 1});
}

}  // namespace sumac::detail
