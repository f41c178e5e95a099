/* Moves one parcel at a time, in the order that they are dispatched. */
#include "cluster/courier.h"

#include <stdlib.h>

struct launch {
    struct courier *courier;
    const struct enrolment *enrolment;
    struct failure_log failure;
    atomic_bool is_over;
};

static void serve(struct courier *courier, void *state)
{
    for (;;) {
        unsigned rings = bell_rings(&courier->bell);
        struct fifo parcels = inbox_take(&courier->parcels);
        if (!parcels.first && atomic_load(&courier->is_closing))
            return;
        if (!parcels.first)
            bell_wait(&courier->bell, rings, FOREVER);
        while (parcels.first) {
            struct parcel *parcel = CONTAINER(fifo_pop(&parcels), struct parcel, link);
            covey_status status = courier->transport->move(
                state, parcel->is_send, courier->members[parcel->peer], parcel->ptr, parcel->bytes);
            if (!status && parcel->is_send)
                counter_add(&courier->bytes_sent, parcel->bytes);
            parcel->delivered(parcel, status);
            atomic_fetch_sub(&courier->in_hand, 1);
        }
    }
}

static void *courier_main(void *argument)
{
    struct launch *launch = argument;
    struct courier *courier = launch->courier;
    const struct enrolment *enrolment = launch->enrolment;
    void *state = NULL;
    covey_status status = courier->transport->join(enrolment->ordinal, &enrolment->token,
                                                   enrolment->member, enrolment->count, &state);
    if (status)
        failure_record(&launch->failure, status, false, 0);
    atomic_store(&launch->is_over, true);
    bell_ring(&courier->bell);
    if (status)
        return NULL;
    serve(courier, state);
    courier->transport->leave(state);
    return NULL;
}

covey_status courier_start(struct courier *courier, const struct node *node,
                           const struct enrolment *enrolment)
{
    struct launch launch = {.courier = courier, .enrolment = enrolment};
    turns_init(&courier->turns);
    covey_status status =
        thread_start(&courier->thread, node, NO_CORE, "covey-courier", courier_main, &launch);
    if (status)
        return status;
    while (!atomic_load(&launch.is_over))
        bell_wait(&courier->bell, 0, FOREVER);
    struct failure failure = failure_read(&launch.failure);
    return failure.status ? FAIL(failure.status, "%s", failure.message) : COVEY_OK;
}

void courier_close(struct courier *courier)
{
    atomic_store(&courier->is_closing, true);
    bell_ring(&courier->bell);
    thread_join(&courier->thread);
    if (courier->transport)
        courier->transport->release();
    free(courier->members);
    *courier = (struct courier){0};
}

void courier_dispatch(struct courier *courier)
{
    for (struct turn *turn; (turn = turns_next(&courier->turns));) {
        atomic_fetch_add(&courier->in_hand, 1);
        inbox_post(&courier->parcels, &CONTAINER(turn, struct parcel, turn)->link);
        bell_ring(&courier->bell);
    }
}
