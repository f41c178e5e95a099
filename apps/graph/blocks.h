/* Deals the lines of a file over the ranks, in rounds. In each round the ranks get consecutive
 * blocks of whole lines, in the order of their ranks. */
#ifndef APPS_GRAPH_BLOCKS_H
#define APPS_GRAPH_BLOCKS_H

#include "common/input.h"
#include "graph/fields.h"

struct blocks {
    struct input *input;
    size_t start;  /* Where the data begins in the file. */
    size_t offset; /* Where the next round does. */
    char *buffer;  /* If rank 0 reads for all; otherwise each rank reads its own blocks. */
    bool is_done;
};

/* Collective. `input` is open at the data on rank 0, and zeroed on the others. Call blocks_close
 * even if this fails. */
outcome blocks_open(struct blocks *blocks, struct input *input, const char *name);

/* Collective. This rank's block, which may be empty. Valid until the next call. */
outcome blocks_next(struct blocks *blocks, struct span *text);

void blocks_close(struct blocks *blocks);

#endif
