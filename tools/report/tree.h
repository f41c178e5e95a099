/* Building JSON in which any lack of memory makes the whole tree NULL, as json_pack does. */
#ifndef TOOLS_REPORT_TREE_H
#define TOOLS_REPORT_TREE_H

#include <jansson.h>
#include <math.h>

/* Takes over `item`. */
static inline void append(json_t **array, json_t *item)
{
    if (json_array_append_new(*array, item) == 0)
        return;
    json_decref(*array);
    *array = NULL;
}

static inline json_t *whole(double value)
{
    return json_integer(llround(value));
}

#endif
