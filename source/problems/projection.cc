#include "sumac/problems/projection.h"

#include <fmt/format.h>

#include "sumac/base/log.h"
#include "sumac/base/mpi.h"
#include "sumac/linalg/detail/entrywise.h"
#include "sumac/solvers/cg.h"
#include "sumac/solvers/jacobi.h"
#include "target_basis.h"

namespace sumac::detail {
namespace {

void require_projection_target(const SpaceArrays& target, const PointData<double>& data) {
  const Domain<double>& domain = data.domain();
  if (domain.kind != EntityKind::cell)
    throw UsageError(
        "A projection needs PointData on the cells, and not on a Boundary or on InteriorFaces.");
  if (target.mesh->fingerprint != domain.space->mesh->fingerprint)
    throw UsageError("The target of a projection must be a space on the same mesh as the data.");
  if (target.n_components != data.n_entries())
    throw UsageError(fmt::format(
        "The target of a projection has {} components, but needs {}: one for each entry.",
        target.n_components, data.n_entries()));
  const int highest = domain.rule.family == CellFamily::simplex
                          ? domain.rule.exactness / 2
                          : static_cast<int>(domain.rule.line.points.size()) - 1;
  if (target.degree > highest)
    throw UsageError(fmt::format(
        "The target of a projection has degree {}, but the quadrature points determine only "
        "degree {}. Lower it, or give the element more points.",
        target.degree, highest));
  const auto& offsets = target.constraints.offsets;
  if (std::any_of(offsets.begin(), offsets.end(), [](double offset) { return offset != 0; }))
    throw UsageError(
        "The target of a projection has inhomogeneous constraints. Use a space without them.");
}

/// The largest magnitude of each entry. In these units, one tolerance serves all components.
std::vector<double> units_of_entries(const PointData<double>& data) {
  std::vector<double> units;
  for (int entry = 0; entry < data.n_entries(); ++entry) {
    const double largest = std::max(-data.min(entry), data.max(entry));
    if (!std::isfinite(largest))
      throw InputError(
          fmt::format("Entry {} of the data to project is NaN or infinite at some point.", entry));
    units.push_back(largest > 0 ? largest : 1);
  }
  return units;
}

DeviceConstraints<double> constraints_without_dirichlet(const SpaceArrays& space) {
  SpaceArrays unfixed;
  unfixed.n_components = space.n_components;
  unfixed.index_map = space.index_map;
  unfixed.is_dirichlet.resize(space.is_dirichlet.size());
  unfixed.constraints = space.constraints;
  return DeviceConstraints<double>(unfixed);
}

/// The mass matrix of the target, with the identity in the rows of hanging and periodic nodes.
struct TargetMass {
  const TargetBasis& basis;
  const DeviceConstraints<double>& constraints;
  mutable Vector<double> distributed;

  void vmult(Vector<double>& dst, const Vector<double>& src) const {
    distributed.copy_from(src);
    constraints.distribute(distributed, /*plain=*/false);
    zero_storage(dst);
    basis.add_mass(dst, distributed);
    dst.compress();
    constraints.condense(dst);
    constraints.copy_constrained(dst, src);
  }
};

struct MultiplyByUnits {
  double* values;
  DeviceArray<double> units;

  SUMAC_FUNCTION void operator()(std::size_t i) const { values[i] *= units(i % units.size()); }
};

}  // namespace

Vector<double> project(const SpaceArrays& target, const PointData<double>& data) {
  const LogEvent event("projection");
  mpi::fail_together(data.domain().communicator(),
                     [&] { require_projection_target(target, data); });
  const std::vector<double> units = units_of_entries(data);
  const DeviceConstraints<double> constraints = constraints_without_dirichlet(target);
  // The basis does not outlive the data, so its pointer need not own the domain.
  const TargetBasis basis(target, DomainPointer<double>(DomainPointer<double>(), &data.domain()));

  Vector<double> moments(target.index_map);
  basis.add_moments(moments, data, units);
  moments.compress();
  constraints.condense(moments);

  // The diagonal leaves out what hanging and periodic nodes add to their masters.
  Vector<double> diagonal(target.index_map);
  basis.add_mass_diagonal(diagonal);
  diagonal.compress();
  constraints.fill_constrained(diagonal, 1);

  Vector<double> field(target.index_map);
  const TargetMass mass{basis, constraints, Vector<double>(target.index_map)};
  CG<double>({/*relative_tolerance=*/1e-12})
      .solve(mass, field, moments, Jacobi<double>(std::move(diagonal)))
      .require_success();
  for_each_entry("multiply_by_units", target.index_map->n_owned(),
                 MultiplyByUnits{field.view().data(), upload("units", units)});
  constraints.distribute(field, /*plain=*/false);
  return field;
}

}  // namespace sumac::detail
