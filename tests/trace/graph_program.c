/* The tasks whose graph graph.sh checks, on three ranks. */
#include "trace/traced.h"

#include <string.h>

enum { CHAINS = 8 };

static void submit_awkward_names(void)
{
    char long_name[3000] = "";
    for (size_t i = 0; i + 2 < sizeof long_name; i += 2)
        memcpy(long_name + i, "\xc3\xa4", 3);
    const char *names[] = {"\"] 1 -> 2 [\"", "\\N\\n\\", "<b>&lt;&amp;", "\x01\n\x7f", long_name};
    for (size_t i = 0; i < COUNT(names); i++)
        NAMED(names[i], .priority = 0);
}

TEST(write_the_graph)
{
    start_traced(0, "cluster.balancer=greedy");
    covey_handle *x = shared_handle(0, 1, NULL);
    covey_handle *y = shared_handle(2, 1, NULL);
    NAMED("make", COVEY_USES(COVEY_WRITE(x)));
    NAMED("read", COVEY_USES(COVEY_READ(x)));
    NAMED("turn", COVEY_USES(COVEY_READ(x), COVEY_WRITE(y)), .home = COVEY_RANK(1));
    /* Its `y` comes from rank 1 by way of rank 2. */
    NAMED("join", COVEY_USES(COVEY_UPDATE(x), COVEY_READ(y)));
    covey_handle *handles[CHAINS];
    for (size_t i = 0; i < CHAINS; i++)
        handles[i] = HANDLE(.rows = 1);
    spread_work(handles, CHAINS);
    covey_kernel *last = idle_kernel("last");
    for (size_t i = 0; rank == 0 && i < CHAINS; i++)
        assert_ok(covey_submit(runtime, &COVEY_TASK(last, COVEY_USES(COVEY_READ(handles[i])))));
    if (rank == 1)
        submit_awkward_names();
    finish_traced();
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {CASE(write_the_graph)};
    return RUN_TESTS(tests);
}
