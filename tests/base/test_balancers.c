/* The built-in balancers' decisions, from estimates alone. */
#include "base/check.h"
#include "policies/policies.h"

enum { TASKS = 100 };

static const double TASK = 0.01;

static covey_outlook outlook_of(double own, const covey_load *others, size_t count)
{
    return (covey_outlook){.own = {.seconds = own, .movable = own},
                           .others = others,
                           .other_count = count,
                           .rank_count = 4,
                           .horizon = 0.01};
}

static covey_candidate ordinary(void)
{
    return (covey_candidate){
        .seconds_here = TASK, .seconds_there = TASK, .workers_here = 1, .workers_there = 1};
}

/* Between two ranks, with `count` tasks like this one as all of the giver's load. */
static int count_moved(void (*choose)(const covey_deal *), covey_candidate task, int count,
                       covey_deal deal)
{
    covey_candidate candidates[TASKS];
    for (int i = 0; i < count; i++)
        candidates[i] = task;
    deal.here.seconds = count * task.seconds_here / task.workers_here;
    deal.candidates = candidates;
    deal.candidate_count = (size_t)count;
    deal.rank_count = deal.rank_count ? deal.rank_count : 2;
    choose(&deal);
    int moved = 0;
    for (int i = 0; i < count; i++)
        moved += candidates[i].moves;
    return moved;
}

#define ASKED(...) ((covey_deal){.is_asked = true, .latency = 1e-4, __VA_ARGS__})
#define MOVED(...) count_moved(covey_deal_choose, __VA_ARGS__)

TEST(steal_asks_when_nearly_dry_and_mostly_the_heaviest)
{
    const covey_load others[] = {{1, 1, 1, {0}}, {2, 3, 3, {0}}, {3, 9, 0, {0}}};
    covey_outlook outlook = outlook_of(0.05, others, COUNT(others));
    assert_int_equal(balancer_steal.ask(&outlook), COVEY_NO_RANK);
    outlook.lead = 0.1;
    int asked[4] = {0};
    for (uint64_t i = 0; i < 1000; i++) {
        outlook.random = hash_add(i, 0);
        assert_in_range(balancer_steal.ask(&outlook), 1, 2);
        asked[balancer_steal.ask(&outlook)]++;
    }
    assert_in_range(asked[1], 50, 150);
    outlook = outlook_of(0.004, &(covey_load){1, 0.005, 0.005, {0}}, 1);
    assert_int_equal(balancer_steal.ask(&outlook), COVEY_NO_RANK);
}

TEST(diffuse_offers_to_the_lightest_if_that_is_light_enough)
{
    const covey_load others[] = {{1, 0.2, 0, {0}}, {2, 0.1, 0, {0}}, {3, 0.9, 0, {0}}};
    covey_outlook outlook = outlook_of(1, others, COUNT(others));
    assert_int_equal(balancer_diffuse.offer(&outlook), 2);
    outlook.own.movable = 0;
    assert_int_equal(balancer_diffuse.offer(&outlook), COVEY_NO_RANK);
    outlook = outlook_of(0.12, others, COUNT(others));
    assert_int_equal(balancer_diffuse.offer(&outlook), COVEY_NO_RANK);
}

TEST(a_deal_evens_out_finishing_times_up_to_its_batch)
{
    covey_candidate task = ordinary();
    assert_int_equal(MOVED(task, TASKS, ASKED(.batch = 0.035)), 4);
    assert_int_equal(MOVED(task, TASKS, ASKED(.batch = 9)), 50);
    assert_int_equal(MOVED(task, TASKS, ASKED(.batch = 9, .there.seconds = 0.795)), 10);
    assert_int_equal(MOVED(task, 1, ASKED(.batch = 9)), 0);
    assert_int_equal(count_moved(balancer_diffuse.choose, task, TASKS, ASKED(.rank_count = 10)),
                     11);
    task.seconds_there = 3 * TASK;
    assert_int_equal(MOVED(task, TASKS, ASKED(.batch = 9)), 25);
    task.workers_there = 9;
    assert_in_range(MOVED(task, TASKS, ASKED(.batch = 9)), 72, 75);
}

TEST(nothing_moves_that_costs_more_than_it_gains)
{
    covey_candidate task = ordinary();
    assert_int_equal(MOVED(task, TASKS, ASKED(.batch = 0.02, .backlog = 0.1)), 0);
    task.transfer_there = task.transfer_back = TASK;
    assert_int_equal(MOVED(task, TASKS, ASKED(.batch = 9)), 19);
    task.transfer_there = 10 * TASK;
    assert_int_equal(MOVED(task, TASKS, ASKED(.batch = 9)), 0);
    task = ordinary();
    task.seconds_here = task.seconds_there = 1e-5;
    assert_int_equal(MOVED(task, TASKS, ASKED(.batch = 9)), 0);
    task.returns = true;
    assert_in_range(MOVED(task, TASKS, ASKED(.batch = 9)), 44, 45);
}

TEST(a_task_follows_its_data_unless_it_is_far_slower_there)
{
    const covey_deal unasked = {.batch = 0.02, .there.seconds = 1};
    covey_candidate task = ordinary();
    assert_int_equal(MOVED(task, 1, unasked), 0);
    task.follows = true;
    assert_int_equal(MOVED(task, 1, unasked), 1);
    task.seconds_there = 3 * TASK;
    assert_int_equal(MOVED(task, 1, unasked), 0);
    task.transfer_here = TASK;
    assert_int_equal(MOVED(task, 1, unasked), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steal_asks_when_nearly_dry_and_mostly_the_heaviest),
        cmocka_unit_test(diffuse_offers_to_the_lightest_if_that_is_light_enough),
        cmocka_unit_test(a_deal_evens_out_finishing_times_up_to_its_batch),
        cmocka_unit_test(nothing_moves_that_costs_more_than_it_gains),
        cmocka_unit_test(a_task_follows_its_data_unless_it_is_far_slower_there)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
