/* A rank that is about to run dry asks a loaded one for work. */
#include "policies/policies.h"

/* Zero for a rank that is not worth asking. */
static double weight_of(const covey_outlook *outlook, const covey_load *other)
{
    bool is_ahead = other->seconds > outlook->own.seconds + LEAST_LEAD * outlook->horizon;
    return is_ahead ? other->movable * other->movable : 0;
}

/* By lot, with the odds favouring the heavy: if all asked the heaviest, they would swamp it. */
static int ask(const covey_outlook *outlook)
{
    if (outlook->own.seconds >= outlook->horizon + outlook->lead)
        return COVEY_NO_RANK;
    double total = 0;
    for (size_t i = 0; i < outlook->other_count; i++)
        total += weight_of(outlook, &outlook->others[i]);
    double lot = total * (double)(outlook->random >> 32) / 0x1p32;
    for (size_t i = 0; i < outlook->other_count; i++) {
        lot -= weight_of(outlook, &outlook->others[i]);
        if (lot < 0)
            return outlook->others[i].rank;
    }
    return COVEY_NO_RANK;
}

const covey_balancer balancer_steal = {.size = sizeof(covey_balancer), .name = "steal", .ask = ask};
