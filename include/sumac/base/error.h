#pragma once

#include <stdexcept>

namespace sumac {

/// The base of all that sumac throws. A collective call throws on every rank alike.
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

}  // namespace sumac
