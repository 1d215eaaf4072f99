#include "support/coupled_reference.h"

#include <map>

#include "base/exchange.h"
#include "sumac/base/mpi.h"
#include "support/reference.h"
#include "support/simplex_reference.h"

namespace sumac::testing {
namespace {

/// For each field, the entries of all ranks.
using WholeVector = std::vector<std::vector<double>>;

/// The shape functions of all fields on one cell or face.
template <int dim>
class CoupledShapes {
 public:
  using Integrand = typename CoupledForm<dim>::Integrand;

  CoupledShapes(const MixedSpace<dim>& space, const std::vector<ShapeTables<dim>>& fields,
                bool is_face, std::size_t index, const WholeVector& state) {
    for (int i = 0, first = 0; i < space.n_fields(); first += space.field(i++).n_components()) {
      table_ = &(is_face ? fields[i].faces : fields[i].cells)[index];
      const std::size_t n = space.field(i).n_components();
      for (std::size_t k = 0; k < table_->masters.size(); ++k)
        for (const auto& [dof, weight] : table_->masters[k]) {
          BasisFunction& function = basis_[{i, dof}];
          function.component = first + k % n;
          function.is_free = fields[i].is_constrained[dof] == 0;
          add_shape(function, k / n, weight);
        }
    }
    const auto jets = interpolate(state, /*is_plain=*/true);
    for (std::size_t q = 0; q < jets.size(); ++q)
      points_.push_back({table_->points[q], table_->normals[q], jets[q]});
  }

  void add_product(const Integrand& integrand, const WholeVector& src, bool is_plain,
                   WholeVector& dst) const {
    const auto trial = interpolate(src, is_plain);
    for (std::size_t q = 0; q < points_.size(); ++q) {
      const Jet<dim> factors = integrand(points_[q], trial[q]);
      for (const auto& [place, test] : basis_)
        dst[place.first][place.second] += tested(factors, test, q);
    }
  }

  void add_diagonal(const Integrand& integrand, WholeVector& diagonal) const {
    for (const auto& [place, function] : basis_)
      for (std::size_t q = 0; q < points_.size(); ++q) {
        Jet<dim> trial;
        trial.values[function.component] = function.values[q];
        trial.gradients[function.component] = function.gradients[q];
        diagonal[place.first][place.second] += tested(integrand(points_[q], trial), function, q);
      }
  }

 private:
  /// The basis function of a global DoF, at the points. No constraint may tie two components.
  struct BasisFunction {
    std::size_t component = 0;
    bool is_free = false;
    std::vector<double> values;
    std::vector<Point<dim>> gradients;
  };

  std::size_t n_points() const { return table_->JxW.size(); }

  void add_shape(BasisFunction& function, std::size_t shape, double weight) const {
    function.values.resize(n_points());
    function.gradients.resize(n_points());
    for (std::size_t q = 0; q < n_points(); ++q) {
      function.values[q] += weight * table_->values[shape * n_points() + q];
      function.gradients[q] += weight * table_->gradients[shape * n_points() + q];
    }
  }

  /// Dirichlet values count as zero, unless `is_plain`.
  std::vector<Jet<dim>> interpolate(const WholeVector& u, bool is_plain) const {
    std::vector<Jet<dim>> jets(n_points());
    for (const auto& [place, function] : basis_) {
      const double entry = is_plain || function.is_free ? u[place.first][place.second] : 0;
      for (std::size_t q = 0; q < jets.size(); ++q) {
        jets[q].values[function.component] += entry * function.values[q];
        jets[q].gradients[function.component] += entry * function.gradients[q];
      }
    }
    return jets;
  }

  double tested(const Jet<dim>& factors, const BasisFunction& test, std::size_t q) const {
    return table_->JxW[q] * (factors.values[test.component] * test.values[q] +
                             dot(factors.gradients[test.component], test.gradients[q]));
  }

  /// The table of any one field, since all have the same points.
  const ShapeTable<dim>* table_ = nullptr;
  /// The basis functions by field and global DoF.
  std::map<std::pair<int, GlobalIndex>, BasisFunction> basis_;
  std::vector<CoupledPoint<dim>> points_;
};

}  // namespace

template <int dim>
CoupledReference<dim>::CoupledReference(const MixedSpace<dim>& space) : space_(space) {
  const int degree = space.arrays()->degree;
  for (int i = 0; i < space.n_fields(); ++i)
    fields_.push_back(space.arrays()->mesh->cell().is_simplex()
                          ? simplex_shape_tables(space.field(i), 2 * degree)
                          : Reference<dim>(space.field(i), degree + 1).shape_tables());
}

template <int dim>
CoupledResults CoupledReference<dim>::evaluate(const CoupledForm<dim>& form,
                                               const FieldEntries& src,
                                               const FieldEntries& state) const {
  MPI_Comm comm = space_.communicator();
  WholeVector whole_src;
  WholeVector whole_state;
  WholeVector zeros;
  for (int i = 0; i < space_.n_fields(); ++i) {
    whole_src.push_back(detail::gather_all(comm, src[i]));
    whole_state.push_back(detail::gather_all(comm, state[i]));
    zeros.emplace_back(space_.field(i).n_dofs());
  }

  CoupledResults sums{zeros, zeros, zeros};
  for (const bool is_face : {false, true}) {
    const auto& integrand = is_face ? form.on_boundary : form.on_cells;
    const std::size_t count = (is_face ? fields_[0].faces : fields_[0].cells).size();
    for (std::size_t index = 0; index < count && integrand; ++index) {
      const CoupledShapes<dim> shapes(space_, fields_, is_face, index, whole_state);
      shapes.add_product(integrand, whole_src, /*is_plain=*/false, sums.product);
      shapes.add_product(integrand, whole_src, /*is_plain=*/true, sums.plain_product);
      shapes.add_diagonal(integrand, sums.diagonal);
    }
  }

  for (int i = 0; i < space_.n_fields(); ++i) {
    const IndexMap& map = *space_.field(i).index_map();
    const auto keep_owned = [&](std::vector<double>& whole, const auto& if_constrained) {
      mpi::sum(comm, whole.data(), whole.size());
      std::vector<double> owned(map.n_owned());
      for (LocalIndex k = 0; k < owned.size(); ++k) {
        const GlobalIndex dof = map.to_global(k);
        owned[k] = fields_[i].is_constrained[dof] != 0 ? if_constrained(k) : whole[dof];
      }
      whole = std::move(owned);
    };
    keep_owned(sums.product[i], [&](LocalIndex k) { return src[i][k]; });
    keep_owned(sums.plain_product[i], [](LocalIndex) { return 0.0; });
    keep_owned(sums.diagonal[i], [](LocalIndex) { return 1.0; });
  }
  return sums;
}

template class CoupledReference<2>;
template class CoupledReference<3>;

}  // namespace sumac::testing
