#include "vtu_compression.h"

#include <libdeflate.h>

#include <algorithm>
#include <array>
#include <memory>
#include <new>

#include "../base/collectives.h"
#include "../base/mail.h"

namespace sumac::detail {
namespace {

/// The raw size of each block but an array's last. Larger blocks would compress little better,
/// since zlib looks back only 32 KiB.
constexpr std::size_t block_bytes = std::size_t{1} << 16;

/// Cuts a sequence of bytes into blocks, and compresses each.
class BlockCompressor {
 public:
  BlockCompressor()
      : compressor_(libdeflate_alloc_compressor(fastest_level), &libdeflate_free_compressor) {
    if (!compressor_) throw std::bad_alloc();
    output_.resize(libdeflate_zlib_compress_bound(compressor_.get(), block_bytes));
  }

  void add(std::string_view bytes) {
    while (!bytes.empty()) {
      const std::string_view piece = bytes.substr(0, block_bytes - open_block_.size());
      open_block_ += piece;
      bytes.remove_prefix(piece.size());
      if (open_block_.size() == block_bytes) close_block();
    }
  }

  void close_block() {
    if (open_block_.empty()) return;
    const std::size_t size = libdeflate_zlib_compress(
        compressor_.get(), open_block_.data(), open_block_.size(), output_.data(), output_.size());
    open_block_.clear();
    if (chunks_.empty() || chunks_.back().size() + size > chunk_bytes) chunks_.emplace_back();
    chunks_.back().append(output_, 0, size);
    sizes_.push_back(size);
    n_bytes_ += size;
  }

  /// The compressed size of each block.
  ByteShare sizes() const { return ByteShare::of(sizes_); }

  ByteShare blocks() const {
    return {n_bytes_, chunks_.size(),
            [this](std::size_t k) -> std::string_view { return chunks_[k]; }};
  }

 private:
  static constexpr int fastest_level = 1;
  static constexpr std::size_t chunk_bytes = std::size_t{1} << 22;

  std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor_;
  std::string open_block_;
  std::string output_;
  std::vector<std::string> chunks_;
  std::vector<std::uint64_t> sizes_;
  std::size_t n_bytes_ = 0;
};

/// The nearest lower rank in whose share a block starts. The result is undefined on rank 0.
int previous_block_owner(MPI_Comm comm, bool starts_a_block) {
  const int candidate = starts_a_block ? mpi::rank(comm) : 0;
  int owner = 0;
  MPI_Exscan(&candidate, &owner, 1, MPI_INT, MPI_MAX, comm);
  return owner;
}

}  // namespace

void append_compressed(SharedFile& file, const ByteShare& share) {
  // A block belongs to the rank that has its first byte. So the head of a share, up to the first
  // block that starts in it, goes to a lower rank.
  MPI_Comm comm = file.communicator();
  const auto n_bytes = static_cast<GlobalIndex>(share.n_bytes);
  const std::size_t start = sum_of_lower_ranks(comm, n_bytes);
  const std::size_t total = mpi::sum(comm, n_bytes);
  const std::size_t head_bytes = (block_bytes - start % block_bytes) % block_bytes;
  const int head_owner = previous_block_owner(comm, share.n_bytes > head_bytes);

  BlockCompressor compressor;
  std::vector<char> head;
  for (std::size_t k = 0; k < share.n_chunks; ++k) {
    const std::string_view bytes = share.chunk(k);
    const std::size_t n_head = std::min(bytes.size(), head_bytes - head.size());
    head.insert(head.end(), bytes.begin(), bytes.begin() + n_head);
    compressor.add(bytes.substr(n_head));
  }
  Mail<char> mail;
  if (!head.empty()) mail[head_owner] = std::move(head);
  for (const auto& [sender, bytes] : deliver(comm, std::move(mail)))
    compressor.add({bytes.data(), bytes.size()});
  compressor.close_block();

  // The last number is the raw size of the last block, or zero if that is full.
  const std::array<std::uint64_t, 3> counts{(total + block_bytes - 1) / block_bytes, block_bytes,
                                            total % block_bytes};
  file.append_once({reinterpret_cast<const char*>(counts.data()), sizeof counts});
  file.append_from_all(compressor.sizes());
  file.append_from_all(compressor.blocks());
}

}  // namespace sumac::detail
