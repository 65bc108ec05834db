/* The C interface between bellperson and supraseal-c2, on grothkit. Define GROTHKIT_SUPRASEAL_CURIO for Curio's form,
 * and link the library of the same form. All functions are safe to call from many threads. */
#ifndef GROTHKIT_SUPRASEAL_C2_H
#define GROTHKIT_SUPRASEAL_C2_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The names are those that the Rust side links to. */
/* NOLINTBEGIN(modernize-use-using, readability-identifier-naming) */
#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* An element of BLS12-381's Fr in Montgomery form, least significant limb first. */
typedef struct {
  uint64_t limbs[4];
} SuprasealScalar;

/* A, B and C as affine points, with coordinates in Montgomery form. */
typedef struct {
  uint64_t limbs[48];
} SuprasealProof;

/* Bit i of a density is bit i % 64 of word i / 64. */
typedef struct {
  const uint64_t* a_aux_density;
  size_t a_aux_bit_len, a_aux_popcount;
  const uint64_t* b_inp_density;
  size_t b_inp_bit_len, b_inp_popcount;
  const uint64_t* b_aux_density;
  size_t b_aux_bit_len, b_aux_popcount;
  const SuprasealScalar *a, *b, *c; /* the constraints, and then a row for each input */
  size_t abc_size;
  const SuprasealScalar* inp_assignment_data; /* starting with 1 */
  size_t inp_assignment_size;
  const SuprasealScalar* aux_assignment_data;
  size_t aux_assignment_size;
} SuprasealAssignment;

typedef struct {
  void* key;
} SuprasealSrs;

/* The code is 0 on success. The message is null or comes from malloc, and the caller frees it. */
typedef struct {
  int code;
  char* message;
} SuprasealError;

/* Opens a bellman Parameters file, and loads it in the background: a proof waits for that, and reports its errors.
 * With `cache`, calls with one path share a key, which stays until evict_SRS. */
SuprasealError create_SRS(SuprasealSrs* srs, const char* path, bool cache);
SuprasealSrs clone_SRS(const SuprasealSrs* srs);
void drop_SRS(SuprasealSrs* srs);
void evict_SRS(const SuprasealSrs* srs);

/* Proves `count` circuits with the caller's blinding, and checks each proof. On an error no proof is written. */
#ifndef GROTHKIT_SUPRASEAL_CURIO
SuprasealError generate_groth16_proofs_c(const SuprasealAssignment* circuits, size_t count, const SuprasealScalar* r,
                                         const SuprasealScalar* s, SuprasealProof* proofs, SuprasealSrs* srs);
#else
/* `mutex`, unless it is null, is held meanwhile. A `gpu` of -1 is the default device. */
SuprasealError generate_groth16_proofs_c(const SuprasealAssignment* circuits, size_t count, const SuprasealScalar* r,
                                         const SuprasealScalar* s, SuprasealProof* proofs, SuprasealSrs* srs,
                                         void* mutex, int gpu);

void* create_gpu_mutex(void);
void destroy_gpu_mutex(void* mutex);

/* The same in two steps. The first does the work and keeps none of its arguments. Either of the others ends `pending`.
 */
SuprasealError generate_groth16_proofs_start_c(const SuprasealAssignment* circuits, size_t count,
                                               const SuprasealScalar* r, const SuprasealScalar* s, SuprasealSrs* srs,
                                               void* mutex, int gpu, void** pending);
SuprasealError finalize_groth16_proof_c(void* pending, SuprasealProof* proofs);
void destroy_pending_proof(void* pending);
#endif

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-use-using, readability-identifier-naming) */

#endif
