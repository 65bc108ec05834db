#include "part.hpp"

bool fourth_part() { return computes(); }
