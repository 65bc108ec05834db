/* The proving half of rapidsnark's C interface, on grothkit. BN254 only.
 *
 * Functions that return int give one of the PROVER_ codes. With any but PROVER_OK they write a message, cut to
 * message_capacity bytes with its NUL, unless message is null. */
#ifndef GROTHKIT_RAPIDSNARK_PROVER_H
#define GROTHKIT_RAPIDSNARK_PROVER_H

#define PROVER_OK 0
#define PROVER_ERROR 1
#define PROVER_ERROR_SHORT_BUFFER 2
#define PROVER_INVALID_WITNESS_LENGTH 3

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Capacities that hold any proof, and any public values of a key. */
void groth16_proof_size(unsigned long long* proof_size);
int groth16_public_size_for_zkey_buf(const void* zkey, unsigned long long zkey_size, unsigned long long* public_size,
                                     char* message, unsigned long long message_capacity);
int groth16_public_size_for_zkey_file(const char* zkey_path, unsigned long long* public_size, char* message,
                                      unsigned long long message_capacity);

/* Prepare a key for any number of proofs, from any threads. The .zkey is not needed afterwards. A prover
 * owns threads, so the child of a fork may neither use nor destroy it. */
int groth16_prover_create(void** prover, const void* zkey, unsigned long long zkey_size, char* message,
                          unsigned long long message_capacity);
int groth16_prover_create_zkey_file(void** prover, const char* zkey_path, char* message,
                                    unsigned long long message_capacity);

/* It may be null. */
void groth16_prover_destroy(void* prover);

/* Proves a .wtns file, checks the proof, and writes it and the public values as JSON that ends in NUL. The two sizes
 * are capacities on entry, and the lengths without the NUL on success. With PROVER_ERROR_SHORT_BUFFER they become
 * capacities with which another call succeeds. */
int groth16_prover_prove(void* prover, const void* wtns, unsigned long long wtns_size, char* proof,
                         unsigned long long* proof_size, char* public_values, unsigned long long* public_size,
                         char* message, unsigned long long message_capacity);

/* The same, with a key that is used once. */
int groth16_prover(const void* zkey, unsigned long long zkey_size, const void* wtns, unsigned long long wtns_size,
                   char* proof, unsigned long long* proof_size, char* public_values, unsigned long long* public_size,
                   char* message, unsigned long long message_capacity);
int groth16_prover_zkey_file(const char* zkey_path, const void* wtns, unsigned long long wtns_size, char* proof,
                             unsigned long long* proof_size, char* public_values, unsigned long long* public_size,
                             char* message, unsigned long long message_capacity);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
