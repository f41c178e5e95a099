/* Checking a product through a random vector x: C·x must equal C0·x + A·(B·x) to rounding. All
 * calls but verifier_bytes and verifier_free are collective. */
#ifndef APPS_GEMM_VERIFY_H
#define APPS_GEMM_VERIFY_H

#include "gemm/product.h"

struct verifier {
    long double *probe;     /* x */
    long double *expected;  /* For each row of C. */
    long double *tolerance; /* For each row of C. */
    long double *scratch;
};

/* The memory that a verifier takes on each rank. */
double verifier_bytes(struct sides sides);

/* Takes what it needs from A, B and the initial C. Call verifier_free even if it fails. */
outcome verifier_create(struct verifier *verifier, const struct product *product);

/* Whether `result`, in any layout, is that product. If not, records why, blaming `who`. */
bool verifier_accepts(const struct verifier *verifier, const struct matrix *result,
                      const char *who);

/* Accepts a zeroed struct. */
void verifier_free(struct verifier *verifier);

#endif
