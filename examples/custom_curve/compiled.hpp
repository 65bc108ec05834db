#pragma once

// The curve, for the files that prove with it. They leave the heavy templates to compiled.cpp, and so compile quickly.

#include <grothkit/cpu/instantiate.hpp>

#include "bls12_377.hpp"

GROTHKIT_EXTERN_CPU(Bls12_377);
