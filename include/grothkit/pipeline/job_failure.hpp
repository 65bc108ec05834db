#pragma once

// Why a service's job has no result, in terms that any protocol can turn into its own status codes.

#include <boost/system/system_error.hpp>
#include <exception>
#include <grothkit/pipeline/options.hpp>
#include <new>
#include <string>

namespace grothkit {

enum class JobFault {
  wrong_witness,
  cancelled,
  busy,          ///< the engine had no room for it just then
  no_device,     ///< every device has failed
  shortage,      ///< the host or a device had no memory just then
  does_not_fit,  ///< it is too large for a budget, so trying again does not help
  internal
};

struct JobFailure {
  /// With no memory for the cause, the fault is `shortage` and the cause is empty.
  static JobFailure of(const std::exception_ptr& error) noexcept try {
    try {
      std::rethrow_exception(error);
    } catch (const UnsatisfiedError& thrown) {
      return {JobFault::wrong_witness, thrown.what()};
    } catch (const boost::system::system_error&) {
      return {JobFault::cancelled, "the job was cancelled"};
    } catch (const BusyError& thrown) {
      return {JobFault::busy, thrown.what()};
    } catch (const DeviceError& thrown) {
      return {JobFault::no_device, thrown.what()};
    } catch (const std::bad_alloc&) {
      return {JobFault::shortage, "out of host memory"};
    } catch (const ShortageError& thrown) {
      return {JobFault::shortage, thrown.what()};
    } catch (const ResourceError& thrown) {
      return {JobFault::does_not_fit, thrown.what()};
    } catch (const std::exception& thrown) {
      return {JobFault::internal, thrown.what()};
    } catch (...) {
      return {JobFault::internal, "an unknown error"};
    }
  } catch (...) {
    return {JobFault::shortage, {}};
  }

  /// Whether the client may be told the cause. Any other can name the server's files, and belongs in its log.
  bool is_for_client() const noexcept {
    return fault == JobFault::wrong_witness || fault == JobFault::cancelled || fault == JobFault::busy;
  }

  JobFault fault = JobFault::internal;
  std::string cause;
};

}  // namespace grothkit
