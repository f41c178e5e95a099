/* Makes an algorithm's functions into kernels, and tells the models how steps differ. */
#include "search/search.h"

#include <stdio.h>

/* Models take work as floating-point operations, of which a core does about this many in the time
 * of an arc. */
static const double OPERATIONS_PER_ARC = 40;

/* In arcs. */
static const double LEAST_WORK = 1000;

static double push_work(const covey_call *call)
{
    const struct step *step = call->args;
    double scanned = step->stage ? step->shape.vertices / 8.0 : 0;
    return OPERATIONS_PER_ARC * (LEAST_WORK + scanned + step->vertices + step->arcs);
}

static double vertex_work(const covey_call *call)
{
    const struct step *step = call->args;
    return OPERATIONS_PER_ARC * (LEAST_WORK + step->shape.vertices);
}

/* How often `value` can be divided by 16. */
static uint64_t magnitude(uint64_t value)
{
    return (uint64_t)(63 - __builtin_clzll(value | 1)) / 4;
}

/* The best method depends on how long the rows are, and the time for each arc on how many there
 * are. Each category must try every method, so they are few. */
static uint64_t category_of(const covey_call *call)
{
    const struct step *step = call->args;
    uint64_t length = magnitude(step->arcs / ((uint64_t)step->vertices + 1));
    uint64_t size = magnitude(((uint64_t)step->arcs + step->vertices) >> 12);
    return (uint64_t)step->shape.first << 32 | step->stage << 16 | length << 8 | size;
}

static covey_status create_kernel(struct search *search, enum step_kind kind, enum method only)
{
    const struct algorithm *algorithm = search->algorithm;
    covey_implementation methods[METHODS];
    const covey_implementation *chosen[METHODS];
    char name[64];
    snprintf(name, sizeof name, "%s.%s%s%s", algorithm->name, step_name(kind), only ? "." : "",
             only ? method_name(only) : "");
    covey_kernel_spec spec =
        COVEY_KERNEL(.name = name, .work = kind == STEP_PUSH ? push_work : vertex_work,
                     .category = category_of, .is_movable = !only, .implementations = chosen);
    for (enum method method = METHOD_CPU; method < METHODS; method++) {
        covey_implementation *next = &methods[method];
        *next = COVEY_IMPLEMENTATION(.name = method_name(method));
        if (method == METHOD_CPU)
            next->cpu = algorithm->cpu[kind];
        else
            next->cuda = algorithm->cuda->of[kind][method - METHOD_THREAD];
        if ((next->cpu || next->cuda) && (!only || only == method))
            chosen[spec.implementation_count++] = next;
    }
    return spec.implementation_count
               ? covey_kernel_create(search->runtime, &spec, &search->kernels[kind][only])
               : COVEY_OK;
}

covey_status search_create_kernels(struct search *search)
{
    covey_status status = COVEY_OK;
    for (enum step_kind kind = 0; kind < STEP_KINDS; kind++)
        for (enum method method = 0; method < METHODS && !status; method++)
            status = create_kernel(search, kind, method);
    return status;
}
