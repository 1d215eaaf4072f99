// HDF5 does not recover from a write that fails on some ranks, and MPI may not even report one. So
// the room on the disk is taken before HDF5 needs it, and a full disk fails there. On a file
// system that cannot do that, the file is read back before it replaces the last one.

#include "hdf5_writer.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <optional>

#include "../base/draft.h"
#include "../base/exchange.h"
#include "../base/paths.h"
#include "hdf5_basics.h"
#include "hdf5_reader.h"
#include "stale_drafts.h"
#include "sumac/base/error.h"

namespace sumac::detail {
namespace {

/// More than HDF5 needs to describe an object or an attribute, and to list it in its parent.
constexpr std::size_t bytes_per_object = 8192;

/// Open MPI 4 copies the path of a shared file, with a suffix, into 256 bytes.
constexpr std::size_t max_shared_path = 235;

class FileDescriptor {
 public:
  FileDescriptor(const std::string& path, int flags)
      : number_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {}
  ~FileDescriptor() {
    if (number_ >= 0) close(number_);
  }
  FileDescriptor(const FileDescriptor&) = delete;
  FileDescriptor& operator=(const FileDescriptor&) = delete;

  operator int() const { return number_; }

 private:
  int number_;
};

/// Keeps the clock out of a new object, so that equal runs write equal files.
Hdf5Handle without_times(hid_t property_class) {
  Hdf5Handle creation(H5Pcreate(property_class));
  succeeded(H5Pset_obj_track_times(creation, false));
  return creation;
}

}  // namespace

struct Hdf5Writer::OpenFile {
  Hdf5Silence silence;
  /// Only rank 0 has the draft.
  std::optional<DraftFile> draft;
  std::optional<FileDescriptor> descriptor;
  Hdf5Handle file;
};

Hdf5Writer::Hdf5Writer(std::string path, MPI_Comm comm)
    : path_(std::move(path)), comm_(comm), open_(std::make_unique<OpenFile>()) {
  const bool is_shared = mpi::size(comm) > 1;
  std::string name;
  attempt([&] {
    if (mpi::rank(comm) != 0) return;
    name = open_->draft.emplace(path_).name();
    // A run that is killed while it saves leaves a draft as large as the file.
    remove_drafts_of(path_);
    if (is_shared && name.size() > max_shared_path)
      refuse_to_write(path_, "The path is too long for MPI. Take a shorter or a relative one");
    if (open_->descriptor.emplace(name, O_WRONLY | O_CREAT) < 0)
      refuse_to_write(path_, std::strerror(errno));
  });
  broadcast(comm, name);
  attempt([&] {
    if (mpi::rank(comm) != 0 && open_->descriptor.emplace(name, O_WRONLY) < 0)
      refuse_to_write(path_, fmt::format("Rank {} cannot open it ({}). Take a folder that all "
                                         "ranks share",
                                         mpi::rank(comm), std::strerror(errno)));
  });

  // The first call finds a full disk. HDF5 then truncates the file, so the room is taken again.
  reserve(0);
  attempt([&] {
    const Hdf5Handle access = file_access();
    if (is_shared) succeeded(H5Pset_fapl_mpio(access, comm, MPI_INFO_NULL));
    open_->file =
        Hdf5Handle(H5Fcreate(name.c_str(), H5F_ACC_TRUNC, without_times(H5P_FILE_CREATE), access));
  });
  n_reserved_ = 0;
  reserve(0);
}

Hdf5Writer::~Hdf5Writer() = default;

void Hdf5Writer::attempt(const std::function<void()>& work) const {
  mpi::fail_together(comm_, [&] {
    try {
      work();
    } catch (const Hdf5Error& error) {
      // The details after the colon are addresses and the like.
      const std::string report = error.what();
      refuse_to_write(path_, fmt::format("HDF5 says \"{}\". The disk may be full",
                                         report.substr(0, report.find(':'))));
    }
  });
}

void Hdf5Writer::reserve(std::size_t n_bytes) {
  const auto start = static_cast<off_t>(n_reserved_);
  n_reserved_ += n_bytes + bytes_per_object;
  attempt([&] {
    if (!open_->draft) return;
    int error = EINTR;
    while (error == EINTR)
      error = fallocate(*open_->descriptor, 0, start, n_reserved_ - start) == 0 ? 0 : errno;
    if (error == EOPNOTSUPP)
      can_reserve_ = false;
    else if (error != 0)
      refuse_to_write(path_, std::strerror(error));
  });
}

void Hdf5Writer::add_group(const std::string& group) {
  reserve(group.size());
  attempt([&] {
    const Hdf5Handle created(H5Gcreate2(open_->file, group.c_str(), H5P_DEFAULT,
                                        without_times(H5P_GROUP_CREATE), H5P_DEFAULT));
  });
}

void Hdf5Writer::set_attribute(const std::string& object, const std::string& name, hid_t type,
                               const void* value) {
  reserve(H5Tget_size(type));
  attempt([&] {
    const Hdf5Handle owner(H5Oopen(open_->file, object.c_str(), H5P_DEFAULT));
    const Hdf5Handle attribute(H5Acreate2(
        owner, name.c_str(), type, Hdf5Handle(H5Screate(H5S_SCALAR)), H5P_DEFAULT, H5P_DEFAULT));
    succeeded(H5Awrite(attribute, type, value));
  });
}

void Hdf5Writer::set_integer(const std::string& object, const std::string& name,
                             std::int64_t value) {
  value = from_root(comm_, value);
  set_attribute(object, name, hdf5_type<std::int64_t>(), &value);
}

void Hdf5Writer::set_number(const std::string& object, const std::string& name, double value) {
  value = from_root(comm_, value);
  set_attribute(object, name, hdf5_type<double>(), &value);
}

void Hdf5Writer::set_text(const std::string& object, const std::string& name, std::string value) {
  broadcast(comm_, value);
  const Hdf5Handle type(H5Tcopy(H5T_C_S1));
  H5Tset_size(type, value.size() + 1);
  H5Tset_cset(type, H5T_CSET_UTF8);
  set_attribute(object, name, type, value.c_str());
}

template <class T>
void Hdf5Writer::add_rows(const std::string& dataset, const T* entries, std::size_t n_entries,
                          const RowShape& row) {
  const std::size_t per_row = entries_per_row(row);
  const auto n_rows = static_cast<GlobalIndex>(n_entries / per_row);
  const std::size_t n_before = sum_of_lower_ranks(comm_, n_rows);
  const std::size_t n_all = mpi::sum(comm_, n_rows);
  reserve(n_all * per_row * sizeof(T));

  Hdf5Handle created;
  attempt([&] {
    const Hdf5Handle creation = without_times(H5P_DATASET_CREATE);
    succeeded(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY));
    succeeded(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
    created = Hdf5Handle(H5Dcreate2(open_->file, dataset.c_str(), hdf5_type<T>(),
                                    space_of_rows(n_all, row), H5P_DEFAULT, creation, H5P_DEFAULT));
  });
  std::uint64_t checksum = 0;
  attempt([&] {
    for_each_piece(n_rows, per_row * sizeof(T), [&](std::size_t first, std::size_t count) {
      const T* piece = entries + first * per_row;
      checksum += checksum_of(piece, count * per_row, (n_before + first) * per_row);
      succeeded(H5Dwrite(created, hdf5_type<T>(), space_of_rows(count, row),
                         select_rows(created, n_before + first, count, row), H5P_DEFAULT, piece));
    });
  });
  checksum = total_checksum(comm_, checksum);
  set_attribute(dataset, "checksum", hdf5_type<std::uint64_t>(), &checksum);
}

void Hdf5Writer::commit() {
  attempt([&] {
    // Through MPI, closing cuts off the room that is left over. On one rank it may not.
    hsize_t n_used = 0;
    if (mpi::size(comm_) == 1) {
      succeeded(H5Fflush(open_->file, H5F_SCOPE_LOCAL));
      succeeded(H5Fget_filesize(open_->file, &n_used));
    }
    succeeded(H5Fclose(open_->file.release()));
    const auto end = static_cast<off_t>(n_used);
    if (end > 0 && lseek(*open_->descriptor, 0, SEEK_END) > end &&
        ftruncate(*open_->descriptor, end) != 0)
      refuse_to_write(path_, std::strerror(errno));
  });
  // The new name must not reach the disk before the contents, in case the machine goes down.
  attempt([&] {
    if (fsync(*open_->descriptor) != 0) refuse_to_write(path_, std::strerror(errno));
  });
  if (!from_root(comm_, can_reserve_)) read_back();
  attempt([&] {
    if (open_->draft) open_->draft->commit();
  });
}

void Hdf5Writer::read_back() const {
  std::string name = open_->draft ? open_->draft->name() : "";
  broadcast(comm_, name);
  try {
    Hdf5Reader(name, comm_).verify();
  } catch (const InputError&) {
    refuse_to_write(path_, "It has not reached the disk whole. The disk may be full");
  }
}

void Hdf5Writer::abandon() { open_->file.release(); }

template void Hdf5Writer::add_rows(const std::string&, const double*, std::size_t, const RowShape&);
template void Hdf5Writer::add_rows(const std::string&, const std::uint8_t*, std::size_t,
                                   const RowShape&);
template void Hdf5Writer::add_rows(const std::string&, const std::uint32_t*, std::size_t,
                                   const RowShape&);
template void Hdf5Writer::add_rows(const std::string&, const std::uint64_t*, std::size_t,
                                   const RowShape&);

}  // namespace sumac::detail
