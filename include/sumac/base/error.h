#pragma once

#include <stdexcept>

namespace sumac {

/// The base of all that sumac throws. A collective call throws on every rank alike, except for a
/// misuse that only a running kernel can find, and for a lack of memory. See `Runtime`.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A file, a name or a value from the user cannot be used.
class InputError : public Error {
 public:
  using Error::Error;
};

/// The calling program broke a precondition, for example with a vector of another layout.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// A solve that had to succeed did not.
class SolverError : public Error {
 public:
  using Error::Error;
};

namespace detail {

/// Set by an error that the other ranks do not share, and cleared once all ranks meet again.
extern bool has_failed_alone;

}  // namespace detail
}  // namespace sumac
