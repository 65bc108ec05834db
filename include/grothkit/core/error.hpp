#pragma once

// The exceptions that every part of the library throws.

#include <stdexcept>

namespace grothkit {

/// The base of every exception that the library throws. Messages never hold witness values.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An argument or a file is malformed, out of range, or does not belong with another one.
class InputError : public Error {
 public:
  using Error::Error;
};

/// A well-formed witness does not satisfy its circuit.
class UnsatisfiedError : public Error {
 public:
  using Error::Error;
};

/// Memory, disk space or another resource ran out.
class ResourceError : public Error {
 public:
  using Error::Error;
};

/// The system or a device has no memory or thread to give at the moment. Unlike a budget that is too small, that may
/// pass, so the same call may succeed later.
class ShortageError : public ResourceError {
 public:
  using ResourceError::ResourceError;
};

/// A device is missing or has failed.
class DeviceError : public Error {
 public:
  using Error::Error;
};

}  // namespace grothkit
