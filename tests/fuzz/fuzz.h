/* What the fuzzing harnesses share. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "common/failure.h"

#include <stddef.h>
#include <stdint.h>

/* libFuzzer calls the first, if a harness has it, once, and the second with each input. */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *condition, const char *file, int line);

/* The name of a file in memory that holds these bytes until the next call. */
const char *fuzz_file(const uint8_t *bytes, size_t size);

/* Requires that the message begins with the file's name. */
void require_blame(const char *message, const char *name);

/* Requires that an app's reader succeeded, or else blamed the file. Forgets the failure. */
void require_answer(outcome result, const char *name);

#endif
