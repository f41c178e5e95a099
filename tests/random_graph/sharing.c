/* Contexts and queues, in every other seed. While the program runs, a thread of its own resizes the
 * contexts, suspends and resumes the queues, and changes their scheduler. */
#include "base/hash.h"
#include "random_graph/graph.h"

#include <stdlib.h>
#include <time.h>

/* Unlike `draw`, for one rank and any thread. */
static int pick(uint64_t *random, int count)
{
    *random = hash_add(*random, 1);
    return (int)((*random >> 32) % (uint64_t)count);
}

/* One child always has a CPU and the other every GPU, so their parent can run any task. */
static covey_status staff(struct graph *graph, uint64_t *random)
{
    static const int numbers[] = {0, 1, 2};
    int cpus = covey_worker_count(graph->runtime, COVEY_KIND_CPU);
    int first = pick(random, cpus);
    covey_context_spec on_gpus =
        COVEY_CONTEXT(.gpus = numbers, .gpu_count = (size_t)graph->gpus[graph->rank]);
    if (on_gpus.gpu_count) {
        on_gpus.streams = pick(random, 3);
        on_gpus.sms = 8 * pick(random, 3);
    }
    covey_status status =
        covey_context_update(graph->sharing.contexts[1],
                             &COVEY_CONTEXT(.cpus = numbers + first,
                                            .cpu_count = 1 + (size_t)pick(random, cpus - first)));
    return status ? status : covey_context_update(graph->sharing.contexts[2], &on_gpus);
}

static covey_status disturb(struct graph *graph, uint64_t *random)
{
    struct sharing *sharing = &graph->sharing;
    covey_queue *queue = sharing->queues[pick(random, QUEUES)];
    switch (pick(random, 32)) {
    case 0:
        return staff(graph, random);
    case 1:
        return covey_context_set_default(
            graph->runtime, pick(random, 2) ? NULL : sharing->contexts[pick(random, CONTEXTS)]);
    case 2:
        return covey_queue_set_scheduler(graph->runtime, (covey_queue_scheduler)pick(random, 4));
    case 3:
    case 4:
        return covey_queue_update(queue, &COVEY_QUEUE(.priority = pick(random, 3),
                                                      .share = pick(random, 4),
                                                      .deadline = 1e-3 * pick(random, 3)));
    default:
        return pick(random, 4) ? covey_queue_resume(queue) : covey_queue_suspend(queue);
    }
}

static void *keep_disturbing(void *argument)
{
    struct graph *graph = argument;
    uint64_t random = hash_add(graph->seed, (uint64_t)graph->rank);
    while (!graph->sharing.is_over) {
        graph_check(graph, disturb(graph, &random));
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    }
    /* A last stretch in which only the scheduler suspends. */
    for (int i = 0; i < QUEUES; i++)
        graph_check(graph, covey_queue_resume(graph->sharing.queues[i]));
    return NULL;
}

void sharing_open(struct graph *graph)
{
    static const char *const names[] = {"parent", "cpus", "gpus"};
    static const char *const policies[] = {NULL, "eager", "steal", "dmdas"};
    struct sharing *sharing = &graph->sharing;
    uint64_t random = hash_add(hash_add(graph->seed, (uint64_t)graph->rank), 0);
    if (graph->seed % 2 == 0)
        return;
    /* Not every policy takes the stages' settings that some runs have. */
    bool is_bounded = getenv("COVEY_POLICY_CPU_TASKS");
    for (int i = 0; i < CONTEXTS; i++)
        graph_check(graph,
                    covey_context_create(
                        graph->runtime,
                        &COVEY_CONTEXT(.name = names[i], .parent = i ? sharing->contexts[0] : NULL,
                                       .policy = is_bounded ? NULL : policies[pick(&random, 4)]),
                        &sharing->contexts[i]));
    graph_check(graph, staff(graph, &random));
    for (int i = 0; i < QUEUES; i++)
        graph_check(graph,
                    covey_queue_create(
                        graph->runtime,
                        &COVEY_QUEUE(.level = (covey_level)(1 + i % 3), .priority = i,
                                     .context = pick(&random, 4) ? NULL : sharing->contexts[0],
                                     .in_flight = pick(&random, 3), .streams = pick(&random, 3)),
                        &sharing->queues[i]));
    graph_expect(graph, !pthread_create(&sharing->thread, NULL, keep_disturbing, graph),
                 "cannot start a thread");
}

void sharing_assign(struct graph *graph, covey_task *task)
{
    size_t queue = draw(graph, QUEUES + 2);
    task->queue = queue < QUEUES ? graph->sharing.queues[queue] : NULL;
    task->context = draw(graph, 4) ? NULL : graph->sharing.contexts[0];
}

void step_wait_for_queue(struct graph *graph)
{
    covey_queue *queue = graph->sharing.queues[draw(graph, QUEUES)];
    covey_status status = queue ? covey_queue_wait(queue) : COVEY_OK;
    if (status != COVEY_ERROR_TASK || graph->failures == FAILURES_NONE)
        graph_check(graph, status);
}

void sharing_calm_down(struct graph *graph)
{
    struct sharing *sharing = &graph->sharing;
    if (!sharing->queues[0])
        return;
    sharing->is_over = true;
    pthread_join(sharing->thread, NULL);
    for (int i = 0; i < QUEUES; i++) {
        covey_queue_info info = COVEY_QUEUE_INFO();
        graph_check(graph, covey_queue_query(sharing->queues[i], &info));
        sharing->suspensions += info.suspensions;
    }
}
