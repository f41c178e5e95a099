/* Finds a vertex by its id, and frees a list. */
#include "graph/edges.h"

#include <stdlib.h>

uint32_t edge_list_vertex(const struct edge_list *list, uint64_t id)
{
    if (!list->ids)
        return id - list->first_id < list->vertices ? (uint32_t)(id - list->first_id) : NO_VERTEX;
    size_t low = 0;
    for (size_t left = list->vertices; left > 1; left -= left / 2)
        low += list->ids[low + left / 2] <= id ? left / 2 : 0;
    return list->ids[low] == id ? (uint32_t)low : NO_VERTEX;
}

void edge_list_free(struct edge_list *list)
{
    free(list->edges);
    free(list->weights);
    free(list->ids);
    *list = (struct edge_list){0};
}
