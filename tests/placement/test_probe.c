/* Loading a topology and probing the process, on this machine and on described ones. */
#include "placement/hosts.h"

#include <sched.h>
#include <stdlib.h>

static struct placement place_lone_rank(void)
{
    hwloc_topology_t topology = NULL;
    struct claim claim = {.workers = SETTING_AUTO, .bind = true};
    struct placement placement;
    assert_int_equal(placement_load_topology(false, &topology), COVEY_OK);
    assert_int_equal(placement_probe(topology, &claim), COVEY_OK);
    assert_int_equal(placement_decide(topology, &claim, 1, 0, &placement), COVEY_OK);
    hwloc_topology_destroy(topology);
    return placement;
}

static void synthetic_host_is_honoured(void **state)
{
    (void)state;
    setenv("HWLOC_SYNTHETIC", "package:3 core:7 pu:4", 1);
    struct placement placement = place_lone_rank();
    assert_int_equal(placement.cpu_workers, 21);
    assert_threads(placement.cores[20], "80-83");
    placement_free(&placement);
}

static void threads_stand_in_for_undescribed_cores(void **state)
{
    (void)state;
    setenv("HWLOC_SYNTHETIC", "pu:5", 1);
    struct placement placement = place_lone_rank();
    assert_int_equal(placement.cpu_workers, 5);
    assert_threads(placement.cores[4], "4");
    placement_free(&placement);
}

static void real_binding_is_honoured(void **state)
{
    (void)state;
    unsetenv("HWLOC_SYNTHETIC");
    int thread = sched_getcpu();
    cpu_set_t binding = {0};
    CPU_SET((size_t)thread, &binding);
    if (sched_setaffinity(0, sizeof binding, &binding))
        skip();
    struct placement placement = place_lone_rank();
    assert_int_equal(placement.core_count, 1);
    assert_int_equal(hwloc_bitmap_first(placement.cores[0]), thread);
    assert_int_equal(hwloc_bitmap_weight(placement.cores[0]), 1);
    placement_free(&placement);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(synthetic_host_is_honoured),
        cmocka_unit_test(threads_stand_in_for_undescribed_cores),
        cmocka_unit_test(real_binding_is_honoured),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
