#pragma once

// Every reader behind one signature, for the property tests and for libFuzzer.

#include <string>
#include <string_view>

namespace fuzz {

/// `parser` is r1cs, wtns, zkey, ptau, record, compiled, prepared, bellman, json, circom, filecoin or size. Returns all
/// that it reads from the bytes, written out again. It throws `InputError` for a file that it refuses, and
/// `std::logic_error` if it has let through a value that is out of range or off its curve.
std::string meaning(std::string_view parser, std::string_view bytes);

std::string circom_meaning(std::string_view bytes);
std::string filecoin_meaning(std::string_view bytes);

/// One of this library's files with its parts' checksums made right, so that damage reaches the checks behind them.
std::string with_right_checksums(std::string_view bytes);

}  // namespace fuzz
