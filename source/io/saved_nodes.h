#pragma once

// A checkpoint has the value at each node once, in an order that follows from the cells alone. See
// doc/checkpoint_format.md. The lowest rank around a node owns it, so each rank has one run of
// them.

#include "hdf5_reader.h"
#include "hdf5_writer.h"
#include "sumac/space/detail/space_arrays.h"

namespace sumac::detail {

/// Collective. Adds a dataset to `group` for each field of the space, from the `owned` entries of a
/// vector.
void write_fields(Hdf5Writer& file, const std::string& group, const SpaceArrays& space,
                  const double* owned);

/// Collective. Reads the `owned` entries of a vector. It first refuses saved fields that differ
/// from the space's, with `item` in the message.
void read_fields(const Hdf5Reader& file, const std::string& group, const std::string& item,
                 const SpaceArrays& space, double* owned);

}  // namespace sumac::detail
