/* The planner's decisions, on small profiles whose best plans can be worked out on paper. */
#include "common/arithmetic.h"
#include "plan/planner.h"
#include "plan/request.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { PUSHES = STEP_PUSH * SIZES, PULLS = STEP_PULL * SIZES };
static const struct link FREE = {0, LARGEST_FIGURE};

static struct profile *profile;
static struct timings *cpu;
static struct timings *gpu;
static struct plan plan;
static struct forecast forecast;

/* Everything costs nothing, and fits, until a test says otherwise. */
static void start(size_t segments)
{
    profile = calloc(1, sizeof *profile);
    assert_non_null(profile);
    profile->setup.subject.segments = segments;
    profile->setup.machine =
        (struct machine){1, 2, {{"Small Core", 0, COVEY_HOST, 2, 0}, {"Big Card", 0, 1, 1, 100}}};
    profile->network = FREE;
    assert_int_equal(profile_add_kinds(profile), OUTCOME_OK);
    cpu = profile->kinds[0];
    gpu = profile->kinds[1];
    gpu->link = FREE;
}

static int finish(void **state)
{
    (void)state;
    profile_free(profile);
    failure_forget();
    return 0;
}

#define ROW(row, ...) memcpy(row, (double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}))

/* One round of the group, with these times by segment for every method. */
#define TIMES(timings, group, ...) set_times(&(timings)->groups[group], (double[8]){__VA_ARGS__})
static void set_times(struct group *group, const double times[8])
{
    group->rounds = 1;
    for (enum method method = METHOD_CPU; method < METHODS; method++)
        memcpy(group->steps[method], times, 8 * sizeof *times);
}

#define TRY(ranks, ...) try_plan(ranks, (const char *[]){__VA_ARGS__, NULL})
static outcome try_plan(size_t ranks, const char **flags)
{
    struct text_list devices = {flags, 0};
    while (flags[devices.count])
        devices.count++;
    failure_forget();
    outcome result = request_machine(profile, devices, ranks, &plan.setup.machine);
    return result ? result : planner_run(profile, &plan, &forecast);
}

#define PLAN(ranks, ...) assert_int_equal(TRY(ranks, __VA_ARGS__), OUTCOME_OK)
#define REFUSED(words, ranks, ...)                                                                 \
    do {                                                                                           \
        assert_int_equal(TRY(ranks, __VA_ARGS__), OUTCOME_USAGE);                                  \
        assert_non_null(strstr(failure_message(), words));                                         \
    } while (0)
#define assert_near(value, expected) assert_true(fabs((value) - (expected)) <= 1e-3)

/* A letter for each segment: c for a CPU, and g for a GPU. */
static void assert_plan(const char *letters, double time)
{
    char found[MOST_SEGMENTS + 1] = "";
    for (size_t i = 0; i < plan.setup.subject.segments; i++)
        found[i] = plan.assignments[i].device ? 'g' : 'c';
    assert_string_equal(found, letters);
    assert_near(plan.predicted, time);
}

static void picks_a_method_for_each_segment_and_step(void **state)
{
    (void)state;
    start(3);
    TIMES(gpu, PUSHES, 9, 9, 9);
    TIMES(gpu, PULLS, 9, 9, 9);
    ROW(gpu->groups[PUSHES].steps[METHOD_BLOCK], 1, 9, 9);
    ROW(gpu->groups[PUSHES].steps[METHOD_WARP], 9, 2, 9);
    ROW(gpu->groups[PUSHES].steps[METHOD_THREAD], 9, 9, 3);
    ROW(gpu->groups[PULLS].steps[METHOD_WARP], 4, 4, 4);
    PLAN(1, "gpu=1");
    assert_plan("ggg", 18);
    assert_true(plan.has_pulls);
    const enum method pushes[] = {METHOD_BLOCK, METHOD_WARP, METHOD_THREAD};
    for (size_t i = 0; i < COUNT_OF(pushes); i++) {
        assert_int_equal(plan.assignments[i].methods[STEP_PUSH], pushes[i]);
        assert_int_equal(plan.assignments[i].methods[STEP_PULL], METHOD_WARP);
    }
}

static void cores_take_steps_in_turn(void **state)
{
    (void)state;
    start(3);
    TIMES(cpu, PUSHES, 10, 10, 10);
    const double times[] = {30, 20, 10, 10};
    const char *flags[] = {"cpu=1", "cpu=2", "cpu=3", "cpu=64"};
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        PLAN(1, flags[i]);
        assert_plan("ccc", times[i]);
    }
}

static void a_round_pays_one_latency(void **state)
{
    (void)state;
    start(3);
    TIMES(gpu, PUSHES, 25, 26, 19);
    gpu->groups[PUSHES].rounds = 2;
    gpu->task = 10;
    PLAN(1, "gpu=1");
    assert_plan("ggg", 20 + 5 + 6);
}

static void gives_each_device_what_it_is_good_at(void **state)
{
    (void)state;
    start(4);
    TIMES(cpu, PUSHES, 100, 10, 100, 10);
    TIMES(gpu, PUSHES, 5, 50, 5, 50);
    PLAN(1, "cpu=2", "gpu=1");
    assert_plan("gcgc", 10);
}

/* Longest first gives 3 + 2 + 2 against 3 + 2, which only a swap mends. */
static void improves_on_the_greedy_deal(void **state)
{
    (void)state;
    start(5);
    TIMES(gpu, PUSHES, 3, 3, 2, 2, 2);
    PLAN(1, "gpu=2");
    assert_plan("ggggg", 6);
}

/* By their totals all four are alike, and two of the three pairings take 40. */
static void balances_each_round_and_not_the_total(void **state)
{
    (void)state;
    start(4);
    TIMES(cpu, PUSHES, 10, 0, 10, 0);
    TIMES(cpu, PUSHES + 1, 0, 10, 0, 10);
    PLAN(2, "cpu=1");
    assert_plan("cccc", 20);
    assert_int_not_equal(plan.assignments[0].rank, plan.assignments[2].rank);
}

static void counts_each_transfer(void **state)
{
    (void)state;
    start(2);
    TIMES(cpu, PUSHES, 1000, 20);
    TIMES(gpu, PUSHES, 30, 1000);
    cpu->groups[PUSHES].rounds = gpu->groups[PUSHES].rounds = 2;
    ROW(cpu->groups[PUSHES].found_bytes, 40, 60);
    ROW(gpu->groups[PUSHES].found_bytes, 40, 60);
    ROW(profile->result_bytes, 500, 700);
    cpu->groups[PUSHES].join = 3;
    gpu->link = (struct link){5, 10};
    profile->network = (struct link){7, 20};
    const double findings = 2 * 5 + 4;
    const double frontiers = 2 * 5 + 10;
    const double results = 5 + 50;
    PLAN(1, "cpu=1", "gpu=1");
    assert_plan("gc", 30 + 3 + findings + frontiers + results);
    assert_near(forecast.steps, 30);
    assert_near(forecast.joins, 3);

    const double from_other_rank = 2 * 7 + 3;
    PLAN(2, "cpu=1@0", "gpu=1@1");
    assert_near(forecast.transfers, findings + from_other_rank + frontiers + results);

    PLAN(1, "gpu=1");
    assert_near(forecast.transfers, 5 + 120);
}

/* Moving any one segment off a shared placement gains nothing, since the copies remain. */
static void leaves_a_device_idle_when_its_copies_cost_more(void **state)
{
    (void)state;
    start(8);
    TIMES(cpu, PUSHES, 10, 10, 10, 10, 10, 10, 10, 10);
    TIMES(gpu, PUSHES, 8, 8, 8, 8, 8, 8, 8, 8);
    cpu->groups[PUSHES].rounds = gpu->groups[PUSHES].rounds = 100;
    gpu->link.latency = 1;
    PLAN(1, "cpu=1", "gpu=2");
    assert_plan("gggggggg", 64 + 1);
    gpu->link.latency = 20;
    PLAN(1, "cpu=1", "gpu=2");
    assert_plan("cccccccc", 80);
}

static void uses_other_ranks_only_over_a_fast_network(void **state)
{
    (void)state;
    start(4);
    TIMES(cpu, PUSHES, 10, 10, 10, 10);
    profile->network.latency = 5;
    PLAN(4, "cpu=1");
    assert_plan("cccc", 15);
    profile->network.latency = 31;
    PLAN(4, "cpu=1");
    assert_plan("cccc", 40);
}

static void respects_the_room_on_gpus(void **state)
{
    (void)state;
    start(3);
    TIMES(cpu, PUSHES, 90, 60, 60);
    TIMES(gpu, PUSHES, 1, 1, 1);
    ROW(profile->segment_bytes, 80, 50, 50);
    PLAN(1, "cpu=1", "gpu=1");
    assert_plan("cgg", 90);
    assert_int_equal(machine_find(&plan.setup.machine, 0, COVEY_GPU(0))->bytes, 100);
    PLAN(1, "cpu=2", "gpu=1");
    assert_plan("gcc", 60);
    PLAN(1, "gpu=2");
    assert_plan("ggg", 2);
    REFUSED("80 bytes more", 1, "gpu=1");
}

static void finds_devices_by_their_names(void **state)
{
    (void)state;
    start(1);
    const struct machine *machine = &plan.setup.machine;
    PLAN(3, "small=8", "Big Card=2@1-2", "gpu=0");
    assert_int_equal(machine->count, 7);
    assert_int_equal(machine_find(machine, 2, COVEY_HOST)->cores, 8);
    assert_string_equal(machine_find(machine, 1, COVEY_GPU(1))->name, "Big Card");
    assert_null(machine_find(machine, 0, COVEY_GPU(0)));

    PLAN(2, NULL);
    assert_int_equal(machine->count, 4);
    assert_int_equal(machine_find(machine, 1, COVEY_HOST)->cores, 2);
}

static void refuses_impossible_requests(void **state)
{
    (void)state;
    start(1);
    REFUSED("none of the profiles' devices: 'Small Core', 'Big Card'", 1, "H100=1");
    REFUSED("more than one", 1, " C=1");
    const char *malformed[] = {"cpu",    "cpu=",   "=1",        "cpu=-1",
                               "cpu=1x", "cpu=1@", "cpu=1@1-0", "cpu=1@0-"};
    for (size_t i = 0; i < COUNT_OF(malformed); i++)
        REFUSED("takes NAME=COUNT", 2, malformed[i]);
    REFUSED("beyond --ranks 2", 2, "cpu=1@2");
    REFUSED("rank 1 without a device", 2, "cpu=1@0");
    REFUSED("a CPU twice", 1, "cpu=1", "Core=1");
    REFUSED("at most 4096 cores", 1, "cpu=99999999999999999999");
    REFUSED("at most 31 GPUs", 1, "gpu=32");
    REFUSED("more than 1024 devices", 1024, NULL);
    REFUSED("--ranks is at most", 1025, NULL);
    profile->network = (struct link){0};
    REFUSED("link between ranks", 2, NULL);
}

int main(void)
{
#define CASE(function) cmocka_unit_test_teardown(function, finish)
    const struct CMUnitTest tests[] = {CASE(picks_a_method_for_each_segment_and_step),
                                       CASE(cores_take_steps_in_turn),
                                       CASE(a_round_pays_one_latency),
                                       CASE(gives_each_device_what_it_is_good_at),
                                       CASE(improves_on_the_greedy_deal),
                                       CASE(balances_each_round_and_not_the_total),
                                       CASE(counts_each_transfer),
                                       CASE(leaves_a_device_idle_when_its_copies_cost_more),
                                       CASE(uses_other_ranks_only_over_a_fast_network),
                                       CASE(respects_the_room_on_gpus),
                                       CASE(finds_devices_by_their_names),
                                       CASE(refuses_impossible_requests)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
