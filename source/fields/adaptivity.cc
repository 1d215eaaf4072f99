#include "sumac/fields/detail/adaptivity.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "../mesh/mesh_state.h"
#include "../mesh/tensor_grid.h"
#include "../space/cell_values.h"
#include "adapted_cells.h"
#include "child_projection.h"
#include "sumac/base/detail/simplex.h"
#include "sumac/base/log.h"
#include "sumac/fields/detail/host_fields.h"

namespace sumac::detail {
namespace {

/// The largest number from 0 to 1 for which `holds` is true, given that it turns false only once.
/// Such doubles are ordered like their bits, so bisecting those is exact after 62 steps.
double largest_with(const std::function<bool(double)>& holds) {
  const auto from_bits = [](std::uint64_t bits) {
    double x = 0;
    std::memcpy(&x, &bits, sizeof x);
    return x;
  };
  std::uint64_t found = 0;
  for (int bit = 61; bit >= 0; --bit) {
    const std::uint64_t tried = found | std::uint64_t{1} << bit;
    if (from_bits(tried) <= 1 && holds(from_bits(tried))) found = tried;
  }
  return from_bits(found);
}

/// Interpolates between a cell and its children.
class ChildTransfer {
 public:
  explicit ChildTransfer(const ElementLayout& element)
      : n_components_(element.n_components), holders_(element.nodes_per_cell()) {
    if (element.cell().is_simplex())
      prepare_simplex(element.dim, element.degree);
    else
      prepare_hypercube(element.dim, element.degree);
  }

  /// The values at the nodes of a child, until the next call.
  const std::vector<double>& split(int child, const std::vector<double>& parent) {
    return to_child_[child].values(parent.data());
  }

  /// Sets those of the parent's values whose nodes lie in `child`.
  void merge(int child, const std::vector<double>& nodal, double* parent) {
    const auto& values = from_child_[child].values(nodal.data());
    for (std::size_t i = 0; i < holders_.size(); ++i)
      if (holders_[i] == child)
        std::copy_n(&values[i * n_components_], n_components_, parent + i * n_components_);
  }

 private:
  void prepare_hypercube(int dim, int degree) {
    to_child_ = child_evaluators(dim, degree, n_components_);
    std::array<std::vector<double>, 2> in_half;
    for (const double x : element_nodes(degree))
      for (const int side : {0, 1}) in_half[side].push_back(2 * x - side);
    from_child_ = evaluators_by_child(dim, degree, n_components_, in_half);
    const auto nodes = grid_points(dim, element_nodes(degree));
    for (std::size_t i = 0; i < nodes.size(); ++i)
      for (int d = 0; d < dim; ++d) holders_[i] |= (nodes[i][d] > 0.5) << d;
  }

  /// The nodes are equally spaced, so each of the parent's is a node of some child too.
  void prepare_simplex(int dim, int degree) {
    const auto nodes = simplex_nodes(dim, degree);
    for (int child = 0; child < 1 << dim; ++child) {
      std::vector<Point<3>> in_parent(nodes.size());
      std::vector<Point<3>> in_child(nodes.size());
      for (std::size_t j = 0; j < nodes.size(); ++j) {
        in_parent[j] = in_parent_simplex(dim, child, nodes[j]);
        for (std::size_t i = 0; i < nodes.size(); ++i)
          if (norm(nodes[i] - in_parent[j]) < 1e-12) {
            in_child[i] = nodes[j];
            holders_[i] = child;
          }
      }
      to_child_.push_back(GridEvaluator::on_simplex(dim, degree, n_components_, in_parent));
      from_child_.push_back(GridEvaluator::on_simplex(dim, degree, n_components_, in_child));
    }
  }

  int n_components_;
  /// For each node of the parent, a child that it lies in.
  std::vector<int> holders_;
  std::vector<GridEvaluator> to_child_;
  std::vector<GridEvaluator> from_child_;
};

/// Interpolates from a discontinuous cell to its children, which is exact, and projects back. It
/// reads the old cells too, since the projection needs to know their shapes.
class ConservativeTransfer {
 public:
  /// Collective.
  ConservativeTransfer(const SpaceArrays& old_space, const std::vector<double>& old_values)
      : read_(old_space, old_values),
        to_child_(child_evaluators(old_space.mesh->dim, old_space.degree, old_space.n_components)),
        projection_(old_space) {}

  const std::vector<double>& operator()(std::size_t cell) {
    last_read_ = cell;
    return read_(cell);
  }

  const std::vector<double>& split(int child, const std::vector<double>& parent) {
    return to_child_[child].values(parent.data());
  }

  void merge(std::size_t child, const std::vector<double>& nodal, double* parent) {
    projection_.set_child(static_cast<int>(child), last_read_, nodal.data());
    if (child + 1 == to_child_.size()) projection_.project(parent);
  }

 private:
  CellReader read_;
  std::size_t last_read_ = 0;
  std::vector<GridEvaluator> to_child_;
  ChildProjection projection_;
};

std::vector<double> transfer(const Forest& old_forest, const SpaceArrays& old_space,
                             const Forest& forest, const SpaceArrays& space,
                             const std::vector<double>& old_values) {
  if (old_forest.roots != forest.roots || old_space.degree != space.degree ||
      old_space.n_components != space.n_components ||
      old_space.is_discontinuous() != space.is_discontinuous())
    throw UsageError(
        "A transfer needs spaces with the same element, on meshes of the same origin.");
  const int n = space.n_components;
  const std::size_t cell_size = nodes_per_cell(space) * n;
  if (space.is_discontinuous()) {
    ConservativeTransfer cells(old_space, old_values);
    return transfer_cells(old_forest, forest, cell_size, cells, cells).values;
  }
  CellReader read(old_space, old_values);
  ChildTransfer children(space.element());
  const auto answers = transfer_cells(old_forest, forest, cell_size, read, children);

  std::vector<double> values(space.index_map->n_owned());
  for (std::size_t cell = 0; cell < forest.keys.size(); ++cell)
    scatter(space, cell, n, answers[cell], values);
  return to_local_values(space, std::move(values));
}

}  // namespace

std::vector<Mark> mark_cells(MPI_Comm comm, const std::vector<double>& indicators,
                             double refine_fraction, double coarsen_fraction) {
  const LogEvent event("mark cells");
  if (!(refine_fraction >= 0 && coarsen_fraction >= 0 && refine_fraction + coarsen_fraction <= 1))
    throw InputError(fmt::format(
        "The fractions to refine and to coarsen are {} and {}. Neither may be negative, nor their "
        "sum above 1.",
        refine_fraction, coarsen_fraction));
  double largest = 0;
  mpi::fail_together(comm, [&] {
    for (const double indicator : indicators) {
      if (!(indicator >= 0 && std::isfinite(indicator)))
        throw InputError(fmt::format(
            "An error indicator is {}, and must be finite and not negative.", indicator));
      largest = std::max(largest, indicator);
    }
  });
  largest = mpi::max(comm, largest);

  std::vector<double> shares;
  shares.reserve(indicators.size());
  for (const double indicator : indicators)
    shares.push_back(largest > 0 ? std::pow(indicator / largest, 2) : 0);
  const auto sum_where = [&](const auto& counts) {
    double sum = 0;
    for (const double share : shares) sum += counts(share) ? share : 0;
    return mpi::sum(comm, sum);
  };
  const double total = sum_where([](double) { return true; });
  const double refine_from = largest_with([&](double limit) {
    return sum_where([=](double share) { return share >= limit; }) >= refine_fraction * total;
  });
  const auto may_coarsen_below = [&](double limit) {
    return sum_where([=](double share) { return share < limit; }) <= coarsen_fraction * total;
  };
  const double coarsen_below = coarsen_fraction > 0 ? largest_with(may_coarsen_below) : 0;

  constexpr double nearly = 1 - 1e-8;
  std::vector<Mark> marks(shares.size(), Mark::keep);
  for (std::size_t cell = 0; cell < marks.size(); ++cell)
    if (refine_fraction > 0 && shares[cell] >= nearly * refine_from)
      marks[cell] = Mark::refine;
    else if (shares[cell] < nearly * coarsen_below)
      marks[cell] = Mark::coarsen;
  return marks;
}

Marking mark_cells(const MeshState& mesh, const std::vector<double>& indicators,
                   double refine_fraction, double coarsen_fraction) {
  const Forest& forest = mesh.forest();
  const std::size_t n_cells = forest.keys.size();
  Marking result{mark_cells(forest.comm, indicators, refine_fraction, coarsen_fraction)};
  std::vector<Mark>& marks = result.marks;
  // Indicators that are not one for each cell say nothing of this mesh. `adapt` refuses their
  // marks.
  if (mpi::max(forest.comm, indicators.size() != n_cells ? 1 : 0) > 0) return result;

  const std::vector<bool> is_finest = mesh.finest_cells();
  bool has_met_limit = false;
  for (std::size_t cell = 0; cell < n_cells; ++cell)
    has_met_limit = has_met_limit || (is_finest[cell] && marks[cell] == Mark::refine);
  result.has_met_limit = mpi::max(forest.comm, has_met_limit ? 1 : 0) > 0;
  if (result.has_met_limit) {
    std::vector<double> of_others = indicators;
    for (std::size_t cell = 0; cell < n_cells; ++cell)
      if (is_finest[cell]) of_others[cell] = 0;
    marks = mark_cells(forest.comm, of_others, refine_fraction, coarsen_fraction);
    for (std::size_t cell = 0; cell < n_cells; ++cell)
      if (is_finest[cell]) marks[cell] = Mark::keep;
  }

  const int n_faces = ReferenceCell{forest.family, forest.dimension}.n_faces();
  std::vector<int> n_outer_faces(n_cells);
  for (const BoundaryFace& face : forest.boundary_faces) ++n_outer_faces[face.cell];
  for (std::size_t cell = 0; cell < n_cells; ++cell) {
    const bool is_alone = forest.n_global_cells == 1 || n_outer_faces[cell] == n_faces;
    if (is_alone && indicators[cell] == 0 && refine_fraction > 0 && !is_finest[cell])
      marks[cell] = Mark::refine;
  }
  return result;
}

template <int dim>
std::vector<double> transfer(const FunctionSpace<dim>& from, const FunctionSpace<dim>& to,
                             const std::vector<double>& local_values) {
  const LogEvent event("transfer to adapted");
  return transfer(from.mesh().state().forest(), *from.arrays(), to.mesh().state().forest(),
                  *to.arrays(), local_values);
}

template std::vector<double> transfer(const FunctionSpace<2>&, const FunctionSpace<2>&,
                                      const std::vector<double>&);
template std::vector<double> transfer(const FunctionSpace<3>&, const FunctionSpace<3>&,
                                      const std::vector<double>&);

}  // namespace sumac::detail
