#include <grothkit/cuda/instantiate.cuh>
#include <grothkit/cuda/instantiate_polynomials.cuh>

#include "middle_headers.hpp"

bool fourth_part() { return grothkit::Bn254::Fr{3}.square() == 9; }
