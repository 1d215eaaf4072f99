#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "sumac/io/output.h"
#include "support/host_checks.h"

namespace sumac::testing {
namespace {

// What the files hold is checked with VTK's reader, in check_vtu.py.
class Vtu : public ::testing::Test {
 protected:
  Vtu() { std::filesystem::create_directory(folder); }
  ~Vtu() override { std::filesystem::remove_all(folder); }

  detail::NamedField field(const std::string& name) const {
    return OutputField(name, space, Vector<double>(space.index_map()));
  }
  void write(const std::string& name, const std::vector<detail::NamedField>& fields) const {
    detail::write_vtu(folder / name, space.mesh(), fields);
  }

  std::filesystem::path folder = ::testing::TempDir() + "sumac-vtu-" + std::to_string(getpid());
  FunctionSpace<2> space{ladder_mesh<2>("cube"), 2};
};

TEST_F(Vtu, RefusesAPathThatCannotBeWritten) {
  expect_input_error("missing/u.vtu: No such file", [&] { write("missing/u.vtu", {}); });
  expect_input_error("not a regular file", [&] { write("", {}); });
}

TEST_F(Vtu, RefusesFieldsThatDoNotFit) {
  // Latin-1, a cut character, overlong ones, a surrogate, U+FFFF, and a code beyond Unicode.
  for (const char* name : {"", "two\nlines", "caf\xe9", "\xe2\x82", "\xc0\xaf", "\xe0\x80\xaf",
                           "\xed\xa0\x80", "\xef\xbf\xbf", "\xf4\x90\x80\x80"})
    expect_input_error("printable", [&] { write("u.vtu", {field(name)}); });
  EXPECT_NO_THROW(write("u.vtu", {field("\u03c3 \u20ac \U0001d70e")}));
  expect_input_error("Two fields", [&] { write("u.vtu", {field("u"), field("u")}); });
  const FunctionSpace<2> other(ladder_mesh<2>("sheared"), 2);
  EXPECT_THAT(message_of<UsageError>([&] {
                write("u.vtu", {{"u", other.arrays(), {}}});
              }),
              HasSubstr("another mesh"));
}

TEST_F(Vtu, LeavesAnOlderFileAloneIfItFailsHalfway) {
  std::ofstream(folder / "u.vtu") << "older";
  const auto other =
      std::make_shared<Vector<double>>(FunctionSpace<2>(space.mesh(), 1).index_map());
  EXPECT_THROW(write("u.vtu", {field("u"), {"short", space.arrays(), other}}), UsageError);
  EXPECT_EQ(file_size(folder / "u.vtu"), 5);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder), {}), 1);
}

TEST_F(Vtu, WritesAMappingOfAHigherDegreeThanAnyElement) {
  with_cube_from_dealii(
      [&](const FunctionSpace<3>& cube) { write_vtu(folder / "mesh.vtu", cube.mesh()); },
      /*mapping_degree=*/9);
  if (mpi::rank(MPI_COMM_WORLD) != 0) return;
  std::ifstream file(folder / "mesh.vtu");
  EXPECT_THAT(std::string(std::istreambuf_iterator<char>(file), {}),
              HasSubstr("NumberOfCells=\"34\""));
}

TEST_F(Vtu, HasTheTimeWhereASeriesLooksForIt) {
  detail::write_vtu(folder / "u.vtu", space.mesh(), {field("u")}, 0.1, {true, true});
  if (mpi::rank(MPI_COMM_WORLD) != 0) return;
  std::string start(256, ' ');
  std::ifstream(folder / "u.vtu").read(start.data(), start.size());
  EXPECT_THAT(start, HasSubstr(R"(type="Float64" Name="TimeValue")"));
}

TEST_F(Vtu, WritesAFieldAsItWasWhenItWasNamed) {
  Vector<float> u(space.index_map());
  u.fill(1.25);
  const OutputField named("u", space, u);
  u.fill(0);
  write("u.vtu", {named});
  if (mpi::rank(MPI_COMM_WORLD) != 0) return;
  std::ifstream file(folder / "u.vtu");
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  const std::vector<double> values(space.n_dofs(), 1.25);
  EXPECT_NE(bytes.find(reinterpret_cast<const char*>(values.data()), 0, 8 * values.size()),
            std::string::npos);
}

}  // namespace
}  // namespace sumac::testing
