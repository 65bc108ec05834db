#pragma once

// All of the gadgets.

#include <grothkit/gadgets/bits.hpp>
#include <grothkit/gadgets/logic.hpp>
#include <grothkit/gadgets/merkle.hpp>
#include <grothkit/gadgets/number.hpp>
#include <grothkit/gadgets/packing.hpp>
#include <grothkit/gadgets/poseidon.hpp>
#include <grothkit/gadgets/sha256.hpp>
