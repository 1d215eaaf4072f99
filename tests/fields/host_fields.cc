#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "sumac/io/detail/vtu.h"
#include "support/host_checks.h"

namespace sumac::testing {
namespace {

TEST(HostFields, IntegrateAPolynomialExactly) {
  const FunctionSpace<3> space(ladder_mesh<3>("hanging"), 2, 2);
  const auto u =
      interpolant(space, [](const double* x, int c) { return c == 0 ? x[0] * x[1] : x[2] * x[2]; });
  const auto result = integrate(*space.arrays(), u);
  EXPECT_NEAR(result.integral[0], 1.0 / 4, 1e-14);
  EXPECT_NEAR(result.integral[1], 1.0 / 3, 1e-14);
  EXPECT_NEAR(result.l2_norm, std::sqrt(1.0 / 9 + 1.0 / 5), 1e-14);
  EXPECT_NEAR(result.h1_seminorm, std::sqrt(2.0 / 3 + 4.0 / 3), 1e-13);
}

TEST(HostFields, InterpolationErrorsFallAtTheOptimalRates) {
  const auto value = [](const double* x, double* u) { *u = std::sin(x[0] + 2 * x[1]); };
  const auto gradient = [](const double* x, double* g) {
    g[0] = std::cos(x[0] + 2 * x[1]);
    g[1] = 2 * g[0];
  };
  auto mesh = ladder_mesh<2>("hanging_curved");
  const auto errors = [&] {
    mesh.refine();
    const FunctionSpace<2> space(mesh, 3);
    const auto u =
        interpolant(space, [&](const double* x, int) { return std::sin(x[0] + 2 * x[1]); });
    return integrate(*space.arrays(), u, value, gradient);
  };
  errors();
  const auto coarse = errors();
  const auto fine = errors();
  EXPECT_NEAR(std::log2(coarse.l2_norm / fine.l2_norm), 4, 0.15);
  EXPECT_NEAR(std::log2(coarse.h1_seminorm / fine.h1_seminorm), 3, 0.15);
}

TEST(HostFields, FindTheDirichletDofsOfAGroup) {
  const FunctionSpace<3> space(Mesh<3>::box({}, {1, 1, 1}, {3, 2, 2}), 2, 2,
                               dirichlet({"xmin", "ymax"}, {1}));
  const auto x = owned_node_coordinates(*space.arrays());
  const auto on_top = owned_dirichlet_dofs(*space.arrays(), {"ymax"});
  EXPECT_EQ(global_count(on_top.size()), 35);
  for (const LocalIndex dof : on_top) EXPECT_EQ(x[dof / 2 * 3 + 1] * (dof % 2), 1);
  EXPECT_EQ(global_count(owned_dirichlet_dofs(*space.arrays()).size()), 35 + 25 - 5);
  EXPECT_EQ(global_count(owned_dirichlet_dofs(*space.arrays(), {"xmax"}).size()), 5);
  expect_input_error("xmin", [&] { owned_dirichlet_dofs(*space.arrays(), {"top"}); });
}

TEST(HostFields, RefuseTooFewValues) {
  const FunctionSpace<2> space(Mesh<2>::cube(), 1);
  EXPECT_THAT(message_of<UsageError>([&] {
                integrate(*space.arrays(), {1, 2});
              }),
              HasSubstr("Got 2 values"));
  EXPECT_THAT(message_of<UsageError>([&] {
                to_local_values(*space.arrays(), {1, 2});
              }),
              HasSubstr("Got 2 values"));
}

// What the files hold is checked with VTK's reader, in check_vtu.py.
class Vtu : public ::testing::Test {
 protected:
  Vtu() { std::filesystem::create_directory(folder); }
  ~Vtu() override { std::filesystem::remove_all(folder); }

  detail::NamedField field(const std::string& name) const {
    return {name, space.arrays(), interpolant(space, polynomial<2>(1))};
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
  for (const char* name : {"", "two\nlines", "caf\xe9"})
    expect_input_error("printable", [&] { write("u.vtu", {field(name)}); });
  expect_input_error("Two fields", [&] { write("u.vtu", {field("u"), field("u")}); });
  const FunctionSpace<2> other(ladder_mesh<2>("sheared"), 2);
  EXPECT_THAT(message_of<UsageError>([&] {
                write("u.vtu", {{"u", other.arrays(), {}}});
              }),
              HasSubstr("another mesh"));
}

TEST_F(Vtu, LeavesAnOlderFileAloneIfItFailsHalfway) {
  std::ofstream(folder / "u.vtu") << "older";
  EXPECT_THROW(write("u.vtu", {field("u"), {"short", space.arrays(), {}}}), UsageError);
  EXPECT_EQ(file_size(folder / "u.vtu"), 5);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder), {}), 1);
}

}  // namespace
}  // namespace sumac::testing
