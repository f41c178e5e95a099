/* The kernels that put frontiers together, and turn one form into the other. */
#ifndef APPS_SEARCH_JOINS_H
#define APPS_SEARCH_JOINS_H

#include "search/format.h"

/* A list is a counted handle, in any order. A bitmap has a bit for each vertex. */
enum form { FORM_LIST, FORM_BITMAP, FORMS };

/* A join's uses. The parts have no vertex in common. */
enum { JOIN_WHOLE, JOIN_SUMMARY, JOIN_PARTS };

/* A join's arguments are a struct degrees, and then the word at which each part of a bitmap
 * begins. */
ANYWHERE const uint32_t *join_offsets(const covey_call *call)
{
    return (const uint32_t *)call->args + DEGREE_CLASSES;
}

/* By the form that they write. A conversion writes its first use from its second. */
struct joins {
    covey_function *join[FORMS];
    covey_function *convert[FORMS];
};

C_LINKAGE const struct joins joins_cpu;
C_LINKAGE const struct joins joins_cuda;

#endif
