#include <set>

#include "checkpoint_support.h"
#include "io/hdf5_reader.h"
#include "sumac/base/detail/simplex.h"
#include "sumac/matrix_free/matrix_free.h"
#include "support/meshes.h"
#include "support/simplex_meshes.h"

namespace sumac {
namespace {

using ::testing::HasSubstr;
using testing::message_of;
using ::testing::Pointwise;

class CheckpointItems : public testing::CheckpointTest {
 protected:
  /// Saves the coordinates of the nodes, and walks the cells as doc/checkpoint_format.md says.
  template <int dim>
  void expect_documented_order(const Mesh<dim>& mesh, int degree) {
    const FunctionSpace<dim> space(mesh, degree, dim);
    Vector<double> x(space.index_map());
    interpolate(
        space, [](const Point<dim>& point) { return point; }, x);
    save_checkpoint(path, mesh, {{"x", space, x}});
    on_root([&] {
      const auto whole = Checkpoint(path, MPI_COMM_SELF).mesh<dim>();
      const auto saved =
          detail::Hdf5Reader(path, MPI_COMM_SELF).rows_on_root<double>("/items/x/0", {dim});
      EXPECT_THAT(saved, Pointwise(::testing::DoubleNear(1e-12),
                                   nodes_in_order<dim>(*whole.arrays(), degree)));
    });
  }

  /// The reference nodes of a cell, with those of each entity together.
  static std::vector<Point<3>> reference_nodes(const detail::ReferenceCell& cell, int degree) {
    std::vector<std::pair<int, Point<3>>> nodes;
    const auto line = detail::gauss_lobatto_rule(degree + 1).points;
    const std::vector<std::string> upper_sides{"x", "xy", "y", "yz", "xyz", "xz", "z", ""};
    for (int node = 0; node < cell.n_nodes(degree); ++node) {
      int entity = 0;
      Point<3> xi{};
      std::string sides;
      const detail::LatticePoint point =
          detail::lattice_point(cell.dim, degree, cell.is_simplex() ? node : 0);
      for (int d = 0; d < cell.dim; ++d) {
        const int i = node / detail::power(degree + 1, d) % (degree + 1);
        xi[d] = cell.is_simplex() ? 1.0 * point[1 + d] / degree : line[i];
        entity += detail::power(3, d) * (i == degree ? 2 : std::min(i, 1));
        if (i == degree) sides += "xyz"[d];
      }
      entity +=
          27 * (std::find(upper_sides.begin(), upper_sides.end(), sides) - upper_sides.begin());
      int vertices = 0;
      for (int v = 0; v <= cell.dim; ++v) vertices |= (point[v] > 0) << v;
      nodes.emplace_back(cell.is_simplex() ? vertices : entity, xi);
    }
    std::stable_sort(nodes.begin(), nodes.end(),
                     [](const auto& a, const auto& b) { return a.first < b.first; });
    std::vector<Point<3>> points(nodes.size());
    std::transform(nodes.begin(), nodes.end(), points.begin(),
                   [](const auto& node) { return node.second; });
    return points;
  }

  /// The nodes' coordinates in the file's order, for affine cells without hanging nodes.
  template <int dim>
  static std::vector<double> nodes_in_order(const detail::MeshArrays& mesh, int degree) {
    std::vector<double> coordinates;
    std::set<std::array<long, dim>> seen;
    const auto nodes = reference_nodes(mesh.cell(), degree);
    for (std::size_t cell = 0; cell < mesh.n_cells; ++cell)
      for (const Point<3>& xi : nodes) {
        const double* vertices = geometry_of(mesh, cell);
        std::array<double, dim> x{};
        std::array<long, dim> rounded{};
        for (int e = 0; e < dim; ++e) {
          x[e] = vertices[e];
          for (int d = 0; d < dim; ++d)
            x[e] += xi[d] * (vertices[mesh.cell().axis_vertex(d) * dim + e] - vertices[e]);
          rounded[e] = std::lround(1e6 * M_PI * x[e]);
        }
        if (seen.insert(rounded).second) coordinates.insert(coordinates.end(), x.begin(), x.end());
      }
    return coordinates;
  }
};

TEST_F(CheckpointItems, VectorsHaveTheDocumentedOrder) {
  auto squares = Mesh<2>::box({0, 0}, {3, 2}, {3, 2});
  auto cubes = Mesh<3>::box({0, 0, 0}, {2, 1, 2}, {2, 1, 2});
  auto triangles = testing::simplex_box<2>(2);
  auto tetrahedra = testing::simplex_box<3>(1);
  for (auto* mesh : {&squares, &triangles}) mesh->refine();
  for (auto* mesh : {&cubes, &tetrahedra}) mesh->refine();
  for (int degree = 1; degree <= 4; ++degree) {
    for (const auto* mesh : {&squares, &triangles}) expect_documented_order(*mesh, degree);
    for (const auto* mesh : {&cubes, &tetrahedra}) expect_documented_order(*mesh, degree);
  }
}

TEST_F(CheckpointItems, TakeLittleMoreRoomThanTheirNumbers) {
  const auto mesh = Mesh<2>::cube();
  for (const std::size_t n : {0, 1000, 100'000}) {
    save_checkpoint(path, mesh, {{"list", std::vector<double>(n)}});
    EXPECT_LT(std::filesystem::file_size(path), 8 * n + 30'000);
  }
}

TEST_F(CheckpointItems, VectorsChangeTheirPrecision) {
  const auto mesh = testing::ladder_mesh<2>("hanging");
  const FunctionSpace<2> space(mesh, 3, 2);
  Vector<float> rounded(space.index_map());
  rounded.copy_from(testing::uneven_field(space));
  save_checkpoint(path, mesh,
                  {{"float", space, rounded}, {"double", space, testing::uneven_field(space)}});

  Vector<double> wide(space.index_map());
  Vector<float> narrow(space.index_map());
  Checkpoint(path).load(mesh, {{"float", space, wide}, {"double", space, narrow}});
  const auto expected = rounded.copy_to_host();
  EXPECT_EQ(narrow.copy_to_host(), expected);
  EXPECT_EQ(wide.copy_to_host(), std::vector<double>(expected.begin(), expected.end()));
}

Point<2> point_values(const Point<3>& x) { return {x[0] + 2 * x[1] + 4 * x[2], x[0] * x[1]}; }

TEST_F(CheckpointItems, PointDataFollowsItsPointsToOtherRanksAndSimdWidths) {
  const auto mesh = testing::ladder_mesh<3>("mixed");
  const MatrixFree<Element<3, 2>> cells(FunctionSpace<3>(mesh, 2));
  const Boundary faces(cells);
  save_checkpoint(
      path, mesh,
      {{"cells", cells.tabulate(point_values)}, {"faces", faces.tabulate(point_values)}});

  const auto expect_values = [&](auto number, MPI_Comm comm, double tolerance) {
    const Checkpoint checkpoint(path, comm);
    const auto loaded = checkpoint.mesh<3>();
    const MatrixFree<Element<3, 2, 1, 3, decltype(number)>> new_cells(FunctionSpace<3>(loaded, 2));
    const Boundary new_faces(new_cells);
    const auto on_cells = new_cells.create_point_data(2);
    const auto on_faces = new_faces.create_point_data(2);
    checkpoint.load(loaded, {{"cells", on_cells}, {"faces", on_faces}});
    const auto near = ::testing::DoubleNear(tolerance);
    EXPECT_THAT(on_cells.copy_to_host(),
                Pointwise(near, new_cells.tabulate(point_values).copy_to_host()));
    EXPECT_THAT(on_faces.copy_to_host(),
                Pointwise(near, new_faces.tabulate(point_values).copy_to_host()));
  };
  expect_values(0.0, MPI_COMM_WORLD, 0);
  expect_values(0.0F, MPI_COMM_SELF, 1e-5);
}

TEST_F(CheckpointItems, AListFollowsItsVariables) {
  const auto mesh = Mesh<3>::cube();
  const MatrixFree<Element<3, 2>> cells(FunctionSpace<3>(mesh, 2));
  auto history = cells.create_point_data(2);
  int step = 0;
  const std::vector<CheckpointItem> items{{"history", history}, {"step", step}};
  history = cells.tabulate(point_values);
  step = 5;
  save_checkpoint(path, mesh, items);
  history = cells.create_point_data(2);
  step = 0;
  Checkpoint(path).load(mesh, items);
  EXPECT_EQ(history.copy_to_host(), cells.tabulate(point_values).copy_to_host());
  EXPECT_EQ(step, 5);
}

TEST_F(CheckpointItems, PointDataOfOtherPointsIsRefused) {
  const auto mesh = Mesh<2>::box({0, 0}, {1, 1}, {2, 2});
  const FunctionSpace<2> space(mesh, 1);
  const MatrixFree<Element<2, 1>> cells(space);
  save_checkpoint(path, mesh,
                  {{"cells", cells.create_point_data(2)},
                   {"faces", Boundary(cells, {"xmin"}).create_point_data()}});
  const auto refusal = [&](const CheckpointItem& item) {
    return message_of<InputError>([&] { Checkpoint(path).load(mesh, {item}); });
  };
  EXPECT_THAT(refusal({"cells", cells.create_point_data(3)}),
              HasSubstr("has 2 entries, and this PointData 3"));
  EXPECT_THAT(refusal({"cells", MatrixFree<Element<2, 1, 1, 3>>(space).create_point_data(2)}),
              HasSubstr("another quadrature"));
  EXPECT_THAT(refusal({"faces", cells.create_point_data()}), HasSubstr("lies on boundary faces"));
  EXPECT_THAT(refusal({"faces", Boundary(cells, {"xmax"}).create_point_data()}),
              HasSubstr("other faces"));
  EXPECT_THAT(refusal({"faces", Boundary(cells).create_point_data()}), HasSubstr("other faces"));
}

TEST_F(CheckpointItems, NumbersAndTextAreThoseOfTheFirstRank) {
  const auto mesh = Mesh<2>::cube();
  const int rank = mpi::rank(MPI_COMM_WORLD);
  const std::string odd_text("a\0\xff\r\n", 5);
  save_checkpoint(path, mesh,
                  {{"load", 0.1 + rank},
                   {"step", 7 + rank},
                   {"is done", true},
                   {"limit", HUGE_VAL},
                   {"größe", std::vector<double>(2 + rank, 0.5)},
                   {"none", std::vector<double>()},
                   {"note", odd_text}});
  double load = 0;
  std::size_t step = 0;
  bool is_done = false;
  float limit = 0;
  std::vector<double> sizes;
  std::vector<double> none(3);
  std::string note;
  const Checkpoint checkpoint(path);
  checkpoint.load(mesh, {{"load", load},
                         {"step", step},
                         {"is done", is_done},
                         {"limit", limit},
                         {"größe", sizes},
                         {"none", none},
                         {"note", note}});
  EXPECT_EQ(std::tuple(load, step, is_done, limit), std::tuple(0.1, 7U, true, HUGE_VALF));
  EXPECT_EQ(sizes, std::vector(2, 0.5));
  EXPECT_TRUE(none.empty());
  EXPECT_EQ(note, odd_text);
  EXPECT_TRUE(checkpoint.has("note"));
  EXPECT_FALSE(checkpoint.has("Note"));
  EXPECT_EQ(checkpoint.dimension(), 2);

  EXPECT_THAT(message_of<InputError>([&] {
                checkpoint.load(mesh, {{"load", step}});
              }),
              HasSubstr("\"load\" is 0.1, which does not fit"));
  EXPECT_THAT(message_of<InputError>([&] {
                checkpoint.load(mesh, {{"note", load}});
              }),
              HasSubstr("was saved as text, and not as number"));
  EXPECT_THAT(message_of<UsageError>([&] {
                checkpoint.load(mesh, {{"load", 1.0}});
              }),
              HasSubstr("Load it into a variable"));
  EXPECT_THAT(message_of<UsageError>([&] {
                save_checkpoint(path, mesh, {{"seed", (1ULL << 60) + 1}});
              }),
              HasSubstr("Save it as text"));
}

}  // namespace
}  // namespace sumac
