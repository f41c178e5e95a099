/* A rank that wants work first sends its menu: the movable kernels that it has, how fast it runs
 * them, and how fast bytes reach it. It is never sent a task that is not on it. */
#include "base/clock.h"
#include "base/hash.h"
#include "cluster/migration/cache.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double SHELF_LIFE = 1; /* Seconds. */
/* Over this rank's. A core that seems faster has had easier data, and would be sent everything. */
static const double FASTEST_CORE = 2;

/* Arrays have the CPU's entry and then the GPU's. */
struct dish {
    uint64_t kernel;
    struct model_rate rates[2];
    int32_t workers[2]; /* That can run it. */
};

struct menu {
    struct header header;
    uint64_t wave; /* If it hosts guests only during a wait, the number of that wait's wave. */
    uint64_t cache_limit;
    uint64_t gpu_bytes;
    struct wire wire;
    uint64_t count;
    struct dish dishes[];
};

static struct dish dish_of(const struct node *node, const covey_kernel *kernel)
{
    return (struct dish){kernel->hash,
                         {model_set_rate(&kernel->models, COVEY_KIND_CPU),
                          model_set_rate(&kernel->models, COVEY_KIND_GPU)},
                         {kernel_suits(kernel, COVEY_KIND_CPU) ? node->cpu_count : 0,
                          kernel_suits(kernel, COVEY_KIND_GPU) ? node->gpu_count : 0}};
}

static size_t largest_pool(const struct node *node)
{
    size_t largest = 0;
    for (covey_memory memory = 1; memory <= node->gpu_count; memory++)
        if (node_gpu_worker(node, memory)->view.memory_bytes > largest)
            largest = node_gpu_worker(node, memory)->view.memory_bytes;
    return largest;
}

static void send_menu(struct migration *migration, int peer, struct menu head,
                      const covey_kernel *kernels)
{
    for (const covey_kernel *kernel = kernels; kernel; kernel = kernel->older)
        head.count++;
    size_t size = sizeof head + head.count * sizeof(struct dish);
    struct menu *menu = migration_resize(migration, NULL, size);
    *menu = head;
    menu->header = (struct header){.kind = MESSAGE_MENU, .size = (uint32_t)size};
    for (size_t i = 0; kernels; kernels = kernels->older)
        menu->dishes[i++] = dish_of(migration->node, kernels);
    migration_send(migration, peer, &menu->header);
    free(menu);
}

void menu_refresh(struct migration *migration, int peer)
{
    const struct cluster *cluster = migration->cluster;
    struct partner *partner = &migration->partners[peer];
    const covey_kernel *kernels = atomic_load(&migration->kernels);
    bool is_bound = !migration->config.is_all_multiple && migration_is_waiting(migration);
    struct menu head = {.wave = is_bound ? atomic_load(&migration->wait_wave) : 0,
                        .cache_limit = migration->cache.limit,
                        .gpu_bytes = largest_pool(migration->node),
                        .wire = cluster->peers[peer].wire};
    /* Bytes from the peer mean guests from it, and so new timings. */
    uint64_t state =
        hash_add(hash_add((uintptr_t)kernels, head.wave), (uint64_t)head.wire.total_bytes);
    double now = clock_now();
    if (state == partner->told_state && now < partner->told_at + SHELF_LIFE)
        return;
    partner->told_state = state;
    partner->told_at = now;
    send_menu(migration, peer, head, kernels);
}

void menu_take(struct migration *migration, int peer, const struct header *message)
{
    struct partner *partner = &migration->partners[peer];
    partner->menu = migration_resize(migration, partner->menu, message->size);
    memcpy(partner->menu, message, message->size);
    if (!partner->menu->gpu_bytes || migration->node->gpu_count)
        return;
    atomic_store(&migration->gpu_peer, peer);
    if (partner->probed == 0)
        probe_send(migration, peer);
}

static const struct dish *find_dish(const struct menu *menu, uint64_t kernel)
{
    for (size_t i = 0; i < menu->count; i++)
        if (menu->dishes[i].kernel == kernel)
            return &menu->dishes[i];
    return NULL;
}

/* From that rank's timings if they bear on this task, else from this rank's. A saved timing
 * counts only in that rank's favour: were it far too long, no task would go there to correct it. */
static double seconds_there(const struct dish *dish, covey_kind kind, const struct job *job,
                            double seconds_here)
{
    struct model_rate rate = dish->rates[kind == COVEY_KIND_GPU];
    double told = model_apply_rate(job->model, rate, job->work);
    if (told >= 0 && !rate.is_saved)
        return told;
    double own = model_predict(job->model, kind, job->work);
    own = own < 0 ? seconds_here : own;
    return told >= 0 && told < own ? told : own;
}

static bool is_hosting(const struct migration *migration, const struct menu *menu)
{
    return migration->config.is_all_multiple || menu->wave == migration->cluster->waves + 1;
}

bool menu_price(const struct migration *migration, int peer, const struct job *job,
                covey_candidate *candidate)
{
    const struct menu *menu = migration->partners[peer].menu;
    const struct dish *dish =
        menu && is_hosting(migration, menu) ? find_dish(menu, job->kernel->hash) : NULL;
    candidate->workers_there = 0;
    for (covey_kind kind = COVEY_KIND_CPU; dish && kind <= COVEY_KIND_GPU; kind++) {
        int workers = dish->workers[kind == COVEY_KIND_GPU];
        if (!workers || (job->restriction && job->restriction != kind) ||
            (kind == COVEY_KIND_GPU && job_pool_bytes(job, NO_MEMORY) > menu->gpu_bytes))
            continue;
        double seconds = seconds_there(dish, kind, job, candidate->seconds_here);
        if (kind == COVEY_KIND_CPU && load_forecast(job).kind == COVEY_KIND_CPU)
            seconds = fmax(seconds, candidate->seconds_here / FASTEST_CORE);
        if (!candidate->workers_there || seconds < candidate->seconds_there) {
            candidate->seconds_there = seconds;
            candidate->workers_there = workers;
        }
    }
    return candidate->workers_there > 0;
}

const struct wire *menu_wire(const struct migration *migration, int peer)
{
    return &migration->partners[peer].menu->wire;
}

size_t menu_cache_limit(const struct migration *migration, int peer)
{
    return migration->partners[peer].menu->cache_limit;
}
