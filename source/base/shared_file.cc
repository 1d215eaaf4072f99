#include "shared_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <memory>
#include <utility>

#include "exchange.h"
#include "paths.h"
#include "sumac/base/error.h"

namespace sumac::detail {
namespace {

/// An empty message marks the end. Synchronous sends keep the messages from piling up on rank 0.
void send_to_root(std::size_t n_chunks, const SharedFile::Chunk& chunk, MPI_Comm comm) {
  constexpr std::size_t max_message = 1 << 24;
  for (std::size_t k = 0; k < n_chunks; ++k) {
    const std::string_view bytes = chunk(k);
    for (std::size_t start = 0; start < bytes.size(); start += max_message)
      MPI_Ssend(&bytes[start], static_cast<int>(std::min(max_message, bytes.size() - start)),
                MPI_CHAR, 0, setup_tag, comm);
  }
  MPI_Ssend(nullptr, 0, MPI_CHAR, 0, setup_tag, comm);
}

}  // namespace

std::string read_file(const std::string& path) {
  pending_profile().keep_off(path);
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

SharedFile::SharedFile(std::string path, MPI_Comm comm) : path_(std::move(path)), comm_(comm) {
  mpi::fail_together(comm, [&] {
    if (mpi::rank(comm) != 0) return;
    draft_.emplace(path_);
    file_ = std::fopen(draft_->name().c_str(), "wb");
    if (!file_) refuse_to_write(path_, std::strerror(errno));
  });
}

SharedFile::~SharedFile() {
  if (file_) std::fclose(file_);
}

void SharedFile::append_once(std::string_view bytes) {
  if (file_ && first_error_ == 0 && !bytes.empty() &&
      std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size())
    first_error_ = errno;
}

void SharedFile::append_from_all(std::size_t n_chunks, const Chunk& chunk) {
  if (mpi::rank(comm_) != 0) return send_to_root(n_chunks, chunk, comm_);
  for (std::size_t k = 0; k < n_chunks; ++k) append_once(chunk(k));
  std::string buffer;
  for (int rank = 1; rank < mpi::size(comm_); ++rank) {
    do {
      MPI_Status status;
      int count = 0;
      MPI_Probe(rank, setup_tag, comm_, &status);
      MPI_Get_count(&status, MPI_CHAR, &count);
      buffer.resize(count);
      MPI_Recv(buffer.data(), count, MPI_CHAR, rank, setup_tag, comm_, MPI_STATUS_IGNORE);
      append_once(buffer);
    } while (!buffer.empty());
  }
}

void SharedFile::commit() {
  mpi::fail_together(comm_, [&] {
    if (!file_) return;
    if (first_error_ != 0) refuse_to_write(path_, std::strerror(first_error_));
    if (std::fclose(std::exchange(file_, nullptr)) != 0)
      refuse_to_write(path_, std::strerror(errno));
    draft_->commit();
  });
}

}  // namespace sumac::detail
