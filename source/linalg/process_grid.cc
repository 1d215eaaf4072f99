#include "sumac/linalg/process_grid.h"

#include <fmt/format.h>

#include <charconv>
#include <cstdint>
#include <string_view>

#include "../base/private_communicator.h"
#include "sumac/base/error.h"
#include "sumac/base/mpi.h"

namespace sumac {
namespace {

void release(MPI_Comm* comm) {
  const std::unique_ptr<MPI_Comm> owner(comm);
  if (!detail::has_mpi_ended()) MPI_Comm_free(comm);
}

std::shared_ptr<MPI_Comm> split(MPI_Comm comm, int color) {
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(comm, color, mpi::rank(comm), &part);
  return {new MPI_Comm(part), release};
}

bool read_whole(std::string_view text, int& value) {
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  return error == std::errc() && stop == end;
}

}  // namespace

ProcessGrid::ProcessGrid(MPI_Comm comm) : ProcessGrid(mpi::size(comm), 1, comm) {}

ProcessGrid::ProcessGrid(int n_rows, int n_columns, MPI_Comm comm)
    : n_rows_(n_rows), n_columns_(n_columns), rank_(mpi::rank(comm)), comm_(comm) {
  mpi::fail_together(comm, [&] {
    if (n_rows < 1 || n_columns < 1 || std::int64_t{n_rows} * n_columns != mpi::size(comm))
      throw InputError(fmt::format(
          "The grid {0}x{1} does not match the number of ranks, which is {2}. Choose rows and "
          "columns with that product, such as {2}x1.",
          n_rows, n_columns, mpi::size(comm)));
  });
  column_comm_ = split(comm, column());
  row_comm_ = split(comm, row());
}

ProcessGrid ProcessGrid::parse(const std::string& shape, MPI_Comm comm) {
  const std::string_view text = shape;
  const std::size_t times = text.find('x');
  int n_rows = 0;
  int n_columns = 0;
  if (times == std::string_view::npos || !read_whole(text.substr(0, times), n_rows) ||
      !read_whole(text.substr(times + 1), n_columns))
    throw InputError(fmt::format("'{}' is no grid. Write its rows and columns as in 2x5.", shape));
  return {n_rows, n_columns, comm};
}

}  // namespace sumac
