/* Disagreements that leave each rank waiting for the other to speak first. */
#include "runtime/harness.h"

TEST(a_handle_is_large_on_its_owner_and_small_on_its_reader)
{
    start("");
    covey_handle *x = shared_handle(0, rank == 0 ? 1000 : 3, NULL);
    SUBMIT(note, COVEY_USES(COVEY_READ(x)), .home = COVEY_RANK(1));
    assert_all_fail(covey_wait(runtime, COVEY_WAIT_DEFAULT), COVEY_ERROR_DISAGREEMENT,
                    "handle \"shared\"");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CASE(a_handle_is_large_on_its_owner_and_small_on_its_reader),
    };
    return RUN_TESTS(tests);
}
