#pragma once

#include "sumac/matrix_free/detail/term.h"

namespace sumac::detail {

/// Moves the faces of a discontinuous field between ranks.
///
/// Each ghost side has a stand-in for its cell in each vector. Only the layer of nodes on
/// the face and the layer behind it travel. The sender folds the deeper layers into the second, so
/// that the stand-in has the cell's values and gradients on that face. The way back is the
/// transpose.
template <class Number>
class FaceHalo {
 public:
  /// Collective. With `takes_whole_cells`, all layers travel as they are.
  explicit FaceHalo(const SpaceArrays& space, bool takes_whole_cells = false);

  // The next four functions take the vector of the field, `with_halo`.

  /// Fills the stand-ins.
  void start_import(const Vector<Number>& vector);
  void finish_import(const Vector<Number>& vector);

  /// Adds the stand-ins to their cells.
  void start_export(const Vector<Number>& vector);
  void finish_export(Vector<Number>& vector);

  /// The device memory of the messages and their buffers.
  std::size_t bytes() const;

  /// A message has the entries of each side as [layer][node][component].
  struct Layout {
    int dim;
    int n_nodes_1d;
    int n_components;
    int n_layers;
    /// The weight of each layer of a cell in the last one that travels.
    Number weights[9];
    /// For the shared sides and then the ghost sides: the cell or its stand-in, and the face.
    const BoundaryFace* sides;
  };

 private:
  Layout layout_;
  std::size_t n_shared_;
  std::size_t n_ghosts_;
  DeviceArray<BoundaryFace> sides_;
  /// The layers that travel. The owned entries are the shared sides, and the ghosts are the ghost
  /// sides.
  Vector<Number> messages_;
};

/// The halos of those fields of a system that have a term on interior faces.
template <class Number>
class FaceHalos {
 public:
  FaceHalos(const Term<Number>* const* terms, std::size_t n_terms) {
    for (std::size_t t = 0; t < n_terms; ++t) add(terms[t]->domain(), terms[t]->first_field());
  }
  explicit FaceHalos(const Domain<Number>& domain) { add(domain, 0); }

  /// Calls `work(halo, block)` with each block that has a halo, or with its twin.
  template <class Work>
  void for_each(const Vector<Number>& vector, const Work& work) const {
    for (int i = 0; i < max_fields; ++i)
      if (halos_[i]) work(*halos_[i], vector.block(i).with_halo());
  }

  /// Fills all stand-ins, for a caller that has no work to do meanwhile.
  void import_now(const Vector<Number>& vector) const {
    for_each(vector, [](auto& halo, const auto& field) {
      halo.start_import(field);
      halo.finish_import(field);
    });
  }

  bool has(int field) const { return halos_[field] != nullptr; }

 private:
  void add(const Domain<Number>& domain, int first_field) {
    for (int i = 0; domain.kind == EntityKind::interior_face && i < domain.n_fields(); ++i)
      if (const auto& halo = domain.field(i).halo) halos_[first_field + i] = halo.get();
  }

  FaceHalo<Number>* halos_[max_fields] = {};
};

}  // namespace sumac::detail
