/* A rank whose address space really runs out. On two ranks. */
#include "runtime/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { LARGE_ROWS = 32 << 20, SMALL_HANDLES = 3000, HEADROOM = 32 << 20 };

static rlim_t address_space(void)
{
    char text[64] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    assert_non_null(file);
    assert_non_null(fgets(text, sizeof text, file));
    fclose(file);
    return strtoull(text, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE);
}

static void limit_rank1(rlim_t bytes)
{
    struct rlimit limit;
    assert_int_equal(getrlimit(RLIMIT_AS, &limit), 0);
    limit.rlim_cur = bytes < limit.rlim_max ? bytes : limit.rlim_max;
    assert_true(rank != 1 || setrlimit(RLIMIT_AS, &limit) == 0);
}

TEST(a_value_that_does_not_fit_fails_its_task_and_no_other)
{
    start("");
    covey_handle *large = shared_handle(0, LARGE_ROWS, NULL);
    covey_handle *small = shared_handle(0, 1000, NULL);
    limit_rank1(address_space() + HEADROOM);
    SUBMIT(note, COVEY_USES(COVEY_READ(large)), .home = COVEY_RANK(1));
    SUBMIT(increment, COVEY_USES(COVEY_UPDATE(small)), .home = COVEY_RANK(1));
    assert_all_fail(covey_wait(runtime, COVEY_WAIT_DEFAULT), COVEY_ERROR_MEMORY,
                    "rank 1 cannot allocate 268435456 bytes of host memory for handle \"shared\"");
    assert_int_equal(seen.note_count, 0);
    assert_int_equal(value_on(0, small), 1);
    limit_rank1(RLIM_INFINITY);
    assert_ok(covey_handle_drop_copies(large));
    SUBMIT(note, COVEY_USES(COVEY_READ(large)), .home = COVEY_RANK(1));
    WAIT();
    assert_int_equal(seen.note_count, rank);
}

/* It gets a flood of messages when nothing is left for them but the reserve. */
TEST(a_rank_that_has_used_up_its_memory_still_takes_part)
{
    start("");
    for (int i = 0; i < SMALL_HANDLES; i++) {
        covey_handle *value = shared_handle(0, 1, NULL);
        SUBMIT(increment, COVEY_USES(COVEY_UPDATE(value)), .home = COVEY_RANK(1));
    }
    limit_rank1(address_space() + HEADROOM);
    covey_handle *handle;
    covey_status status = COVEY_OK;
    while (rank == 1 && !status)
        status = covey_handle_create(
            runtime, &COVEY_HANDLE(.name = "more", .element_size = 1, .rows = 1), &handle);
    if (rank == 1)
        assert_fails(status, COVEY_ERROR_MEMORY, "\"more\"");
    WAIT();
    assert_int_equal(stats().tasks, rank == 1 ? SMALL_HANDLES : 0);
    limit_rank1(RLIM_INFINITY);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {CASE(a_value_that_does_not_fit_fails_its_task_and_no_other),
                                       CASE(a_rank_that_has_used_up_its_memory_still_takes_part)};
    return RUN_TESTS(tests);
}
