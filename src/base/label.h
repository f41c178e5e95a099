/* What messages call a handle. Its tasks may outlive it, so the text is counted by reference. */
#ifndef COVEY_BASE_LABEL_H
#define COVEY_BASE_LABEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zero is a handle without a name. */
struct label {
    struct name *name;
    size_t tile; /* Column by column, if the name is an array's. Without a name, a key plus one. */
};

struct label_text {
    char text[160];
};

/* `text` may be NULL, and `tiles_down` is 0 unless it names an array. False if memory ran out. */
bool label_create(const char *text, size_t tiles_down, struct label *label);

/* For the pieces that `whole` is split into. */
bool label_create_within(struct label whole, size_t pieces_down, struct label *label);

/* For a shared handle without a name. */
static inline struct label label_of_key(uint64_t key)
{
    return (struct label){.tile = key < SIZE_MAX - 1 ? key + 1 : 0};
}

static inline struct label label_of_event(void)
{
    return (struct label){.tile = SIZE_MAX};
}

/* Another reference, which needs its own label_release. */
struct label label_share(struct label label);

void label_release(struct label label);

bool label_is_tile(struct label label);

/* Such as: handle "x", or: tile (1, 2) of "A". */
struct label_text label_describe(struct label label);

#endif
