#include "shared_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <random>
#include <utility>

#include "collectives.h"
#include "paths.h"
#include "private_communicator.h"
#include "sumac/base/error.h"

namespace sumac::detail {
namespace {

/// What rank 0 puts into its draft for a moment, so that the other ranks can tell the draft from
/// another file of that name.
struct DraftMark {
  std::array<std::uint32_t, 4> bits{};
  std::int64_t position = 0;
  std::array<char, MPI_MAX_PROCESSOR_NAME> host{};
};

std::array<char, MPI_MAX_PROCESSOR_NAME> host_name() {
  std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
  int length = 0;
  MPI_Get_processor_name(name.data(), &length);
  return name;
}

/// Some network file systems send whole pages or files from each host's cache, so that one host
/// may undo what another has written next to its bytes.
bool lets_hosts_share_a_file(int descriptor) {
  struct statfs system {};
  if (fstatfs(descriptor, &system) != 0) return false;
  // Older kernel headers lack these names.
  constexpr std::uint32_t fuse = 0x65735546;
  constexpr std::uint32_t cifs = 0xff534d42;
  constexpr std::uint32_t smb2 = 0xfe534d42;
  constexpr std::array<std::uint32_t, 7> unsafe{
      NFS_SUPER_MAGIC, AFS_SUPER_MAGIC, AFS_FS_MAGIC, V9FS_MAGIC, fuse, cifs, smb2};
  return std::count(unsafe.begin(), unsafe.end(), static_cast<std::uint32_t>(system.f_type)) == 0;
}

/// Opens the draft. Returns -1 unless this rank finds the mark in it, and can safely write there.
int open_marked(const std::string& name, const DraftMark& mark) {
  const int descriptor = open(name.c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor < 0) return -1;
  decltype(mark.bits) found{};
  if ((host_name() == mark.host || lets_hosts_share_a_file(descriptor)) &&
      pread(descriptor, found.data(), sizeof found, mark.position) == sizeof found &&
      found == mark.bits)
    return descriptor;
  close(descriptor);
  return -1;
}

/// Sends a share for rank 0 to write. The position comes first, and an empty message marks the end.
/// Synchronous sends keep the messages from piling up on rank 0.
void send_to_root(std::int64_t position, const ByteShare& share, MPI_Comm comm) {
  constexpr std::size_t max_message = 1 << 24;
  MPI_Ssend(&position, 1, MPI_INT64_T, 0, relay_tag, comm);
  for (std::size_t k = 0; k < share.n_chunks; ++k) {
    const std::string_view bytes = share.chunk(k);
    for (std::size_t start = 0; start < bytes.size(); start += max_message)
      MPI_Ssend(&bytes[start], static_cast<int>(std::min(max_message, bytes.size() - start)),
                MPI_CHAR, 0, relay_tag, comm);
  }
  MPI_Ssend(nullptr, 0, MPI_CHAR, 0, relay_tag, comm);
}

}  // namespace

std::string read_file(const std::string& path) {
  pending_profile().require_distinct_from(path);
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

SharedFile::SharedFile(std::string path, MPI_Comm comm)
    : path_(std::move(path)), comm_(comm), is_root_(mpi::rank(comm) == 0) {
  mpi::fail_together(comm, [&] {
    if (!is_root_) return;
    draft_.emplace(path_);
    descriptor_ = open(draft_->name().c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor_ < 0) refuse_to_write(path_, std::strerror(errno));
  });
}

SharedFile::~SharedFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

void SharedFile::append_once(std::string_view bytes) {
  if (is_root_) size_ = write_at(size_, bytes);
}

void SharedFile::overwrite_start(std::string_view bytes) {
  if (is_root_) write_at(0, bytes);
}

void SharedFile::append_from_all(const ByteShare& share) {
  if (!relayed_ranks_) open_on_other_ranks();
  const auto n_bytes = static_cast<std::int64_t>(share.n_bytes);
  // Only rank 0 has a size that is not zero.
  std::int64_t position = size_ + sum_of_lower_ranks(comm_, size_ + n_bytes);
  const std::int64_t n_all_bytes = mpi::sum(comm_, n_bytes);
  if (descriptor_ < 0) return send_to_root(position, share, relay_comm_);
  for (std::size_t k = 0; k < share.n_chunks; ++k) position = write_at(position, share.chunk(k));
  for (const int rank : *relayed_ranks_) write_for(rank);
  if (is_root_) size_ += n_all_bytes;
}

void SharedFile::commit() {
  // A network file system may report a full disk only when the file is closed.
  mpi::fail_together(comm_, [&] {
    if (descriptor_ >= 0 && close(std::exchange(descriptor_, -1)) != 0) note_error();
    if (first_error_ != 0) refuse_to_write(path_, std::strerror(first_error_));
  });
  mpi::fail_together(comm_, [&] {
    if (is_root_) draft_->commit();
  });
}

void SharedFile::open_on_other_ranks() {
  relayed_ranks_.emplace();
  const int n_ranks = mpi::size(comm_);
  if (n_ranks == 1) return;
  relay_comm_ = private_communicator(comm_).comm;
  DraftMark mark;
  std::string name;
  if (is_root_) {
    std::random_device random;
    mark = {{random(), random(), random(), random()}, size_, host_name()};
    write_at(size_, {reinterpret_cast<const char*>(mark.bits.data()), sizeof mark.bits});
    name = draft_->name();
  }
  mark = from_root(comm_, mark);
  broadcast(comm_, name);
  broadcast(comm_, path_);
  if (!is_root_) descriptor_ = open_marked(name, mark);

  std::vector<int> descriptors(is_root_ ? n_ranks : 0);
  MPI_Gather(&descriptor_, 1, MPI_INT, descriptors.data(), 1, MPI_INT, 0, comm_);
  if (!is_root_) return;
  for (int rank = 1; rank < n_ranks; ++rank)
    if (descriptors[rank] < 0) relayed_ranks_->push_back(rank);
  // This removes the mark. No rank writes before rank 0 has told it a position.
  if (ftruncate(descriptor_, size_) != 0) note_error();
}

std::int64_t SharedFile::write_at(std::int64_t position, std::string_view bytes) {
  const auto end = static_cast<std::int64_t>(position + bytes.size());
  while (first_error_ == 0 && !bytes.empty()) {
    const ssize_t count = pwrite(descriptor_, bytes.data(), bytes.size(), end - bytes.size());
    if (count > 0)
      bytes.remove_prefix(count);
    else if (count == 0)
      first_error_ = EIO;
    else if (errno != EINTR)
      note_error();
  }
  return end;
}

void SharedFile::write_for(int rank) {
  std::int64_t position = 0;
  MPI_Recv(&position, 1, MPI_INT64_T, rank, relay_tag, relay_comm_, MPI_STATUS_IGNORE);
  std::string buffer;
  do {
    MPI_Status status;
    int count = 0;
    MPI_Probe(rank, relay_tag, relay_comm_, &status);
    MPI_Get_count(&status, MPI_CHAR, &count);
    buffer.resize(count);
    MPI_Recv(buffer.data(), count, MPI_CHAR, rank, relay_tag, relay_comm_, MPI_STATUS_IGNORE);
    position = write_at(position, buffer);
  } while (!buffer.empty());
}

void SharedFile::note_error() {
  if (first_error_ == 0) first_error_ = errno;
}

}  // namespace sumac::detail
