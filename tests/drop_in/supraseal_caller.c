/* Calls supraseal-c2's interface in a folder that drop_in_test.cpp has filled, with two keys of two circuits each.
 * All threads must get the same proofs, which it writes to the file "proofs". */

#include <pthread.h>
#include <string.h>
#include <supraseal_c2.h>

#include "check.h"

enum { keys = 2, circuits = 2, threads = 4 };

static SuprasealSrs srs[keys];
static SuprasealAssignment assignments[keys][circuits];
static SuprasealProof results[threads][keys][circuits];
static const SuprasealScalar *r, *s;

#ifdef GROTHKIT_SUPRASEAL_CURIO
static void* mutex;

static SuprasealError prove(size_t key, SuprasealSrs* handle, SuprasealProof* proofs) {
  if (key == 0) return generate_groth16_proofs_c(assignments[key], circuits, r, s, proofs, handle, NULL, -1);
  void* pending = NULL;
  const SuprasealError error =
      generate_groth16_proofs_start_c(assignments[key], circuits, r, s, handle, mutex, 0, &pending);
  return error.code != 0 ? error : finalize_groth16_proof_c(pending, proofs);
}
#else
static SuprasealError prove(size_t key, SuprasealSrs* handle, SuprasealProof* proofs) {
  return generate_groth16_proofs_c(assignments[key], circuits, r, s, proofs, handle);
}
#endif

static void succeeds(SuprasealError error) {
  if (error.message != NULL) fail(error.message);
  CHECK(error.code == 0 && error.message == NULL);
}

static void fails(SuprasealError error, const char* part) {
  CHECK(error.code != 0 && error.message != NULL && strstr(error.message, part) != NULL);
  free(error.message);
}

/* The file is words. Each array has its count of elements in front, which leaves some aligned to only 8 bytes. */
static const void* next_array(const uint64_t** at, size_t* count, size_t bits_each) {
  *count = *(*at)++;
  const uint64_t* const data = *at;
  *at += (*count * bits_each + 63) / 64;
  return data;
}

static void read_assignment(const uint64_t** at, SuprasealAssignment* to) {
  to->a_aux_density = next_array(at, &to->a_aux_bit_len, 1);
  to->b_inp_density = next_array(at, &to->b_inp_bit_len, 1);
  to->b_aux_density = next_array(at, &to->b_aux_bit_len, 1);
  to->a_aux_popcount = *(*at)++;
  to->b_inp_popcount = *(*at)++;
  to->b_aux_popcount = *(*at)++;
  to->a = next_array(at, &to->abc_size, 256);
  to->b = next_array(at, &to->abc_size, 256);
  to->c = next_array(at, &to->abc_size, 256);
  to->inp_assignment_data = next_array(at, &to->inp_assignment_size, 256);
  to->aux_assignment_data = next_array(at, &to->aux_assignment_size, 256);
}

static void* work(void* proofs) {
  for (size_t key = 0; key < keys; ++key) {
    SuprasealSrs own = clone_SRS(&srs[key]);
    succeeds(prove(key, &own, (SuprasealProof*)proofs + key * circuits));
    drop_SRS(&own);
  }
  return NULL;
}

int main(void) {
#ifdef GROTHKIT_SUPRASEAL_CURIO
  mutex = create_gpu_mutex();
#endif
  const uint64_t* at = load("assignments", NULL);
  size_t count = 0;
  r = next_array(&at, &count, 256);
  s = next_array(&at, &count, 256);
  for (size_t i = 0; i < keys * circuits; ++i) read_assignment(&at, &assignments[i / circuits][i % circuits]);

  succeeds(create_SRS(&srs[0], "0.params", false));
  fails(create_SRS(&srs[1], "absent", false), "absent");
  drop_SRS(&srs[1]);
  succeeds(create_SRS(&srs[1], "1.params", true));
  drop_SRS(&srs[1]);
  CHECK(remove("1.params") == 0);
  succeeds(create_SRS(&srs[1], "1.params", true));
  evict_SRS(&srs[1]);
  SuprasealSrs none;
  fails(create_SRS(&none, "1.params", true), "1.params");

  pthread_t workers[threads];
  for (size_t i = 0; i < threads; ++i) CHECK(pthread_create(&workers[i], NULL, work, results[i]) == 0);
  for (size_t i = 0; i < threads; ++i) CHECK(pthread_join(workers[i], NULL) == 0);
  for (size_t i = 1; i < threads; ++i) CHECK(memcmp(results[i], results[0], sizeof results[0]) == 0);

  /* Opening a key does not wait for its points, so it is the first proof that finds the damage in one. */
  SuprasealSrs damaged;
  succeeds(create_SRS(&damaged, "damaged.params", false));
  fails(prove(0, &damaged, results[0][0]), "the key is damaged");
  drop_SRS(&damaged);

  fails(prove(0, &none, results[0][0]), "null");
  fails(prove(1, &srs[0], results[0][0]), "circuit 0: ");
  ++assignments[0][1].b_aux_popcount;
  fails(prove(0, &srs[0], results[0][0]), "circuit 1: b_aux_density has");
  assignments[1][1].c = assignments[1][1].a;
  fails(prove(1, &srs[1], results[0][0]), "circuit 1: ");
  for (size_t key = 0; key < keys; ++key) drop_SRS(&srs[key]);
#ifdef GROTHKIT_SUPRASEAL_CURIO
  destroy_gpu_mutex(mutex);
  destroy_pending_proof(NULL);
#endif

  succeeds(create_SRS(&srs[0], "0.params", true)); /* the program ends while this one loads */

  FILE* const out = fopen("proofs", "wb");
  CHECK(out != NULL && fwrite(results[0], sizeof results[0], 1, out) == 1 && fclose(out) == 0);
  return 0;
}
