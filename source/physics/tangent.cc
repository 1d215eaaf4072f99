#include "buffer_size.h"
#include "sumac/base/mpi.h"
#include "tangent_inspection.h"

namespace sumac::detail {
namespace {

template <class Number>
BufferEntries entries_of(const Domain<Number>& domain) {
  return buffer_entries(domain.space->mesh->dim, domain.space->n_components, domain.kind);
}

/// Where a stored part comes from: a matrix in the buffer, or its upper triangle.
struct Origin {
  int first = 0;
  int n_rows = 0;
  int n_columns = 0;
  bool is_triangle = false;
  bool varies = false;

  int size() const { return is_triangle ? n_rows * (n_rows + 1) / 2 : n_rows * n_columns; }
};

/// The smallest storage format that holds the tangent exactly.
template <class Number>
struct StoragePlan {
  using Stored = StoredTangent<Number>;

  bool is_zero;
  bool has_scalar_reaction;
  Diffusion diffusion;
  Origin origins[Stored::n_parts];

  StoragePlan(const BufferEntries& entries, unsigned findings) {
    const auto found = [&](unsigned finding) { return (findings & finding) != 0; };
    const bool has_other_blocks =
        found(is_nonzero(reaction_run) | is_nonzero(advection_run) | is_nonzero(transport_run));
    is_zero = !has_other_blocks && !found(is_nonzero(diffusion_run));
    has_scalar_reaction = !found(reaction_is_not_scalar);
    diffusion =
        !found(diffusion_is_not_scalar)                               ? Diffusion::scalar
        : !has_other_blocks && !found(diffusion_is_not_small_strain)  ? Diffusion::small_strain
        : !has_other_blocks && !found(diffusion_is_not_finite_strain) ? Diffusion::finite_strain
        : !found(diffusion_is_not_symmetric)                          ? Diffusion::symmetric
                                                                      : Diffusion::general;
    if (is_zero) return;

    const Runs runs(entries);
    const auto from = [&](int run, int n_rows = 1, int n_columns = 1) {
      return Origin{runs.starts[run], n_rows, n_columns, false, found(varies_in_cell(run))};
    };
    const int n = entries.n_values;
    const int m = entries.n_gradients;
    if (found(is_nonzero(advection_run))) origins[Stored::advection] = from(advection_run, n, m);
    if (found(is_nonzero(transport_run))) origins[Stored::transport] = from(transport_run, m, n);
    if (diffusion == Diffusion::small_strain || diffusion == Diffusion::finite_strain) {
      const int first = diffusion == Diffusion::small_strain ? small_a_run : finite_a_run;
      for (int k = 0; k < 3; ++k) origins[Stored::a + k] = from(first + k);
      if (diffusion == Diffusion::finite_strain) origins[Stored::matrix] = from(G_run, m);
      return;
    }
    origins[Stored::reaction] = has_scalar_reaction ? from(reaction_run) : from(reaction_run, n, n);
    if (diffusion != Diffusion::scalar) {
      origins[Stored::matrix] = from(diffusion_run, m, m);
      origins[Stored::matrix].is_triangle = diffusion == Diffusion::symmetric;
    } else if (m > 0) {
      origins[Stored::a] = from(diffusion_run);
    }
  }

  /// Whether both plans put the same numbers in the same places.
  bool operator==(const StoragePlan& other) const {
    return is_zero == other.is_zero && has_scalar_reaction == other.has_scalar_reaction &&
           diffusion == other.diffusion &&
           std::equal(origins, origins + Stored::n_parts, other.origins,
                      [](const Origin& a, const Origin& b) {
                        return a.size() == b.size() && a.varies == b.varies;
                      });
  }
};

template <class Number>
struct StoreTangent {
  PointBuffer<Number> buffer;
  StoragePlan<Number> plan;
  StoredTangent<Number> stored;
  /// The buffer's first batch, counted through all colors.
  std::size_t first_batch;

  SUMAC_FUNCTION void operator()(std::size_t i) const {
    const BufferPoint<Number> at(buffer, i);
    for (int part = 0; part < StoredTangent<Number>::n_parts; ++part) {
      const Origin& origin = plan.origins[part];
      if (!origin.varies && at.point > 0) continue;
      for (int row = 0, entry = 0; row < origin.n_rows; ++row)
        for (int column = origin.is_triangle ? row : 0; column < origin.n_columns; ++column)
          *stored.parts[part].address(first_batch + at.batch, at.point, entry++) =
              at[origin.first + row * origin.n_columns + column];
    }
  }
};

}  // namespace

template <class Number>
void Tangent<Number>::update(const Linearize& linearize) {
  mpi::fail_together(domain_->communicator(), [&] {
    const auto entries = entries_of(*domain_);
    const unsigned findings = inspect_and_store(linearize);
    if (StoragePlan<Number>(entries, findings) == StoragePlan<Number>(entries, findings_)) return;
    lay_out(findings);
    inspect_and_store(linearize);
  });
}

template <class Number>
unsigned Tangent<Number>::inspect_and_store(const Linearize& linearize) {
  const auto entries = entries_of(*domain_);
  const Runs runs(entries);
  const StoragePlan<Number> plan(entries, findings_);
  const int n_points = domain_->n_points();
  const int n_entries = runs.starts[n_runs];
  const std::size_t per_batch = std::size_t{1} * n_points * n_entries;
  const std::uint32_t n_batches = batches_in_buffer(*domain_, n_entries);
  if (buffer_.size() != n_batches * per_batch)
    buffer_ = allocate<Simd<Number>>("tangent_buffer", n_batches * per_batch);

  unsigned findings = 0;
  for (const auto& color : domain_->colors)
    for (std::uint32_t begin = 0; begin < color.n_batches; begin += n_batches) {
      const PointBuffer<Number> buffer{buffer_.data(),
                                       n_points,
                                       n_entries,
                                       {begin, std::min(begin + n_batches, color.n_batches)}};
      linearize(color, buffer);
      findings |= inspect(InspectPoints<Number>{buffer, entries, runs});
      findings |= inspect(InspectCells<Number>{buffer, runs});
      if (!plan.is_zero)
        Kokkos::parallel_for(
            "store_tangent", buffer.all_points(),
            StoreTangent<Number>{buffer, plan, stored_, color.first_batch + begin});
    }
  return findings;
}

template <class Number>
void Tangent<Number>::lay_out(unsigned findings) {
  const StoragePlan<Number> plan(entries_of(*domain_), findings);
  int n_per_cell = 0;
  int n_per_point = 0;
  for (const Origin& origin : plan.origins)
    (origin.varies ? n_per_point : n_per_cell) += origin.size();

  // The old arrays go first, as memory may not hold both.
  findings_ = 0;
  stored_ = {};
  per_cell_ = per_point_ = {};
  const int n_points = domain_->n_points();
  per_cell_ = allocate<Simd<Number>>("cell_tangent", domain_->n_batches() * n_per_cell);
  per_point_ = allocate<Simd<Number>>("tangent", domain_->n_batches() * n_points * n_per_point);

  findings_ = findings;
  stored_.is_zero = plan.is_zero;
  stored_.has_scalar_reaction = plan.has_scalar_reaction;
  stored_.diffusion = plan.diffusion;
  stored_.stream = n_per_point > 0 ? per_point_.data() : nullptr;
  stored_.stream_per_batch = n_points * n_per_point;
  const auto first_part = [](const auto& array, int points, int entries) {
    const auto stride = [&](int batch, int point, int entry) -> std::uint32_t {
      return pack_offset(points, entries, batch, point, entry);
    };
    return TangentPart<Number>{array.data(), stride(1, 0, 0), points > 1 ? stride(0, 1, 0) : 0,
                               stride(0, 0, 1)};
  };
  auto next_per_cell = first_part(per_cell_, 1, n_per_cell);
  auto next_per_point = first_part(per_point_, n_points, n_per_point);
  for (int part = 0; part < StoredTangent<Number>::n_parts; ++part) {
    const Origin& origin = plan.origins[part];
    if (origin.size() == 0) continue;
    auto& next = origin.varies ? next_per_point : next_per_cell;
    stored_.parts[part] = next;
    next.values += origin.size() * next.entry_stride;
  }
}

template class Tangent<double>;
template class Tangent<float>;

}  // namespace sumac::detail
