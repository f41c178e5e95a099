/* It submits a batch whenever one ends, with two more already waiting. */
#include "preempt/feeder.h"

#include <stdio.h>
#include <string.h>

enum { BATCHES_AHEAD = 3 };

static covey_status await(covey_event **event)
{
    covey_status status = *event ? covey_event_wait(*event) : COVEY_OK;
    covey_event_destroy(*event);
    *event = NULL;
    return status;
}

static void *feed(void *argument)
{
    struct feeder *feeder = argument;
    covey_event *events[BATCHES_AHEAD] = {0};
    covey_status status = COVEY_OK;
    for (size_t i = 0; !status; i = (i + 1) % BATCHES_AHEAD) {
        status = await(&events[i]);
        if (status || atomic_load(&feeder->is_to_stop))
            break;
        status = work_submit(feeder->work, feeder->queue, &events[i]);
    }
    for (size_t i = 0; !status && i < BATCHES_AHEAD; i++)
        status = await(&events[i]);
    if (status)
        snprintf(feeder->error, sizeof feeder->error, "%s", covey_error());
    return NULL;
}

outcome feeder_start(struct feeder *feeder)
{
    int error = pthread_create(&feeder->thread, NULL, feed, feeder);
    feeder->is_running = !error;
    return error ? FAILURE(OUTCOME_FAILED, "cannot start a thread: %s", strerror(error))
                 : OUTCOME_OK;
}

outcome feeder_stop(struct feeder *feeder)
{
    atomic_store(&feeder->is_to_stop, true);
    if (feeder->is_running)
        pthread_join(feeder->thread, NULL);
    feeder->is_running = false;
    return feeder->error[0] ? FAILURE(OUTCOME_FAILED, "%s", feeder->error) : OUTCOME_OK;
}
