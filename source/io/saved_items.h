#pragma once

// The items of a checkpoint, each of which is a group in "/items". Both calls are collective.

#include "hdf5_reader.h"
#include "hdf5_writer.h"
#include "sumac/io/checkpoint_item.h"

namespace sumac::detail {

void write_item(Hdf5Writer& file, const CheckpointItem& item);

/// Loads an item, whose name the file must have. If this throws, the item's object is as it was.
void read_item(const Hdf5Reader& file, const CheckpointItem& item);

}  // namespace sumac::detail
