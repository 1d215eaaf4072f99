#include "shared_file.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <memory>
#include <utility>

#include "exchange.h"
#include "sumac/base/error.h"

namespace sumac::detail {
namespace {

constexpr std::size_t max_message = 1 << 24;

}  // namespace

std::string read_file(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                             &std::fclose);
  std::string contents;
  std::array<char, 1 << 16> chunk{};
  while (file && !std::feof(file.get()) && !std::ferror(file.get()))
    contents.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file.get()));
  if (!file || std::ferror(file.get()))
    throw InputError(fmt::format("Cannot read {}: {}.", path, std::strerror(errno)));
  return contents;
}

std::string read_on_root(const std::string& path, MPI_Comm comm) {
  std::string contents;
  mpi::fail_together(comm, [&] {
    if (mpi::rank(comm) == 0) contents = read_file(path);
  });
  broadcast(comm, contents);
  return contents;
}

SharedFile::SharedFile(std::string path, MPI_Comm comm) : path_(std::move(path)), comm_(comm) {
  mpi::fail_together(comm, [&] {
    if (mpi::rank(comm) != 0) return;
    if (path_.empty()) throw InputError("Cannot write a file without a name.");
    std::error_code error;
    target_ = std::filesystem::weakly_canonical(path_, error);
    if (error) fail(error.message());
    const auto status = std::filesystem::status(target_, error);
    if (exists(status) && !is_regular_file(status)) fail("It is not a regular file");
    // Renaming would get past the permissions of the file itself.
    if (exists(status) && access(target_.c_str(), W_OK) != 0) fail(std::strerror(errno));
    draft_ = fmt::format("{}.{}.part", target_, getpid());
    file_ = std::fopen(draft_.c_str(), "wb");
    if (!file_) fail(std::strerror(errno));
  });
}

SharedFile::~SharedFile() {
  if (file_) std::fclose(file_);
  if (!draft_.empty()) std::remove(draft_.c_str());
}

void SharedFile::fail(const std::string& reason) const {
  throw InputError(fmt::format("Cannot write {}: {}.", path_, reason));
}

void SharedFile::append_once(std::string_view bytes) {
  if (file_ && first_error_ == 0 && !bytes.empty() &&
      std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size())
    first_error_ = errno;
}

void SharedFile::append_from_all(std::string_view bytes) {
  const auto sizes = gather_all(comm_, std::vector{bytes.size()});
  append_once(bytes);
  const int self = mpi::rank(comm_);
  std::string buffer;
  for (int rank = 1; rank < mpi::size(comm_); ++rank)
    for (std::size_t start = 0; start < sizes[rank]; start += max_message) {
      const auto count = static_cast<int>(std::min(max_message, sizes[rank] - start));
      // A synchronous send keeps the messages from piling up on rank 0.
      if (self == rank) MPI_Ssend(&bytes[start], count, MPI_CHAR, 0, setup_tag, comm_);
      if (self != 0) continue;
      buffer.resize(count);
      MPI_Recv(buffer.data(), count, MPI_CHAR, rank, setup_tag, comm_, MPI_STATUS_IGNORE);
      append_once(buffer);
    }
}

void SharedFile::commit() {
  mpi::fail_together(comm_, [&] {
    if (!file_) return;
    if (first_error_ != 0) fail(std::strerror(first_error_));
    if (std::fclose(std::exchange(file_, nullptr)) != 0 ||
        std::rename(draft_.c_str(), target_.c_str()) != 0)
      fail(std::strerror(errno));
    draft_.clear();
  });
}

}  // namespace sumac::detail
