/* Compares the ranks' copies of an array by a checksum. */
#include "graph/audit.h"
#include "common/job.h"
#include "common/random.h"
#include "graph/ranges.h"

#include <stdatomic.h>
#include <string.h>

struct checksum {
    const char *bytes;
    _Atomic uint64_t *sum;
};

static size_t sum_range(size_t begin, size_t end, const void *context)
{
    const struct checksum *checksum = context;
    uint64_t sum = 0;
    for (size_t i = begin; i < end; i++) {
        uint32_t word = 0;
        memcpy(&word, checksum->bytes + i * sizeof word, sizeof word);
        sum += random_bits(word, i);
    }
    *checksum->sum += sum;
    return NOT_FOUND;
}

outcome audit_copies(const void *array, size_t bytes, const char *what)
{
    if (job_rank_count() == 1)
        return OUTCOME_OK;
    _Atomic uint64_t sum = 0;
    ranges_visit(bytes / sizeof(uint32_t), sum_range, &(struct checksum){array, &sum});
    uint64_t first = sum;
    MPI_Bcast(&first, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
    return job_agree(first == sum ? OUTCOME_OK
                                  : WRONG("ranks 0 and %d have different %s", job_rank(), what));
}
