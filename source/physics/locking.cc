#include "sumac/physics/locking.h"

#include <fmt/format.h>

#include "../mesh/bounds.h"
#include "sumac/linalg/detail/entrywise.h"
#include "sumac/operators/hooke.h"

namespace sumac::detail {
namespace {

struct Energy {
  enum Sum { whole, shear, pressure, jumps, strain_squared, displacement_squared, n_sums };
};

using EnergySums = Sums<Energy::n_sums>;
using StrainPacks = Matrix<Simd<double>, 3>;

SUMAC_FUNCTION StrainPacks strain_at(const FieldPoint& at) {
  StrainPacks gradient{};
  for (int c = 0; c < at.cells.field.dim; ++c) gradient[c] = at.gradient(c);
  return symmetrize(gradient);
}

/// The stress over the root of 2 mu, whose square is a density of energy.
SUMAC_FUNCTION StrainPacks scaled_stress(const LamePacks& lame, const StrainPacks& strain) {
  return hooke(lame[0], lame[1], strain) / sqrt(2 * lame[1]);
}

/// Holds Lame's constants for one chunk of cells at a time.
class LameBuffer {
 public:
  explicit LameBuffer(const WriteLame& write) : write_(write) {}

  /// Computes the constants at each point of a simplex, and at the first point of a hypercube.
  const LamePacks* operator()(const SampledChunk& cells) {
    const int n_points = cells.field.basis.is_simplex() ? cells.field.basis.n_points : 1;
    const std::size_t size = cells.chunk.n_batches() * n_points;
    if (packs_.size() < size) packs_ = allocate<LamePacks>("lame_constants", size);
    write_(cells, n_points, packs_.data());
    return packs_.data();
  }

 private:
  const WriteLame& write_;
  DeviceArray<LamePacks> packs_;
};

struct ScaledStressRow {
  const LamePacks* lame;
  int row;

  SUMAC_FUNCTION Tensor<Simd<double>, 3> operator()(const FieldPoint& at) const {
    return scaled_stress(lame[at.batch * at.cells.field.basis.n_points + at.k], strain_at(at))[row];
  }
};

/// Adds the integrals over each batch of cells to sums of its own.
struct AddEnergy : SampledChunk {
  using Pack = Simd<double>;

  /// Null above degree 1, where only the strain and the displacement are measured.
  const LamePacks* lame;
  /// The quadrature weight, which is the same at all points of the rule.
  double weight;
  double diameter;
  EnergySums* totals;
  /// On simplices, the nodal averages of each `ScaledStressRow`.
  GridPolynomial averages[3] = {};

  SUMAC_FUNCTION void operator()(std::size_t batch) const {
    Pack sums[Energy::n_sums] = {};
    if (field.basis.is_simplex())
      add_simplices(batch, sums);
    else
      add_hypercubes(batch, sums);
    for (int lane = 0; lane < Pack::width && chunk.has_cell(batch, lane); ++lane)
      for (int i = 0; i < Energy::n_sums; ++i) totals[batch][i] += sums[i][lane];
  }

  SUMAC_FUNCTION void add_squares(const FieldPoint& at, const StrainPacks& strain, const Pack& JxW,
                                  Pack* sums) const {
    for (int c = 0; c < field.dim; ++c)
      sums[Energy::displacement_squared] += JxW * at.value(c) * at.value(c);
    sums[Energy::strain_squared] += JxW * dot(strain, strain);
  }

  // A linear simplex has a constant strain, so it can only bend by jumps to its neighbors. The
  // difference between the stress and its nodal average estimates the energy in those jumps
  // (Zienkiewicz and Zhu, Int. J. Numer. Methods Eng. 24, 1987).
  SUMAC_FUNCTION void add_simplices(std::size_t batch, Pack* sums) const {
    for (int k = 0; k < field.basis.n_points; ++k) {
      const FieldPoint at(*this, batch, 0, k);
      const Pack JxW = weight * at.jacobian.determinant;
      const StrainPacks strain = strain_at(at);
      add_squares(at, strain, JxW, sums);
      if (!lame) continue;
      StrainPacks stress = scaled_stress(lame[batch * field.basis.n_points + k], strain);
      for (int row = 0; row < field.dim; ++row) {
        sums[Energy::whole] += JxW * dot(stress[row], stress[row]);
        for (int c = 0; c < field.dim; ++c) stress[row][c] -= averages[row].value(batch, c, 0, k);
        sums[Energy::jumps] += JxW * dot(stress[row], stress[row]);
      }
    }
  }

  // A linear hypercube lacks the displacements that are quadratic along one of its axes. With n the
  // normal that belongs to this axis, they would relieve the traction t = s n of the stress s that
  // varies linearly along it. The cell resists that with mu across n, and with lambda + 2 mu along
  // n. So it holds the needless energy |t across n|^2 / mu + |t along n|^2 / (lambda + 2 mu).
  SUMAC_FUNCTION void add_hypercubes(std::size_t batch, Pack* sums) const {
    const int dim = field.dim;
    const Pack lambda = lame ? lame[batch][0] : Pack(0);
    const Pack mu = lame ? lame[batch][1] : Pack(0);
    Pack volume = 0;
    // For each axis, the part of the strain that is odd along it, and the normal.
    StrainPacks odd_parts[3] = {};
    Tensor<Pack, 3> normals[3] = {};
    for (int point = 0; point < 2 * field.n_lines; ++point) {
      const FieldPoint at(*this, batch, point % field.n_lines, point / field.n_lines);
      const Pack JxW = weight * at.jacobian.determinant;
      const StrainPacks strain = strain_at(at);
      add_squares(at, strain, JxW, sums);
      if (!lame) continue;
      volume += JxW;
      sums[Energy::whole] += JxW * dot(hooke(lambda, mu, strain), strain);
      for (int axis = 0; axis < dim; ++axis) {
        odd_parts[axis] += ((point >> axis) % 2 == 0 ? -weight : weight) * strain;
        Tensor<Pack, 3> direction{};
        direction[axis == dim - 1 ? 2 : axis] = 1;
        normals[axis] += at.jacobian.gradient(direction);
      }
    }

    for (int axis = 0; lame && axis < dim; ++axis) {
      const Pack inverse_width = weight * norm(normals[axis]);
      const Tensor<Pack, 3> n = normals[axis] * (weight / inverse_width);
      const Tensor<Pack, 3> stretch = odd_parts[axis] * n;
      const Tensor<Pack, 3> across = stretch - dot(stretch, n) * n;
      const Pack along = dot(n, hooke(lambda, mu, odd_parts[axis]) * n);
      // Fully locked cells store no energy in their pressure, however large it is.
      // They lock fully once lambda / mu exceeds the square of the number of cells across the mesh.
      const Pack n_across = diameter * inverse_width;
      const Pack modulus = 2 * mu + min(lambda, mu * n_across * n_across);
      sums[Energy::shear] += volume * 4 * mu * dot(across, across);
      sums[Energy::pressure] += volume * along * (along / modulus);
    }
  }
};

struct StoredEnergy {
  const EnergySums* sums;

  SUMAC_FUNCTION EnergySums operator()(std::size_t i) const { return sums[i]; }
};

}  // namespace

Locking estimate_locking(const SpaceArrays& space, const Vector<double>& u,
                         const WriteLame& write_lame) {
  const MeshArrays& mesh = *space.mesh;
  if (space.n_components != mesh.dim)
    throw UsageError(fmt::format("A displacement has {} components here, but the space has {}.",
                                 mesh.dim, space.n_components));
  if (space.is_discontinuous())
    throw UsageError(
        "estimate_locking needs a continuous space. On a discontinuous one, the stiffness depends "
        "on the terms on the faces, which it does not know.");
  MPI_Comm comm = space.index_map->communicator();
  const double diameter = Bounds(mesh, comm).diameter();
  const bool is_linear = space.degree == 1;
  LameBuffer lame(write_lame);
  std::vector<Vector<double>> stress_rows;
  for (int row = 0; row < mesh.dim && is_linear && mesh.cell().is_simplex(); ++row)
    stress_rows.push_back(nodal_average(space, u, space, [&](const NodalSums& sums) {
      add_to_nodes(sums, ScaledStressRow{lame(sums), row});
    }));

  EnergySums total{};
  mpi::fail_together(comm, [&] {
    if (mesh.n_cells == 0) return;
    const auto rule = CellRule::for_degree(mesh.family, 1);
    const double weight = rule.in_dimension(mesh.dim).weights[0];
    const auto grid = SampleGrid::of_rule(rule, mesh.dim);
    ChunkSampler sample(space, u, grid);
    std::vector<GridSampler> averages;
    averages.reserve(stress_rows.size());
    for (const Vector<double>& row : stress_rows)
      averages.emplace_back(space, row.storage().data(), grid, GridSampler::only_values);
    const DeviceArray<EnergySums> sums("energy_sums", sample.chunks()[0].n_batches());
    for (const CellChunk& chunk : sample.chunks()) {
      const SampledChunk cells = sample(chunk);
      AddEnergy add{cells, is_linear ? lame(cells) : nullptr, weight, diameter, sums.data()};
      for (std::size_t row = 0; row < averages.size(); ++row)
        add.averages[row] = averages[row](chunk);
      Kokkos::parallel_for("strain_energy", range(chunk.n_batches()), add);
    }
    sum_on_rank<Energy::n_sums>("sum_energy", sums.size(), StoredEnergy{sums.data()},
                                HostSpan<double>(total.entries, Energy::n_sums));
    ExecutionSpace().fence();
  });
  mpi::sum(comm, total.entries, Energy::n_sums);

  const auto ratio = [&](Energy::Sum a, Energy::Sum b) {
    return total[b] == 0 ? 0 : total[a] / total[b];
  };
  return {ratio(Energy::shear, Energy::whole), ratio(Energy::pressure, Energy::whole),
          ratio(Energy::jumps, Energy::whole),
          diameter * std::sqrt(ratio(Energy::strain_squared, Energy::displacement_squared))};
}

}  // namespace sumac::detail
