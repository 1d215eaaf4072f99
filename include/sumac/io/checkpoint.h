#pragma once

#include "sumac/io/checkpoint_item.h"

namespace sumac {

/// Writes the mesh and the items into one HDF5 file, as in
/// `save_checkpoint("run.h5", mesh, {{"u", space, u}, {"stepper", space, stepper}})`. Each rank
/// writes its own part, so all must reach the file. An older file stays until the new one is whole.
/// Collective.
template <int dim>
void save_checkpoint(const std::string& path, const Mesh<dim>& mesh,
                     const std::vector<CheckpointItem>& items = {});

/// An open file of `save_checkpoint`, from any number of ranks and any back end. All calls are
/// collective, and throw an InputError with the cause if the file is damaged or does not fit.
class Checkpoint {
 public:
  /// Reads the whole file once, and verifies its checksums.
  explicit Checkpoint(const std::string& path, MPI_Comm comm = MPI_COMM_WORLD);
  Checkpoint(Checkpoint&&) noexcept;
  Checkpoint& operator=(Checkpoint&&) noexcept;
  ~Checkpoint();

  /// The dimension of the saved mesh.
  int dimension() const;
  /// Whether there is an item of this name.
  bool has(const std::string& name) const;

  /// The mesh with its refinement, shape and groups. One that was transformed can be refined
  /// further only with that `transform`, or with several as one function.
  template <int dim>
  Mesh<dim> mesh(std::function<Point<dim>(const Point<dim>&)> transform = {}) const;

  /// `original` with the saved refinement and added groups. It must have the coarse cells and the
  /// shape of the saved mesh, and keeps its transforms.
  template <int dim>
  Mesh<dim> mesh(const Mesh<dim>& original) const;

  /// Overwrites what the items refer to. `mesh` is theirs, and must equal the saved one.
  template <int dim>
  void load(const Mesh<dim>& mesh, const std::vector<CheckpointItem>& items) const;

 private:
  class Reader;
  std::unique_ptr<Reader> reader_;
};

}  // namespace sumac
