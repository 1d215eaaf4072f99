#include "sumac/io/time_series.h"

#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <iterator>

#include "sumac/fields/dirichlet_data.h"
#include "sumac/fields/interpolate.h"
#include "support/testing.h"

namespace sumac {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;
using testing::message_of;

std::string contents_of(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

TEST(TimeSeries, IsCompleteAfterEachWriteAndAfterOneThatFails) {
  const bool is_root = mpi::rank(MPI_COMM_WORLD) == 0;
  const std::filesystem::path folder =
      ::testing::TempDir() + "series" + std::to_string(mpi::max(MPI_COMM_WORLD, getpid()));
  // A folder is in the way of the third file.
  if (is_root) create_directories(folder / "a&b_0002.vtu");
  const auto mesh = Mesh<2>::box({0, 0}, {1, 1}, {2, 2});
  const FunctionSpace<2> space(mesh, 1);
  const Vector<double> u(space.index_map());
  const auto expect_list = [&](const std::string& entries) {
    if (!is_root) return;
    EXPECT_THAT(contents_of(folder / "a&b.pvd"),
                EndsWith("<Collection>\n" + entries + "</Collection>\n</VTKFile>\n"));
  };
  const std::string first = "<DataSet timestep=\"0\" file=\"a&#38;b_0000.vtu\"/>\n";
  const std::string second = "<DataSet timestep=\"0.1\" file=\"a&#38;b_0001.vtu\"/>\n";

  TimeSeries series(folder / "a&b.pvd", mesh);
  series.write(0, mesh, {{"u", space, u}});
  expect_list(first);
  series.write(0.1, mesh, {{"u", space, u}});
  expect_list(first + second);
  EXPECT_THROW(series.write(0.2, mesh, {}), InputError);
  EXPECT_THROW(series.write(0.1, mesh, {}), UsageError);
  expect_list(first + second);
  if (!is_root) return;
  EXPECT_THAT(contents_of(folder / "a&b_0001.vtu"), HasSubstr(">0.1</DataArray>"));
  remove_all(folder);
}

TEST(TimeSeries, ReplacesALongerOneAndGrowsItsListInPlace) {
  const bool is_root = mpi::rank(MPI_COMM_WORLD) == 0;
  const std::filesystem::path folder =
      ::testing::TempDir() + "rerun" + std::to_string(mpi::max(MPI_COMM_WORLD, getpid()));
  if (is_root) create_directories(folder);
  const auto mesh = Mesh<2>::cube();
  TimeSeries longer(folder / "u.pvd", mesh);
  for (const double time : {0, 1, 2, 3}) longer.write(time, mesh, {});

  TimeSeries series(folder / "u.pvd", mesh);
  series.write(0, mesh, {});
  // A second name keeps the old contents if the list is replaced by a new file.
  if (is_root) create_hard_link(folder / "u.pvd", folder / "twin");
  series.write(1, mesh, {});
  if (is_root) {
    EXPECT_THAT(contents_of(folder / "twin"), HasSubstr("u_0001.vtu"));
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder), {}), 4);
    remove(folder / "u.pvd");
  }
  series.write(2, mesh, {});
  if (!is_root) return;
  EXPECT_THAT(contents_of(folder / "u.pvd"), HasSubstr("u_0000.vtu"));
  remove_all(folder);
}

TEST(TimeSeries, ResumesAtATimeOrRefusesAndChangesNothing) {
  const bool is_root = mpi::rank(MPI_COMM_WORLD) == 0;
  const std::filesystem::path folder =
      ::testing::TempDir() + "resume" + std::to_string(mpi::max(MPI_COMM_WORLD, getpid()));
  if (is_root) create_directories(folder);
  const auto mesh = Mesh<2>::cube();
  const auto refusal = [&](const std::string& name, double time) {
    return message_of<InputError>([&] { TimeSeries(folder / name, mesh).resume(time); });
  };
  TimeSeries earlier(folder / "u.pvd", mesh);
  for (const double time : {0.0, 0.1, 0.2, 0.3}) earlier.write(time, mesh, {});
  const std::string list = contents_of(folder / "u.pvd");
  MPI_Barrier(MPI_COMM_WORLD);
  if (is_root) {
    remove(folder / "u_0002.vtu");
    std::ofstream(folder / "u_0004.vtu.17.part") << "half";
    std::ofstream(folder / "copy.pvd") << list;
    std::ofstream(folder / "notes.pvd") << "mine";
  }
  EXPECT_THAT(refusal("none.pvd", 1), HasSubstr("no such file"));
  EXPECT_THAT(refusal("notes.pvd", 1), HasSubstr("has not written"));
  EXPECT_THAT(refusal("copy.pvd", 1), HasSubstr("another file"));
  EXPECT_THAT(refusal("u.pvd", 0.2), HasSubstr("u_0002.vtu is missing"));
  EXPECT_EQ(contents_of(folder / "u.pvd"), list);

  TimeSeries series(folder / "u.pvd", mesh);
  EXPECT_EQ(series.resume(0.15), 2);
  EXPECT_THROW(series.write(0.1, mesh, {}), UsageError);
  series.write(0.25, mesh, {});
  if (!is_root) return;
  EXPECT_THAT(contents_of(folder / "u.pvd"),
              EndsWith("u_0001.vtu\"/>\n<DataSet timestep=\"0.25\" file=\"u_0002.vtu\"/>\n"
                       "</Collection>\n</VTKFile>\n"));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder), {}), 6);
  remove_all(folder);
}

TEST(Output, WritesThroughALinkToAFileThatIsNotThereYet) {
  const bool is_root = mpi::rank(MPI_COMM_WORLD) == 0;
  const std::filesystem::path folder =
      ::testing::TempDir() + "link" + std::to_string(mpi::max(MPI_COMM_WORLD, getpid()));
  if (is_root) {
    create_directories(folder / "store");
    create_symlink("store/mesh.vtu", folder / "link.vtu");
  }
  write_vtu(folder / "link.vtu", Mesh<2>::cube());
  if (!is_root) return;
  EXPECT_TRUE(is_symlink(folder / "link.vtu"));
  EXPECT_THAT(contents_of(folder / "store/mesh.vtu"), EndsWith("</VTKFile>\n"));
  remove_all(folder);
}

TEST(Output, AFullDiskIsReportedOnEveryRankAndLeavesTheEarlierFile) {
  const std::string path =
      ::testing::TempDir() + "full" + std::to_string(mpi::max(MPI_COMM_WORLD, getpid())) + ".vtu";
  auto mesh = Mesh<2>::box({0, 0}, {1, 1}, {2, 2});
  write_vtu(path, mesh, {});
  const std::string earlier = contents_of(path);
  mesh.refine(5);

  // A limit on the size of files makes a write fail halfway, as a full disk does.
  rlimit original{};
  getrlimit(RLIMIT_FSIZE, &original);
  const rlimit small{2 * earlier.size(), original.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const std::string message = message_of<InputError>([&] { write_vtu(path, mesh, {}); });
  setrlimit(RLIMIT_FSIZE, &original);

  EXPECT_EQ(message, "Cannot write " + path + ": File too large.");
  if (mpi::rank(MPI_COMM_WORLD) > 0) return;
  EXPECT_EQ(contents_of(path), earlier);
  std::filesystem::remove(path);
}

TEST(TimeSeries, RefusesABadPathAtOnce) {
  EXPECT_THAT(message_of<InputError>([] { TimeSeries("heat.vtu", Mesh<2>::cube()); }),
              HasSubstr(".pvd"));
  EXPECT_THAT(
      message_of<InputError>([] { TimeSeries("no/such/folder/heat.pvd", Mesh<2>::cube()); }),
      HasSubstr("Cannot write"));
}

struct Shear {
  double speed;

  SUMAC_FUNCTION Tensor<double, 2> operator()(const Point<2>& x, double time) const {
    return {speed * time * x[1], speed + x[0]};
  }
};

TEST(DirichletData, SetsWhatInterpolationOnTheHostSets) {
  const auto mesh = Mesh<2>::box({0, 0}, {1, 1}, {2, 2});
  const FunctionSpace<2> space(mesh, 2, 2, dirichlet({"xmin"}) + dirichlet({"ymax"}, {1}));
  Vector<double> u(space.index_map());
  u.fill(7);
  auto expected = u.clone();
  DirichletData data;
  for (const auto& part : {std::pair("xmin", Shear{1}), std::pair("ymax", Shear{2})}) {
    data.add(space, {part.first}, part.second);
    set_dirichlet_values(
        space, {part.first}, [&](const Point<2>& x) { return part.second(x, 3); }, expected);
  }
  data.apply(3, u);
  u.add(-1, expected);
  EXPECT_LT(u.max_norm(), 1e-15);

  EXPECT_THROW(data.add(space, {"nowhere"}, Shear{1}), InputError);
  EXPECT_THROW(data.add(FunctionSpace<2>(mesh, 1), {}, Shear{1}), UsageError);
}

TEST(DirichletData, MayGiveOnlyTheListedComponents) {
  const FunctionSpace<2> space(Mesh<2>::box({0, 0}, {1, 1}, {2, 2}), 1, 3, dirichlet_everywhere());
  DirichletData data;
  data.add(space, {}, Point<2>{4, 6}, {0, 2});
  data.add(space, {}, 5.0, {1});
  Vector<double> u(space.index_map());
  data.apply(0, u);
  Vector<double> expected(space.index_map());
  set_dirichlet_values(
      space, {},
      [](const Point<2>& /*x*/) {
        return Point<3>{4, 5, 6};
      },
      expected);
  EXPECT_EQ(u.copy_to_host(), expected.copy_to_host());

  EXPECT_THROW(data.add(space, {}, 5.0, {0, 2}), UsageError);
  EXPECT_THROW(data.add(space, {}, Point<3>{4, 5, 6}, {2, 1, 0}), UsageError);
}

}  // namespace
}  // namespace sumac
