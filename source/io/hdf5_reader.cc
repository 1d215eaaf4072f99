// Each rank opens the file on its own, and not through MPI. Closing it then waits for no other
// rank, which matters while an exception unwinds on one.

#include "hdf5_reader.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "../base/exchange.h"
#include "../base/paths.h"
#include "hdf5_basics.h"
#include "sumac/base/error.h"

namespace sumac::detail {
namespace {

/// The size of HDF5's superblock, which starts a file and tells how long it should be.
constexpr std::size_t superblock_bytes = 48;

/// Opens an attribute that holds one value.
Hdf5Handle open_scalar(hid_t file, const std::string& object, const std::string& name) {
  Hdf5Handle attribute(
      H5Aopen_by_name(file, object.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
  if (H5Sget_simple_extent_type(Hdf5Handle(H5Aget_space(attribute))) != H5S_SCALAR)
    throw Hdf5Error(fmt::format("\"{}\" is not one value", name));
  return attribute;
}

Hdf5Handle open_dataset(hid_t file, const std::string& dataset) {
  return Hdf5Handle(H5Dopen2(file, dataset.c_str(), H5P_DEFAULT));
}

template <class T>
bool holds(hid_t dataset) {
  const Hdf5Handle type(H5Dget_type(dataset));
  return H5Tget_class(type) == H5Tget_class(hdf5_type<T>()) && H5Tget_size(type) == sizeof(T);
}

/// The extents of a dataset. Refuses one that is larger than the file, or whose rows would be.
std::vector<std::size_t> extents_of(hid_t dataset, std::size_t file_size) {
  std::vector<hsize_t> extents(H5S_MAX_RANK);
  extents.resize(succeeded(
      H5Sget_simple_extent_dims(Hdf5Handle(H5Dget_space(dataset)), extents.data(), nullptr)));
  if (extents.empty() || std::count(extents.begin() + 1, extents.end(), 0) > 0)
    throw Hdf5Error("it has no rows");
  double n_bytes = static_cast<double>(H5Tget_size(Hdf5Handle(H5Dget_type(dataset))));
  for (const hsize_t extent : extents) n_bytes *= static_cast<double>(std::max<hsize_t>(extent, 1));
  if (n_bytes > static_cast<double>(file_size))
    throw Hdf5Error("it claims more than the file holds");
  return {extents.begin(), extents.end()};
}

enum class EntryType : std::uint8_t { none, f64, u8, u32, u64 };

EntryType entry_type(hid_t dataset) {
  if (holds<double>(dataset)) return EntryType::f64;
  if (holds<std::uint8_t>(dataset)) return EntryType::u8;
  if (holds<std::uint32_t>(dataset)) return EntryType::u32;
  if (holds<std::uint64_t>(dataset)) return EntryType::u64;
  throw Hdf5Error("its entries are of no known type");
}

template <class T>
void copy_rows(hid_t dataset, std::size_t first, std::size_t count, const RowShape& row,
               T* entries) {
  succeeded(H5Dread(dataset, hdf5_type<T>(), space_of_rows(count, row),
                    select_rows(dataset, first, count, row), H5P_DEFAULT, entries));
}

/// The callback for HDF5's iterations. It appends each name to a string, with a zero after it.
template <class Info>
herr_t append_name(hid_t /*parent*/, const char* name, const Info* /*info*/, void* names) {
  static_cast<std::string*>(names)->append(name, std::strlen(name) + 1);
  return 0;
}

/// Gives all ranks the names that rank 0 has appended.
std::vector<std::string> shared_names(MPI_Comm comm, std::string joined) {
  broadcast(comm, joined);
  std::vector<std::string> names;
  for (std::size_t start = 0; start < joined.size(); start += names.back().size() + 1)
    names.emplace_back(&joined[start]);
  return names;
}

}  // namespace

struct Hdf5Reader::OpenFile {
  Hdf5Handle file;
};

Hdf5Reader::Hdf5Reader(std::string path, MPI_Comm comm)
    : path_(std::move(path)), comm_(comm), open_(std::make_unique<OpenFile>()) {
  attempt("/", [&] { open_file(); });
}

Hdf5Reader::~Hdf5Reader() {
  const Hdf5Silence silence;
  open_.reset();
}

void Hdf5Reader::open_file() {
  pending_profile().require_distinct_from(path_);
  if (access(path_.c_str(), R_OK) != 0) {
    const char* cause = std::strerror(errno);
    refuse(mpi::rank(comm_) == 0
               ? fmt::format("{}.", cause)
               : fmt::format("Rank {} cannot open it ({}). Put it where all ranks can.",
                             mpi::rank(comm_), cause));
  }
  std::error_code is_not_regular;
  file_size_ = std::filesystem::file_size(path_, is_not_regular);
  if (is_not_regular) refuse("It is not a regular file.");
  if (file_size_ == 0) refuse("It is empty.");
  try {
    open_->file = Hdf5Handle(H5Fopen(path_.c_str(), H5F_ACC_RDONLY, file_access()));
  } catch (const Hdf5Error& error) {
    if (error.kind == H5E_NOTHDF5) refuse("It is no HDF5 file, and so no checkpoint.");
    if (error.kind != H5E_TRUNCATED && file_size_ >= superblock_bytes) throw;
    refuse(fmt::format("It is truncated, after {} bytes. Copy it again, or take another.",
                       file_size_));
  }
}

void Hdf5Reader::refuse(const std::string& reason) const {
  throw InputError(fmt::format("Cannot load {}: {}", path_, reason));
}

void Hdf5Reader::refuse_damage(const std::string& sign) const {
  refuse(fmt::format("It is damaged: {}. Copy it again, or take another.", sign));
}

void Hdf5Reader::attempt(const std::string& object, const std::function<void()>& work) const {
  Hdf5Silence silence;
  mpi::fail_together(comm_, [&] {
    try {
      work();
    } catch (const Hdf5Error& error) {
      // HDF5 1.10 leaks a damaged header, and at the exit would report an "infinite loop".
      silence.keep_for_ever();
      refuse_damage(fmt::format("{} cannot be read ({})", object, error.what()));
    }
  });
}

void Hdf5Reader::attempt_on_root(const std::string& object,
                                 const std::function<void()>& work) const {
  attempt(object, [&] {
    if (mpi::rank(comm_) == 0) work();
  });
}

std::vector<std::string> Hdf5Reader::members(const std::string& group) const {
  std::string names;
  attempt_on_root(group, [&] {
    succeeded(H5Literate_by_name(open_->file, group.c_str(), H5_INDEX_NAME, H5_ITER_NATIVE, nullptr,
                                 append_name<H5L_info_t>, &names, H5P_DEFAULT));
  });
  return shared_names(comm_, std::move(names));
}

std::vector<std::string> Hdf5Reader::attributes(const std::string& object) const {
  std::string names;
  attempt_on_root(object, [&] {
    succeeded(H5Aiterate_by_name(open_->file, object.c_str(), H5_INDEX_NAME, H5_ITER_NATIVE,
                                 nullptr, append_name<H5A_info_t>, &names, H5P_DEFAULT));
  });
  return shared_names(comm_, std::move(names));
}

template <class T>
T Hdf5Reader::scalar(const std::string& object, const std::string& name) const {
  T value = 0;
  attempt_on_root(object, [&] {
    succeeded(H5Aread(open_scalar(open_->file, object, name), hdf5_type<T>(), &value));
  });
  return from_root(comm_, value);
}

int Hdf5Reader::integer(const std::string& object, const std::string& name, int least,
                        int most) const {
  const auto value = scalar<std::int64_t>(object, name);
  if (value < least || value > most)
    refuse_damage(fmt::format("\"{}\" of {} is {}", name, object, value));
  return static_cast<int>(value);
}

double Hdf5Reader::number(const std::string& object, const std::string& name) const {
  return scalar<double>(object, name);
}

std::string Hdf5Reader::text(const std::string& object, const std::string& name) const {
  std::string value;
  attempt_on_root(object, [&] {
    const Hdf5Handle attribute = open_scalar(open_->file, object, name);
    const Hdf5Handle type(H5Aget_type(attribute));
    if (H5Tget_class(type) != H5T_STRING || H5Tis_variable_str(type) != 0 ||
        H5Tget_size(type) > file_size_)
      throw Hdf5Error(fmt::format("\"{}\" is no text of fixed length", name));
    value.resize(H5Tget_size(type));
    succeeded(H5Aread(attribute, type, value.data()));
    if (!value.empty() && value.back() == '\0') value.pop_back();
  });
  broadcast(comm_, value);
  return value;
}

template <class T>
std::size_t Hdf5Reader::count_rows(const std::string& dataset, const RowShape& row) const {
  std::size_t n_rows = 0;
  attempt_on_root(dataset, [&] {
    const Hdf5Handle opened = open_dataset(open_->file, dataset);
    const auto extents = extents_of(opened, file_size_);
    if (!holds<T>(opened) || RowShape(extents.begin() + 1, extents.end()) != row)
      refuse_damage(fmt::format("{} has the wrong type or shape", dataset));
    n_rows = extents[0];
  });
  return from_root(comm_, n_rows);
}

template <class T>
void Hdf5Reader::read_rows(const std::string& dataset, T* entries, std::size_t n_rows,
                           const RowShape& row) const {
  const std::size_t n_found = count_rows<T>(dataset, row);
  const std::size_t n_wanted = mpi::sum(comm_, static_cast<GlobalIndex>(n_rows));
  if (n_found != n_wanted)
    refuse_damage(fmt::format("{} has {} rows in place of {}", dataset, n_found, n_wanted));

  const std::size_t n_before = sum_of_lower_ranks(comm_, static_cast<GlobalIndex>(n_rows));
  attempt(dataset, [&] {
    if (n_rows > 0) copy_rows(open_dataset(open_->file, dataset), n_before, n_rows, row, entries);
  });
}

std::size_t Hdf5Reader::share_of(std::size_t n_rows) const {
  const std::size_t rank = mpi::rank(comm_);
  const std::size_t n_ranks = mpi::size(comm_);
  return n_rows / n_ranks + (rank < n_rows % n_ranks);
}

template <class T>
void Hdf5Reader::verify_rows(const std::string& dataset, const RowShape& row) const {
  const std::size_t per_row = entries_per_row(row);
  const std::size_t n_rows = share_of(count_rows<T>(dataset, row));
  const std::size_t n_before = sum_of_lower_ranks(comm_, static_cast<GlobalIndex>(n_rows));
  std::uint64_t checksum = 0;
  attempt(dataset, [&] {
    if (n_rows == 0) return;
    const Hdf5Handle opened = open_dataset(open_->file, dataset);
    std::vector<T> piece;
    for_each_piece(n_rows, per_row * sizeof(T), [&](std::size_t first, std::size_t count) {
      piece.resize(count * per_row);
      copy_rows(opened, n_before + first, count, row, piece.data());
      checksum += checksum_of(piece.data(), piece.size(), (n_before + first) * per_row);
    });
  });
  checksum = total_checksum(comm_, checksum);
  if (checksum != scalar<std::uint64_t>(dataset, "checksum"))
    refuse_damage(fmt::format("{} does not have its checksum", dataset));
}

void Hdf5Reader::verify() const {
  std::string names;
  attempt_on_root("/", [&] {
    succeeded(
        H5Lvisit(open_->file, H5_INDEX_NAME, H5_ITER_NATIVE, append_name<H5L_info_t>, &names));
  });
  for (const std::string& name : shared_names(comm_, std::move(names))) {
    const std::string object = "/" + name;
    attributes(object);  // HDF5 checks what it lists.
    EntryType type = EntryType::none;
    RowShape row;
    attempt_on_root(object, [&] {
      const Hdf5Handle opened(H5Oopen(open_->file, object.c_str(), H5P_DEFAULT));
      if (H5Iget_type(opened) != H5I_DATASET) return;
      type = entry_type(opened);
      row = extents_of(opened, file_size_);
      row.erase(row.begin());
    });
    type = from_root(comm_, type);
    broadcast(comm_, row);
    if (type == EntryType::f64) verify_rows<double>(object, row);
    if (type == EntryType::u8) verify_rows<std::uint8_t>(object, row);
    if (type == EntryType::u32) verify_rows<std::uint32_t>(object, row);
    if (type == EntryType::u64) verify_rows<std::uint64_t>(object, row);
  }
}

#define SUMAC_READ_ROWS_OF(T)                                                                 \
  template std::size_t Hdf5Reader::count_rows<T>(const std::string&, const RowShape&) const;  \
  template void Hdf5Reader::read_rows(const std::string&, std::add_pointer_t<T>, std::size_t, \
                                      const RowShape&) const
SUMAC_READ_ROWS_OF(double);
SUMAC_READ_ROWS_OF(std::uint8_t);
SUMAC_READ_ROWS_OF(std::uint32_t);
SUMAC_READ_ROWS_OF(std::uint64_t);
#undef SUMAC_READ_ROWS_OF

}  // namespace sumac::detail
