#include "sumac/matrix_free/detail/domain.h"

namespace sumac::detail {

template <class Number>
std::size_t Domain<Number>::bytes() const {
  std::size_t sum = bytes_of(hints.cold_lines, hints.cold_starts);
  if (hints.lazy_zeroing) sum += hints.lazy_zeroing->bytes();
  if (kind == EntityKind::cell) sum += constraints->bytes();
  for (const auto& c : colors)
    sum += bytes_of(c.q_points, c.inv_jacobian, c.JxW, c.normals, c.local_to_global,
                    c.constraint_mask, c.mesh_cell, c.material, c.origin, c.shape, c.normal_slopes,
                    c.dual_tangents, c.frames, c.outer_material);
  // The further fields share the geometry of the first.
  for (const auto& field : fields) {
    if (kind == EntityKind::cell) sum += field->constraints->bytes();
    if (field == fields[0]) continue;
    sum += bytes_of(field->hints.cold_lines, field->hints.cold_starts);
    if (field->hints.lazy_zeroing) sum += field->hints.lazy_zeroing->bytes();
    for (const auto& c : field->colors) sum += bytes_of(c.local_to_global, c.constraint_mask);
  }
  return sum;
}

template <class Number>
DomainPointer<Number> join_fields(const std::shared_ptr<const SpaceArrays>& space,
                                  const std::vector<DomainPointer<Number>>& fields) {
  const auto domain = std::make_shared<Domain<Number>>(*fields[0]);
  domain->space = space;
  domain->fields = fields;
  domain->interior_faces.reset();
  std::vector<std::shared_ptr<const DeviceConstraints<Number>>> constraints;
  constraints.reserve(fields.size());
  for (const auto& field : fields) constraints.push_back(field->constraints);
  domain->constraints = std::make_shared<const DeviceConstraints<Number>>(std::move(constraints));

  for (std::size_t index = 0; index < domain->colors.size(); ++index)
    for (const auto& field : fields) domain->field_colors.push_back(field->colors[index]);
  for (std::size_t index = 0; index < domain->colors.size(); ++index)
    domain->colors[index].fields = &domain->field_colors[index * fields.size()];
  return domain;
}

template struct Domain<double>;
template struct Domain<float>;
template DomainPointer<double> join_fields(const std::shared_ptr<const SpaceArrays>&,
                                           const std::vector<DomainPointer<double>>&);
template DomainPointer<float> join_fields(const std::shared_ptr<const SpaceArrays>&,
                                          const std::vector<DomainPointer<float>>&);

}  // namespace sumac::detail
