/* What the tests of stalls and of disagreements share. They are one program, since starting the
 * ranks takes longer than most of them do. */
#ifndef TESTS_RUNTIME_STALLS_H
#define TESTS_RUNTIME_STALLS_H

#include "runtime/harness.h"

/* Every check starts as early as it can. */
#define EAGER "node.patience=0s "
#define AT(home_rank) .home = COVEY_RANK(home_rank)

static inline covey_handle *named(const char *name, uint64_t key, int owner, size_t rows)
{
    return HANDLE(.name = name, .rows = rows, .is_shared = true, .key = key, .owner = owner);
}

enum { DISAGREEMENT_CASES = 16 };
extern const struct CMUnitTest disagreement_cases[DISAGREEMENT_CASES];

#endif
