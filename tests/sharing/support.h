/* Shorthands for the tests of contexts and queues. */
#ifndef TESTS_SHARING_SUPPORT_H
#define TESTS_SHARING_SUPPORT_H

#include "runtime/harness.h"

/* The arguments are a spec's fields. */
#define QUEUE(...) create_queue(COVEY_QUEUE(__VA_ARGS__))
#define CONTEXT(...) create_context(COVEY_CONTEXT(__VA_ARGS__))

static inline covey_queue *create_queue(covey_queue_spec spec)
{
    covey_queue *queue = NULL;
    assert_ok(covey_queue_create(runtime, &spec, &queue));
    return queue;
}

static inline covey_context *create_context(covey_context_spec spec)
{
    covey_context *context = NULL;
    assert_ok(covey_context_create(runtime, &spec, &context));
    return context;
}

static inline covey_queue_info queue_info(covey_queue *queue)
{
    covey_queue_info info = COVEY_QUEUE_INFO();
    assert_ok(covey_queue_query(queue, &info));
    return info;
}

static inline covey_context_info context_info(covey_context *context)
{
    covey_context_info info = COVEY_CONTEXT_INFO();
    assert_ok(covey_context_query(context, &info));
    return info;
}

#endif
