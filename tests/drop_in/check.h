#pragma once

#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))

static inline void fail(const char* file, int line, const char* condition) {
  (void)fprintf(stderr, "%s:%d: %s does not hold\n", file, line, condition);
  exit(1);
}

/* A file's bytes and then a NUL. They stay until the program ends. */
static inline void* load(const char* path, size_t* size) {
  FILE* const file = fopen(path, "rb");
  CHECK(file != NULL && fseek(file, 0, SEEK_END) == 0);
  const size_t length = (size_t)ftell(file);
  char* const bytes = calloc(length + 1, 1);
  CHECK(bytes != NULL && fseek(file, 0, SEEK_SET) == 0 && fread(bytes, 1, length, file) == length && fclose(file) == 0);
  if (size != NULL) *size = length;
  return bytes;
}
