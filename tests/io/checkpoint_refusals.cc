#include <hdf5.h>
#include <sys/resource.h>

#include <csignal>

#include "checkpoint_support.h"
#include "io/hdf5_basics.h"
#include "support/reference.h"

namespace sumac {
namespace {

using detail::Hdf5Handle;
using ::testing::AllOf;
using ::testing::HasSubstr;
using testing::message_of;

class CheckpointRefusals : public testing::CheckpointTest {
 protected:
  void SetUp() override {
    CheckpointTest::SetUp();
    save_checkpoint(path, mesh, {{"u", space, u}, {"time", 0.5}, {"list", std::vector{1.0, 2.0}}});
  }

  static Mesh<2> box_refined_at(double x) {
    auto box = Mesh<2>::box({0, 0}, {2, 1}, {2, 1});
    box.refine_where([x](const Point<2>& center) { return center[0] == x; });
    return box;
  }

  /// Loads all that there is, and expects the right values unless it throws.
  void load_all(const std::string& file_name) const {
    const Checkpoint checkpoint(file_name);
    const auto loaded = checkpoint.mesh<2>();
    const FunctionSpace<2> loaded_space(loaded, 2, 2);
    Vector<double> v(loaded_space.index_map());
    double time = 0;
    std::vector<double> list;
    checkpoint.load(loaded, {{"u", loaded_space, v}, {"time", time}, {"list", list}});
    EXPECT_EQ(v.copy_to_host(), u.copy_to_host());
    EXPECT_EQ(time, 0.5);
    EXPECT_EQ(list, (std::vector{1.0, 2.0}));
    EXPECT_EQ(loaded.arrays()->fingerprint, mesh.arrays()->fingerprint);
    EXPECT_EQ(loaded.boundary_names(), mesh.boundary_names());
  }

  void write_other(const std::string& bytes) const {
    on_root([&] { std::ofstream(other_path, std::ios::binary) << bytes; });
  }

  std::string refusal_of_other() const {
    return message_of<InputError>([&] { load_all(other_path); });
  }

  /// The refusal of a copy that HDF5 itself has changed.
  std::string refusal_after(const std::function<void(hid_t)>& edit) const {
    write_other(contents_of(path));
    on_root([&] { edit(Hdf5Handle(H5Fopen(other_path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT))); });
    return refusal_of_other();
  }

  /// Replaces a dataset by one that claims `n_rows`, with the `entries` and their true checksum.
  template <class T>
  std::string refusal_with(const char* name, const std::vector<T>& entries, std::size_t n_rows,
                           const detail::RowShape& row = {}) const {
    return refusal_after([&](hid_t file) {
      H5Ldelete(file, name, H5P_DEFAULT);
      const hid_t type = detail::hdf5_type<T>();
      const Hdf5Handle dataset(H5Dcreate2(file, name, type, detail::space_of_rows(n_rows, row),
                                          H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
      if (!entries.empty()) H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, entries.data());
      const std::uint64_t checksum = detail::checksum_of(entries.data(), entries.size(), 0);
      H5Awrite(Hdf5Handle(H5Acreate2(dataset, "checksum", H5T_NATIVE_UINT64,
                                     Hdf5Handle(H5Screate(H5S_SCALAR)), H5P_DEFAULT, H5P_DEFAULT)),
               H5T_NATIVE_UINT64, &checksum);
    });
  }

  std::ptrdiff_t count_files() const {
    MPI_Barrier(MPI_COMM_WORLD);
    const auto count = std::distance(std::filesystem::directory_iterator(folder), {});
    MPI_Barrier(MPI_COMM_WORLD);
    return count;
  }

  const Mesh<2> mesh = box_refined_at(0.5);
  const FunctionSpace<2> space{mesh, 2, 2};
  const Vector<double> u = testing::uneven_field(space);
};

TEST_F(CheckpointRefusals, FilesThatAreNoCheckpoints) {
  EXPECT_THAT(refusal_of_other(), AllOf(HasSubstr(other_path), HasSubstr("No such file")));
  EXPECT_THAT(message_of<InputError>([&] { load_all(folder); }), HasSubstr("not a regular file"));
  write_other("");
  EXPECT_THAT(refusal_of_other(), HasSubstr("It is empty"));
  write_other("[mesh]\nfile = a.msh\n");
  EXPECT_THAT(refusal_of_other(), HasSubstr("no HDF5 file"));
  EXPECT_THAT(refusal_after([](hid_t file) { H5Adelete(file, "format"); }),
              HasSubstr("no checkpoint of sumac"));
}

TEST_F(CheckpointRefusals, ALaterVersion) {
  const auto set_version = [](hid_t file) {
    const int version = 2;
    H5Awrite(Hdf5Handle(H5Aopen(file, "format_version", H5P_DEFAULT)), H5T_NATIVE_INT, &version);
  };
  EXPECT_THAT(refusal_after(set_version), HasSubstr("version 2 of the format"));
}

TEST_F(CheckpointRefusals, SpareWhatALaterWriterMayAdd) {
  write_other(contents_of(path));
  on_root([&] {
    const Hdf5Handle file(H5Fopen(other_path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT));
    const Hdf5Handle scalar(H5Screate(H5S_SCALAR));
    for (const char* object : {"/", "/mesh", "/items/u", "/items/u/0"})
      H5Aclose(H5Acreate_by_name(file, object, "name", H5T_NATIVE_INT64, scalar, H5P_DEFAULT,
                                 H5P_DEFAULT, H5P_DEFAULT));
    for (const char* copy : {"/later", "/mesh/later"})
      EXPECT_GE(H5Ocopy(file, "/items/list", file, copy, H5P_DEFAULT, H5P_DEFAULT), 0);
  });
  load_all(other_path);
}

TEST_F(CheckpointRefusals, ATruncatedFile) {
  const std::string bytes = contents_of(path);
  for (const std::size_t size :
       {std::size_t{20}, std::size_t{100}, bytes.size() / 2, bytes.size() - 1}) {
    write_other(bytes.substr(0, size));
    EXPECT_THAT(refusal_of_other(), HasSubstr("It is truncated"));
  }
}

// Some bytes of an HDF5 file mean nothing, so a flipped bit may also do no harm.
TEST_F(CheckpointRefusals, AFlippedBitAnywhere) {
  const std::string bytes = contents_of(path);
  const std::size_t stride = mpi::size(MPI_COMM_WORLD) == 1 ? 13 : 499;
  int n_refused = 0;
  for (std::size_t place = 8; place < bytes.size(); place += stride) {
    std::string damaged = bytes;
    damaged[place] = static_cast<char>(damaged[place] ^ 1 << place % 8);
    write_other(damaged);
    try {
      load_all(other_path);
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), HasSubstr("It is damaged")) << place;
      ++n_refused;
    }
  }
  EXPECT_GT(n_refused, bytes.size() / stride / 2);
}

TEST_F(CheckpointRefusals, ADamagedVectorIsFoundOnOpening) {
  const auto edit = [](hid_t file) {
    const Hdf5Handle dataset(H5Dopen2(file, "/items/u/0", H5P_DEFAULT));
    const Point<2> values{};
    H5Dwrite(dataset, H5T_NATIVE_DOUBLE, detail::space_of_rows(1, {2}),
             detail::select_rows(dataset, 3, 1, {2}), H5P_DEFAULT, values.entries);
  };
  EXPECT_THAT(refusal_after(edit), HasSubstr("/items/u/0 does not have its checksum"));
  EXPECT_THROW(Checkpoint{other_path}, InputError);
}

TEST_F(CheckpointRefusals, SizesAndIndicesThatLie) {
  const std::size_t huge = std::size_t{1} << 50;
  const auto too_large = HasSubstr("more than the file holds");
  EXPECT_THAT(refusal_with<double>("/mesh/vertices", {}, huge, {2}), too_large);
  EXPECT_THAT(refusal_with<std::uint8_t>("/mesh/levels", {}, huge), too_large);
  EXPECT_THAT(refusal_with<double>("/items/list/values", {}, huge), too_large);
  EXPECT_THAT(refusal_with<double>("/mesh/vertices", {}, 1, {huge}), too_large);
  EXPECT_THAT(refusal_with<double>("/mesh/vertices", {1, 2, 3}, 1, {3}),
              HasSubstr("wrong type or shape"));
  EXPECT_THAT(refusal_with<std::uint32_t>("/mesh/coarse_cells", {0, 1, 3, 4, 1, 2, 4, 6}, 2, {4}),
              HasSubstr("a vertex that does not exist"));
  EXPECT_THAT(refusal_with<std::uint32_t>("/mesh/root_order", {1, 1}, 2),
              HasSubstr("roots do not fit"));
  EXPECT_THAT(refusal_with<std::uint8_t>("/mesh/root_axes", {0, 2, 1, 3}, 2, {2}),
              HasSubstr("disagree on the directions"));
  EXPECT_THAT(refusal_with<std::uint32_t>("/mesh/coarse_cells", {0, 1, 0, 1, 0, 1, 3, 4}, 2, {4}),
              HasSubstr("more than two sides"));
  const auto levels = [&](const std::vector<std::uint8_t>& list) {
    return refusal_with("/mesh/levels", list, list.size());
  };
  EXPECT_THAT(levels({25, 25}), HasSubstr("do not fill"));
  EXPECT_THAT(levels({1, 0, 1, 1, 1}), HasSubstr("do not fill"));
  EXPECT_THAT(levels({}), HasSubstr("do not fill"));
  EXPECT_THAT(levels({0, 200}), HasSubstr("impossible levels"));
  EXPECT_THAT(levels({1, 2, 2, 2, 2, 1, 1, 0}), HasSubstr("more than one level"));
}

TEST_F(CheckpointRefusals, AnotherMesh) {
  const Checkpoint checkpoint(path);
  const auto expect_refusal = [&](const Mesh<2>& other, const char* cause) {
    EXPECT_THAT(message_of<InputError>([&] { checkpoint.load(other, {}); }),
                AllOf(HasSubstr("from another mesh"), HasSubstr(cause)));
  };
  expect_refusal(Mesh<2>::cube(), "grown from 2 quadrilaterals, and this one from 1");
  expect_refusal(Mesh<2>::box({0, 0}, {2, 1}, {1, 2}), "other vertices");
  expect_refusal(Mesh<2>::box({0, 0}, {2, 1.000001}, {2, 1}), "other places");
  expect_refusal(Mesh<2>::box({0, 0}, {2, 1}, {2, 1}, {false, true}), "other periodic sides");
  expect_refusal(box_refined_at(7), "That has 5 cells, and this one 2");
  expect_refusal(box_refined_at(1.5), "refined in other places");
  auto moved = mesh;
  moved.transform([](const Point<2>& x) { return 2.0 * x; });
  expect_refusal(moved, "another shape");
  EXPECT_THAT(message_of<InputError>([&] { checkpoint.mesh(moved); }), HasSubstr("another shape"));
  EXPECT_THAT(message_of<InputError>([&] { checkpoint.mesh(Mesh<3>::cube()); }),
              HasSubstr("from 1 hexahedra"));
  auto grouped = mesh;
  grouped.add_material("left", [](const Point<2>& x) { return x[0] < 1; });
  EXPECT_THAT(message_of<InputError>([&] { checkpoint.mesh(grouped); }),
              HasSubstr("lacks the group \"left\""));
  EXPECT_THAT(message_of<InputError>([&] { checkpoint.mesh<3>(); }), HasSubstr("Use mesh<2>"));
}

TEST_F(CheckpointRefusals, AnotherElementOrName) {
  const auto refusal = [&](const char* name, int degree, int n_components) {
    const FunctionSpace<2> other(mesh, degree, n_components);
    Vector<double> v(other.index_map());
    return message_of<InputError>([&] { Checkpoint(path).load(mesh, {{name, other, v}}); });
  };
  EXPECT_THAT(refusal("u", 3, 2), AllOf(HasSubstr("from another element"), HasSubstr("degree 2")));
  EXPECT_THAT(refusal("u", 2, 1), HasSubstr("2 components"));
  EXPECT_THAT(refusal("U", 2, 2), HasSubstr(R"(no item "U". It has "list", "time", "u".)"));
}

TEST_F(CheckpointRefusals, ItemsThatCannotBeSavedLeaveTheOldFile) {
  const auto refusal = [&](const Mesh<2>& given, const std::vector<CheckpointItem>& items) {
    return message_of<UsageError>([&] { save_checkpoint(path, given, items); });
  };
  EXPECT_THAT(refusal(mesh, {{"a/b", 1}}), HasSubstr("without a slash"));
  EXPECT_THAT(refusal(mesh, {{"a", 1}, {"a", 2}}), HasSubstr("Two checkpoint items"));
  EXPECT_THAT(refusal(box_refined_at(1.5), {{"u", space, u}}), HasSubstr("lies on another mesh"));
  EXPECT_THAT(refusal(mesh, {{"u", FunctionSpace<2>(mesh, 1), u}}),
              HasSubstr("The checkpoint item \"u\""));
  EXPECT_THAT(refusal(testing::hanging_space_from_dealii().mesh(), {}),
              HasSubstr("came from deal.II"));
  EXPECT_THAT(message_of<InputError>([&] { save_checkpoint(folder / "none" / "a.h5", mesh); }),
              HasSubstr("No such file"));
  load_all(path);
  EXPECT_EQ(count_files(), 1);
}

TEST_F(CheckpointRefusals, TheDraftOfAKilledRunIsRemoved) {
  on_root([&] { std::ofstream(path + ".1.part") << "half a file"; });
  EXPECT_EQ(count_files(), 2);
  save_checkpoint(path, mesh);
  EXPECT_EQ(count_files(), 1);
}

TEST_F(CheckpointRefusals, AFullDiskLeavesTheOldFile) {
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  for (const rlim_t room : {0, 10'000, 100'000, 3'000'000}) {
    const rlimit limit{room, usual.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
    const std::string message = message_of<InputError>([&] {
      save_checkpoint(path, mesh, {{"list", std::vector<double>(400'000)}});
    });
    setrlimit(RLIMIT_FSIZE, &usual);
    EXPECT_THAT(message, AllOf(HasSubstr(path), HasSubstr("File too large")));
    load_all(path);
    EXPECT_EQ(count_files(), 1);
  }
  std::signal(SIGXFSZ, handler);
}

TEST_F(CheckpointRefusals, RanksThatDoNotShareTheFile) {
  if (mpi::size(MPI_COMM_WORLD) == 1) GTEST_SKIP() << "It takes several ranks.";
  on_root([&] { create_directory(folder / "elsewhere"); });
  const auto start = std::filesystem::current_path();
  current_path(mpi::rank(MPI_COMM_WORLD) == 0 ? folder : folder / "elsewhere");
  EXPECT_THAT(message_of<InputError>([&] { save_checkpoint("first.h5", mesh); }),
              HasSubstr("Rank 1 cannot open it"));
  EXPECT_THAT(message_of<InputError>([&] { load_all("first.h5"); }),
              HasSubstr("Rank 1 cannot open it"));
  current_path(start);
  EXPECT_THAT(
      message_of<InputError>([&] { save_checkpoint(folder / std::string(230, 'a'), mesh); }),
      HasSubstr("too long for MPI"));
  load_all(path);
}

}  // namespace
}  // namespace sumac
