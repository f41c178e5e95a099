/* Every setting, declared once. docs/settings.md says how to regenerate its reference from here. */
#include "base/settings_table.h"

#define KIB (INT64_C(1) << 10)
#define MIB (INT64_C(1) << 20)
#define GIB (INT64_C(1) << 30)
#define PIB (INT64_C(1) << 50)
#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)

/* A setting's name is the path of its field. A field of the wrong type does not compile. */
#define FIELD(path, setting_type, field_type)                                                      \
    .name = #path, .type = (setting_type),                                                         \
    .offset = _Generic(&((struct settings *)NULL)->path, field_type *                              \
                       : offsetof(struct settings, path))
#define RANGE(low, high) .least = (low), .most = (high)

#define BOOLEAN(path) FIELD(path, SETTING_BOOLEAN, bool)
#define INTEGER(path, low, high) FIELD(path, SETTING_INTEGER, int64_t), RANGE(low, high)
#define SIZE(path, low, high) FIELD(path, SETTING_SIZE, int64_t), RANGE(low, high)
#define AMOUNT(path, low, high) FIELD(path, SETTING_AMOUNT, struct amount), RANGE(low, high)
#define DURATION(path, low, high) FIELD(path, SETTING_DURATION, int64_t), RANGE(low, high)
#define NAME(path) FIELD(path, SETTING_NAME, const char *)
#define NUMBER(path, low, high) FIELD(path, SETTING_NUMBER, double), RANGE(low, high)
#define CHOICE(path, words) FIELD(path, SETTING_CHOICE, const char *), .choices = (words)
#define LIST(path) FIELD(path, SETTING_LIST, const char *)
#define PATH(path) FIELD(path, SETTING_PATH, const char *)

const struct setting setting_table[] = {
    {INTEGER(cpu.workers, 1, 4096), .takes_auto = true, .default_text = "auto",
     .help = "CPU workers of the rank. `auto` is one for each core of its share."},
    {BOOLEAN(cpu.bind), .default_text = "true",
     .help = "Whether each worker is pinned to its core. Without pinning, `cpu.workers` may "
             "exceed the rank's share."},

    {INTEGER(cuda.devices, 0, 31), .takes_auto = true, .takes_none = true, .default_text = "auto",
     .help = "How many GPUs the rank takes; `CUDA_VISIBLE_DEVICES` picks which. `auto` shares "
             "out the host's GPUs."},
    {AMOUNT(cuda.memory, KIB, PIB), .default_text = "80%",
     .help = "The limit of each GPU's memory pool. A percentage is divided among the ranks that "
             "share the GPU."},
    {INTEGER(cuda.streams, 1, 32), .default_text = "4", .help = "Compute streams per GPU."},
    {INTEGER(cuda.pipeline, 1, 1024), .default_text = "8", .help = "Tasks in flight per GPU."},
    {INTEGER(cuda.prefetch, 0, 1024), .default_text = "8",
     .help = "Further ready tasks whose inputs are copied to the GPU ahead. 0 turns it off."},
    {BOOLEAN(cuda.clusters), .default_text = "true",
     .help = "Whether SM partitions keep the GPU's clusters whole. Without that they come in finer "
             "steps, but kernels with large clusters fail in them, some of cuBLAS's included."},

    {NAME(node.policy), .default_text = "auto",
     .help = "Which worker runs each ready task: `eager`, `priority`, `steal`, `dmda`, `dmdap`, "
             "`dmdas`, `affinity`, one of the program's, or `auto` to let Covey pick."},
    {INTEGER(node.window, 1, GIB), .default_text = "8192",
     .help = "Pending tasks and transfers before the submitter has to work."},
    {SIZE(node.window_memory, 0, PIB), .default_text = "256MiB",
     .help = "What destroyed handles may keep for their pending tasks before a thread that creates "
             "another has to work."},
    {BOOLEAN(node.reproducible), .default_text = "false",
     .help = "Whether every run rounds alike: commutative updates and reductions keep submission "
             "order, and a kernel's implementation does not depend on timings."},
    {LIST(node.context), .default_text = "",
     .help = "The context, from the section `contexts`, of the tasks that name none. Empty is all "
             "the rank's workers."},
    {DURATION(node.patience, 0, 1000 * SECOND), .default_text = "1s",
     .help = "How long nothing must have run before Covey checks whether a wait can ever end. "
             "Until then another thread may end the waiting one's hold or suspension."},
    {CHOICE(node.dump_signal, "none, usr1, usr2"), .default_text = "usr2",
     .help = "The signal on which each rank prints what its pending tasks wait for, unless the "
             "program handles it. MPICH takes usr1 for itself."},

    {CHOICE(queues.scheduler, "application, priority, shares, deadline"),
     .default_text = "application", .help = "Who suspends queues, besides the program."},
    {INTEGER(queues.in_flight, 1, MIB), .takes_auto = true, .default_text = "auto",
     .help = "The tasks of one queue that the workers have at a time. `auto` is two for each CPU "
             "worker, and `cuda.pipeline` and `cuda.prefetch` for each GPU, and at least one for "
             "each set of workers."},
    {INTEGER(queues.streams, 1, 8), .default_text = "2",
     .help = "A queue's streams on each GPU or partition. On each, a kernel may still be running "
             "after a suspension."},
    {DURATION(queues.slice, 100 * MICROSECOND, 1000 * SECOND), .default_text = "5ms",
     .help = "How long a queue runs at a time under `shares`."},
    {DURATION(queues.hold, MILLISECOND, 1000 * SECOND), .default_text = "2s",
     .help = "How long launched work is held on a GPU at most."},
    {DURATION(queues.stuck, MILLISECOND, 1000 * SECOND), .default_text = "50ms",
     .help = "Held work is let go sooner if a GPU's worker has been in one call for this long."},

    {CHOICE(policy.window, "auto, age, priority"), .default_text = "auto",
     .help = "The order of the ready tasks that no queue has taken yet. Here and below, `auto` is "
             "what `node.policy` has."},
    {CHOICE(policy.mapper, "auto, none, finish, affinity"), .default_text = "auto",
     .help = "Which memory's queue a task goes to. With `none`, workers take from the window."},
    {CHOICE(policy.queue, "auto, age, priority, resident"), .default_text = "auto",
     .help = "The order within each memory's queue."},
    {CHOICE(policy.implementation, "auto, fastest, first"), .default_text = "auto",
     .help = "Which of a kernel's implementations for the worker runs."},
    {INTEGER(policy.cpu_tasks, 0, MIB), .takes_auto = true, .takes_none = true,
     .default_text = "auto", .help = "The bound on the CPUs' queue, in tasks for each worker."},
    {INTEGER(policy.gpu_tasks, 0, MIB), .takes_auto = true, .takes_none = true,
     .default_text = "auto", .help = "The bound on each GPU's queue, in tasks."},
    {DURATION(policy.queue_time, 0, 1000 * SECOND), .default_text = "0s",
     .help = "The bound on each queue, in predicted time for each worker. `0s` is no bound."},
    {INTEGER(policy.search, 1, 256), .default_text = "16",
     .help = "How many tasks a `resident` queue compares, and how often it may pass over its "
             "first."},
    {NUMBER(policy.transfer_weight, 0, 1000000), .default_text = "1",
     .help = "How many times a task's copies count in its expected end."},
    {NUMBER(policy.caution, 0, 1000000), .default_text = "1",
     .help =
         "The margin by which a slow worker must beat a fast one for the `finish` mapper. At 1, "
         "a far slower worker must end the task in half the time."},
    {LIST(policy.kernels), .default_text = "*gemm*",
     .help = "Shell patterns for the kernels that the `affinity` mapper sends to GPUs."},
    {BOOLEAN(policy.spill), .default_text = "true",
     .help = "Whether those kernels go to the CPUs while the GPUs' queues are full."},
    {PATH(policy.library), .default_text = "",
     .help = "A shared object with a policy, which `node.policy: auto` then picks."},

    {PATH(models.dir), .default_text = "",
     .help = "Where performance models are saved. Empty is `covey/models` in `$XDG_CACHE_HOME`, "
             "or else in `~/.cache`."},
    {BOOLEAN(models.load), .default_text = "true", .help = "Whether saved models are used."},
    {BOOLEAN(models.save), .default_text = "true",
     .help = "Whether what a run has learned is saved at close."},

    {SIZE(cluster.eager, 0, MIB), .default_text = "3KiB",
     .help = "Values up to this size are sent without being asked for."},
    {SIZE(cluster.credit, 0, GIB), .default_text = "1MiB",
     .help = "Eager bytes that one peer may have unclaimed."},
    {SIZE(cluster.lookahead, 0, PIB), .default_text = "1GiB",
     .help = "Bytes of remote values fetched for tasks that have not yet run. The oldest task is "
             "always admitted."},
    {SIZE(cluster.chunk, 64, GIB), .default_text = "4MiB",
     .help = "The largest single MPI message of a value. One chunk is copied from or to a GPU "
             "while MPI carries another."},
    {NAME(cluster.transport), .default_text = "auto",
     .help = "How values go between the GPUs of two ranks: `nccl`, `host` for MPI, or `auto` for "
             "NCCL where it can serve and the rank has `MPI_THREAD_MULTIPLE`."},
    {NAME(cluster.balancer), .default_text = "steal",
     .help = "How ranks trade tasks: `steal`, `diffuse`, `none`, or one of the program's."},
    {DURATION(cluster.horizon, 100 * MICROSECOND, 1000 * SECOND), .default_text = "10ms",
     .help = "A rank asks for work when it has this much left, plus the time that work takes to "
             "arrive. Loads within a quarter of it count as equal."},
    {DURATION(cluster.batch, MICROSECOND, 1000 * SECOND), .default_text = "20ms",
     .help = "How much work a rank is given at a time."},
    {AMOUNT(cluster.cache, 0, PIB), .default_text = "25%",
     .help = "The limit on values that the rank keeps for other ranks' tasks. A percentage is of "
             "the host's memory, divided among its ranks."},

    {PATH(trace.file), .default_text = "",
     .help = "Where the job's trace is written. Empty is none. Only rank 0's counts."},
    {PATH(trace.graph), .default_text = "",
     .help = "Likewise, where its task graph is written for Graphviz."},
};

const size_t setting_count = sizeof setting_table / sizeof *setting_table;

#define CONTEXT_FIELD(key, setting_type)                                                           \
    .name = "contexts.NAME." #key, .type = (setting_type),                                         \
    .offset = offsetof(struct context_settings, key), .default_text = ""

const struct setting context_table[CONTEXT_KEYS] = {
    {CONTEXT_FIELD(cpus, SETTING_LIST),
     .help = "Its CPU workers, numbered from 0: a list such as `0-3,6`, or `all`."},
    {CONTEXT_FIELD(gpus, SETTING_LIST), .help = "Its GPUs, in the same way."},
    {CONTEXT_FIELD(streams, SETTING_INTEGER), RANGE(0, 32),
     .help = "Streams of its own on each of those GPUs."},
    {CONTEXT_FIELD(sms, SETTING_INTEGER), RANGE(0, 4096),
     .help = "The size of its partition on each of those GPUs."},
    {CONTEXT_FIELD(parent, SETTING_NAME), .help = "The context that it is nested in."},
    {CONTEXT_FIELD(policy, SETTING_NAME), .help = "Its policy, if that is not the rank's."},
};
