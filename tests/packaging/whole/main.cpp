#include "part.hpp"

bool second_part();
bool third_part();
bool fourth_part();
bool fifth_part();

int main() try {
#if GROTHKIT_TEST_CUDA
  if (!third_part() || !fourth_part() || !fifth_part()) return 1;
#endif
  return computes() && second_part() ? 0 : 1;
} catch (...) {
  return 2;
}
