// A constant is free if its field's rows do not depend on that field, and if the operator maps it
// to zero. That test is independent of units, since it compares the operator's product with the
// constant to its product with a random vector, the noise, cell by cell.
//
// On curved cells, quadrature errors leave a small product. A term of zero order leaves one too,
// which is as small if the cells are. So each cell may have only the measured error of its
// quadrature rule. An open boundary leaves a product on the boundary alone, which is as small if
// the cells are stretched enough. So the product at the inner nodes sets the limit for the nodes on
// the boundary.

#include "constant_search.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

#include "../base/scramble.h"
#include "../base/sort_unique.h"
#include "../matrix_free/face_nodes.h"
#include "field_parts.h"
#include "shape_integrals.h"
#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {
namespace {

/// The largest product on the boundary that counts as a quadrature error, relative to the product
/// of noise.
constexpr double largest_outer_error = 0.03;
/// The largest such product inside a mesh, which may be as coarse as a ball of seven cells.
constexpr double largest_inner_error = 0.5;
/// The factor by which a product may exceed the measured error. The product of noise is smaller
/// than the magnitudes that a measured error refers to, and in a few cells of a large mesh by far.
constexpr double measured_error_margin = 300;

/// Sets a field to one or to noise. With `labels`, it is zero outside of one part.
template <class Number>
void set_probe(Vector<Number>& field, bool is_noise, const Number* labels, Number part) {
  Number* x = field.view().data();
  const GlobalIndex first = field.index_map()->first_owned();
  for_each_entry(
      "constant probe", field.view().size(), KOKKOS_LAMBDA(std::size_t i) {
        x[i] = labels && labels[i] != part ? 0 : is_noise ? noise_at(first + i) : 1;
      });
}

/// Collective.
template <class Number>
bool has_zero_entry(const Vector<Number>& vector) {
  const Number* x = vector.view().data();
  const auto count = KOKKOS_LAMBDA(std::size_t i) { return Sums<1>{x[i] == 0 ? 1.0 : 0.0}; };
  return sum_over_entries<1>("count zeros", *vector.index_map(), count)[0] > 0;
}

DeviceArray<LocalIndex> nodes_on_boundary(const SpaceArrays& space) {
  std::vector<LocalIndex> nodes;
  for (const BoundaryFace& face : space.mesh->boundary_faces)
    for_each_node(space, face, [&](LocalIndex node) { nodes.push_back(node); });
  sort_unique(nodes);
  return upload("boundary_nodes", nodes);
}

/// Collective. Sets the first component of `nodes` to one, in all of their copies.
template <class Number>
void mark_nodes(Vector<Number>& marks, const DeviceArray<LocalIndex>& nodes, std::size_t n) {
  zero_storage(marks);
  Number* values = marks.storage().data();
  Kokkos::parallel_for(
      "mark nodes", range(nodes.size()),
      KOKKOS_LAMBDA(std::size_t k) { values[nodes(k) * n] = 1; });
  marks.compress();
  marks.update_ghost_values();
}

/// The largest product of the constant at the inner or the outer nodes of a cell, over the largest
/// product of noise at any of its nodes. With `quadrature_errors`, it is only the part that those
/// do not explain.
template <class Number>
struct CellDefect {
  DofMap nodes;
  int n_nodes;
  std::size_t n_components;
  /// Hanging and periodic nodes lie beyond these.
  std::size_t n_local;
  const Number* of_constant;
  const Number* of_noise;
  const Number* is_outer;
  bool takes_outer;
  /// The result of `gradient_errors`, or null.
  const Number* quadrature_errors;

  SUMAC_FUNCTION void operator()(std::size_t cell, double& largest) const {
    double defect = 0;
    double scale = 0;
    double measured = 0;
    for (int i = 0; i < n_nodes; ++i) {
      const std::size_t first = nodes.node(cell, i).index() * n_components;
      if (first >= n_local) continue;
      const bool counts = (is_outer[first] != 0) == takes_outer;
      for (std::size_t dof = first; dof < first + n_components; ++dof) {
        const double size = std::fabs(of_noise[dof]);
        const double error = counts ? std::fabs(of_constant[dof]) : 0;
        scale = size > scale ? size : scale;
        defect = error > defect ? error : defect;
        if (counts && quadrature_errors && quadrature_errors[dof] > measured)
          measured = quadrature_errors[dof];
      }
    }
    defect -= measured_error_margin * measured * scale;
    if (defect > largest * scale) largest = defect / scale;
  }
};

/// The operator's products with a constant and with noise, in one field and on one part.
template <class Number>
class ConstantProbe {
 public:
  ConstantProbe(const Operator<Number>& A, const Domain<Number>& system)
      : operator_(A), system_(system), input_(A.index_map()), of_noise_(A.index_map()) {}

  /// A quick test that most fields fail. Constrained rows repeat the noise, and so are not zero.
  bool has_rows_without_diagonal(int field) {
    apply(of_noise_, field, /*is_noise=*/true, nullptr, 0);
    return has_zero_entry(of_noise_.block(field));
  }

  bool is_free(const FreeConstant<Number>& constant, std::vector<FieldRows<Number>>& rows) {
    const int field = constant.parts->field;
    const Number* labels = constant.parts->labels.view().data();
    apply(of_noise_, field, /*is_noise=*/true, labels, constant.part);
    const double size = of_noise_.max_norm();
    if (size == 0 || !std::isfinite(size) || of_noise_.block(field).max_norm() != 0) return false;
    if (!of_constant_.index_map()) of_constant_ = Vector<Number>(input_.index_map());
    apply(of_constant_, field, /*is_noise=*/false, labels, constant.part);
    of_noise_.update_ghost_values();
    of_constant_.update_ghost_values();

    for (int other = 0; other < system_.n_fields(); ++other)
      if (other != field && !has_vanishing_product(other, rows[other])) return false;
    return true;
  }

 private:
  /// Whether the product of the constant is zero in a field, as far as its quadrature can tell.
  bool has_vanishing_product(int field, FieldRows<Number>& rows) {
    constexpr double rounding = std::is_same_v<Number, float> ? 1e-5 : 1e-12;
    // The coordinates of a straight wall may have fewer digits than a number.
    const double wall_rounding = std::sqrt(std::numeric_limits<Number>::epsilon());
    mark_nodes(input_.block(field).with_halo(), rows.boundary_nodes,
               system_.space->field(field).n_components);
    const double inner = defect(field, /*takes_outer=*/false);
    const double outer = defect(field, /*takes_outer=*/true);
    if (inner > largest_inner_error ||
        outer > std::min(4 * inner + wall_rounding, largest_outer_error))
      return false;
    if (inner <= rounding) return true;
    if (!rows.quadrature_errors.index_map()) {
      rows.quadrature_errors = gradient_errors(system_.field(field));
      rows.quadrature_errors.update_ghost_values();
    }
    return defect(field, /*takes_outer=*/false, rows.quadrature_errors.storage().data()) <=
           rounding;
  }

  void apply(Vector<Number>& product, int field, bool is_noise, const Number* labels, int part) {
    input_.fill(0);
    set_probe<Number>(input_.block(field), is_noise, labels, part);
    operator_.vmult(product, input_);
  }

  double defect(int field, bool takes_outer, const Number* quadrature_errors = nullptr) const {
    const Domain<Number>& domain = system_.field(field);
    const auto stored = [&](const Vector<Number>& vector) {
      return vector.block(field).with_halo().storage().data();
    };
    double largest = 0;
    for (const Color<Number>& color : domain.colors) {
      double of_color = 0;
      Kokkos::parallel_reduce(
          "constant defect", range(color.n_cells),
          CellDefect<Number>{color, domain.n_nodes(), std::size_t(domain.space->n_components),
                             domain.space->index_map->n_local(), stored(of_constant_),
                             stored(of_noise_), stored(input_), takes_outer, quadrature_errors},
          Kokkos::Max<double>(of_color));
      largest = std::max(largest, of_color);
    }
    return mpi::max(domain.communicator(), largest);
  }

  const Operator<Number>& operator_;
  const Domain<Number>& system_;
  /// The vector that the operator is applied to. After the products, it marks the nodes on the
  /// boundary.
  Vector<Number> input_;
  Vector<Number> of_noise_;
  Vector<Number> of_constant_;
};

}  // namespace

template <class Number>
std::shared_ptr<const FreeConstants<Number>> ConstantSearch<Number>::find(
    const Operator<Number>& A, const Domain<Number>& system) {
  if (is_current_) return found_;
  const LogEvent event("constant search");
  ConstantProbe<Number> probe(A, system);
  std::vector<FreeConstant<Number>> free;
  for (int field = 0; field < system.n_fields(); ++field) {
    if (system.space->field(field).n_components != 1) continue;
    if (candidates_.count(field) == 0) {
      if (!probe.has_rows_without_diagonal(field)) continue;
      candidates_[field] = constants_on_parts(system, field);
    }
    for (int i = rows_.size(); i < system.n_fields(); ++i)
      rows_.push_back({nodes_on_boundary(system.space->field(i)), {}});
    for (const FreeConstant<Number>& candidate : candidates_[field])
      if (probe.is_free(candidate, rows_)) free.push_back(candidate);
  }

  const auto is_same = [](const auto& a, const auto& b) {
    return a.parts == b.parts && a.part == b.part;
  };
  if (free.empty())
    found_.reset();
  else if (!found_ || !std::equal(free.begin(), free.end(), found_->list().begin(),
                                  found_->list().end(), is_same))
    found_ = std::make_shared<const FreeConstants<Number>>(std::move(free));
  is_current_ = true;
  return found_;
}

template <class Number>
std::size_t ConstantSearch<Number>::bytes() const {
  std::size_t sum = 0;
  for (const auto& rows : rows_)
    sum += bytes_of(rows.boundary_nodes, rows.quadrature_errors.storage());
  for (const auto& [field, constants] : candidates_)
    if (!constants.empty())
      sum += bytes_of(constants[0].parts->labels.storage(), constants[0].parts->weights.storage());
  return sum;
}

template class ConstantSearch<float>;
template class ConstantSearch<double>;

}  // namespace sumac::detail
