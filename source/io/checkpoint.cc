#include "sumac/io/checkpoint.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <climits>
#include <set>

#include "saved_items.h"
#include "saved_mesh.h"
#include "sumac/base/log.h"

namespace sumac {
namespace {

using detail::MeshState;

constexpr const char* format_name = "sumac checkpoint";
constexpr int format_version = 1;

void require_own_mesh(const MeshState& mesh) {
  if (mesh.forest().is_users_triangulation)
    throw UsageError(
        "A checkpoint cannot hold a mesh that came from deal.II, since sumac knows neither its "
        "manifolds nor its coarse cells. Save the triangulation and its vectors with deal.II.");
}

/// The space that an item belongs to, or null if it has none.
struct SpaceOfContent {
  template <class Number>
  const detail::SpaceArrays* operator()(const detail::FieldContent<Number>& field) const {
    return field.space.get();
  }
  template <class Number>
  const detail::SpaceArrays* operator()(const detail::Binding<PointData<Number>>& data) const {
    return data.source->domain().space.get();
  }
  const detail::SpaceArrays* operator()(const detail::SolverContent& solver) const {
    return solver.space.get();
  }
  template <class Other>
  const detail::SpaceArrays* operator()(const Other& /*content*/) const {
    return nullptr;
  }
};

/// Collective. Refuses names that a file cannot have, and items on another mesh.
void check_items(const MeshState& mesh, const std::vector<CheckpointItem>& items) {
  std::set<std::string> names;
  for (const CheckpointItem& item : items) {
    const std::string& name = item.name();
    if (name.empty() || name == "." || name.find_first_of({'/', '\0'}) != std::string::npos ||
        name.size() > 255)
      throw UsageError(fmt::format(
          "A checkpoint item cannot be called \"{}\". Take 1 to 255 bytes without a slash.", name));
    if (!names.insert(name).second)
      throw UsageError(fmt::format("Two checkpoint items are called \"{}\". Rename one.", name));
    const detail::SpaceArrays* space = std::visit(SpaceOfContent(), item.content());
    if (!space) continue;
    const bool differs = space->mesh->fingerprint != mesh.arrays()->fingerprint;
    if (space->field(0).is_from_dealii || mpi::max(mesh.forest().comm, differs) > 0)
      throw UsageError(fmt::format(
          "The checkpoint item \"{}\" lies on another mesh than the one that is passed with it.",
          name));
  }
}

}  // namespace

template <int dim>
void save_checkpoint(const std::string& path, const Mesh<dim>& mesh,
                     const std::vector<CheckpointItem>& items) {
  require_own_mesh(mesh.state());
  check_items(mesh.state(), items);
  const LogEvent event("save checkpoint");
  detail::Hdf5Writer file(path, mesh.communicator());
  try {
    file.set_text("/", "format", format_name);
    file.set_integer("/", "format_version", format_version);
    detail::write_mesh(file, mesh.state());
    file.add_group("/items");
    for (const CheckpointItem& item : items) detail::write_item(file, item);
  } catch (const std::exception& error) {
    // Only sumac's own errors reach all ranks.
    if (!dynamic_cast<const Error*>(&error)) file.abandon();
    throw;
  }
  file.commit();
}

class Checkpoint::Reader {
 public:
  Reader(const std::string& path, MPI_Comm comm) : file(path, comm) {
    const auto attributes = file.attributes("/");
    if (std::count(attributes.begin(), attributes.end(), "format") == 0 ||
        file.text("/", "format") != format_name)
      file.refuse("It is an HDF5 file, but no checkpoint of sumac.");
    if (const int version = file.integer("/", "format_version", 1, INT_MAX);
        version > format_version)
      file.refuse(fmt::format(
          "It has version {} of the format, and this sumac reads up to version {}. Take a later "
          "sumac.",
          version, format_version));
    const LogEvent event("open checkpoint");
    file.verify();
    dimension = file.integer("/mesh", "dimension", 2, 3);
    for (std::string& name : file.members("/items")) names.insert(std::move(name));
  }

  /// Refuses a mesh that cannot be compared with the saved one.
  void require_comparable(const MeshState& mesh) const {
    require_own_mesh(mesh);
    int likeness = MPI_UNEQUAL;
    MPI_Comm_compare(mesh.forest().comm, file.communicator(), &likeness);
    if (likeness != MPI_IDENT && likeness != MPI_CONGRUENT)
      throw UsageError(
          "The mesh has other ranks than the Checkpoint. Pass its communicator to that.");
  }

  detail::Hdf5Reader file;
  int dimension = 0;
  std::set<std::string> names;
  /// The last mesh that is known to be the saved one.
  std::weak_ptr<const MeshState> known_mesh;
};

Checkpoint::Checkpoint(const std::string& path, MPI_Comm comm)
    : reader_(std::make_unique<Reader>(path, comm)) {}

Checkpoint::Checkpoint(Checkpoint&&) noexcept = default;
Checkpoint& Checkpoint::operator=(Checkpoint&&) noexcept = default;
Checkpoint::~Checkpoint() = default;

int Checkpoint::dimension() const { return reader_->dimension; }

bool Checkpoint::has(const std::string& name) const { return reader_->names.count(name) > 0; }

template <int dim>
Mesh<dim> Checkpoint::mesh(std::function<Point<dim>(const Point<dim>&)> transform) const {
  if (dimension() != dim)
    reader_->file.refuse(fmt::format("It holds a {0}D mesh, and was read as {1}D. Use mesh<{0}>.",
                                     dimension(), dim));
  const LogEvent event("load mesh");
  const auto state = detail::read_saved_mesh(
      reader_->file, transform ? detail::map_in_space(std::move(transform)) : nullptr);
  reader_->known_mesh = state;
  return Mesh<dim>(state);
}

template <int dim>
Mesh<dim> Checkpoint::mesh(const Mesh<dim>& original) const {
  reader_->require_comparable(original.state());
  const LogEvent event("load mesh");
  const auto state = detail::refine_as_saved(reader_->file, original.state());
  reader_->known_mesh = state;
  return Mesh<dim>(state);
}

template <int dim>
void Checkpoint::load(const Mesh<dim>& mesh, const std::vector<CheckpointItem>& items) const {
  const detail::Hdf5Reader& file = reader_->file;
  reader_->require_comparable(mesh.state());
  check_items(mesh.state(), items);
  const LogEvent event("load checkpoint");
  if (reader_->known_mesh.lock().get() != &mesh.state())
    detail::require_same_mesh(file, mesh.state());
  for (const CheckpointItem& item : items)
    if (!has(item.name()))
      file.refuse(
          fmt::format("It has no item \"{}\". {}", item.name(),
                      reader_->names.empty()
                          ? "It has none at all."
                          : fmt::format("It has \"{}\".", fmt::join(reader_->names, "\", \""))));
  // Solvers come last, so that their problems find the coefficients that were loaded.
  for (const bool takes_solvers : {false, true})
    for (const CheckpointItem& item : items)
      if (std::holds_alternative<detail::SolverContent>(item.content()) == takes_solvers)
        detail::read_item(file, item);
}

template void save_checkpoint(const std::string&, const Mesh<2>&,
                              const std::vector<CheckpointItem>&);
template void save_checkpoint(const std::string&, const Mesh<3>&,
                              const std::vector<CheckpointItem>&);
template Mesh<2> Checkpoint::mesh(std::function<Point<2>(const Point<2>&)>) const;
template Mesh<3> Checkpoint::mesh(std::function<Point<3>(const Point<3>&)>) const;
template Mesh<2> Checkpoint::mesh(const Mesh<2>&) const;
template Mesh<3> Checkpoint::mesh(const Mesh<3>&) const;
template void Checkpoint::load(const Mesh<2>&, const std::vector<CheckpointItem>&) const;
template void Checkpoint::load(const Mesh<3>&, const std::vector<CheckpointItem>&) const;

}  // namespace sumac
