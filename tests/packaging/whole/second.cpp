#include "part.hpp"

bool second_part() { return computes(); }
