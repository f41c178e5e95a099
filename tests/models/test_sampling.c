/* Which tasks a CPU worker times, on several ranks. */
#include "node/kernel.h"
#include "runtime/harness.h"

/* The coarse clock ticks at least every 10 ms. */
enum { LONG_MILLISECONDS = 12 };

static int doze(const covey_call *call)
{
    if (call->args_size)
        nap(LONG_MILLISECONDS);
    return 0;
}

static int ask_nobody(const covey_outlook *outlook)
{
    (void)outlook;
    return COVEY_NO_RANK;
}

static void choose_none(const covey_deal *deal)
{
    (void)deal;
}

static const covey_balancer idle = {
    .size = sizeof idle, .name = "idle", .ask = ask_nobody, .choose = choose_none};

TEST(a_movable_kernel_that_turns_long_is_noticed_at_once)
{
    own_balancer = &idle;
    start("cpu.workers=1 cluster.balancer=idle");
    covey_kernel *kernel = MOVABLE(doze);
    covey_handle *x = HANDLE(.rows = 1);
    for (int i = 0; i < 200; i++)
        assert_ok(covey_submit(runtime, &COVEY_TASK(kernel, COVEY_USES(COVEY_UPDATE(x)))));
    for (int i = 0; i < 5; i++)
        assert_ok(
            covey_submit(runtime, &COVEY_TASK(kernel, COVEY_USES(COVEY_UPDATE(x)), NUMBER(1))));
    WAIT();
    const struct model *model = kernel->models.latest;
    assert_true(model_predict(model, COVEY_KIND_CPU, model->work) >= 1e-3 * LONG_MILLISECONDS);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {CASE(a_movable_kernel_that_turns_long_is_noticed_at_once)};
    return RUN_TESTS(tests);
}
