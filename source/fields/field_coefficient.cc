#include "sumac/fields/field_coefficient.h"

#include "face_sampler.h"
#include "sumac/base/log.h"
#include "sumac/base/mpi.h"
#include "sumac/fields/detail/grid_sampler.h"

namespace sumac::detail {
namespace {

/// Writes one line of points of a chunk of cells into point data.
template <class Number>
struct WriteFieldAtPoints {
  GridPolynomial field;
  /// The mesh's mapping, which is set only if gradients are wanted.
  GridPolynomial mapping;
  int n_values;
  int n_entries;
  Simd<Number>* result;
  /// Where the chunk starts among the lanes of all batches of `result`.
  std::size_t first_lane;

  SUMAC_FUNCTION void operator()(std::size_t batch, int line) const {
    for (int k = 0; k < field.basis.n_points; ++k) {
      const int point = line + field.n_lines * k;
      for (int c = 0; c < n_values; ++c) store(batch, point, c, field.value(batch, c, line, k));
      if (n_entries == n_values) continue;
      const GridJacobian jacobian(mapping, batch, line, k);
      for (int c = 0; c < field.n_components; ++c) {
        const auto gradient = jacobian.gradient(field.derivatives(batch, c, line, k));
        for (int d = 0; d < field.dim; ++d)
          store(batch, point, n_values + c * field.dim + d, gradient[d]);
      }
    }
  }

  /// A pack of floats may hold two of the chunk's batches, of which other threads write the other.
  SUMAC_FUNCTION void store(std::size_t batch, int point, int entry,
                            const Simd<double>& value) const {
    constexpr int width = Simd<Number>::width;
    const std::size_t lane = first_lane + batch * CellChunk::width;
    const int n_points = field.n_lines * field.basis.n_points;
    auto* numbers = reinterpret_cast<Number*>(
        result + pack_offset(n_points, n_entries, lane / width, point, entry));
    for (int i = 0; i < CellChunk::width; ++i)
      numbers[lane % width + i] = static_cast<Number>(value[i]);
  }
};

/// Evaluates a field at the quadrature points of a domain. It allocates only in the first call.
template <class Number>
class FieldAtPoints {
 public:
  FieldAtPoints(DomainPointer<Number> domain, FieldCoefficient field)
      : domain_(std::move(domain)),
        field_(std::move(field)),
        constraints_(*field_.space),
        local_(field_.space->index_map) {
    const SpaceArrays& space = *field_.space;
    if (domain_->kind != EntityKind::cell) {
      on_faces_.emplace(*domain_, space, field_.has_gradients);
      return;
    }
    const auto grid = SampleGrid::of_rule(domain_->rule, space.mesh->dim);
    in_cells_.emplace(space, local_.storage().data(), grid,
                      field_.has_gradients ? GridSampler::derivatives : GridSampler::only_values);
    if (field_.has_gradients) mapping_.emplace(*space.mesh, grid, GridSampler::derivatives);
    for (const Color<Number>& color : domain_->colors)
      for (const CellChunk& chunk :
           cell_chunks(*space.mesh, grid, color.mesh_cell.size(), color.mesh_cell.data()))
        chunks_.push_back({chunk, std::size_t{color.first_batch} * Simd<Number>::width});
  }

  /// Collective.
  void write(const PackView<Number>& result) {
    const LogEvent event("field coefficient");
    field_.require_layout();
    std::visit([this](const auto* vector) { local_.copy_from(*vector); }, field_.vector);
    constraints_.distribute(local_, /*plain=*/true);
    if (in_cells_) write_in_cells(*in_cells_, result);
    if (on_faces_ && field_.has_values) on_faces_->write_values(local_.storage().data(), result, 0);
    if (on_faces_ && field_.has_gradients)
      on_faces_->write_gradients(local_.storage().data(), result, field_.n_values());
  }

 private:
  struct ChunkOfColor {
    CellChunk cells;
    std::size_t first_lane_of_color;
  };

  void write_in_cells(GridSampler& sampler, const PackView<Number>& result) {
    for (const auto& [cells, first_lane_of_color] : chunks_) {
      const GridPolynomial polynomial = sampler(cells);
      for_each_pair(
          "field_at_points", cells.n_batches(), polynomial.n_lines,
          WriteFieldAtPoints<Number>{polynomial, mapping_ ? (*mapping_)(cells) : GridPolynomial{},
                                     field_.n_values(), field_.n_entries(), result.data(),
                                     first_lane_of_color + cells.first});
    }
  }

  DomainPointer<Number> domain_;
  FieldCoefficient field_;
  DeviceConstraints<double> constraints_;
  /// A copy of the vector, with its ghosts and its constrained entries.
  Vector<double> local_;
  std::vector<ChunkOfColor> chunks_;
  std::optional<GridSampler> in_cells_;
  std::optional<GridSampler> mapping_;
  std::optional<FaceSampler<Number>> on_faces_;
};

}  // namespace

void FieldCoefficient::require_layout() const {
  std::visit(
      [this](const auto* given) {
        given->require_layout(*space->index_map, "The vector of coefficient(space, vector)");
      },
      vector);
}

template <class Number>
PointData<Number> follow_field(const DomainPointer<Number>& domain, const FieldCoefficient& field) {
  const bool is_elsewhere = field.space->mesh->fingerprint != domain->space->mesh->fingerprint;
  if (mpi::max(domain->communicator(), is_elsewhere) > 0)
    throw UsageError(
        "The space of coefficient(space, vector) is on another mesh than the MatrixFree. Make both "
        "spaces from one Mesh, once it is refined and moved, or from one triangulation with one "
        "mapping.");
  if (domain->kind == EntityKind::interior_face &&
      (field.has_gradients || field.space->is_discontinuous()))
    throw UsageError(
        "On an interior face, coefficient(space, vector) gives only the values of a continuous "
        "field: a discontinuous field and a gradient have two values there. Give the kernel the "
        "Vector of its own space, and evaluate that on both sides.");
  PointData<Number> data(domain, field.n_entries());
  data.follow([sampler = std::make_shared<FieldAtPoints<Number>>(domain, field)](
                  const PackView<Number>& result) { sampler->write(result); });
  return data;
}

template PointData<double> follow_field(const DomainPointer<double>&, const FieldCoefficient&);
template PointData<float> follow_field(const DomainPointer<float>&, const FieldCoefficient&);

}  // namespace sumac::detail
