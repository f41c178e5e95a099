/* The kernels on a CPU, which the test device and the sequential model run too. */
#include "random_graph/arithmetic.h"
#include "random_graph/backend.h"

static void write_use(covey_data data, word mode, word digest)
{
    write_count(data, mode, digest);
    for (size_t i = 0; i < word_count(data); i++)
        write_word(data, mode, digest, i);
}

int compute_on_cpu(const covey_call *call)
{
    const word *modes = (const word *)call->args + 1;
    word digest = modes[-1];
    for (size_t use = 0; use < call->data_count; use++)
        if (modes[use] == COVEY_MODE_SCRATCH)
            write_use(call->data[use], COVEY_MODE_WRITE, digest);
    for (size_t use = 0; use < call->data_count; use++)
        for (size_t i = 0; mode_reads(modes[use]) && i < word_count(call->data[use]); i++)
            digest += digest_term(call->data[use], use, i);
    for (size_t use = 0; use < call->data_count; use++)
        if (mode_writes(modes[use]))
            write_use(call->data[use], modes[use], digest);
    return 0;
}

int combine_on_cpu(const covey_call *call)
{
    for (size_t i = 0; i < word_count(call->data[0]); i++)
        combine_word(call->data[0], call->data[1], *(const word *)call->context, i);
    return 0;
}

int fill_with_bias(const covey_call *call)
{
    for (size_t i = 0; i < word_count(call->data[0]); i++)
        *word_at(call->data[0], i) = *(const word *)call->context;
    return 0;
}
