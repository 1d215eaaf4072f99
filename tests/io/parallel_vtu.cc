// How the ranks share the writing of one file.

#include <libdeflate.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "base/collectives.h"
#include "base/paths.h"
#include "io/vtu_compression.h"
#include "sumac/io/output.h"
#include "support/host_checks.h"

namespace sumac::testing {
namespace {

/// Makes this rank's writes fail, as on a full disk.
class FullDisk {
 public:
  explicit FullDisk(bool is_full) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &original_);
    const rlimit small{is_full ? 100 : original_.rlim_cur, original_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
  }
  ~FullDisk() {
    setrlimit(RLIMIT_FSIZE, &original_);
    std::signal(SIGXFSZ, handler_);
  }
  FullDisk(const FullDisk&) = delete;
  FullDisk& operator=(const FullDisk&) = delete;

 private:
  void (*handler_)(int);
  rlimit original_{};
};

/// All ranks start in one new working directory.
class ParallelVtu : public ::testing::Test {
 protected:
  ParallelVtu() {
    std::filesystem::create_directories(folder / "shared");
    std::filesystem::current_path(folder / "shared");
    u.copy_from_host(noise(space));
  }
  ~ParallelVtu() override {
    std::filesystem::current_path(first_folder);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) std::filesystem::remove_all(folder);
    MPI_Barrier(MPI_COMM_WORLD);
  }

  void write(const std::string& path, const VtuOptions& options) const {
    write_vtu(path, space.mesh(), {{"u", space, u}}, options);
  }
  static std::ptrdiff_t n_files() {
    MPI_Barrier(MPI_COMM_WORLD);
    const auto count = std::distance(std::filesystem::directory_iterator("."), {});
    MPI_Barrier(MPI_COMM_WORLD);
    return count;
  }

  int rank = mpi::rank(MPI_COMM_WORLD);
  std::filesystem::path first_folder = std::filesystem::current_path();
  std::filesystem::path folder = ::testing::TempDir() + "sumac-parallel-vtu-" +
                                 std::to_string(detail::from_root(MPI_COMM_WORLD, getpid()));
  /// Each rank has more than a compressed block of the points, and so something to write.
  FunctionSpace<2> space{Mesh<2>::box({0, 0}, {1, 1}, {40, 40 * mpi::size(MPI_COMM_WORLD)}), 2};
  Vector<double> u{space.index_map()};
  std::vector<VtuOptions> all_options{{false, false}, {true, false}, {false, true}, {true, true}};
};

TEST_F(ParallelVtu, ARankThatCannotReachTheFileWritesThroughRankZero) {
  std::string draft = detail::draft_name("u.vtu");
  detail::broadcast(MPI_COMM_WORLD, draft);
  const std::string stale(1 << 12, 's');
  std::filesystem::create_directory(folder / "apart");
  for (const VtuOptions& options : all_options)
    for (const bool has_stale_draft : {false, true}) {
      write("expected.vtu", options);
      const bool is_apart = rank == 1;
      if (is_apart) std::filesystem::current_path(folder / "apart");
      if (is_apart && has_stale_draft) std::ofstream(draft) << stale;
      {
        const FullDisk disk(is_apart);
        write("u.vtu", options);
      }
      if (is_apart && has_stale_draft) {
        EXPECT_EQ(detail::read_file(draft), stale);
        std::filesystem::remove(draft);
      }
      EXPECT_EQ(n_files(), is_apart ? 0 : 2);
      std::filesystem::current_path(folder / "shared");
      EXPECT_TRUE(detail::read_file("u.vtu") == detail::read_file("expected.vtu"));
    }
}

TEST_F(ParallelVtu, AFullDiskOnAnyOneRankFailsOnAllAndLeavesTheOlderFile) {
  if (rank == 0) std::ofstream("u.vtu") << "older";
  for (const VtuOptions& options : all_options)
    for (int failing = 0; failing < mpi::size(MPI_COMM_WORLD); ++failing) {
      const std::string message = message_of<InputError>([&] {
        const FullDisk disk(rank == failing);
        write("u.vtu", options);
      });
      EXPECT_EQ(message, "Cannot write u.vtu: File too large.");
      EXPECT_EQ(n_files(), 1);
      EXPECT_EQ(detail::read_file("u.vtu"), "older");
    }
}

TEST_F(ParallelVtu, ThePathAndOptionsOfRankZeroCount) {
  write("expected.vtu", {true, true});
  write(rank == 0 ? "u.vtu" : "", {rank == 0, rank == 0});
  EXPECT_TRUE(detail::read_file("u.vtu") == detail::read_file("expected.vtu"));
}

/// Undoes `append_compressed`, and expects nothing after the blocks.
std::string decompressed(const std::string& file) {
  const auto number = [&](std::size_t i) {
    std::uint64_t value = 0;
    file.copy(reinterpret_cast<char*>(&value), sizeof value, i * sizeof value);
    return value;
  };
  const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> decompressor(
      libdeflate_alloc_decompressor(), &libdeflate_free_decompressor);
  std::string result;
  std::size_t position = (3 + number(0)) * sizeof(std::uint64_t);
  for (std::size_t k = 0; k < number(0); ++k) {
    const std::string stream = file.substr(position, number(3 + k));
    std::string block(k + 1 == number(0) && number(2) > 0 ? number(2) : number(1), ' ');
    EXPECT_EQ(libdeflate_zlib_decompress(decompressor.get(), stream.data(), stream.size(),
                                         block.data(), block.size(), nullptr),
              LIBDEFLATE_SUCCESS);
    result += block;
    position += stream.size();
  }
  EXPECT_EQ(position, file.size());
  return result;
}

TEST_F(ParallelVtu, CompressedBlocksMayStraddleAnyShares) {
  constexpr std::size_t block = 1 << 16;
  constexpr std::size_t chunk = 40001;
  const std::vector<std::vector<std::size_t>> cases{{0, 0, 0},
                                                    {0, 0, 5},
                                                    {1, 2, 3},
                                                    {5, 0, 2 * block},
                                                    {block, block, 1},
                                                    {block - 1, 1, block},
                                                    {block + 1, 7, block - 8},
                                                    {0, 3 * block + 9, block / 2}};
  for (const auto& sizes : cases) {
    const auto n_bytes = static_cast<GlobalIndex>(sizes[rank % sizes.size()]);
    std::string all(mpi::sum(MPI_COMM_WORLD, n_bytes), ' ');
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = static_cast<char>(i * i % 1009);
    const std::string ours =
        all.substr(detail::sum_of_lower_ranks(MPI_COMM_WORLD, n_bytes), n_bytes);
    detail::SharedFile file("blocks", MPI_COMM_WORLD);
    detail::append_compressed(
        file, {ours.size(), (ours.size() + chunk - 1) / chunk,
               [&](std::size_t k) { return std::string_view(ours).substr(k * chunk, chunk); }});
    file.commit();
    EXPECT_TRUE(decompressed(detail::read_file("blocks")) == all)
        << ::testing::PrintToString(sizes);
  }
}

}  // namespace
}  // namespace sumac::testing
