#include "search_space.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sumac/base/error.h"
#include "sumac/linalg/detail/dense_algebra.h"
#include "sumac/linalg/detail/entrywise.h"

namespace sumac::detail {
namespace {

using Block = MultiVector<double>;
using Matrix = DenseMatrix<double>;

std::vector<int> consecutive(int first, int end) {
  std::vector<int> numbers(end - first);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

/// The noise is uniform in [-1, 1), and does not depend on how the ranks share the rows.
void fill_with_noise(const Block& x, GlobalIndex first_row) {
  for (int j = 0; j < x.n_columns(); ++j) {
    double* entries = column(x, j);
    const std::uint64_t seed = (static_cast<std::uint64_t>(j + 1) << 44) + first_row;
    for_each_entry(
        "block noise", x.n_local_rows(), KOKKOS_LAMBDA(std::size_t i) {
          std::uint64_t bits = seed + i;
          for (int round = 0; round < 4; ++round)
            bits = (bits ^ (bits >> 31)) * 0x9e3779b97f4a7c15U;
          entries[i] = static_cast<double>(bits >> 11) * 0x1p-52 - 1;
        });
  }
}

/// Finds whether each row is free, and its size in K and M, from their products with noise.
void inspect_rows(const Block& noise, const Block& K_noise, const Block& M_noise,
                  bool skip_identity_rows, double* is_free, double* row_norms) {
  const std::size_t n_rows = noise.n_local_rows();
  const int n_columns = noise.n_columns();
  const double* z = column(noise, 0);
  const double* Kz = column(K_noise, 0);
  const double* Mz = column(M_noise, 0);
  for_each_entry(
      "inspect rows", n_rows, KOKKOS_LAMBDA(std::size_t i) {
        bool is_skipped = skip_identity_rows;
        double K_sum = 0;
        double M_sum = 0;
        for (int j = 0; j < n_columns; ++j) {
          const std::size_t k = i + n_rows * j;
          is_skipped = is_skipped && Kz[k] == z[k] && Mz[k] == z[k];
          K_sum += std::fabs(Kz[k]);
          M_sum += std::fabs(Mz[k]);
        }
        is_free[i] = is_skipped ? 0 : 1;
        // The noise has a mean magnitude of 1/2.
        row_norms[i] = 2 * K_sum / n_columns;
        row_norms[n_rows + i] = 2 * M_sum / n_columns;
      });
}

/// dst = diag(weights) src, which may be done in place.
void weigh_rows(const Block& dst, const Block& weights, const Block& src) {
  const double* w = column(weights, 0);
  for (int j = 0; j < src.n_columns(); ++j) {
    double* to = column(dst, j);
    const double* from = column(src, j);
    for_each_entry(
        {"weigh rows", 1}, src.n_local_rows(),
        KOKKOS_LAMBDA(std::size_t i) { to[i] = w[i] * from[i]; });
  }
}

/// Divides each entry by the size of its row in K - lambda M.
void divide_by_rows(double* to, const double* from, const Block& row_norms, double lambda) {
  const double* K_norms = column(row_norms, 0);
  const double* M_norms = column(row_norms, 1);
  for_each_entry(
      {"divide by rows", 3}, row_norms.n_local_rows(), KOKKOS_LAMBDA(std::size_t i) {
        const double size = K_norms[i] + std::fabs(lambda) * M_norms[i];
        to[i] = from[i] / (size > 0 ? size : 1);
      });
}

void subtract_multiple(double* r, const double* Kx, double lambda, const double* Mx,
                       std::size_t count) {
  for_each_entry(
      {"eigenpair residual", 2}, count,
      KOKKOS_LAMBDA(std::size_t i) { r[i] = Kx[i] - lambda * Mx[i]; });
}

std::vector<double> finite_norms(const Block& x) {
  std::vector<double> norms = x.column_norms();
  for (const double norm : norms)
    if (!std::isfinite(norm)) throw NotFinite();
  return norms;
}

void normalize(Block& x) {
  std::vector<double> factors = finite_norms(x);
  for (double& factor : factors) factor = std::isnormal(factor) ? 1 / factor : 0;
  x.scale(factors);
}

/// Ranks that round differently could choose other signs or bases, so all follow the first.
void agree_on(double* values, std::size_t count, MPI_Comm comm) {
  MPI_Bcast(values, static_cast<int>(count), MPI_DOUBLE, 0, comm);
}

DenseEigenpairs agreed_eigenpairs(const Matrix& a, const Matrix& b, MPI_Comm comm) {
  for (const Matrix* matrix : {&a, &b})
    for (const double entry : matrix->entries())
      if (!std::isfinite(entry)) throw NotFinite();
  auto pairs = eigenpairs(a, b);
  const bool failed_anywhere = mpi::max(comm, pairs ? 0 : 1) > 0;
  if (failed_anywhere || !pairs)
    throw SolverError("LOBPCG: M is not positive definite. Check the sign of its coefficient.");
  agree_on(pairs->values.data(), pairs->values.size(), comm);
  agree_on(pairs->vectors.data(), pairs->vectors.entries().size(), comm);
  return *std::move(pairs);
}

/// Writes an orthonormal basis of the directions in which `x` has a squared length above
/// `threshold` to the first columns of `dst`, and returns those.
Block principal_directions(const Block& dst, const Block& x, double threshold) {
  const int n = x.n_columns();
  Matrix identity(n, n);
  for (int i = 0; i < n; ++i) identity(i, i) = 1;
  const auto [squares, directions] = agreed_eigenpairs(x.gram(x), identity, x.communicator());
  const int n_dropped =
      std::upper_bound(squares.begin(), squares.end(), threshold) - squares.begin();
  Matrix kept = select_columns(directions, consecutive(n_dropped, n));
  for (int j = 0; j < kept.n_columns(); ++j)
    for (int i = 0; i < n; ++i) kept(i, j) /= std::sqrt(squares[n_dropped + j]);
  Block result = dst.columns(0, kept.n_columns());
  result.assign_product(x, kept);
  return result;
}

}  // namespace

SearchSpace::SearchSpace(BlockOperators& operators, OperatorRef<double> K, OperatorRef<double> M,
                         int width, bool skip_identity_rows)
    : operators_(operators),
      K_(K),
      M_(M),
      width_(width),
      basis_(operators.create_block(3 * width)),
      K_basis_(operators.create_block(3 * width)),
      M_basis_(operators.create_block(3 * width)),
      spare_(operators.create_block(3 * width)),
      is_free_(operators.create_block(1)),
      row_norms_(operators.create_block(2)) {
  fill_with_noise(ritz_vectors(), operators.first_row());
  apply_operators(0, width);
  inspect_rows(ritz_vectors(), K_basis_, M_basis_, skip_identity_rows, column(is_free_, 0),
               column(row_norms_, 0));
  n_free_rows_ = std::llround(is_free_.gram(is_free_)(0, 0));
  width_ = static_cast<int>(std::min<GlobalIndex>(width, n_free_rows_));
}

// Plain noise has a huge energy where K is stiff, and the rounding errors of that would swamp the
// lowest Ritz values.
void SearchSpace::start(OperatorRef<double> preconditioner) {
  Block loads = M_basis_.columns(0, width_);
  weigh_rows(loads, is_free_, loads);
  normalize(loads);
  operators_.apply(loads, {{preconditioner, ritz_vectors()}});
  if (orthonormalize(0, width_) < width_) {
    fill_with_noise(ritz_vectors(), operators_.first_row());
    orthonormalize(0, width_);
  }
  apply_operators(0, width_);
  rayleigh_ritz(width_, {});
}

void SearchSpace::widen() {
  width_ += n_steps_;
  for (Block* block : {&basis_, &K_basis_, &M_basis_}) {
    Block wider = operators_.create_block(3 * width_);
    wider.columns(0, width_).copy_from(block->columns(0, width_));
    *block = std::move(wider);
  }
  spare_ = operators_.create_block(3 * width_);
  rayleigh_ritz(width_, {});
}

std::vector<SearchSpace::Norms> SearchSpace::measure() {
  for (int j = 0; j < width_; ++j)
    subtract_multiple(column(spare_, j), column(K_basis_, j), ritz_values_[j], column(M_basis_, j),
                      spare_.n_local_rows());
  weigh_rows(spare_.columns(width_, width_), row_norms_, ritz_vectors());
  const std::vector<double> residuals_and_terms = finite_norms(spare_.columns(0, 2 * width_));
  const std::vector<double> masses = finite_norms(M_basis_.columns(0, width_));
  std::vector<Norms> norms(width_);
  for (int j = 0; j < width_; ++j)
    norms[j] = {residuals_and_terms[j], masses[j], residuals_and_terms[width_ + j]};
  return norms;
}

std::vector<SearchSpace::Norms> SearchSpace::measure_scaled() {
  for (int j = 0; j < width_; ++j) {
    divide_by_rows(column(spare_, width_ + j), column(spare_, j), row_norms_, ritz_values_[j]);
    divide_by_rows(column(spare_, 2 * width_ + j), column(M_basis_, j), row_norms_,
                   ritz_values_[j]);
  }
  const std::vector<double> residuals_and_masses = finite_norms(spare_.columns(width_, 2 * width_));
  const std::vector<double> terms = finite_norms(ritz_vectors());
  std::vector<Norms> norms(width_);
  for (int j = 0; j < width_; ++j)
    norms[j] = {residuals_and_masses[j], residuals_and_masses[width_ + j], terms[j]};
  return norms;
}

// K (c x) / c and K x differ by rounding alone, and so do x . K x and the Ritz value.
std::vector<double> SearchSpace::rounding_errors(int count) {
  const double c = 0.7;
  const Block x = basis_.columns(0, count);
  Block scaled = spare_.columns(0, count);
  scaled.copy_from(x);
  scaled.scale(std::vector<double>(count, c));
  operators_.apply(scaled, {{K_, spare_.columns(count, count)}});
  const Matrix first = x.gram(K_basis_.columns(0, count));
  const Matrix second = x.gram(spare_.columns(count, count));
  std::vector<double> errors(count);
  for (int j = 0; j < count; ++j)
    errors[j] = std::hypot(first(j, j) - ritz_values_[j], second(j, j) / c - ritz_values_[j]);
  return errors;
}

bool SearchSpace::improve(const std::vector<int>& active, OperatorRef<double> preconditioner) {
  const int n_active = static_cast<int>(active.size());
  for (int k = 0; k < n_active; ++k)
    if (active[k] != k) spare_.columns(k, 1).copy_from(spare_.columns(active[k], 1));
  Block residuals = spare_.columns(0, n_active);
  normalize(residuals);  // The preconditioner may work in single precision.

  const int n_known = width_ + n_steps_;
  operators_.apply(residuals, {{preconditioner, basis_.columns(n_known, n_active)}});
  const int n_new = orthonormalize(n_known, n_active);
  if (n_new == 0) return false;
  apply_operators(n_known, n_new);
  rayleigh_ritz(n_known + n_new, active);
  return true;
}

void SearchSpace::refresh() {
  apply_operators(0, width_);
  apply_operators(width_, n_steps_);
}

void SearchSpace::apply_operators(int first, int count) {
  operators_.apply(basis_.columns(first, count),
                   {{K_, K_basis_.columns(first, count)}, {M_, M_basis_.columns(first, count)}});
}

/// Makes some columns zero on constrained rows, M-orthogonal to those before them, and orthonormal
/// among themselves. Returns how many are left.
int SearchSpace::orthonormalize(int first, int count) {
  const LogEvent event("orthonormalize");
  const auto project = [&](Block& w) {
    w.add_product(-1, basis_.columns(0, first), M_basis_.columns(0, first).gram(w));
  };
  Block w = basis_.columns(first, count);
  weigh_rows(w, is_free_, w);
  project(w);
  normalize(w);
  // The first pass keeps all that a Gram matrix can resolve, and magnifies rounding errors. The
  // second removes those, and drops a direction that turns out to be nothing else.
  Block rough = principal_directions(spare_, w, 1e-14 * count);
  project(rough);
  return principal_directions(w, rough, 1e-6).n_columns();
}

/// Replaces X by the lowest Ritz vectors of the first `size` columns, and P by what the `active`
/// ones among the old X add to their span.
void SearchSpace::rayleigh_ritz(int size, const std::vector<int>& active) {
  const LogEvent event("Rayleigh-Ritz");
  const Block basis = basis_.columns(0, size);
  const Matrix mass = basis.gram(M_basis_.columns(0, size));
  const auto [values, vectors] =
      agreed_eigenpairs(basis.gram(K_basis_.columns(0, size)), mass, basis.communicator());
  ritz_values_.assign(values.begin(), values.begin() + width_);

  const Matrix higher = select_columns(vectors, consecutive(width_, size));
  const Matrix old_in_higher = product(Operand::adjoint, higher, select_columns(mass, active));
  const Matrix steps = product(Operand::plain, higher, orthonormal_basis(old_in_higher));
  n_steps_ = steps.n_columns();

  Matrix update = select_columns(vectors, consecutive(0, width_ + n_steps_));
  std::copy(steps.entries().begin(), steps.entries().end(), update.data() + size * width_);
  agree_on(update.data(), update.entries().size(), basis.communicator());
  for (Block* block : {&basis_, &K_basis_, &M_basis_}) {
    spare_.columns(0, update.n_columns()).assign_product(block->columns(0, size), update);
    std::swap(*block, spare_);
  }
}

}  // namespace sumac::detail
