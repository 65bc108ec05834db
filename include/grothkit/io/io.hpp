#pragma once

// Every file format. The JSON ones need nlohmann/json, and the library's own need liblzma for their checksums.

#include <grothkit/io/bellman.hpp>
#include <grothkit/io/calldata.hpp>
#include <grothkit/io/compiled_circuit.hpp>
#include <grothkit/io/detail/instances.hpp>
#include <grothkit/io/file_curve.hpp>
#include <grothkit/io/file_kind.hpp>
#include <grothkit/io/input_file.hpp>
#include <grothkit/io/json.hpp>
#include <grothkit/io/output_file.hpp>
#include <grothkit/io/output_kind.hpp>
#include <grothkit/io/partial_key_file.hpp>
#include <grothkit/io/prepared_key_file.hpp>
#include <grothkit/io/proving_key_file.hpp>
#include <grothkit/io/r1cs.hpp>
#include <grothkit/io/replace_rule.hpp>
#include <grothkit/io/solidity.hpp>
#include <grothkit/io/trace.hpp>
#include <grothkit/io/verification.hpp>
#include <grothkit/io/wtns.hpp>
#include <grothkit/io/zkey.hpp>

// The CMake target grothkit::compiled defines this where it has found nlohmann/json.
#ifdef GROTHKIT_COMPILED_FILES
GROTHKIT_DETAIL_FILES(extern template, grothkit::Bn254);
GROTHKIT_DETAIL_FILES(extern template, grothkit::Bls12_381);
#endif
