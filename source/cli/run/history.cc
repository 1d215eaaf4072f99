#include "run/history.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "run/csv.h"
#include "sumac/base/error.h"
#include "sumac/base/mpi.h"

namespace sumac::cli {
namespace {

/// Reads `count` bytes, or fewer at the end of the file.
std::string next_bytes(std::istream& file, std::size_t count) {
  std::string bytes(count, '\0');
  bytes.resize(file.read(bytes.data(), static_cast<std::streamsize>(count)).gcount());
  return bytes;
}

bool has_prefix(const std::string& path, const History::Extent& prefix) {
  constexpr std::int64_t block_size = 1 << 16;
  std::ifstream file(path, std::ios::binary);
  std::uint32_t checksum = empty_checksum;
  for (std::int64_t rest = prefix.n_bytes; rest > 0 && file; rest -= block_size)
    checksum = extend_checksum(checksum, next_bytes(file, std::min(rest, block_size)));
  return file && prefix.n_bytes > 0 && checksum == prefix.checksum;
}

}  // namespace

History::History(std::string path, const std::vector<std::string>& columns, MPI_Comm comm)
    : path_(std::move(path)),
      comm_(comm),
      header_(csv_header(columns)),
      n_columns_(columns.size()) {}

void History::start() {
  open(std::ios::trunc);
  append(header_);
  refuse_failure();
}

void History::add(const std::vector<double>& row) { append(csv_row(row, n_columns_)); }

void History::close() {
  if (stream_.is_open()) stream_.close();
  note_failure();
  refuse_failure();
}

History::Extent History::secure() {
  refuse_failure();
  on_first_rank(comm_, [&] { sync_to_disk(path_); });
  return extent_;
}

bool History::starts_with(const Extent& saved, double time) const {
  bool is_saved_history = false;
  on_first_rank(comm_, [&] {
    const auto refuse = [&](const std::string& fault) {
      throw InputError(
          fmt::format("{} is not the history that led to the checkpoint: {}. Restore it, or choose "
                      "another name for a history that starts at t = {:g}.",
                      path_, fault, time));
    };
    std::ifstream file(path_, std::ios::binary);
    const std::string header = next_bytes(file, header_.size());
    if (header.empty()) return;
    if (header != header_) refuse("its first line does not name these probes");
    is_saved_history = has_prefix(path_, saved);
    // A row without its end of line is one that a kill has cut short.
    std::string row;
    const bool has_row = std::getline(file, row) && !file.eof();
    if (!is_saved_history && has_row && !(std::strtod(row.c_str(), nullptr) >= time))
      refuse("rows are missing, have been changed, or are from another run");
  });
  return mpi::max(comm_, is_saved_history ? 1 : 0) > 0;
}

void History::resume(const Extent& saved) {
  std::error_code error;
  if (mpi::rank(comm_) == 0) std::filesystem::resize_file(path_, saved.n_bytes, error);
  first_error_ = error.value();
  extent_ = saved;
  open(std::ios::app);
  refuse_failure();
}

void History::open(std::ios::openmode mode) {
  if (mpi::rank(comm_) == 0) stream_.open(path_, std::ios::binary | mode);
  note_failure();
}

void History::append(const std::string& line) {
  if (!stream_.is_open()) return;
  stream_ << line << std::flush;
  note_failure();
  extent_.n_bytes += static_cast<std::int64_t>(line.size());
  extent_.checksum = extend_checksum(extent_.checksum, line);
}

void History::note_failure() {
  if (stream_.fail() && first_error_ == 0) first_error_ = errno != 0 ? errno : EIO;
}

void History::refuse_failure() const {
  mpi::fail_together(comm_, [&] {
    if (first_error_ != 0)
      throw InputError(fmt::format("Cannot write {}: {}.", path_, std::strerror(first_error_)));
  });
}

}  // namespace sumac::cli
