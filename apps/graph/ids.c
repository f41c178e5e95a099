/* A hash table of ids on each rank, and the merging of their sorted contents. */
#include "graph/ids.h"
#include "common/arithmetic.h"
#include "common/job.h"
#include "common/random.h"
#include "graph/ranges.h"

#include <stdlib.h>
#include <string.h>

static outcome too_many(void)
{
    return FAILURE(OUTCOME_USAGE, "the graph has more than %zu vertices", MOST_VERTICES);
}

static size_t first_slot(const struct id_table *table, uint64_t id)
{
    return random_bits(0, id) & (table->slot_count - 1);
}

static uint32_t *slot_of(const struct id_table *table, uint64_t id)
{
    size_t mask = table->slot_count - 1;
    size_t slot = first_slot(table, id);
    while (table->slots[slot] != NO_VERTEX && table->ids[table->slots[slot]] != id)
        slot = (slot + 1) & mask;
    return &table->slots[slot];
}

uint32_t id_table_find(const struct id_table *table, uint64_t id)
{
    return table->slot_count ? *slot_of(table, id) : NO_VERTEX;
}

void id_table_prefetch(const struct id_table *table, uint64_t id)
{
    if (table->slot_count)
        __builtin_prefetch(&table->slots[first_slot(table, id)]);
}

static outcome grow(struct id_table *table)
{
    size_t slot_count = larger(2 * table->slot_count, 64);
    uint64_t *ids = realloc(table->ids, slot_count / 2 * sizeof *ids);
    if (!ids)
        return OUT_OF_MEMORY();
    table->ids = ids;
    uint32_t *slots = realloc(table->slots, slot_count * sizeof *slots);
    if (!slots)
        return OUT_OF_MEMORY();
    table->slots = memset(slots, 0xff, slot_count * sizeof *slots);
    table->slot_count = slot_count;
    for (uint32_t number = 0; number < table->count; number++)
        *slot_of(table, ids[number]) = number;
    return OUTCOME_OK;
}

outcome id_table_add(struct id_table *table, uint64_t id, uint32_t *number)
{
    outcome result = table->count == table->slot_count / 2 ? grow(table) : OUTCOME_OK;
    if (result)
        return result;
    uint32_t *slot = slot_of(table, id);
    if (*slot == NO_VERTEX) {
        if (table->count == MOST_VERTICES)
            return too_many();
        table->ids[table->count] = id;
        *slot = (uint32_t)table->count++;
    }
    *number = *slot;
    return OUTCOME_OK;
}

static int compare_ids(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first;
    uint64_t b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

static outcome resize_ids(struct edge_list *list, size_t count)
{
    uint64_t *ids = realloc(list->ids, (count + 1) * sizeof *ids);
    if (!ids)
        return OUT_OF_MEMORY();
    list->ids = ids;
    return OUTCOME_OK;
}

/* In place and from the top, for which the list has room. */
static void merge(struct edge_list *list, const uint64_t *others, size_t count)
{
    uint64_t *ids = list->ids;
    size_t own = list->vertices;
    size_t top = own + count;
    size_t place = top;
    while (count > 0) {
        uint64_t id = own > 0 ? larger(ids[own - 1], others[count - 1]) : others[count - 1];
        own -= own > 0 && ids[own - 1] == id;
        count -= others[count - 1] == id;
        ids[--place] = id;
    }
    memmove(ids + own, ids + place, (top - place) * sizeof *ids);
    list->vertices = own + top - place;
}

/* Collective. One level of a binary tree: ranks take in the ids of the rank `step` above them. */
static outcome merge_level(struct edge_list *list, int step)
{
    int rank = job_rank();
    int from =
        rank % (2 * step) == 0 && rank + step < job_rank_count() ? rank + step : MPI_PROC_NULL;
    int to = rank % (2 * step) == step ? rank - step : MPI_PROC_NULL;
    int own = (int)list->vertices;
    int count = 0;
    MPI_Sendrecv(&own, 1, MPI_INT, to, 0, &count, 1, MPI_INT, from, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    uint64_t *others = malloc(((size_t)count + 1) * sizeof *others);
    outcome result =
        job_agree(others ? resize_ids(list, list->vertices + (size_t)count) : OUT_OF_MEMORY());
    if (!result) {
        MPI_Sendrecv(list->ids, own, MPI_UINT64_T, to, 0, others, count, MPI_UINT64_T, from, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        merge(list, others, (size_t)count);
        result = job_agree(list->vertices > MOST_VERTICES ? too_many() : OUTCOME_OK);
    }
    free(others);
    return result;
}

outcome id_table_unite(const struct id_table *table, struct edge_list *list)
{
    outcome result = job_agree(resize_ids(list, table->count));
    if (result)
        return result;
    list->vertices = table->count;
    for (size_t i = 0; i < table->count; i++)
        list->ids[i] = table->ids[i];
    qsort(list->ids, list->vertices, sizeof *list->ids, compare_ids);
    for (int step = 1; !result && step < job_rank_count(); step *= 2)
        result = merge_level(list, step);
    if (result)
        return result;
    MPI_Bcast(&list->vertices, sizeof list->vertices, MPI_BYTE, 0, MPI_COMM_WORLD);
    result = job_agree(resize_ids(list, list->vertices));
    if (!result)
        MPI_Bcast(list->ids, (int)list->vertices, MPI_UINT64_T, 0, MPI_COMM_WORLD);
    return result;
}

struct renumbering {
    const struct id_table *table; /* Its slots become the vertex of each number. */
    const struct edge_list *list;
};

static size_t find_vertices(size_t begin, size_t end, const void *context)
{
    const struct renumbering *job = context;
    for (size_t number = begin; number < end; number++)
        job->table->slots[number] = edge_list_vertex(job->list, job->table->ids[number]);
    return NOT_FOUND;
}

static size_t renumber_edges(size_t begin, size_t end, const void *context)
{
    const struct renumbering *job = context;
    const uint32_t *vertices = job->table->slots;
    struct edge *edges = job->list->edges;
    for (size_t i = begin; i < end; i++)
        edges[i] = (struct edge){vertices[edges[i].from], vertices[edges[i].to]};
    return NOT_FOUND;
}

void id_table_renumber(struct id_table *table, struct edge_list *list)
{
    list->first_id = list->ids[0];
    if (list->ids[list->vertices - 1] - list->first_id == list->vertices - 1) {
        free(list->ids);
        list->ids = NULL;
    }
    struct renumbering job = {table, list};
    ranges_visit(table->count, find_vertices, &job);
    ranges_visit(list->count, renumber_edges, &job);
}

void id_table_free(struct id_table *table)
{
    free(table->ids);
    free(table->slots);
    *table = (struct id_table){0};
}
