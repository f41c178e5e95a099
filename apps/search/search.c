/* Submits a search round by round. Every rank learns each frontier's summary from its own copy, and
 * so takes the same decisions without talking. */
#include "search/search.h"

#include <math.h>

/* Records the first failure. */
static void note(struct search *search, covey_status status)
{
    if (status && !search->result)
        search->result = covey_outcome(status);
}

static enum method method_of(const struct segment *segment, enum step_kind kind)
{
    enum method method = segment->assignment.methods[kind];
    return kind == STEP_START && method > METHOD_THREAD ? METHOD_THREAD : method;
}

static covey_status submit_step(const struct search *search, size_t index, enum step_kind kind,
                                struct step step)
{
    const struct segment *segment = &search->segments[index];
    int rank = segment->assignment.rank;
    enum form form = kind == STEP_PULL ? FORM_BITMAP : FORM_LIST;
    step.shape = segment->shape;
    if (kind == STEP_PUSH) {
        double share = segment->shape.arcs / ((double)search->order.arcs + 1);
        step.hubs = search->order.hubs;
        step.vertices = (uint32_t)search->frontier.vertices;
        step.arcs = (uint32_t)fmin(share * (double)search->frontier.arcs, UINT32_MAX);
    }
    const covey_use uses[STEP_USES] = {
        [USE_STATE] = {segment->state, kind == STEP_START ? COVEY_MODE_WRITE : COVEY_MODE_UPDATE},
        [USE_FOUND] = COVEY_WRITE(search->exchange.found[index].of[form]),
        [USE_ARCS] = COVEY_READ(segment->arcs[kind]),
        [USE_FRONTIER] = COVEY_READ(exchange_frontier(&search->exchange, form, rank))};
    covey_task task =
        COVEY_TASK(search->kernels[kind][method_of(segment, kind)], .uses = uses,
                   .use_count = kind == STEP_START ? USE_ARCS : STEP_USES, COVEY_ARGS(step),
                   .kind = segment->kind, .gpu = segment->assignment.device);
    return search->submit ? search->submit(search->submit_context, index, kind, &task)
                          : covey_submit(search->runtime, &task);
}

void search_step(struct search *search, enum step_kind kind, struct step step)
{
    size_t count = search->order.segment_count;
    enum form form = kind == STEP_PULL ? FORM_BITMAP : FORM_LIST;
    if (kind != STEP_START && !search->result)
        note(search, exchange_convert(&search->exchange, form));
    for (size_t i = 0; i < count && !search->result; i++) {
        size_t index = search->step_order == LOW_DEGREE_FIRST ? count - 1 - i : i;
        note(search, submit_step(search, index, kind, step));
    }
    if (!search->result)
        note(search, exchange_run(&search->exchange, form));
    if (kind == STEP_START)
        search->frontier = (struct summary){
            1, search->order.degrees.of_class[degree_class(step.source)], 0, INFINITY};
    else if (!search->result)
        note(search, exchange_wait(&search->exchange, &search->frontier));
    if (search->result)
        search->frontier = (struct summary){.nearest = INFINITY};
    search->rounds++;
}

static bool is_own(const struct search *search, const struct segment *segment)
{
    return segment->assignment.rank == search->exchange.rank;
}

/* Left to the models, a frontier could be joined on a GPU that no segment is to use. */
static covey_kind kind_for_joins(const struct search *search)
{
    for (size_t i = 0; i < search->order.segment_count; i++)
        if (is_own(search, &search->segments[i]) &&
            search->segments[i].assignment.methods[STEP_PUSH] != METHOD_CPU)
            return COVEY_KIND_ANY;
    return COVEY_KIND_CPU;
}

outcome search_run(struct search *search, uint32_t source)
{
    search->result = OUTCOME_OK;
    search->rounds = 0;
    search->exchange.kind = kind_for_joins(search);
    search->algorithm->run(search, search->order.places[source]);
    for (size_t i = 0; i < search->order.segment_count && !search->result; i++)
        if (is_own(search, &search->segments[i]))
            note(search, covey_prefetch(search->segments[i].state, NULL));
    return search->result;
}

outcome search_collect(const struct search *search, size_t vertices, uint32_t source, void *result)
{
    const struct algorithm *algorithm = search->algorithm;
    algorithm->clear(result, vertices, source);
    covey_status status = COVEY_OK;
    for (size_t i = 0; i < search->order.segment_count && !status; i++) {
        const struct segment *segment = &search->segments[i];
        covey_hold *hold = NULL;
        if (is_own(search, segment))
            status = covey_acquire(segment->state, NULL, &hold);
        if (hold)
            algorithm->unpack(result, vertices, &search->order, &segment->shape,
                              covey_hold_data(hold)->ptr);
        covey_release(hold);
    }
    outcome collected = job_agree(covey_outcome(status));
    if (!collected)
        algorithm->merge(result, vertices);
    return collected;
}
