#include "sumac/matrix_free/data_host.h"

#include <set>

#include "support/operator_checks.h"

namespace sumac::testing {
namespace {

using ::testing::HasSubstr;

template <class Element>
void expect_mirrors_equal_fe_values(const std::string& mesh_name, bool classify_cells = true) {
  constexpr int dim = Element::dim;
  constexpr int n_points = Element::n_points;
  SCOPED_TRACE(mesh_name);
  MatrixFreeOptions options;
  options.classify_cells = classify_cells;
  const MatrixFree<Element> matrix_free(ladder_space<Element>(mesh_name), options);
  const IndexMap& map = *matrix_free.space().index_map();
  const CellValues expected = reference_for(matrix_free).cell_values();
  const double error = tolerance<typename Element::Number>(mesh_name);

  std::set<std::size_t> cells_seen;
  for (std::size_t color = 0; color < matrix_free.n_colors(); ++color) {
    const auto host = copy_mf_data_to_host(matrix_free.get_data(color));
    for (std::size_t row = 0; row < host.n_cells; ++row) {
      const std::size_t cell = host.mesh_cell(row);
      ASSERT_TRUE(cells_seen.insert(cell).second);
      Point<dim> far_corner;
      std::copy_n(&expected.q_points[((cell + 1) * n_points - 1) * dim], dim, far_corner.entries);
      for (int q = 0; q < n_points; ++q) {
        const std::size_t at = cell * n_points + q;
        const double* inverse = &expected.inv_jacobians[at * dim * dim];
        double size = 0;
        for (int i = 0; i < dim * dim; ++i) size += std::abs(inverse[i]);
        ASSERT_NEAR(host.JxW(row, q), expected.JxW[at], error * expected.JxW[at]);
        for (int d = 0; d < dim; ++d) {
          ASSERT_NEAR(host.q_points(row, q)[d], expected.q_points[at * dim + d],
                      error * (norm(far_corner) + 1 / size));
          for (int e = 0; e < dim; ++e)
            ASSERT_NEAR(host.inv_jacobian(row, q, d, e), inverse[d * dim + e], error * size);
        }
      }
      for (int c = 0; c < Element::n_components; ++c)
        for (int i = 0; i < Element::n_nodes; ++i)
          ASSERT_EQ(map.to_global(host.local_to_global(row, c * Element::n_nodes + i)),
                    expected.dofs[(cell * Element::n_nodes + i) * Element::n_components + c]);
    }
  }
  EXPECT_EQ(cells_seen.size(), matrix_free.space().mesh().n_local_cells());
}

using Plane = Element<2, 2, 2, 4>;
using Solid = Element<3, 2>;

TEST(DataHost, EqualsFEValuesIn2D) {
  for (const auto& mesh : ladder_names(2)) expect_mirrors_equal_fe_values<Plane>(mesh);
}

TEST(DataHost, EqualsFEValuesIn3D) {
  for (const auto& mesh : ladder_names(3)) expect_mirrors_equal_fe_values<Solid>(mesh);
}

TEST(DataHost, ReadsTheSameWithoutCellClasses) {
  expect_mirrors_equal_fe_values<Solid>("mixed", false);
}

TEST(DataHost, ReadsTheSameInSinglePrecision) {
  expect_mirrors_equal_fe_values<Element<3, 2, 1, 3, float, Quadrature::gauss_lobatto>>("mixed");
}

TEST(DataHost, CurvedCellsStoreAValueForEachCellAndPoint) {
  constexpr int width = Simd<double>::width;
  const MatrixFree<Solid> matrix_free(ladder_space<Solid>("curved"));
  for (std::size_t color = 0; color < matrix_free.n_colors(); ++color) {
    const auto data = matrix_free.get_data(color);
    ASSERT_EQ(data.cell_class, CellClass::curved);
    for (const auto& view :
         {data.q_points, detail::PackView<double>(data.inv_jacobian), data.JxW}) {
      EXPECT_GE(view.extent(0) * width, data.n_cells);
      EXPECT_EQ(view.extent(1), Solid::n_points);
    }

    // A change of one number on the device shows at just that place of the mirror.
    const auto before = copy_mf_data_to_host(data);
    const std::size_t last = data.n_cells - 1;
    const auto packs = detail::flatten(data.JxW);
    const auto changed = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), packs);
    changed(detail::pack_offset(Solid::n_points, 1, last / width, 5, 0)).set(last % width, -7);
    Kokkos::deep_copy(packs, changed);
    const auto after = copy_mf_data_to_host(data);
    for (std::size_t cell = 0; cell < data.n_cells; ++cell)
      for (int q = 0; q < Solid::n_points; ++q)
        EXPECT_EQ(after.JxW(cell, q), cell == last && q == 5 ? -7 : before.JxW(cell, q));
  }
}

template <class Element>
unsigned all_constraint_bits(const FunctionSpace<Element::dim>& space) {
  const MatrixFree<Element> matrix_free(space);
  unsigned bits = 0;
  for (std::size_t color = 0; color < matrix_free.n_colors(); ++color) {
    const auto host = copy_mf_data_to_host(matrix_free.get_data(color));
    for (std::size_t cell = 0; cell < host.n_cells; ++cell) bits |= host.constraint_mask(cell);
  }
  MPI_Allreduce(MPI_IN_PLACE, &bits, 1, MPI_UNSIGNED, MPI_BOR, space.communicator());
  return bits;
}

TEST(DataHost, MaskHasABitForEachKindOfConstraint) {
  const auto bits = [](const char* mesh, const Dirichlet& fixed = {}) {
    return all_constraint_bits<Solid>({ladder_mesh<3>(mesh), 2, fixed});
  };
  EXPECT_EQ(bits("cube"), 0);
  EXPECT_EQ(bits("cube", dirichlet({"xmin"})), has_dirichlet_constraints);
  EXPECT_EQ(bits("hanging"), has_hanging_constraints);
  EXPECT_EQ(bits("periodic"), has_other_constraints);
}

TEST(DataHost, MaskMarksOnlyTheCellsAtADirichletFace) {
  const MatrixFree<Solid> matrix_free(
      {Mesh<3>::box({0, 0, 0}, {3, 1, 1}, {3, 1, 1}), 2, dirichlet({"xmin"})});
  for (std::size_t color = 0; color < matrix_free.n_colors(); ++color) {
    const auto host = copy_mf_data_to_host(matrix_free.get_data(color));
    for (std::size_t cell = 0; cell < host.n_cells; ++cell)
      EXPECT_EQ(host.constraint_mask(cell) != 0, host.q_points(cell, 0)[0] < 1);
  }
}

struct WritePoints {
  Data<Plane> data;
  detail::DeviceArray<Point<2>> points;

  SUMAC_FUNCTION void operator()(std::size_t cell) const {
    for (int q = 0; q < Plane::n_points; ++q)
      points(local_q_point_id(data, cell, q)) = get_quadrature_point(data, cell, q);
  }
};

TEST(DataHost, PointIdsAndPointsAgreeWithTheDevice) {
  const MatrixFree<Plane> matrix_free(ladder_space<Plane>("mixed"));
  constexpr int padding_length = 18;  // The DoFs outnumber the 16 points.
  const detail::DeviceArray<Point<2>> points(
      "points", matrix_free.space().mesh().n_local_cells() * padding_length);
  for (std::size_t color = 0; color < matrix_free.n_colors(); ++color) {
    const auto data = matrix_free.get_data(color);
    Kokkos::parallel_for("write_points", detail::range(data.n_cells), WritePoints{data, points});
  }

  const auto written = detail::download(points);
  for (std::size_t color = 0; color < matrix_free.n_colors(); ++color) {
    const auto host = copy_mf_data_to_host(matrix_free.get_data(color));
    EXPECT_EQ(host.padding_length, padding_length);
    EXPECT_EQ(host.JxW.stride(0), padding_length);
    EXPECT_EQ(host.local_to_global.stride(0), padding_length);
    for (std::size_t cell = 0; cell < host.n_cells; ++cell)
      for (int q = 0; q < host.n_q_points; ++q)
        EXPECT_LT(norm(written.at(local_q_point_id(host, cell, q)) -
                       get_quadrature_point_host(host, cell, q)),
                  1e-15);
  }
}

TEST(DataHost, AnArrayThatWasNotComputedNamesItsFlag) {
  for (const char* mesh : {"cube", "curved"}) {
    const MatrixFree<Solid> matrix_free(ladder_space<Solid>(mesh), {update_JxW_values});
    if (matrix_free.n_colors() == 0) continue;
    const auto data = matrix_free.get_data(0);
    const auto host = copy_mf_data_to_host(data);
    EXPECT_GT(host.JxW(0, 0), 0);
    EXPECT_THAT(message_of<UsageError>([&] { host.q_points(0, 0); }),
                HasSubstr("update_quadrature_points"));
    EXPECT_THAT(message_of<UsageError>([&] { host.inv_jacobian(0, 0, 0, 0); }),
                HasSubstr("update_gradients"));
    EXPECT_THAT(message_of<UsageError>([&] { copy_mf_data_to_host(data, update_gradients); }),
                HasSubstr("update_gradients"));
  }
}

std::set<CellClass> classes_in(const Mesh<3>& mesh) {
  const MatrixFree<Solid> matrix_free({mesh, 2});
  std::set<CellClass> classes;
  for (std::size_t color = 0; color < matrix_free.n_colors(); ++color)
    classes.insert(matrix_free.get_data(color).cell_class);
  return classes;
}

TEST(CellClass, IsTheSimplestThatIsExact) {
  const auto classes = [](const char* name) {
    return classes_in(ladder_mesh<3>(name, MPI_COMM_SELF));
  };
  EXPECT_EQ(classes("stretched"), std::set{CellClass::cartesian});
  EXPECT_EQ(classes("sheared"), std::set{CellClass::affine});
  for (const char* name : {"trilinear", "nearly_affine", "far_away", "tiny", "huge"})
    EXPECT_EQ(classes(name), std::set{CellClass::multilinear}) << name;
  EXPECT_EQ(classes("mixed").size(), 4);
}

TEST(CellClass, IsJudgedByAToleranceThatScales) {
  for (const auto& [scale, shift] : {std::pair(1e10, 0.0), {1e-10, 0.0}, {1.0, 100.0}}) {
    auto mesh = ladder_mesh<3>("sheared", MPI_COMM_SELF);
    mesh.transform([a = scale, b = shift](const Point<3>& x) { return a * x + Point<3>{b, b, b}; });
    EXPECT_EQ(classes_in(mesh), std::set{CellClass::affine}) << scale;
  }
}

}  // namespace
}  // namespace sumac::testing
