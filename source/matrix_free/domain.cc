#include "sumac/matrix_free/detail/domain.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "cell_shape.h"
#include "cold_lines.h"
#include "coloring.h"
#include "face_nodes.h"
#include "sumac/base/log.h"
#include "sumac/base/mpi.h"

namespace sumac::detail {
namespace {

/// Builds the colors of a domain from its entities: cells, or faces.
template <class Number>
class ColorBuilder {
  static constexpr std::size_t width = Simd<Number>::width;

 public:
  /// `nodes` holds the local nodes of each entity, and `cells` the cell that it belongs to.
  ColorBuilder(Domain<Number>& domain, const std::vector<LocalIndex>& nodes,
               std::vector<LocalIndex> cells)
      : domain_(domain),
        space_(*domain.space),
        nodes_(nodes),
        n_nodes_(domain.n_nodes()),
        cells_(std::move(cells)),
        n_local_nodes_(space_.index_map->n_local() / space_.n_components),
        stored_at_(n_local_nodes_) {
    std::iota(stored_at_.begin(), stored_at_.end(), 0);
    for (std::size_t dof = 0; dof < space_.is_dirichlet.size(); ++dof)
      if (space_.is_dirichlet[dof] != 0) stored_at_[dof / space_.n_components] |= dirichlet_bit;
    for (std::size_t k = 0; k < space_.constraints.nodes.size(); ++k)
      stored_at_[space_.constraints.nodes[k]] = n_local_nodes_ + k;
  }

  /// Whether an entity can run before the ghosts have arrived and the scratch has been filled.
  bool is_interior(LocalIndex entity) const {
    const std::size_t n_owned = space_.index_map->n_owned() / space_.n_components;
    return std::all_of(nodes_of(entity), nodes_of(entity) + n_nodes_, [&](LocalIndex node) {
      return (stored_at_[node] & ~dirichlet_bit) < n_owned;
    });
  }

  /// Adds one color, or as many as it takes to keep concurrent threads apart, and calls
  /// `add_geometry(color, entities)` for each.
  template <class AddGeometry>
  void add(std::vector<LocalIndex> entities, Phase phase, CellClass cell_class,
           const AddGeometry& add_geometry) {
    const auto add_color = [&](const std::vector<LocalIndex>& members, std::size_t chunk_size) {
      if (members.empty()) return;
      Color<Number> color = indexed_color(members);
      color.phase = phase;
      color.cell_class = cell_class;
      color.batches_per_chunk = (chunk_size + width - 1) / width;
      add_geometry(color, members);
      domain_.colors.push_back(color);
    };
    const int n_threads = on_gpu ? 1 : ExecutionSpace().concurrency();
    if (n_threads == 1 && !domain_.options.use_coloring)
      return add_color(entities, on_gpu ? 1 : entities.size());

    const Coloring coloring(space_, nodes_, n_nodes_);
    // Each thread keeps to one region, as a rank would, and only the seams need further colors.
    if (n_threads > 1) {
      const auto regions = coloring.take_separate_parts(entities, n_threads, width);
      add_color(regions, regions.size() / n_threads);
    }
    // Long chunks keep a CPU's cache warm, but each thread needs several in each of about 8 colors.
    const std::size_t chunk_size =
        on_gpu ? 1
               : width * std::clamp<std::size_t>(entities.size() / width / n_threads / 64, 1, 64);
    for (const auto& members : coloring.color_chunks(entities, chunk_size))
      add_color(members, chunk_size);
  }

  /// Uploads what `write(entity, values)` gives for each entity, as [point][entry].
  template <class Write>
  static PackView<Number> upload_packs(const char* label, const std::vector<LocalIndex>& entities,
                                       int n_points, int n_entries, const Write& write) {
    const std::size_t n_batches = (entities.size() + width - 1) / width;
    auto view = allocate_packs<Number>(label, n_batches, n_points, n_entries);
    const auto host = Kokkos::create_mirror_view(flatten(view));
    std::vector<double> values(n_points * n_entries);
    for (std::size_t i = 0; i < n_batches * width; ++i) {
      write(padded(entities, i), values.data());
      for (int q = 0; q < n_points; ++q)
        for (int entry = 0; entry < n_entries; ++entry)
          host(pack_offset(n_points, n_entries, i / width, q, entry))
              .set(i % width, values[q * n_entries + entry]);
    }
    Kokkos::deep_copy(flatten(view), host);
    return view;
  }

 private:
  static LocalIndex padded(const std::vector<LocalIndex>& entities, std::size_t i) {
    return entities[std::min(i, entities.size() - 1)];
  }

  const LocalIndex* nodes_of(std::size_t entity) const { return nodes_.data() + entity * n_nodes_; }

  unsigned constraint_bits(LocalIndex stored) const {
    if ((stored & dirichlet_bit) != 0) return has_dirichlet_constraints;
    if (stored < n_local_nodes_) return 0;
    return space_.constraints.is_hanging[stored - n_local_nodes_] != 0 ? has_hanging_constraints
                                                                       : has_other_constraints;
  }

  Color<Number> indexed_color(const std::vector<LocalIndex>& entities) const {
    Color<Number> color;
    color.update_flags = domain_.options.update_flags;
    color.n_cells = entities.size();
    color.n_batches = (entities.size() + width - 1) / width;
    if (!domain_.colors.empty())
      color.first_cell = domain_.colors.back().first_cell + domain_.colors.back().n_cells;
    color.first_batch = domain_.n_batches();
    color.padding_length = std::max(domain_.n_points(), n_nodes_ * space_.n_components);
    color.scratch_nodes = domain_.constraints->scratch_nodes();
    color.first_scratch_node = n_local_nodes_;

    color.local_to_global = allocate_view<decltype(color.local_to_global)>(
        "local_to_global", color.n_batches, n_nodes_, width);
    const auto indices = Kokkos::create_mirror_view(color.local_to_global);
    std::vector<std::uint8_t> masks(color.n_batches * width);
    std::vector<LocalIndex> cells(masks.size());
    std::vector<Simd<Number>> materials(color.n_batches);
    for (std::size_t i = 0; i < masks.size(); ++i) {
      const LocalIndex entity = padded(entities, i);
      unsigned mask = 0;
      for (int node = 0; node < n_nodes_; ++node) {
        const LocalIndex stored = stored_at_[nodes_of(entity)[node]];
        indices(i / width, node, i % width) = stored;
        mask |= constraint_bits(stored);
      }
      masks[i] = mask;
      cells[i] = cells_[entity];
      const int material = space_.mesh->materials[cells[i]];
      if (static_cast<double>(static_cast<Number>(material)) != material)
        throw InputError(
            fmt::format("Material tag {} is too large for single precision. Use tags "
                        "up to 16777216.",
                        material));
      materials[i / width].set(i % width, material);
    }
    Kokkos::deep_copy(color.local_to_global, indices);
    color.constraint_mask = upload("constraint_mask", masks);
    color.mesh_cell = upload("mesh_cell", cells);
    color.material = upload("material", materials);
    if (!on_gpu) add_cold_lines(color, space_.n_components);
    return color;
  }

  Domain<Number>& domain_;
  const SpaceArrays& space_;
  const std::vector<LocalIndex>& nodes_;
  int n_nodes_;
  std::vector<LocalIndex> cells_;
  LocalIndex n_local_nodes_;
  /// For each local node, its entry in `Color::local_to_global`.
  std::vector<LocalIndex> stored_at_;
};

template <class Number>
void add_cell_geometry(const Domain<Number>& domain, Color<Number>& color,
                       const std::vector<LocalIndex>& cells) {
  const MeshArrays& mesh = *domain.space->mesh;
  const int dim = mesh.dim;
  const CellClass cell_class = color.cell_class;
  const auto per_cell = [&](const char* label, int n_entries, const auto& write) {
    return ColorBuilder<Number>::upload_packs(label, cells, 1, n_entries, write);
  };
  color.origin =
      per_cell("origin", dim, [&](LocalIndex cell, double* x) { write_origin(mesh, cell, x); });
  color.shape = per_cell("shape", shape_size(mesh, cell_class), [&](LocalIndex cell, double* x) {
    write_shape(mesh, cell, cell_class, x);
  });

  if (cell_class == CellClass::cartesian || cell_class == CellClass::affine) {
    color.inv_jacobian = per_cell("inv_jacobian", dim * dim, [&](LocalIndex cell, double* x) {
      write_inv_jacobian(mesh, cell, cell_class, x);
    });
    color.JxW = per_cell("JxW", 1,
                         [&](LocalIndex cell, double* x) { *x = affine_determinant(mesh, cell); });
    return;
  }
  const auto per_point = [&](UpdateFlags flag, const char* label, int n_entries) {
    return cell_class == CellClass::curved && (color.update_flags & flag) != 0
               ? allocate_packs<Number>(label, color.n_batches, domain.n_points(), n_entries)
               : PackView<Number>();
  };
  color.q_points = per_point(update_quadrature_points, "q_points", dim);
  color.inv_jacobian = per_point(update_gradients, "inv_jacobian", dim * dim);
  color.JxW = per_point(update_JxW_values, "JxW", 1);
  // Even with nothing to store, this finds the cells that are inverted between their corners.
  if (cell_class == CellClass::multilinear || color.update_flags != update_nothing)
    compute_point_geometry(domain, color, {color.q_points, color.inv_jacobian, color.JxW, {}});
}

template <class Number>
void add_cell_colors(Domain<Number>& domain) {
  const SpaceArrays& space = *domain.space;
  const MeshArrays& mesh = *space.mesh;
  std::vector<LocalIndex> cells(mesh.n_cells);
  std::iota(cells.begin(), cells.end(), 0);
  const auto nodes = space.cell_nodes.expanded();
  ColorBuilder<Number> builder(domain, nodes, cells);

  // Half of the interior cells hide the import of the ghosts, and half hide the compress.
  std::vector<Phase> phases(mesh.n_cells, Phase::with_ghosts);
  const bool has_neighbors =
      !space.index_map->ghost_owners().empty() || !space.index_map->ghost_holders().empty();
  if (has_neighbors && domain.options.overlap_communication) {
    std::vector<LocalIndex> interior;
    std::copy_if(cells.begin(), cells.end(), std::back_inserter(interior),
                 [&](LocalIndex cell) { return builder.is_interior(cell); });
    for (std::size_t i = 0; i < interior.size(); ++i)
      phases[interior[i]] = 2 * i < interior.size() ? Phase::during_import : Phase::during_compress;
  }
  const auto classes = domain.options.classify_cells
                           ? classify_cells(mesh)
                           : std::vector<CellClass>(mesh.n_cells, CellClass::curved);

  std::map<std::pair<Phase, CellClass>, std::vector<LocalIndex>> groups;
  for (const LocalIndex cell : cells) groups[{phases[cell], classes[cell]}].push_back(cell);
  for (const auto& [key, members] : groups)
    builder.add(members, key.first, key.second,
                [&](Color<Number>& color, const std::vector<LocalIndex>& color_cells) {
                  add_cell_geometry(domain, color, color_cells);
                });
}

template <class Number>
void add_face_colors(Domain<Number>& domain, const std::vector<LocalIndex>& positions) {
  const SpaceArrays& space = *domain.space;
  const MeshArrays& mesh = *space.mesh;

  std::vector<BoundaryFace> faces;
  std::vector<LocalIndex> cells;
  std::vector<LocalIndex> nodes;
  for (const LocalIndex position : positions) {
    const BoundaryFace& face = faces.emplace_back(mesh.boundary_faces[position]);
    cells.push_back(face.cell);
    for_each_node(space, face, [&](LocalIndex node) { nodes.push_back(node); });
  }
  const FaceGeometry geometry = face_geometry(mesh, faces, domain.rule);

  std::vector<LocalIndex> all(faces.size());
  std::iota(all.begin(), all.end(), 0);
  const auto add_geometry = [&](Color<Number>& color, const std::vector<LocalIndex>& members) {
    const auto per_point = [&](const char* label, const std::vector<double>& values, int n) {
      const std::size_t per_face = domain.n_points() * n;
      return ColorBuilder<Number>::upload_packs(
          label, members, domain.n_points(), n,
          [&](LocalIndex face, double* x) { std::copy_n(&values[face * per_face], per_face, x); });
    };
    const std::size_t n_coordinates = domain.n_points() * mesh.dim;
    for (const LocalIndex face : members)
      std::copy_n(&geometry.points[face * n_coordinates], n_coordinates,
                  std::back_inserter(domain.face_points));
    color.q_points = per_point("face_points", geometry.points, mesh.dim);
    color.normals = per_point("face_normals", geometry.normals, mesh.dim);
    color.JxW = per_point("face_JxW", geometry.JxW, 1);
  };
  ColorBuilder<Number>(domain, nodes, cells)
      .add(all, Phase::with_ghosts, CellClass::curved, add_geometry);
}

}  // namespace

template <class Number>
DomainPointer<Number> make_cell_domain(const std::shared_ptr<const SpaceArrays>& space, int degree,
                                       int n_components, const Rule& rule,
                                       const MatrixFreeOptions& options) {
  const LogEvent event("MatrixFree set-up");
  if (degree != space->degree)
    throw UsageError(
        fmt::format("The MatrixFree is compiled for degree {}, but its space has "
                    "degree {}. Make the Element and the FunctionSpace agree.",
                    degree, space->degree));
  if (n_components != space->n_components)
    throw UsageError(
        fmt::format("The MatrixFree is compiled for {} components, but its space has "
                    "{}. Make the Element and the FunctionSpace agree.",
                    n_components, space->n_components));

  const auto domain = std::make_shared<Domain<Number>>();
  domain->space = space;
  domain->rule = rule;
  domain->options = options;
  mpi::fail_together(domain->communicator(), [&] {
    domain->constraints = std::make_shared<DeviceConstraints<Number>>(*domain->space);
    add_cell_colors(*domain);
    if (!on_gpu && options.zero_lazily)
      domain->lazy_zeroing = std::make_shared<LazyZeroing>(*space, domain->colors);
  });
  return domain;
}

template <class Number>
DomainPointer<Number> make_boundary_domain(const Domain<Number>& cells,
                                           const std::vector<std::string>& groups) {
  return make_face_domain(cells, cells.space->mesh->faces_in(groups));
}

template <class Number>
DomainPointer<Number> make_face_domain(const Domain<Number>& cells,
                                       const std::vector<LocalIndex>& faces) {
  const LogEvent event("Boundary set-up");
  const auto domain = std::make_shared<Domain<Number>>(cells);
  domain->is_boundary = true;
  domain->options.update_flags = update_everything;
  domain->colors.clear();
  domain->lazy_zeroing.reset();
  if (!faces.empty()) add_face_colors(*domain, faces);
  return domain;
}

template <class Number>
std::size_t Domain<Number>::bytes() const {
  std::size_t sum = is_boundary ? 0 : constraints->bytes();
  if (lazy_zeroing) sum += lazy_zeroing->bytes();
  for (const auto& c : colors)
    sum +=
        bytes_of(c.q_points, c.inv_jacobian, c.JxW, c.normals, c.local_to_global, c.constraint_mask,
                 c.mesh_cell, c.material, c.origin, c.shape, c.cold_lines, c.cold_starts);
  return sum;
}

template struct Domain<double>;
template struct Domain<float>;
template DomainPointer<double> make_cell_domain(const std::shared_ptr<const SpaceArrays>&, int, int,
                                                const Rule&, const MatrixFreeOptions&);
template DomainPointer<float> make_cell_domain(const std::shared_ptr<const SpaceArrays>&, int, int,
                                               const Rule&, const MatrixFreeOptions&);
template DomainPointer<double> make_face_domain(const Domain<double>&,
                                                const std::vector<LocalIndex>&);
template DomainPointer<float> make_face_domain(const Domain<float>&,
                                               const std::vector<LocalIndex>&);
template DomainPointer<double> make_boundary_domain(const Domain<double>&,
                                                    const std::vector<std::string>&);
template DomainPointer<float> make_boundary_domain(const Domain<float>&,
                                                   const std::vector<std::string>&);

}  // namespace sumac::detail
