#include "compiled.hpp"

GROTHKIT_INSTANTIATE_CPU(Bls12_377);
