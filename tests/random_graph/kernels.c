/* The kernels on a CPU, which the test device and the sequential model run too. */
#include "random_graph/arithmetic.h"
#include "random_graph/backend.h"

#include <covey/interrupt.h>

static void write_use(covey_data data, word mode, word digest)
{
    write_count(data, mode, digest);
    for (size_t i = 0; i < word_count(data); i++)
        write_word(data, mode, digest, i);
}

static word read_uses(const covey_call *call)
{
    const word *modes = (const word *)call->args + 1;
    word digest = modes[-1];
    for (size_t use = 0; use < call->data_count; use++)
        if (modes[use] == COVEY_MODE_SCRATCH)
            write_use(call->data[use], COVEY_MODE_WRITE, digest);
    for (size_t use = 0; use < call->data_count; use++)
        for (size_t i = 0; mode_reads(modes[use]) && i < word_count(call->data[use]); i++)
            digest += digest_term(call->data[use], use, i);
    return digest;
}

/* Its progress is the digest, under one more than the next use to write. */
static int compute(const covey_call *call, bool may_stop)
{
    const word *modes = (const word *)call->args + 1;
    word digest = call->resume_at ? (word)call->resume_at : read_uses(call);
    for (size_t use = call->resume_at ? (call->resume_at >> 32) - 1 : 0; use < call->data_count;
         use++) {
        if (may_stop && covey_call_should_stop(call, (uint64_t)(use + 1) << 32 | digest))
            break;
        if (mode_writes(modes[use]))
            write_use(call->data[use], modes[use], digest);
    }
    return 0;
}

int compute_on_cpu(const covey_call *call)
{
    return compute(call, false);
}

int compute_interruptibly(const covey_call *call)
{
    return compute(call, true);
}

int combine_on_cpu(const covey_call *call)
{
    for (size_t i = 0; i < word_count(call->data[0]); i++)
        combine_word(call->data[0], call->data[1], *(const word *)call->user, i);
    return 0;
}

int fill_with_bias(const covey_call *call)
{
    for (size_t i = 0; i < word_count(call->data[0]); i++)
        *word_at(call->data[0], i) = *(const word *)call->user;
    return 0;
}
