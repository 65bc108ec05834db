#include <grothkit/grothkit.hpp>

#include "upper_headers.hpp"

bool fifth_part() { return grothkit::Bls12_381::Fr{3}.square() == 9; }
