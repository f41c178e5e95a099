/* A binary heap. */
#include "simulation/events.h"

#include <stdlib.h>

static struct event *heap;
static size_t count;
static size_t capacity;
static uint64_t posted;

static bool precedes(const struct event *one, const struct event *other)
{
    return one->time != other->time ? one->time < other->time : one->order < other->order;
}

void events_post(struct event event)
{
    if (count == capacity) {
        capacity = 2 * capacity + 1;
        struct event *larger = realloc(heap, capacity * sizeof *heap);
        if (!larger)
            abort();
        heap = larger;
    }
    event.order = posted++;
    size_t place = count++;
    for (; place > 0 && precedes(&event, &heap[(place - 1) / 2]); place = (place - 1) / 2)
        heap[place] = heap[(place - 1) / 2];
    heap[place] = event;
}

bool events_take(struct event *event)
{
    if (count == 0)
        return false;
    *event = heap[0];
    const struct event *last = &heap[--count];
    size_t place = 0;
    for (size_t child = 1; child < count; child = 2 * place + 1) {
        child += child + 1 < count && precedes(&heap[child + 1], &heap[child]);
        if (!precedes(&heap[child], last))
            break;
        heap[place] = heap[child];
        place = child;
    }
    heap[place] = *last;
    return true;
}

void events_free(void)
{
    free(heap);
}
