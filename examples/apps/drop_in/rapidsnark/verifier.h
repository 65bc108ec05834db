/* The verifying half of rapidsnark's C interface, on grothkit. BN254 only. */
#ifndef GROTHKIT_RAPIDSNARK_VERIFIER_H
#define GROTHKIT_RAPIDSNARK_VERIFIER_H

#define VERIFIER_VALID_PROOF 0
#define VERIFIER_INVALID_PROOF 1
#define VERIFIER_ERROR 2

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Takes three JSON texts. Malformed ones, points outside their groups, a wrong number of public values and a key for
 * which anyone can forge proofs give VERIFIER_ERROR and a message, cut to message_capacity bytes with its NUL, unless
 * message is null. GROTHKIT_DEVELOPMENT_KEY=1 in the environment allows such a key. */
int groth16_verify(const char* proof, const char* public_values, const char* verifying_key, char* message,
                   unsigned long message_capacity);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
