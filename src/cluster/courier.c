/* Moves one parcel at a time, in the order that they are dispatched. */
#include "cluster/courier.h"

#include <stdlib.h>

/* In seconds: how soon one member's failure to join ends the others' attempts. */
static const double JOIN_CHECK = 0.01;

static void deliver(struct courier *courier, void *state, struct parcel *parcel)
{
    covey_status status =
        atomic_load(&courier->is_broken)
            ? (covey_status)FAIL(COVEY_ERROR_DEVICE, "an earlier transfer has failed")
            : courier->transport->move(state, parcel->is_send, courier->members[parcel->peer],
                                       parcel->ptr, parcel->bytes);
    bool is_consequence = status && atomic_exchange(&courier->is_broken, true);
    if (status && !is_consequence)
        atomic_store(&courier->owes_word, true);
    if (!status && parcel->is_send)
        counter_add(&courier->bytes_sent, parcel->bytes);
    parcel->delivered(parcel, status, is_consequence);
    atomic_fetch_sub(&courier->in_hand, 1);
}

static void serve(struct courier *courier, void *state)
{
    for (;;) {
        unsigned rings = bell_rings(&courier->bell);
        struct fifo parcels = inbox_take(&courier->parcels);
        if (!parcels.first && atomic_load(&courier->is_closing))
            return;
        if (!parcels.first)
            bell_wait(&courier->bell, rings, FOREVER);
        while (parcels.first)
            deliver(courier, state, CONTAINER(fifo_pop(&parcels), struct parcel, link));
    }
}

static void end_joining(struct courier *courier, covey_status status)
{
    if (status && !atomic_exchange(&courier->is_broken, true))
        failure_record(&courier->join_failure, status, false, 0);
    atomic_store(&courier->is_joining, false);
    bell_ring(&courier->bell);
}

static void *courier_main(void *argument)
{
    struct courier *courier = argument;
    void *state = NULL;
    covey_status status = courier->transport->join(&courier->enrolment, &state);
    end_joining(courier, status);
    if (status)
        return NULL;
    serve(courier, state);
    courier->transport->leave(state);
    return NULL;
}

void courier_start(struct courier *courier, const struct node *node, struct enrolment enrolment)
{
    turns_init(&courier->turns);
    courier->enrolment = enrolment;
    courier->enrolment.is_broken = &courier->is_broken;
    atomic_store(&courier->is_joining, true);
    covey_status status =
        thread_start(&courier->thread, node, NO_CORE, "covey-courier", courier_main, courier);
    if (status)
        end_joining(courier, status);
}

bool courier_is_joining(struct courier *courier)
{
    unsigned rings = bell_rings(&courier->bell);
    if (atomic_load(&courier->is_joining))
        bell_wait(&courier->bell, rings, JOIN_CHECK);
    return atomic_load(&courier->is_joining);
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
