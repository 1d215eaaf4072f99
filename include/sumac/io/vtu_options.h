#pragma once

namespace sumac {

/// Ways to make a VTU file smaller. All ranks follow rank 0's options.
struct VtuOptions {
  /// Stores points and fields as floats. An array that floats would spoil stays in double.
  bool single_precision = false;
  /// Compresses all arrays without loss, in VTK's zlib format.
  bool compress = false;
};

}  // namespace sumac
