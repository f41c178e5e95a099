/* The window's files, and which of them comes first. */
#include "policies/window.h"

/* A bit for each file. */
typedef uint64_t file_set;

#define FILE_BIT(file) ((file_set)1 << (file))

enum { NO_FILE = -1 };

static int any_cpu(const struct window *window)
{
    return window->group_count;
}

static int any_gpu(const struct window *window)
{
    return window->group_count + 1;
}

static int anywhere(const struct window *window)
{
    return window->group_count + 2;
}

void window_init(struct window *window, int group_count, group_set cpus, enum order order)
{
    window->group_count = group_count;
    window->cpus = cpus;
    for (int file = 0; file <= anywhere(window); file++) {
        queue_init(&window->files[file]);
        window->files[file].ignores_priority = order == BY_AGE;
    }
}

void window_destroy(struct window *window)
{
    for (int file = 0; file <= anywhere(window); file++)
        queue_destroy(&window->files[file]);
}

/* A job that fits some GPUs and not others is rare, and is filed under one of them. */
static int file_for(const struct window *window, group_set groups)
{
    group_set all = (group_set)(FILE_BIT(window->group_count) - 1);
    group_set gpus = groups & ~window->cpus;
    if (__builtin_popcount(groups) == 1)
        return __builtin_ctz(groups);
    if (groups == all)
        return anywhere(window);
    if (!gpus)
        return any_cpu(window);
    bool is_any_gpu = (gpus | window->cpus) == all && __builtin_popcount(gpus) > 1;
    return is_any_gpu ? any_gpu(window) : __builtin_ctz(gpus);
}

int window_push(struct window *window, covey_job *job, group_set groups)
{
    int file = file_for(window, groups);
    queue_push(&window->files[file], job);
    return file < window->group_count ? file : -1;
}

static int most_urgent(const struct window *window, file_set files)
{
    int best = NO_FILE;
    for (; files; files &= files - 1) {
        int file = __builtin_ctzll(files);
        if (best == NO_FILE ? queue_size(&window->files[file]) > 0
                            : queue_precedes(&window->files[file], &window->files[best]))
            best = file;
    }
    return best;
}

covey_job *window_pop(struct window *window, int group, int worker)
{
    int kind = window->cpus & GROUP_BIT(group) ? any_cpu(window) : any_gpu(window);
    file_set files = FILE_BIT(group) | FILE_BIT(kind) | FILE_BIT(anywhere(window));
    for (int file; (file = most_urgent(window, files)) != NO_FILE; files &= ~FILE_BIT(file)) {
        covey_job *job = queue_pop(&window->files[file], worker);
        if (job)
            return job;
    }
    return NULL;
}

void window_drain(struct window *window, bool (*accept)(void *context, covey_job *job),
                  void *context)
{
    file_set files = FILE_BIT(anywhere(window) + 1) - 1;
    for (int file; (file = most_urgent(window, files)) != NO_FILE;) {
        covey_job *job = queue_pop(&window->files[file], COVEY_NO_WORKER);
        if (!accept(context, job)) {
            queue_push(&window->files[file], job);
            files &= ~FILE_BIT(file);
        }
    }
}

covey_job *window_surrender(struct window *window)
{
    struct queue *longest = &window->files[0];
    for (int file = 1; file <= anywhere(window); file++)
        if (queue_size(&window->files[file]) > queue_size(longest))
            longest = &window->files[file];
    return queue_pop_late(longest);
}
