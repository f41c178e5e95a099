/* Runs random programs under random settings, and compares them with sequential execution.
 * Usage: test-random-graph none|test|cuda|nccl POLICY multiple|single FIRST_SEED SEEDS */
#include "base/hash.h"
#include "cuda/driver.h"
#include "cuda/transport.h"
#include "random_graph/backend.h"
#include "random_graph/graph.h"
#include "runtime.h"
#include "runtime/test_device.h"
#include "runtime/test_transport.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { STEPS = 400, SPARE_SEEDS = 50, SKIPPED = 77, MOST_SETTINGS = 32, SETTING_BYTES = 48 };

enum devices { DEVICES_NONE, DEVICES_TEST, DEVICES_CUDA };

/* Summed over ranks and seeds, to show that the run did what it is for. */
enum {
    TASKS_CPU,
    TASKS_GPU,
    BYTES_MPI,
    BYTES_DIRECT,
    BYTES_BETWEEN_DEVICES,
    LEFT_OUT,
    MIGRATED,
    SUSPENSIONS,
    SKIPS,
    DELAYS,
    TOTALS
};

struct run {
    enum devices devices;
    bool has_transport; /* Between the devices of different ranks. */
    const char *policy;
    uint64_t totals[TOTALS];
};

void graph_expect(const struct graph *graph, bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "seed %llu, rank %d: %s\n", (unsigned long long)graph->seed, graph->rank, what);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    abort();
}

void graph_check(const struct graph *graph, covey_status status)
{
    graph_expect(graph, status == COVEY_OK, covey_error());
}

size_t draw(struct graph *graph, size_t count)
{
    return hash_add(hash_add(graph->seed, graph->random++), 0) % count;
}

static void copy_on_host(void *to, const void *from, size_t bytes)
{
    memcpy(to, from, bytes);
}

static int report(const covey_call *call, int result)
{
    bool is_doomed = *(const word *)call->args == DOOMED_SALT;
    return result ? result : is_doomed ? 7 : 0;
}

static int compute_quickly(const covey_call *call)
{
    return report(call, compute_interruptibly(call));
}

/* Long enough that the built-in balancers find it worth moving. */
static int compute_slowly(const covey_call *call)
{
    nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    return compute_quickly(call);
}

static int compute_on_gpu(const covey_call *call)
{
    return report(call, compute_on_cuda(call));
}

static int compute_on_test_device(const covey_call *call)
{
    return report(call, test_device_launch(call, compute_on_cpu));
}

static int combine_on_test_device(const covey_call *call)
{
    return test_device_launch(call, combine_on_cpu);
}

static void create_reducers(struct graph *graph, covey_function *on_gpu)
{
    static word biases[] = {0, 0x01020304};
    for (int i = 0; i < 2; i++)
        graph_check(graph, covey_kernel_create(graph->runtime,
                                               &COVEY_KERNEL(.name = i ? "add with a bias" : "add",
                                                             .cpu = combine_on_cpu, .cuda = on_gpu,
                                                             .user = &biases[i]),
                                               &graph->combiners[i]));
    graph_check(graph, covey_kernel_create(
                           graph->runtime,
                           &COVEY_KERNEL(.name = "bias", .cpu = fill_with_bias, .user = &biases[1]),
                           &graph->identity));
}

/* The cluster's limits are the least of all ranks', so they are drawn once for the job. */
static const struct {
    const char *name;
    bool differs_by_rank;
    const char *values[3];
} choices[] = {{"cpu.workers", true, {"1", "2", "3"}},
               {"cuda.memory", true, {"48KiB", "400KiB", "8MiB"}},
               {"cuda.streams", true, {"1", "2", "4"}},
               {"cuda.pipeline", true, {"1", "3", "8"}},
               {"cuda.prefetch", true, {"0", "2", "8"}},
               {"node.window", true, {"1", "24", "8192"}},
               {"node.window_memory", true, {"0", "20KiB", "256MiB"}},
               {"cluster.lookahead", true, {"0", "20KiB", "1GiB"}},
               {"cluster.eager", false, {"0", "100", "8KiB"}},
               {"cluster.credit", false, {"0", "1KiB", "1MiB"}},
               {"cluster.chunk", false, {"200", "5000", "64MiB"}},
               {"cluster.cache", true, {"20KiB", "200KiB", "25%"}},
               {"cluster.horizon", true, {"100us", "400us", "2ms"}},
               {"cluster.batch", true, {"1us", "500us", "20ms"}}};

static const char *balancer_of(const struct graph *graph)
{
    static const char *const names[] = {"random", "steal", "random", "diffuse", "random", "none"};
    bool is_mixed = graph->seed % 7 == 0;
    return names[(graph->seed + (is_mixed ? (uint64_t)graph->rank : 0)) % 6];
}

/* Forcing it is an error unless every rank has a device. */
static const char *transport_of(struct graph *graph, const struct run *run)
{
    bool may_force = run->has_transport;
    for (int rank = 0; rank < graph->rank_count; rank++)
        may_force &= graph->gpus[rank] > 0;
    return draw(graph, 2) && may_force ? "nccl" : "auto";
}

static void open_runtime(struct graph *graph, const struct run *run)
{
    char texts[MOST_SETTINGS][SETTING_BYTES];
    const char *settings[MOST_SETTINGS];
    size_t count = 0;
    for (; count < sizeof choices / sizeof *choices; count++) {
        uint64_t rank = choices[count].differs_by_rank ? (uint64_t)graph->rank : 0;
        snprintf(texts[count], SETTING_BYTES, "%s=%s", choices[count].name,
                 choices[count].values[hash_add(draw(graph, SIZE_MAX), rank) % 3]);
    }
    snprintf(texts[count++], SETTING_BYTES, "cpu.bind=false");
    /* Every pause is checked for a stall, and none may be taken for one. */
    snprintf(texts[count++], SETTING_BYTES, "node.patience=0s");
    snprintf(texts[count++], SETTING_BYTES, "queues.slice=300us");
    /* A gate that had to open by itself would hide a hang. */
    snprintf(texts[count++], SETTING_BYTES, "queues.hold=1000s");
    snprintf(texts[count++], SETTING_BYTES, "models.load=false");
    snprintf(texts[count++], SETTING_BYTES, "models.save=false");
    snprintf(texts[count++], SETTING_BYTES, "node.reproducible=%s",
             draw(graph, 8) ? "false" : "true");
    snprintf(texts[count++], SETTING_BYTES, "node.policy=%s", run->policy);
    snprintf(texts[count++], SETTING_BYTES, "cuda.devices=%d", graph->gpus[graph->rank]);
    snprintf(texts[count++], SETTING_BYTES, "cluster.balancer=%s", balancer_of(graph));
    snprintf(texts[count++], SETTING_BYTES, "cluster.transport=%s", transport_of(graph, run));
    for (size_t i = 0; i < count; i++)
        settings[i] = texts[i];
    covey_options options = COVEY_OPTIONS(.settings = settings, .setting_count = count,
                                          .balancers = (const covey_balancer *[]){&random_balancer},
                                          .balancer_count = 1);
    struct backend backend = run->devices == DEVICES_CUDA
                                 ? (struct backend){&cuda_driver, &nccl_transport}
                                 : (struct backend){&test_driver, &test_transport};
    graph_check(graph, runtime_open(MPI_COMM_WORLD, &options, backend, &graph->runtime));
}

static void choose_devices(struct graph *graph, enum devices devices)
{
    for (int rank = 0; devices != DEVICES_NONE && rank < graph->rank_count; rank++)
        graph->gpus[rank] = (int)draw(graph, devices == DEVICES_TEST ? 3 : 1) + (rank % 4 != 3);
    graph->copy = devices == DEVICES_CUDA ? copy_with_cuda : copy_on_host;
    test_devices_set((struct test_devices){.count = graph->gpus[graph->rank],
                                           .identity = graph->rank,
                                           .bytes = 1 << 24,
                                           .seed = graph->seed});
}

static void run_seed(struct graph *graph, struct run *run)
{
    choose_devices(graph, run->devices);
    delays_set(hash_add(graph->seed, (uint64_t)graph->rank), graph->seed % 4 < 2 ? 2e-3 : 0);
    open_runtime(graph, run);
    covey_function *on_gpu = run->devices == DEVICES_CUDA ? compute_on_gpu : compute_on_test_device;
    bool is_slow = graph->rank_count > 1 && strcmp(balancer_of(graph), "none") != 0;
    graph_check(graph,
                covey_kernel_create(graph->runtime,
                                    &COVEY_KERNEL(.name = "compute",
                                                  .cpu = is_slow ? compute_slowly : compute_quickly,
                                                  .cuda = on_gpu, .is_movable = true),
                                    &graph->kernel));
    create_reducers(graph, run->devices == DEVICES_CUDA ? combine_on_cuda : combine_on_test_device);
    graph_run(graph, STEPS);
    covey_stats stats = COVEY_STATS();
    graph_check(graph, covey_stats_query(graph->runtime, &stats));
    graph_check(graph, covey_close(graph->runtime));
    graph_expect(graph, test_devices_allocated() == 0, "device memory is left after close");
    run->totals[TASKS_CPU] += stats.tasks_cpu;
    run->totals[TASKS_GPU] += stats.tasks_gpu;
    run->totals[BYTES_MPI] += stats.bytes_mpi;
    run->totals[BYTES_BETWEEN_DEVICES] += stats.bytes_between_devices;
    run->totals[BYTES_DIRECT] += stats.bytes_nccl;
    run->totals[MIGRATED] += stats.tasks_migrated;
    run->totals[LEFT_OUT] += graph->tasks_left_out;
    run->totals[SUSPENSIONS] += graph->sharing.suspensions;
    run->totals[SKIPS] += graph->tasks_skipped;
    run->totals[DELAYS] = delays_count();
}

/* Whether tasks move depends on timing, so a run goes on until some have. */
static bool lacks_migration(const struct graph *graph, const struct run *run)
{
    uint64_t migrated = run->totals[MIGRATED];
    MPI_Allreduce(MPI_IN_PLACE, &migrated, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    return migrated == 0 && graph->rank_count > 1;
}

static void check_coverage(const struct graph *graph, struct run *run)
{
    uint64_t *totals = run->totals;
    MPI_Allreduce(MPI_IN_PLACE, totals, TOTALS, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    graph_expect(graph, totals[TASKS_CPU] > 0, "no task ran on a CPU");
    graph_expect(graph, totals[TASKS_GPU] > 0 || run->devices == DEVICES_NONE,
                 "no task ran on a GPU");
    graph_expect(graph, totals[BYTES_BETWEEN_DEVICES] > 0 || run->devices != DEVICES_TEST,
                 "nothing was copied between devices");
    graph_expect(graph, (totals[BYTES_MPI] > 0 && totals[LEFT_OUT] > 0) || graph->rank_count == 1,
                 "nothing crossed ranks, or no task was left out");
    graph_expect(graph, totals[SUSPENSIONS] > 0, "no queue was suspended");
    graph_expect(graph, totals[SKIPS] > 0, "no task was skipped");
    graph_expect(graph, totals[DELAYS] > 0 || graph->rank_count == 1, "no message was delayed");
    graph_expect(graph, totals[MIGRATED] > 0 || graph->rank_count == 1, "no task migrated");
    graph_expect(graph, totals[BYTES_DIRECT] > 0 || !run->has_transport || graph->rank_count == 1,
                 "nothing went from device to device between ranks");
    if (graph->rank == 0)
        printf("tasks %llu, migrated %llu, delayed %llu, bytes_nccl %llu\n",
               (unsigned long long)totals[TASKS_CPU] + totals[TASKS_GPU],
               (unsigned long long)totals[MIGRATED], (unsigned long long)totals[DELAYS],
               (unsigned long long)totals[BYTES_DIRECT]);
}

static bool has_gpu(void)
{
    struct device_identity identities[MAX_DEVICES];
    return cuda_driver.list(identities) > 0;
}

int main(int argc, char **argv)
{
    static struct graph graph;
    if (argc != 6)
        return EXIT_FAILURE;
    bool is_test = strcmp(argv[1], "test") == 0;
    struct run run = {.devices = is_test                        ? DEVICES_TEST
                                 : strcmp(argv[1], "none") == 0 ? DEVICES_NONE
                                                                : DEVICES_CUDA,
                      .has_transport = is_test || strcmp(argv[1], "nccl") == 0,
                      .policy = argv[2]};
    if (run.devices == DEVICES_CUDA && !has_gpu())
        return SKIPPED;
    int level = strcmp(argv[3], "single") == 0 ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE;
    MPI_Init_thread(NULL, NULL, level, &level);
    uint64_t first = strtoull(argv[4], NULL, 10);
    uint64_t end = first + strtoull(argv[5], NULL, 10);
    for (uint64_t seed = first;
         seed < end || (seed < end + SPARE_SEEDS && lacks_migration(&graph, &run)); seed++) {
        graph = (struct graph){.seed = seed};
        MPI_Comm_rank(MPI_COMM_WORLD, &graph.rank);
        MPI_Comm_size(MPI_COMM_WORLD, &graph.rank_count);
        graph_expect(&graph, graph.rank_count <= MOST_RANKS, "too many ranks");
        run_seed(&graph, &run);
    }
    check_coverage(&graph, &run);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
