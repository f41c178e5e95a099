/* The policies' queue of ready jobs, against a search for the best. */
#include "base/check.h"
#include "policies/queue.h"

enum { JOBS = 2000, ABLE_WORKER = 0, UNABLE_WORKER = 1 };

static covey_job jobs[JOBS];
static bool is_queued[JOBS];

bool covey_job_can_run(const covey_job *job, int worker)
{
    (void)job;
    return worker == ABLE_WORKER;
}

double covey_job_transfer_seconds(const covey_job *job, int worker)
{
    (void)worker;
    return job->note;
}

/* A job's order is its index. */
static covey_job *best_queued(void)
{
    covey_job *best = NULL;
    for (int i = 0; i < JOBS; i++)
        if (is_queued[i] && (!best || jobs[i].priority > best->priority))
            best = &jobs[i];
    return best;
}

static void push(struct queue *queue, size_t index, int priority)
{
    jobs[index] = (covey_job){.order = index, .priority = priority};
    is_queued[index] = true;
    assert_int_equal(queue_yields_to(queue, &jobs[index]), best_queued() == &jobs[index]);
    queue_push(queue, &jobs[index]);
}

static void pop(struct queue *queue)
{
    covey_job *best = best_queued();
    assert_null(queue_pop(queue, UNABLE_WORKER));
    assert_ptr_equal(queue_pop(queue, ABLE_WORKER), best);
    if (best)
        is_queued[best->order] = false;
}

static void pop_late(struct queue *queue)
{
    covey_job *job = queue_pop_late(queue);
    assert_int_equal(job != NULL, best_queued() != NULL);
    if (job) {
        assert_true(is_queued[job->order]);
        is_queued[job->order] = false;
    }
}

/* `stride` is coprime to JOBS, so each job comes once. */
static void compare_with_search(uint64_t seed, size_t stride, size_t priorities)
{
    struct queue queue;
    queue_init(&queue);
    for (size_t i = 0; i < JOBS; i++) {
        push(&queue, i * stride % JOBS, (int)random_below(&seed, priorities) - 2);
        while (random_below(&seed, 3) == 0)
            (random_below(&seed, 2) ? pop : pop_late)(&queue);
    }
    while (best_queued())
        pop(&queue);
    assert_int_equal(queue_size(&queue), 0);
    queue_destroy(&queue);
}

TEST(jobs_leave_by_priority_and_then_by_age)
{
    compare_with_search(1, 1, 1);
    compare_with_search(2, 1, 5);
    compare_with_search(3, JOBS - 1, 1);
    compare_with_search(4, 761, 5);
    compare_with_search(5, 761, 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(jobs_leave_by_priority_and_then_by_age)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
