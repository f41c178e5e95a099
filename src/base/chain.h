/* Singly linked items: a queue for one thread, and an inbox that any thread posts to without a
 * lock. Zero is empty for both. */
#ifndef COVEY_BASE_CHAIN_H
#define COVEY_BASE_CHAIN_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

struct chain {
    struct chain *next;
};

struct fifo {
    struct chain *first;
    struct chain *last;
};

struct inbox {
    _Atomic(struct chain *) newest;
};

static inline void fifo_push(struct fifo *fifo, struct chain *item)
{
    item->next = NULL;
    if (fifo->first)
        fifo->last->next = item;
    else
        fifo->first = item;
    fifo->last = item;
}

/* NULL if it is empty. */
static inline struct chain *fifo_pop(struct fifo *fifo)
{
    struct chain *item = fifo->first;
    if (item)
        fifo->first = item->next;
    return item;
}

/* There is at least one item, and the first counts as the newest. */
static inline void inbox_post_all(struct inbox *inbox, struct fifo items)
{
    items.last->next = atomic_load_explicit(&inbox->newest, memory_order_relaxed);
    while (!atomic_compare_exchange_weak(&inbox->newest, &items.last->next, items.first)) {
    }
}

static inline void inbox_post(struct inbox *inbox, struct chain *item)
{
    inbox_post_all(inbox, (struct fifo){item, item});
}

static inline bool inbox_is_empty(const struct inbox *inbox)
{
    return !atomic_load(&inbox->newest);
}

/* Everything posted so far, oldest first. */
static inline struct fifo inbox_take(struct inbox *inbox)
{
    struct chain *item = inbox_is_empty(inbox) ? NULL : atomic_exchange(&inbox->newest, NULL);
    struct fifo items = {.last = item};
    while (item) {
        struct chain *older = item->next;
        item->next = items.first;
        items.first = item;
        item = older;
    }
    return items;
}

#endif
