#pragma once

// A checkpoint has the value at each node once, in an order that follows from the cells alone. See
// doc/checkpoint_format.md. The lowest rank around a node owns it, so each rank has one run of
// them.

#include "hdf5_reader.h"
#include "hdf5_writer.h"
#include "sumac/space/detail/space_arrays.h"

namespace sumac::detail {

/// Collective. Adds a dataset with the values of the `owned` DoFs.
void write_nodal_values(Hdf5Writer& file, const std::string& dataset, const SpaceArrays& space,
                        const double* owned);

/// Collective. Refuses a dataset of another element. `item` is for the message.
void read_nodal_values(const Hdf5Reader& file, const std::string& dataset, const std::string& item,
                       const SpaceArrays& space, double* owned);

}  // namespace sumac::detail
