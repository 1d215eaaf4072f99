#include "sumac/io/files.h"

#include <unistd.h>

#include <filesystem>
#include <set>

#include "sumac/base/mpi.h"
#include "sumac/io/time_series.h"
#include "support/testing.h"

namespace sumac {
namespace {

class StagedFilesTest : public ::testing::Test {
 protected:
  void SetUp() override {
    on_root([&] { std::filesystem::create_directories(folder_ / "sub"); });
  }
  void TearDown() override {
    on_root([&] { std::filesystem::remove_all(folder_); });
  }

  static void on_root(const std::function<void()>& work) {
    MPI_Barrier(MPI_COMM_WORLD);
    if (mpi::rank(MPI_COMM_WORLD) == 0) work();
    MPI_Barrier(MPI_COMM_WORLD);
  }

  std::string at(const std::string& name) const { return folder_ / name; }

  std::set<std::string> names() const {
    std::set<std::string> found;
    for (const auto& entry : std::filesystem::directory_iterator(folder_))
      found.insert(entry.path().filename());
    return found;
  }

  /// Why `action` is refused.
  static std::string refusal(const std::function<void()>& action) {
    return testing::message_of<InputError>(action);
  }

 private:
  std::filesystem::path folder_ =
      ::testing::TempDir() + "staged" + std::to_string(mpi::max(MPI_COMM_WORLD, getpid()));
};

TEST_F(StagedFilesTest, KeepEarlierResultsUntilTheyArePublished) {
  write_text(at("a.csv"), "earlier");
  StagedFiles files;
  files.add_output(at("a.csv"), "the first table");
  files.add_output(at("sub/a.csv"), "the second table");
  files.add_output(at("unused.csv"), "the third table");
  EXPECT_EQ(files.stage(at("a.csv")), at("a.partial/a.csv"));
  write_text(files.stage(at("a.csv")), "first");
  write_text(files.stage(at("sub/a.csv")), "second");
  EXPECT_EQ(read_text(at("a.csv")), "earlier");
  files.publish();
  EXPECT_EQ(read_text(at("a.csv")), "first");
  EXPECT_EQ(read_text(at("sub/a.csv")), "second");
  EXPECT_THAT(names(), ::testing::ElementsAre("a.csv", "sub"));
}

TEST_F(StagedFilesTest, MoveASeriesWithItsTimes) {
  StagedFiles files;
  files.add_series(at("u.pvd"), "the series");
  const auto mesh = Mesh<2>::cube();
  TimeSeries series(files.stage(at("u.pvd")), mesh);
  for (const double time : {-1e-7, 1.0 / 3}) series.write(time, mesh, {});
  const std::string list = read_text(at("u.partial/u.pvd"));
  files.publish();
  EXPECT_EQ(read_text(at("u.pvd")), list);
  EXPECT_THAT(names(), ::testing::ElementsAre("sub", "u.pvd", "u_0000.vtu", "u_0001.vtu"));
}

TEST_F(StagedFilesTest, TakeOverWhatKilledRunsHaveLeft) {
  for (const char* name :
       {"sub/old.csv", "sub/a.csv.3.part", "a.csv.17.part", "u_0003.vtu.17.part", "a.csv.my.part"})
    write_text(at(name), "half");
  StagedFiles reader;
  reader.add_input(at("sub/old.csv"), "the data");
  EXPECT_THAT(refusal([&] { reader.take_over(at("sub")); }), ::testing::HasSubstr("the data"));

  StagedFiles files;
  files.add_output(at("a.csv"), "the table");
  files.add_series(at("u.pvd"), "the series");
  files.take_over(at("sub"));
  EXPECT_EQ(files.stage(at("a.csv")), at("sub/a.csv"));
  write_text(at("sub/a.csv"), "whole");
  files.publish();
  EXPECT_THAT(names(), ::testing::ElementsAre("a.csv", "a.csv.my.part", "sub"));
  EXPECT_EQ(read_text(at("sub/old.csv")), "half");
  EXPECT_FALSE(std::filesystem::exists(at("sub/a.csv.3.part")));
}

TEST_F(StagedFilesTest, RefuseASecondPurposeAndABadPath) {
  using ::testing::HasSubstr;
  StagedFiles files;
  files.add_input(at("m.msh"), "the mesh");
  files.add_series(at("u.pvd"), "the series");
  EXPECT_THAT(refusal([&] { files.add_output(at("sub/../m.msh"), ""); }), HasSubstr("the mesh"));
  EXPECT_THAT(refusal([&] { files.add_output(at("u_0012.vtu"), ""); }),
              HasSubstr("a frame of the series"));
  EXPECT_THAT(refusal([&] { files.add_output(at("none/a"), ""); }), HasSubstr("Cannot write"));
  EXPECT_THAT(refusal([&] { read_text(at("none")); }), HasSubstr("Cannot read"));
  EXPECT_THROW(files.stage(at("other")), UsageError);
}

TEST_F(StagedFilesTest, ReplaceNothingIfOneOutputIsMissing) {
  write_text(at("a"), "earlier");
  StagedFiles files;
  files.add_output(at("a"), "one");
  files.add_output(at("b"), "another");
  write_text(files.stage(at("a")), "later");
  files.stage(at("b"));
  EXPECT_THAT(refusal([&] { files.publish(); }), ::testing::HasSubstr("a.partial/b"));
  EXPECT_EQ(read_text(at("a")), "earlier");
}

}  // namespace
}  // namespace sumac
