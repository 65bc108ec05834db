#pragma once

/* What the C callers of the drop-in libraries share. */

#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) ((condition) ? (void)0 : fail("this does not hold: " #condition "\n"))

static inline _Noreturn void fail(const char* message) {
  (void)fputs(message, stderr);
  exit(1);
}

/* A file's bytes and then a NUL, aligned to 16 bytes. They stay until the program ends. */
static inline void* load(const char* path, size_t* size) {
  static _Alignas(16) char arena[1 << 20];
  static size_t used;
  char* const bytes = arena + used;
  FILE* const file = fopen(path, "rb");
  CHECK(file != NULL);
  const size_t length = fread(bytes, 1, sizeof arena - used - 1, file);
  CHECK(feof(file) && fclose(file) == 0);
  used += length / 16 * 16 + 16;
  if (size != NULL) *size = length;
  return bytes;
}
