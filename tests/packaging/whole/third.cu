#include "part.hpp"

bool third_part() { return computes(); }
