#include "io/checkpoint_support.h"
#include "io/hdf5_reader.h"
#include "io/series_files.h"
#include "rough_fields.h"
#include "sumac/io/output.h"
#include "sumac/io/time_series.h"
#include "sumac/matrix_free/matrix_free.h"
#include "support/meshes.h"

namespace sumac::testing {
namespace {

using ::testing::HasSubstr;
using DiscontinuousFiles = CheckpointTest;

template <int dim>
MixedSpace<dim> space_of_both_kinds(const Mesh<dim>& mesh) {
  return {discontinuous_space(mesh, 3, 2), FunctionSpace<dim>(mesh, 3, 2)};
}

template <int dim>
void save_both_kinds(const std::string& path, const Mesh<dim>& mesh) {
  const auto space = space_of_both_kinds(mesh);
  Vector<double> u(space.index_map());
  u.block(0).copy_from(rough_field(space.field(0)));
  u.block(1).copy_from(uneven_field(space.field(1)));
  save_checkpoint(path, mesh, {{"all", space, u}, {"rough", space.field(0), u.block(0)}});
}

template <int dim>
void expect_both_kinds(const std::string& path, MPI_Comm comm) {
  const Checkpoint checkpoint(path, comm);
  const auto mesh = checkpoint.mesh<dim>();
  const auto space = space_of_both_kinds(mesh);
  Vector<double> u(space.index_map());
  Vector<double> rough(space.field(0).index_map());
  checkpoint.load(mesh, {{"all", space, u}, {"rough", space.field(0), rough}});
  const auto expected = rough_field(space.field(0)).copy_to_host();
  EXPECT_TRUE(rough.copy_to_host() == expected);
  EXPECT_TRUE(u.block(0).copy_to_host() == expected);
  EXPECT_THAT(u.block(1).copy_to_host(),
              ::testing::Pointwise(::testing::DoubleNear(1e-13),
                                   uneven_field(space.field(1)).copy_to_host()));
}

TEST_F(DiscontinuousFiles, VectorsReturnBitForBitOnAnyRanks) {
  for (const char* name : {"single_cell", "hanging_periodic"}) {
    SCOPED_TRACE(name);
    save_both_kinds(path, ladder_mesh<2>(name));
    expect_both_kinds<2>(path, MPI_COMM_WORLD);
    on_root([&] { expect_both_kinds<2>(path, MPI_COMM_SELF); });
  }
  on_root([&] { save_both_kinds(path, ladder_mesh<3>("hanging_rotated", MPI_COMM_SELF)); });
  expect_both_kinds<3>(path, MPI_COMM_WORLD);
}

TEST_F(DiscontinuousFiles, AFieldIsStoredCellByCell) {
  const auto mesh = ladder_mesh<2>("hanging_rotated");
  save_both_kinds(path, mesh);
  const detail::Hdf5Reader file(path, MPI_COMM_WORLD);
  EXPECT_EQ(file.text("/items/all/0", "element"), "discontinuous");
  EXPECT_EQ(file.text("/items/all/1", "element"), "continuous");
  EXPECT_EQ(file.rows<double>("/items/all/0", 16 * mesh.n_local_cells(), {2}),
            rough_field(discontinuous_space(mesh, 3, 2)).copy_to_host());
}

TEST_F(DiscontinuousFiles, TheOtherKindOfSpaceIsRefused) {
  // On one cell both spaces have the same nodes.
  const auto mesh = Mesh<2>::cube();
  const auto space = discontinuous_space(mesh, 1);
  const FunctionSpace<2> continuous(mesh, 1);
  Vector<double> u(space.index_map());
  Vector<double> v(continuous.index_map());
  save_checkpoint(path, mesh, {{"u", space, u}, {"v", continuous, v}});
  const Checkpoint checkpoint(path);
  EXPECT_THAT(message_of<InputError>([&] {
                checkpoint.load(mesh, {{"u", continuous, v}});
              }),
              HasSubstr("It has a discontinuous element of degree 1 with 1 component, and the "
                        "space a continuous"));
  EXPECT_THAT(message_of<InputError>([&] {
                checkpoint.load(mesh, {{"v", space, u}});
              }),
              HasSubstr("It has a continuous element of degree 1 with 1 component, and the space a "
                        "discontinuous"));
}

/// The positions of the points in the cells, on the walls and on the interior faces.
std::vector<PointData<double>> points_of_all_kinds(const Mesh<2>& mesh) {
  const MatrixFree<DiscontinuousElement<2, 2>> matrix_free(discontinuous_space(mesh, 2));
  const auto position = [](const Point<2>& x) { return x; };
  return {matrix_free.tabulate(position), Boundary(matrix_free).tabulate(position),
          InteriorFaces(matrix_free).tabulate(position)};
}

std::vector<CheckpointItem> items_of(const std::vector<PointData<double>>& data) {
  return {{"cells", data[0]}, {"walls", data[1]}, {"between", data[2]}};
}

void expect_points_of_all_kinds(const std::string& path, MPI_Comm comm) {
  const Checkpoint checkpoint(path, comm);
  const auto mesh = checkpoint.mesh<2>();
  auto data = points_of_all_kinds(mesh);
  std::vector<std::vector<double>> expected;
  for (auto& of_kind : data) {
    expected.push_back(of_kind.copy_to_host());
    of_kind.copy_from_host(std::vector<double>(expected.back().size()));
  }
  checkpoint.load(mesh, items_of(data));
  for (std::size_t i = 0; i < data.size(); ++i) EXPECT_EQ(data[i].copy_to_host(), expected[i]);
  EXPECT_THAT(message_of<InputError>([&] {
                checkpoint.load(mesh, {{"between", data[1]}});
              }),
              HasSubstr("lies on interior faces, and this PointData on boundary faces"));
}

TEST_F(DiscontinuousFiles, PointDataOfFacesReturnsOnAnyRanks) {
  for (const char* name : {"single_cell", "hanging_rotated", "hanging_periodic"}) {
    SCOPED_TRACE(name);
    const auto mesh = ladder_mesh<2>(name);
    save_checkpoint(path, mesh, items_of(points_of_all_kinds(mesh)));
    expect_points_of_all_kinds(path, MPI_COMM_WORLD);
    on_root([&] { expect_points_of_all_kinds(path, MPI_COMM_SELF); });
  }
}

TEST_F(DiscontinuousFiles, TheCellsOfAFrameShareNoPoints) {
  const auto mesh = Mesh<2>::box({0, 0}, {1, 1}, {2, 1});
  const auto space = discontinuous_space(mesh, 1);
  const FunctionSpace<2> continuous(mesh, 2);
  const OutputField jumps("u", space, Vector<double>(space.index_map()));
  const OutputField smooth("v", continuous, Vector<double>(continuous.index_map()));
  TimeSeries series(folder / "run.pvd", mesh);
  series.write(0, mesh, {jumps});
  series.write(1, mesh, {jumps, smooth});
  series.write(2, mesh, {smooth});
  std::size_t frame = 0;
  for (const char* count : {"8", "18", "15"})
    EXPECT_THAT(contents_of(detail::frame_path(folder / "run.pvd", frame++)),
                HasSubstr(std::string("NumberOfPoints=\"") + count + '"'));
}

}  // namespace
}  // namespace sumac::testing
