#pragma once

#include "sumac/linalg/vector.h"
#include "sumac/space/detail/space_arrays.h"

namespace sumac::detail {

/// A sparse matrix by rows.
template <class Number>
struct DeviceRows {
  DeviceArray<std::size_t> starts;
  DeviceArray<LocalIndex> columns;
  DeviceArray<Number> weights;
};

/// The constraints of a space, on the device.
///
/// Cells never see a hanging or periodic DoF. They read and write a stand-in behind the vector's
/// ghosts, which is filled from the masters before the loop and added back to them after it.
template <class Number>
class DeviceConstraints {
 public:
  explicit DeviceConstraints(const SpaceArrays& space);

  /// Joins the constraints of a mixed space's fields. Each call on a vector then goes to its
  /// blocks.
  explicit DeviceConstraints(std::vector<std::shared_ptr<const DeviceConstraints>> fields)
      : fields_(std::move(fields)) {}

  const DeviceConstraints& field(int i) const { return fields_.empty() ? *this : *fields_[i]; }

  /// Computes both sets of stand-ins from their masters; see `NodeMap`. The ghosts must be up to
  /// date.
  void fill_stand_ins(const Vector<Number>& vector) const;
  /// Adds the first set of stand-ins to the masters that are free, ghosts included. It takes the
  /// vector of one field, `with_halo`.
  void add_stand_ins_to_masters(Vector<Number>& vector) const;

  /// Sets the hanging and periodic entries from their masters. Unless `plain`, it takes Dirichlet
  /// values as zero, and zeroes them. Collective.
  void distribute(Vector<Number>& vector, bool plain) const;
  /// The transpose of `distribute` without `plain`. Collective.
  void condense(Vector<Number>& vector) const;

  void copy_constrained(Vector<Number>& dst, const Vector<Number>& src) const;
  void fill_constrained(Vector<Number>& vector, Number value) const;

  const DeviceArray<LocalIndex>& stand_in_nodes() const { return stand_in_nodes_; }
  /// A flag for each local DoF. Empty for a scalar field, where the `dirichlet_bit` of a node says
  /// the same.
  const DeviceArray<std::uint8_t>& is_dirichlet() const { return is_dirichlet_; }
  std::size_t bytes() const;

 private:
  std::vector<std::shared_ptr<const DeviceConstraints>> fields_;
  int n_components_ = 0;
  DeviceArray<LocalIndex> stand_in_nodes_;
  DeviceArray<std::uint8_t> is_dirichlet_;
  DeviceArray<LocalIndex> owned_constrained_;

  DeviceRows<Number> free_masters_;
  DeviceRows<Number> dirichlet_masters_;
  DeviceArray<Number> offsets_;
  /// The transpose of `free_masters_`, with a row for each of `masters_`.
  DeviceRows<Number> dependents_;
  DeviceArray<LocalIndex> masters_;
};

/// Zeroes a vector's storage from `first` on.
template <class Number>
void zero_storage(const Vector<Number>& vector, std::size_t first = 0);

}  // namespace sumac::detail
