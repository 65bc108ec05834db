#include <grothkit/cuda/instantiate.cuh>
#include <grothkit/cuda/instantiate_polynomials.cuh>

#include "part.hpp"

bool third_part() { return computes(); }
