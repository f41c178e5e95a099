/* Searches of seeded graphs, in any segments, on any workers and with segments migrating, find what
 * the plainest search finds. Usage: test_searches cpu|gpu|nccl FIRST_SEED SEEDS */
#include "bfs/bfs.h"
#include "graph/verify.h"
#include "random.h"
#include "reference.h"
#include "search/search.h"
#include "sssp/sssp.h"
#include "support.h"

#include <covey/balancer.h>
#include <time.h>

extern const covey_balancer random_balancer;

static const char *devices;
static uint64_t first_seed;
static uint64_t seeds;
static const struct algorithm *tested;

static bool has_gpus(void)
{
    return strcmp(devices, "cpu") != 0;
}

static bool has_nccl(void)
{
    return strcmp(devices, "nccl") == 0;
}

/* Frontiers this small would otherwise be sent unasked, through the host. */
static covey_status open_runtime(const char *balancer, covey_runtime **runtime)
{
    const char *settings[] = {balancer, "cluster.horizon=200us",
                              has_gpus() ? "cuda.devices=1" : "cuda.devices=none",
                              has_nccl() ? "cluster.transport=nccl" : "cluster.transport=host",
                              has_nccl() ? "cluster.eager=0" : "cluster.eager=3KiB"};
    const covey_balancer *balancers[] = {&random_balancer};
    return covey_open(MPI_COMM_WORLD,
                      &COVEY_OPTIONS(.settings = settings, .setting_count = COUNT_OF(settings),
                                     .balancers = balancers, .balancer_count = 1),
                      runtime);
}

/* Steps of graphs this small are too short for any balancer to move. */
static int run_slowly(enum step_kind kind, const covey_call *call)
{
    if (job_rank_count() > 1)
        nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
    return tested->cpu[kind](call);
}

static int push_slowly(const covey_call *call)
{
    return run_slowly(STEP_PUSH, call);
}

static int pull_slowly(const covey_call *call)
{
    return run_slowly(STEP_PULL, call);
}

/* A step may find the state as any other method left it. */
static covey_status submit_any_method(void *context, size_t segment, enum step_kind kind,
                                      covey_task *task)
{
    const struct search *search = context;
    uint64_t state = hash_add(segment, search->rounds);
    size_t methods = kind == STEP_START ? METHOD_THREAD + 1 : METHODS;
    task->kernel = search->kernels[kind][random_next(&state, methods)];
    return covey_submit(search->runtime, task);
}

static void build(struct search *search, const struct edge_list *list, uint64_t *state)
{
    search->pattern = (int)random_next(state, 2);
    search->step_order = (int)random_next(state, 2);
    search->submit = has_gpus() ? submit_any_method : NULL;
    search->submit_context = search;
    size_t wanted = 1 + random_next(state, random_next(state, 4) ? 8 : 40);
    assert_int_equal(order_create(&search->order, list, wanted), OUTCOME_OK);
    struct assignment assignments[40] = {0};
    size_t ranks = 1 + random_next(state, (size_t)job_rank_count());
    for (size_t i = 0; i < search->order.segment_count; i++)
        assignments[i].rank = (int)random_next(state, ranks);
    assert_int_equal(search_build(search, list, assignments), OUTCOME_OK);
}

static void check_search(struct search *search, const struct edge_list *list, uint32_t source)
{
    size_t vertices = list->vertices;
    uint32_t *result = malloc(vertices * RESULT_BYTES);
    assert_int_equal(search_run(search, source), OUTCOME_OK);
    assert_int_equal(covey_wait(search->runtime, COVEY_WAIT_COMPLETION), COVEY_OK);
    assert_int_equal(search_collect(search, vertices, source, result), OUTCOME_OK);
    struct result expected = reference_search(list, source);
    if (search->algorithm->has_distances) {
        assert_memory_equal(result, expected.distances, vertices * sizeof(double));
    } else {
        assert_memory_equal(result + vertices, expected.depths, vertices * sizeof(uint32_t));
        assert_int_equal(verify_bfs(list, source, result, result + vertices), OUTCOME_OK);
    }
    result_free(&expected);
    free(result);
}

static void check_seed(const struct algorithm *algorithm, uint64_t seed, uint64_t *counts)
{
    struct search search = {.algorithm = algorithm};
    const char *balancer = seed % 3 ? "cluster.balancer=random" : "cluster.balancer=steal";
    assert_int_equal(open_runtime(balancer, &search.runtime), COVEY_OK);
    uint64_t state = hash_add(seed, algorithm->has_distances);
    struct edge_list list = random_list(&state, algorithm->has_distances);
    build(&search, &list, &state);
    check_search(&search, &list, 0);
    check_search(&search, &list, random_next(&state, list.vertices));

    covey_stats stats = COVEY_STATS();
    assert_int_equal(covey_stats_query(search.runtime, &stats), COVEY_OK);
    counts[0] += stats.tasks_migrated;
    counts[1] += stats.tasks_gpu;
    counts[2] += stats.bytes_nccl;
    search_free(&search);
    edge_list_free(&list);
    assert_int_equal(covey_close(search.runtime), COVEY_OK);
}

static void matches_reference(void **state)
{
    tested = *state;
    struct algorithm slowed = *tested;
    slowed.cpu[STEP_PUSH] = push_slowly;
    slowed.cpu[STEP_PULL] = tested->cpu[STEP_PULL] ? pull_slowly : NULL;
    uint64_t counts[3] = {0};
    for (uint64_t seed = first_seed; seed < first_seed + seeds; seed++) {
        if (job_rank() == 0)
            print_message("seed %zu\n", (size_t)seed);
        check_seed(&slowed, seed, counts);
    }
    MPI_Allreduce(MPI_IN_PLACE, counts, 3, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    if (job_rank() == 0)
        print_message("%zu tasks migrated\n", (size_t)counts[0]);
    /* With GPUs the steps are mostly tied to a method, and quick. */
    assert_true(counts[0] > 0 || job_rank_count() == 1 || has_gpus());
    assert_int_equal(counts[1] > 0, has_gpus());
    /* Lists are counted, and so always go through the host. */
    assert_true(counts[2] > 0 || !has_nccl() || tested->has_distances);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    devices = argv[1];
    first_seed = strtoull(argv[2], NULL, 10);
    seeds = strtoull(argv[3], NULL, 10);
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    /* A rank that left a test early would keep the others waiting. */
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    covey_runtime *runtime = NULL;
    bool is_possible = open_runtime("cluster.balancer=none", &runtime) == COVEY_OK || !has_gpus();
    covey_close(runtime);
    const struct CMUnitTest tests[] = {
        {.name = "bfs", .test_func = matches_reference, .initial_state = (void *)&bfs},
        {.name = "sssp", .test_func = matches_reference, .initial_state = (void *)&sssp}};
    int status = is_possible ? cmocka_run_group_tests(tests, NULL, NULL) : 77;
    MPI_Finalize();
    return status;
}
