/* Makes one call of another transport fail. */
#include "runtime/test_transport.h"

#include "base/status.h"

static const struct device_transport *inner;
static int calls_left;

static covey_status count_call(void)
{
    return calls_left-- == 0 ? (covey_status)FAIL(COVEY_ERROR_DEVICE, "the transport is broken")
                             : COVEY_OK;
}

static covey_status join(const struct enrolment *enrolment, void **state)
{
    covey_status status = count_call();
    return status ? status : inner->join(enrolment, state);
}

static covey_status move(void *state, bool is_send, int member, void *ptr, size_t bytes)
{
    covey_status status = count_call();
    return status ? status : inner->move(state, is_send, member, ptr, bytes);
}

const struct device_transport *faulty_transport(const struct device_transport *sound, int failing)
{
    static struct device_transport faulty;
    inner = sound;
    calls_left = failing;
    faulty = *sound;
    faulty.join = join;
    faulty.move = move;
    return &faulty;
}
