/* Calls librapidsnark in a folder that has the sample bn254/multiplier, and the witness of another as other.wtns. */

#include <prover.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <verifier.h>

#include "check.h"

static char proof[810], inputs[86], message[200];
static unsigned long long proof_size, inputs_size;

static int prove(void* prover, const void* wtns, size_t size, size_t proof_room, size_t inputs_room) {
  for (size_t i = 0; i < sizeof proof; ++i) proof[i] = 'x';
  proof_size = proof_room;
  inputs_size = inputs_room;
  return groth16_prover_prove(prover, wtns, size, proof, &proof_size, inputs, &inputs_size, message, sizeof message);
}

static int verify(const char* key, const char* values) {
  return groth16_verify(proof, values, key, message, sizeof message);
}

int main(void) {
  size_t zkey_size = 0, size = 0, other_size = 0;
  char *zkey = load("circuit.zkey", &zkey_size), *wtns = load("witness.wtns", &size);
  const char *other = load("other.wtns", &other_size), *key = load("verification_key.json", NULL);

  groth16_proof_size(&proof_size);
  CHECK(groth16_public_size_for_zkey_buf(zkey, zkey_size, &inputs_size, NULL, 0) == PROVER_OK);
  CHECK(proof_size == 810 && inputs_size == 86);
  CHECK(groth16_prover(zkey, zkey_size, wtns, size, proof, &proof_size, inputs, &inputs_size, NULL, 0) == PROVER_OK);
  CHECK(proof_size == strlen(proof) && inputs_size == 6 && strcmp(inputs, "[\"33\"]") == 0 && !strpbrk(proof, " \n"));
  CHECK(verify(key, inputs) == VERIFIER_VALID_PROOF);
  CHECK(verify(key, "[\"34\"]") == VERIFIER_INVALID_PROOF);
  CHECK(verify(key, "null") == VERIFIER_ERROR && strstr(message, "0 public values"));
  CHECK(verify("{", inputs) == VERIFIER_ERROR && strstr(message, "the verifying key"));
  CHECK(verify(NULL, inputs) == VERIFIER_ERROR && strstr(message, "null"));

  /* The key with a copy of its delta for gamma is forgeable, and the proof is not for it. */
  const char* delta = strchr(strstr(key, "vk_delta_2"), ':');
  static char weak[8192];
  const int length = (int)(strstr(delta, "\"vk_") - delta);
  CHECK(snprintf(weak, sizeof weak, "{\"vk_gamma_2\"%.*s%s", length, delta, key + 1) < (int)sizeof weak);
  strstr(weak + 3, "vk_gamma_2")[0] = 'x';
  CHECK(verify(weak, inputs) == VERIFIER_ERROR && strstr(message, "gamma = delta"));
  CHECK(setenv("GROTHKIT_DEVELOPMENT_KEY", "1", 1) == 0 && verify(weak, inputs) == VERIFIER_INVALID_PROOF);

  void* prover = NULL;
  CHECK(groth16_prover_create(&prover, zkey, zkey_size - 1, message, 8) == PROVER_ERROR && strlen(message) == 7);
  CHECK(groth16_prover_create_zkey_file(&prover, "absent", message, sizeof message) == PROVER_ERROR);
  CHECK(prover == NULL && strstr(message, "absent"));
  CHECK(groth16_prover_create(&prover, zkey, zkey_size, message, sizeof message) == PROVER_OK);
  for (size_t i = 0; i < zkey_size; ++i) zkey[i] = 0;
  CHECK(prove(prover, wtns, size, 10, 86) == PROVER_ERROR_SHORT_BUFFER && proof[0] == 'x');
  CHECK(prove(prover, wtns, size, 810, 6) == PROVER_ERROR_SHORT_BUFFER && proof_size == 810 && inputs_size == 7);
  CHECK(prove(prover, wtns, size, 810, 7) == PROVER_OK && verify(key, inputs) == VERIFIER_VALID_PROOF);
  CHECK(prove(prover, other, other_size, 810, 86) == PROVER_INVALID_WITNESS_LENGTH && strstr(message, "64 values"));
  CHECK(prove(NULL, wtns, size, 810, 86) == PROVER_ERROR && strstr(message, "null"));
  wtns[size - 32] ^= 1;
  CHECK(prove(prover, wtns, size, 810, 86) == PROVER_ERROR && strstr(message, "does not satisfy"));
  groth16_prover_destroy(prover);
  groth16_prover_destroy(NULL);
  return 0;
}
