#pragma once

// Work on files that only the first rank does.

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace sumac::cli {

/// Collective. Runs `work` on the first rank, and throws its error on all.
void on_first_rank(MPI_Comm comm, const std::function<void()>& work);

/// The 32-bit FNV-1a hash of no bytes. Checkpoints hold such hashes, so the method must stay.
constexpr std::uint32_t empty_checksum = 2166136261U;

/// The hash of the bytes so far, followed by `bytes`.
std::uint32_t extend_checksum(std::uint32_t checksum, std::string_view bytes);

/// Flushes a file to the disk, so that it outlasts a crash of the machine. Throws an InputError if
/// its bytes cannot be stored.
void sync_to_disk(const std::string& path);

}  // namespace sumac::cli
