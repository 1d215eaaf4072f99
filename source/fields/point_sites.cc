#include "point_sites.h"

namespace sumac::detail {
namespace {

/// Reads a vector whose ghosts are up to date, and computes a constrained entry from its masters.
template <class Number>
struct ConstrainedReader {
  const Number* u;
  int n_components;
  std::size_t n_constrained;
  const LocalIndex* constrained_nodes;
  const std::size_t* row_starts;
  const LocalIndex* masters;
  const double* weights;
  const double* offsets;

  SUMAC_FUNCTION double operator()(LocalIndex node, int component) const {
    std::size_t first = 0;
    for (std::size_t end = n_constrained; first < end;) {
      const std::size_t middle = (first + end) / 2;
      if (constrained_nodes[middle] < node)
        first = middle + 1;
      else
        end = middle;
    }
    if (first == n_constrained || constrained_nodes[first] != node)
      return u[static_cast<std::size_t>(node) * n_components + component];
    const std::size_t row = first * n_components + component;
    double sum = offsets[row];
    for (std::size_t k = row_starts[row]; k < row_starts[row + 1]; ++k)
      sum += weights[k] * u[masters[k]];
    return sum;
  }
};

/// Each work item takes one component at one site.
template <class Number>
struct EvaluateAtSites {
  int dim;
  PointBasis basis;
  CellNodeTable cell_nodes;
  ConstrainedReader<Number> read;
  const PointSite* sites;
  double* results;

  SUMAC_FUNCTION void operator()(std::size_t i) const {
    const PointSite& site = sites[i / read.n_components];
    const int component = static_cast<int>(i % read.n_components);
    double first = 0;
    double value = 0;
    Tensor<double, 3> derivatives{};
    basis.for_each_node(site.xi, [&](int node, double shape, const Tensor<double, 3>& slopes) {
      const double nodal = read(cell_nodes(site.cell, node), component);
      if (node == 0) first = nodal;
      value += shape * nodal;
      // Differences keep the gradient accurate where u is large and hardly varies.
      derivatives += (nodal - first) * slopes;
    });
    const Tensor<double, 3> gradient = derivatives * site.inverse_jacobian;
    results[i * (1 + dim)] = value;
    for (int d = 0; d < dim; ++d) results[i * (1 + dim) + 1 + d] = gradient[d];
  }
};

struct SiteRequest {
  LocalIndex cell;
  Point<3> xi;
};

}  // namespace

PointSites::PointSites(const PointSearch& search, const std::vector<NearestPoint>& wanted)
    : mesh_(search.mesh()), comm_(search.communicator()), n_wanted_(wanted.size()) {
  Mail<SiteRequest> requests;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (wanted[i].rank < 0) continue;
    requests[wanted[i].rank].push_back({wanted[i].cell, wanted[i].xi});
    places_[wanted[i].rank].push_back(i);
  }

  std::vector<PointSite> sites;
  for (const auto& [rank, of_rank] : deliver(comm_, std::move(requests))) {
    n_served_[rank] = of_rank.size();
    for (const auto& [cell, xi] : of_rank)
      sites.push_back({cell, xi, inverse(search.map_of(cell)(xi).jacobian)});
  }
  sites_ = upload("point_sites", sites);
}

PointSites::DeviceSpace::DeviceSpace(const std::shared_ptr<const SpaceArrays>& space)
    : arrays(space),
      basis(space->mesh->cell(), space->degree),
      cell_nodes(space->cell_nodes),
      constrained_nodes(borrow("constrained_nodes", space->constraints.nodes)),
      row_starts(borrow("row_starts", space->constraints.row_starts)),
      masters(borrow("masters", space->constraints.masters)),
      weights(borrow("weights", space->constraints.weights)),
      offsets(borrow("offsets", space->constraints.offsets)) {}

const PointSites::DeviceSpace& PointSites::device_space(
    const std::shared_ptr<const SpaceArrays>& space) {
  spaces_.erase(std::remove_if(spaces_.begin(), spaces_.end(),
                               [](const DeviceSpace& known) { return known.arrays.expired(); }),
                spaces_.end());
  for (const DeviceSpace& known : spaces_)
    if (known.arrays.lock() == space) return known;
  return spaces_.emplace_back(space);
}

template <class Number>
std::vector<double> PointSites::evaluate(const std::shared_ptr<const SpaceArrays>& space,
                                         const Vector<Number>& u) {
  if (space->mesh != mesh_)
    mpi::fail_together(comm_, [&] {
      if (space->mesh->fingerprint != mesh_->fingerprint)
        throw UsageError(
            "The space is on another mesh than the points were located in. Make a new "
            "PointEvaluator whenever the mesh has changed.");
    });
  u.require_layout(*space->index_map, "The vector");
  u.update_ghost_values();

  const int n = space->n_components;
  const int per_point = n * (1 + mesh_->dim);
  const auto results = allocate<double>("point_results", sites_.size() * per_point);
  if (sites_.size() > 0) {
    const DeviceSpace& device = device_space(space);
    const ConstrainedReader<Number> reader{
        u.with_halo().storage().data(),  n,
        device.constrained_nodes.size(), device.constrained_nodes.data(),
        device.row_starts.data(),        device.masters.data(),
        device.weights.data(),           device.offsets.data()};
    Kokkos::parallel_for(
        "point_values", range(sites_.size() * n),
        EvaluateAtSites<Number>{mesh_->dim, device.basis, device.cell_nodes.table(), reader,
                                sites_.data(), results.data()});
  }
  return send_back(download(results), per_point);
}

std::vector<double> PointSites::send_back(const std::vector<double>& results, int per_point) const {
  Mail<double> mail;
  const double* result = results.data();
  for (const auto& [rank, count] : n_served_) {
    mail[rank].assign(result, result + count * per_point);
    result += count * per_point;
  }
  mail = deliver(comm_, std::move(mail), ranks_of(places_));

  std::vector<double> numbers(n_wanted_ * per_point, NAN);
  for (const auto& [rank, places] : places_) {
    const std::vector<double>& received = mail[rank];
    for (std::size_t k = 0; k < places.size(); ++k)
      std::copy_n(&received[k * per_point], per_point, &numbers[places[k] * per_point]);
  }
  return numbers;
}

template std::vector<double> PointSites::evaluate(const std::shared_ptr<const SpaceArrays>&,
                                                  const Vector<double>&);
template std::vector<double> PointSites::evaluate(const std::shared_ptr<const SpaceArrays>&,
                                                  const Vector<float>&);

}  // namespace sumac::detail
