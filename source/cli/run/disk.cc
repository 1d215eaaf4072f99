#include "run/disk.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "sumac/base/error.h"
#include "sumac/base/mpi.h"

namespace sumac::cli {

void on_first_rank(MPI_Comm comm, const std::function<void()>& work) {
  mpi::fail_together(comm, [&] {
    if (mpi::rank(comm) == 0) work();
  });
}

std::uint32_t extend_checksum(std::uint32_t checksum, std::string_view bytes) {
  for (const char byte : bytes)
    checksum = (checksum ^ static_cast<unsigned char>(byte)) * 16777619U;
  return checksum;
}

void sync_to_disk(const std::string& path) {
  // The user may have moved a finished file away, which must not end the run.
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return;
  const int error = fsync(file) == 0 ? 0 : errno;
  close(file);
  if (error == EIO || error == ENOSPC || error == EDQUOT)
    throw InputError(fmt::format("Cannot write {}: {}.", path, std::strerror(error)));
}

}  // namespace sumac::cli
