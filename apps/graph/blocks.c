/* Ranks read their own blocks of a plain file that they all see. Rank 0 reads anything else, such
 * as gzip or a pipe, and sends each block on. */
#include "graph/blocks.h"
#include "common/arithmetic.h"
#include "common/job.h"

#include <stdlib.h>

enum { SMALLEST_BLOCK = 16, LARGEST_BLOCK = 1 << 21 };

outcome blocks_open(struct blocks *blocks, struct input *input, const char *name)
{
    size_t facts[] = {input->known_size, input->file ? input_offset(input) : 0};
    MPI_Bcast(facts, sizeof facts, MPI_BYTE, 0, MPI_COMM_WORLD);
    *blocks = (struct blocks){.input = input, .start = facts[1], .offset = facts[1]};
    if (facts[0] && job_rank() != 0 && input_open(input, name))
        failure_forget();
    int is_shared = facts[0] && input->known_size == facts[0];
    MPI_Allreduce(MPI_IN_PLACE, &is_shared, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    if (is_shared)
        return OUTCOME_OK;
    /* Only the pages that a block touches take memory. */
    blocks->buffer = malloc((size_t)LARGEST_BLOCK + LONGEST_LINE);
    return job_agree(blocks->buffer ? OUTCOME_OK : OUT_OF_MEMORY());
}

void blocks_close(struct blocks *blocks)
{
    free(blocks->buffer);
    *blocks = (struct blocks){0};
}

/* A round is a sixteenth of what came before, so shares are even wherever the file ends. */
static size_t block_size(const struct blocks *blocks)
{
    size_t size = (blocks->offset - blocks->start) / 16 / (size_t)job_rank_count();
    return smaller(larger(size, SMALLEST_BLOCK), LARGEST_BLOCK);
}

static outcome take_lines(struct input *input, size_t wanted, struct span *text)
{
    size_t count = 0;
    outcome result = input_peek_lines(input, wanted, &text->begin, &count);
    input_consume(input, count);
    text->end = text->begin + count;
    return result;
}

/* The lines that begin from `begin` to before `end`. The input is always left at the start of a
 * line, so one that spans many blocks is read only once. */
static outcome read_own(const struct blocks *blocks, size_t begin, size_t end, struct span *text)
{
    struct input *input = blocks->input;
    bool is_behind = input_offset(input) < begin;
    outcome result = is_behind ? input_seek(input, begin - 1) : OUTCOME_OK;
    struct span earlier = *text;
    if (!result && is_behind)
        result = take_lines(input, 1, &earlier);
    if (result || input_offset(input) >= end)
        return result;
    return take_lines(input, end - input_offset(input), text);
}

/* After a failure it goes on, with empty blocks, because the other ranks are waiting. */
static outcome send_blocks(struct blocks *blocks, size_t size, size_t *own)
{
    outcome result = OUTCOME_OK;
    for (int rank = 0; rank < job_rank_count(); rank++) {
        struct span text = span_of("");
        if (!result)
            result = take_lines(blocks->input, size, &text);
        blocks->is_done = span_length(text) < size;
        if (rank == 0) {
            *own = span_length(text);
            memcpy(blocks->buffer, text.begin, *own);
        } else {
            MPI_Send(text.begin, (int)span_length(text), MPI_BYTE, rank, 0, MPI_COMM_WORLD);
        }
    }
    return result;
}

static outcome deal(struct blocks *blocks, size_t size, struct span *text)
{
    outcome result = OUTCOME_OK;
    size_t length = 0;
    if (job_rank() == 0) {
        result = send_blocks(blocks, size, &length);
    } else {
        MPI_Status status;
        int count = 0;
        MPI_Recv(blocks->buffer, LARGEST_BLOCK + LONGEST_LINE, MPI_BYTE, 0, 0, MPI_COMM_WORLD,
                 &status);
        MPI_Get_count(&status, MPI_BYTE, &count);
        length = (size_t)count;
    }
    MPI_Bcast(&blocks->is_done, 1, MPI_C_BOOL, 0, MPI_COMM_WORLD);
    *text = (struct span){blocks->buffer, blocks->buffer + length};
    return result;
}

outcome blocks_next(struct blocks *blocks, struct span *text)
{
    *text = span_of("");
    size_t size = block_size(blocks);
    size_t begin = blocks->offset + (size_t)job_rank() * size;
    blocks->offset += (size_t)job_rank_count() * size;
    if (blocks->buffer)
        return job_agree(deal(blocks, size, text));
    blocks->is_done = blocks->offset >= blocks->input->known_size;
    return job_agree(read_own(blocks, begin, begin + size, text));
}
