#pragma once

// Filecoin's jobs, circuits, parameter files and verifier. <grothkit/filecoin/prover.hpp> adds the prover. They need
// OpenSSL's libcrypto and Boost.JSON, which the CMake target grothkit::filecoin brings.

#include <grothkit/filecoin/parameters.hpp>
#include <grothkit/filecoin/request.hpp>
#include <grothkit/filecoin/sample.hpp>
#include <grothkit/filecoin/synthesis.hpp>
#include <grothkit/filecoin/verify.hpp>

#ifndef GROTHKIT_COMPILED_FILECOIN
#include <grothkit/filecoin/detail/job_file.hpp>
#include <grothkit/filecoin/detail/matrices.hpp>
#include <grothkit/filecoin/detail/samples.hpp>
#include <grothkit/filecoin/detail/witnesses.hpp>
#endif
