#include "dealii/measure.h"

#include <deal.II/base/function.h>
#include <deal.II/base/quadrature_lib.h>
#include <deal.II/distributed/tria.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_dgq.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/fe_system.h>
#include <deal.II/fe/fe_values.h>
#include <deal.II/fe/mapping_q_cache.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/numerics/vector_tools_interpolate.h>

// deal.II instantiates these templates only for the SIMD width that it was built with.
#include <deal.II/matrix_free/evaluation_template_face_factory.templates.h>
// In deal.II 9.4, that header and the next have the same include guard.
#undef dealii_matrix_free_evaluation_template_factory_templates_h
#include <deal.II/matrix_free/evaluation_template_factory.templates.h>
#include <deal.II/matrix_free/mapping_info.templates.h>
#include <deal.II/matrix_free/matrix_free.templates.h>
#include <deal.II/matrix_free/shape_info.templates.h>

#include "bench/box.h"
#include "dealii/operators.h"
#include "mesh/dealii_versions.h"

namespace sumac::bench {

namespace {

using Triangulation = dealii::parallel::distributed::Triangulation<3>;

Point plain(const dealii::Point<3>& x) { return {x[0], x[1], x[2]}; }

void make_box(const Box& box, Triangulation& triangulation) {
  dealii::GridGenerator::subdivided_hyper_rectangle(
      triangulation, std::vector<unsigned int>(box.repetitions.begin(), box.repetitions.end()),
      dealii::Point<3>(0, 0, 0), dealii::Point<3>(1, 1, 1));
  triangulation.refine_global(box.refinements);
}

std::unique_ptr<dealii::MappingQ<3>> make_mapping(const Case& benchmark,
                                                  const Triangulation& triangulation) {
  auto straight = std::make_unique<dealii::MappingQ<3>>(1);
  if (benchmark.geometry == "cartesian") return straight;
  auto bent = std::make_unique<dealii::MappingQCache<3>>(
      benchmark.geometry == "curved" ? curved_degree(benchmark.degree) : 1);
  const auto move = [](const Triangulation::cell_iterator&, const dealii::Point<3>& x) {
    const Point moved = deform(plain(x));
    return dealii::Point<3>(moved[0], moved[1], moved[2]);
  };
  bent->initialize(*straight, triangulation, move, /*relative=*/false);
  return bent;
}

/// Numbers the DoFs in the order in which the cell loop reaches them, and sets up `matrix_free`.
/// Discontinuous DoFs are then interleaved, so that a batch of cells works in place on the vectors.
void set_up(const Case& benchmark, const dealii::Mapping<3>& mapping, dealii::DoFHandler<3>& dofs,
            MatrixFree& matrix_free) {
  if (benchmark.is_discontinuous())
    dofs.distribute_dofs(dealii::FE_DGQHermite<3>(benchmark.degree));
  else
    dofs.distribute_dofs(dealii::FE_Q<3>(benchmark.degree));
  dealii::AffineConstraints<double> constraints;
  constraints.close();
  dealii::Quadrature<1> quadrature = dealii::QGauss<1>(benchmark.degree + 2);
  if (benchmark.problem == "bp5") quadrature = dealii::QGaussLobatto<1>(benchmark.degree + 1);
  if (benchmark.problem == "sip") quadrature = dealii::QGauss<1>(benchmark.degree + 1);

  MatrixFree::AdditionalData options;
  options.tasks_parallel_scheme = MatrixFree::AdditionalData::none;
  options.mapping_update_flags = dealii::update_JxW_values;
  if (benchmark.problem != "bp1") options.mapping_update_flags |= dealii::update_gradients;
  if (benchmark.is_discontinuous()) {
    options.mapping_update_flags_inner_faces =
        options.mapping_update_flags | dealii::update_normal_vectors;
    options.mapping_update_flags_boundary_faces = options.mapping_update_flags_inner_faces;
  }
  // Only the set-up of the faces' ghost exchange reads the plain indices.
  options.store_plain_indices = benchmark.is_discontinuous();
  options.initialize_mapping = false;
  matrix_free.reinit(mapping, dofs, constraints, quadrature, options);

  std::vector<dealii::types::global_dof_index> numbers;
  matrix_free.renumber_dofs(numbers);
  dofs.renumber_dofs(numbers);
  options.initialize_mapping = true;
  matrix_free.reinit(mapping, dofs, constraints, quadrature, options);
}

double slowest(double seconds) { return dealii::Utilities::MPI::max(seconds, MPI_COMM_WORLD); }

/// Does the work of `set_up` for Stokes, with a Dirichlet velocity on the whole boundary.
void set_up_stokes(const dealii::Mapping<3>& mapping, dealii::DoFHandler<3>& velocity,
                   dealii::DoFHandler<3>& pressure, MatrixFree& matrix_free) {
  velocity.distribute_dofs(dealii::FESystem<3>(dealii::FE_Q<3>(2), 3));
  pressure.distribute_dofs(dealii::FE_Q<3>(1));
  MatrixFree::AdditionalData options;
  options.tasks_parallel_scheme = MatrixFree::AdditionalData::none;
  options.mapping_update_flags = dealii::update_JxW_values | dealii::update_gradients;
  options.store_plain_indices = false;

  const auto reinit = [&](bool with_mapping) {
    dealii::AffineConstraints<double> walls;
    sumac::detail::reserve_rows(walls, velocity.locally_owned_dofs(),
                                dealii::DoFTools::extract_locally_relevant_dofs(velocity));
    dealii::AffineConstraints<double> none;
    dealii::DoFTools::make_zero_boundary_constraints(velocity, walls);
    walls.close();
    none.close();
    options.initialize_mapping = with_mapping;
    matrix_free.reinit(mapping, std::vector<const dealii::DoFHandler<3>*>{&velocity, &pressure},
                       std::vector<const dealii::AffineConstraints<double>*>{&walls, &none},
                       dealii::Quadrature<1>(dealii::QGauss<1>(3)), options);
  };
  reinit(false);
  std::vector<dealii::types::global_dof_index> numbers[2];
  for (unsigned int field = 0; field < 2; ++field) matrix_free.renumber_dofs(numbers[field], field);
  velocity.renumber_dofs(numbers[0]);
  pressure.renumber_dofs(numbers[1]);
  reinit(true);
}

struct VelocityField : dealii::Function<3> {
  VelocityField() : dealii::Function<3>(3) {}

  double value(const dealii::Point<3>& x, unsigned int component) const override {
    return velocity_field(plain(x), static_cast<int>(component));
  }
};

double scalar_field(const dealii::Point<3>& x) { return field(plain(x)); }

Measurement measure_stokes(const Case& benchmark) {
  Triangulation triangulation(MPI_COMM_WORLD);
  make_box(stokes_box_for(benchmark.dofs), triangulation);
  const dealii::MappingQ<3> mapping(1);

  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  dealii::DoFHandler<3> velocity(triangulation);
  dealii::DoFHandler<3> pressure(triangulation);
  MatrixFree matrix_free;
  set_up_stokes(mapping, velocity, pressure, matrix_free);
  BlockVector src(2), dst(2);
  for (BlockVector* vector : {&src, &dst}) {
    for (unsigned int field = 0; field < 2; ++field)
      matrix_free.initialize_dof_vector(vector->block(field), field);
    vector->collect_sizes();
  }
  const double setup_seconds = slowest(MPI_Wtime() - start);

  dealii::VectorTools::interpolate(mapping, velocity, VelocityField(), src.block(0));
  dealii::VectorTools::interpolate(
      mapping, pressure, dealii::ScalarFunctionFromFunctionObject<3>(scalar_field), src.block(1));
  const std::function<decltype(apply_stokes)> cells = apply_stokes;
  const auto apply = [&] { matrix_free.cell_loop(cells, dst, src, /*zero_dst_vector=*/true); };
  const double apply_seconds = median_seconds(
      apply, [] {}, slowest);
  return {src.size(), apply_seconds, setup_seconds, src * dst,
          dealii::VectorizedArray<double>::size()};
}

/// Replaces a cell's values at the Gauss-Lobatto nodes by their polynomial's coefficients.
/// `from_nodes` does that in 1D.
void change_basis(const dealii::FullMatrix<double>& from_nodes, std::vector<double>& values) {
  const std::size_t n = from_nodes.m();
  for (const std::size_t stride : {std::size_t{1}, n, n * n}) {
    const std::vector<double> old = values;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::size_t row = i / stride % n;
      values[i] = 0;
      for (std::size_t j = 0; j < n; ++j)
        values[i] += from_nodes(row, j) * old[i - row * stride + j * stride];
    }
  }
}

/// Sets `u` to the checksum's field. The Hermite basis has no nodes to interpolate at.
void set_jumping_field(const dealii::Mapping<3>& mapping, const dealii::DoFHandler<3>& dofs,
                       Vector& u) {
  const unsigned int degree = dofs.get_fe().degree;
  const dealii::QGaussLobatto<1> nodes(degree + 1);
  const dealii::FE_DGQHermite<1> line(degree);
  dealii::FullMatrix<double> from_nodes(degree + 1);
  for (unsigned int i = 0; i <= degree; ++i)
    for (unsigned int j = 0; j <= degree; ++j)
      from_nodes(i, j) = line.shape_value(j, nodes.point(i));
  from_nodes.gauss_jordan();

  dealii::FEValues<3> at_nodes(mapping, dofs.get_fe(), dealii::QGaussLobatto<3>(degree + 1),
                               dealii::update_quadrature_points);
  std::vector<double> values(at_nodes.n_quadrature_points);
  std::vector<dealii::types::global_dof_index> indices(values.size());
  for (const auto& cell : dofs.active_cell_iterators()) {
    if (!cell->is_locally_owned()) continue;
    at_nodes.reinit(cell);
    const double factor =
        cell_factor(plain(mapping.transform_unit_to_real_cell(cell, {0.5, 0.5, 0.5})));
    for (unsigned int i = 0; i < values.size(); ++i)
      values[i] = factor * scalar_field(at_nodes.quadrature_point(i));
    change_basis(from_nodes, values);
    cell->get_dof_indices(indices);
    for (unsigned int i = 0; i < values.size(); ++i) u(indices[i]) = values[i];
  }
}

/// Returns a function that computes dst = A src.
std::function<void()> loop_for(const Case& benchmark, const MatrixFree& matrix_free, Vector& dst,
                               const Vector& src) {
  using Part = std::function<std::remove_pointer_t<CellOperator>>;
  if (benchmark.problem == "sip") {
    const CellsAndFaces parts = sip(benchmark.degree);
    return [&, cells = Part(parts.cells), faces = Part(parts.interior_faces),
            walls = Part(parts.walls)] {
      // Ranks then exchange only the two layers of DoFs that a face needs.
      constexpr auto access = MatrixFree::DataAccessOnFaces::gradients;
      matrix_free.loop(cells, faces, walls, dst, src, /*zero_dst_vector=*/true, access, access);
    };
  }
  const auto select = benchmark.problem == "bp1" ? bp1 : benchmark.problem == "bp3" ? bp3 : bp5;
  return [&, cells = Part(select(benchmark.degree))] {
    matrix_free.cell_loop(cells, dst, src, /*zero_dst_vector=*/true);
  };
}

}  // namespace

std::shared_ptr<void> initialize_dealii(char** argv) {
  // PETSc would complain of our options, so it gets only the program's name.
  static int argc = 1;
  static char** arguments = argv;
  return std::make_shared<dealii::Utilities::MPI::MPI_InitFinalize>(argc, arguments, 1);
}

Measurement measure(const Case& benchmark) {
  if (benchmark.problem == "stokes") return measure_stokes(benchmark);
  Triangulation triangulation(MPI_COMM_WORLD);
  make_box(box_for(benchmark.degree, benchmark.dofs, benchmark.is_discontinuous()), triangulation);
  const auto mapping = make_mapping(benchmark, triangulation);

  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  dealii::DoFHandler<3> dofs(triangulation);
  MatrixFree matrix_free;
  set_up(benchmark, *mapping, dofs, matrix_free);
  Vector src, dst;
  matrix_free.initialize_dof_vector(src);
  matrix_free.initialize_dof_vector(dst);
  const double setup_seconds = slowest(MPI_Wtime() - start);

  if (benchmark.is_discontinuous())
    set_jumping_field(*mapping, dofs, src);
  else
    dealii::VectorTools::interpolate(
        *mapping, dofs, dealii::ScalarFunctionFromFunctionObject<3>(scalar_field), src);

  const double apply_seconds = median_seconds(
      loop_for(benchmark, matrix_free, dst, src), [] {}, slowest);
  return {dofs.n_dofs(), apply_seconds, setup_seconds, src * dst,
          dealii::VectorizedArray<double>::size()};
}

}  // namespace sumac::bench
