/* Finds a vertex by its id, and describes and frees a list. */
#include "graph/edges.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

uint32_t edge_list_vertex(const struct edge_list *list, uint64_t id)
{
    if (!list->ids)
        return id - list->first_id < list->vertices ? (uint32_t)(id - list->first_id) : NO_VERTEX;
    size_t low = 0;
    for (size_t left = list->vertices; left > 1; left -= left / 2)
        low += list->ids[low + left / 2] <= id ? left / 2 : 0;
    return list->ids[low] == id ? (uint32_t)low : NO_VERTEX;
}

void edge_list_describe(struct edge_list *list, const char *format, ...)
{
    char part[sizeof list->description];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(part, sizeof part, format, arguments);
    va_end(arguments);
    size_t used = strlen(list->description);
    snprintf(list->description + used, sizeof list->description - used, "%s%s", used ? ", " : "",
             part);
}

void edge_list_free(struct edge_list *list)
{
    free(list->edges);
    free(list->weights);
    free(list->ids);
    *list = (struct edge_list){0};
}
