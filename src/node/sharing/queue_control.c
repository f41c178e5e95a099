/* Creates and destroys queues, and suspends them for the program. */
#include "node/node.h"
#include "node/sharing/warden.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void queues_open(struct node *node)
{
    static const char *const names[] = {[COVEY_SCHEDULER_APPLICATION] = "application",
                                        [COVEY_SCHEDULER_PRIORITY] = "priority",
                                        [COVEY_SCHEDULER_SHARES] = "shares",
                                        [COVEY_SCHEDULER_DEADLINE] = "deadline"};
    struct queues *queues = &node->queues;
    for (covey_queue_scheduler each = 0; each <= COVEY_SCHEDULER_DEADLINE; each++)
        if (strcmp(node->config.settings->queues.scheduler, names[each]) == 0)
            queues->schedule = each;
    list_init(&queues->vigils);
    pthread_mutex_init(&queues->creation, NULL);
    for (int slot = 0; slot < QUEUE_SLOTS; slot++) {
        covey_queue *queue = &queues->slots[slot];
        queue->node = node;
        queue->slot = slot;
        queue->wake_at = NO_ORDER;
        atomic_init(&queue->oldest, NO_ORDER);
        list_init(&queue->members);
    }
}

void queues_begin_close(struct node *node)
{
    queues_lock(node);
    node->queues.is_closing = true;
    queues_unlock(node);
    EACH_QUEUE (queue, &node->queues)
        queue_set_paused(queue, false);
}

/* So that pointers to the latest destroyed queues are refused. Each slot that has been used costs
 * every task a little, so the others are reused first. */
enum { RESTING_SLOTS = 4 };

static uint64_t rest_left(const covey_queue *queue)
{
    uint64_t now = queue->node->queues.vacations;
    return queue->rests_until > now ? queue->rests_until - now : 0;
}

static void vacate(covey_queue *queue)
{
    if (queue->context)
        atomic_fetch_sub(&queue->context->queue_count, 1);
    free(queue->name);
    queue->name = NULL;
    queue->context = NULL;
    queue->rests_until = ++queue->node->queues.vacations + RESTING_SLOTS;
    atomic_store(&queue->is_live, false);
}

void queues_close(struct node *node)
{
    EACH_QUEUE (queue, &node->queues)
        vacate(queue);
    pool_free(&node->queues.lineages);
    pthread_mutex_destroy(&node->queues.creation);
}

int queues_max_level(const struct node *node)
{
    for (int i = 0; i < node->gpu_count; i++)
        if (!node->config.identities[node_gpu_worker(node, COVEY_GPU(i))->view.cuda_device]
                 .has_gates)
            return COVEY_LEVEL_BLOCK;
    return COVEY_LEVEL_INTERRUPT;
}

static size_t in_flight_of(const struct node *node, int asked)
{
    const struct settings *settings = node->config.settings;
    if (asked || settings->queues.in_flight != SETTING_AUTO)
        return (size_t)(asked ? asked : settings->queues.in_flight);
    return 2 * (size_t)node->cpu_count +
           (size_t)(node->gpu_count * (settings->cuda.pipeline + settings->cuda.prefetch));
}

/* Under the lock. NULL if the kind has all the slots that it may have. */
static covey_queue *claim_slot(struct node *node, bool is_for_guests)
{
    struct queues *queues = &node->queues;
    covey_queue *vacant = NULL;
    int count = 0;
    for (int slot = 0; slot < QUEUE_SLOTS; slot++) {
        covey_queue *queue = &queues->slots[slot];
        if (!queue->is_live && (!vacant || rest_left(queue) < rest_left(vacant)))
            vacant = queue;
        count += queue->is_live && queue->is_for_guests == is_for_guests;
    }
    if (!vacant || count == (is_for_guests ? GUEST_QUEUES : COVEY_MAX_QUEUES))
        return NULL;
    vacant->is_live = true;
    vacant->is_for_guests = is_for_guests;
    if (vacant->slot == queues->slot_count)
        queues->slot_count++;
    return vacant;
}

/* Under the lock. */
static void furnish(covey_queue *queue, const covey_queue_spec *spec, covey_memory device)
{
    struct node *node = queue->node;
    queue->level = spec->level;
    queue->context = spec->context;
    queue->most_in_flight = in_flight_of(node, spec->in_flight);
    queue->streams = spec->streams ? spec->streams : (int)node->config.settings->queues.streams;
    queue->stream_priority = spec->priority > 0 ? spec->priority : spec->deadline > 0;
    queue->stream = spec->stream;
    queue->device = device;
    queue->gate = NULL;
    queue->priority = queue->standing = spec->priority;
    queue->share = spec->share;
    queue->deadline = spec->deadline;
    queue->is_bound_strict =
        spec->in_flight || node->config.settings->queues.in_flight != SETTING_AUTO;
    queue->counts = (covey_queue_info){0};
    queue->used = 0;
    memset(queue->needs, 0, sizeof queue->needs);
    if (spec->context)
        atomic_fetch_add(&spec->context->queue_count, 1);
    if (spec->level >= COVEY_LEVEL_DEACTIVATE && node->gpu_count) {
        queue->gate = (void *)(node->queues.gates->ptr + (size_t)queue->slot * CACHE_LINE);
        atomic_store(queue->gate, 1);
    }
}

static covey_status locate_stream(const struct node *node, void *stream, covey_memory *device)
{
    int ordinal = -1;
    covey_status status = node->gpu_count
                              ? node->config.driver->stream_locate(stream, &ordinal)
                              : (covey_status)FAIL(COVEY_ERROR_ARGUMENT, "the rank has no GPU");
    for (*device = 1; !status && *device <= node->gpu_count; ++*device)
        if (node_gpu_worker(node, *device)->view.cuda_device == ordinal)
            return COVEY_OK;
    if (!status)
        status = FAIL(COVEY_ERROR_ARGUMENT, "its device, %d, is not one of the rank's", ordinal);
    return FAIL(status, "its `stream` cannot be used: %s", covey_error());
}

/* A program without queues pays for neither. */
static covey_status start_warden_and_gates(struct node *node)
{
    struct queues *queues = &node->queues;
    pthread_mutex_lock(&queues->creation);
    covey_status status = queues->warden.is_running ? COVEY_OK : warden_start(node);
    if (!status && node->gpu_count && !queues->gates) {
        queues->gates = host_memory_take(&node->host_memory, (size_t)QUEUE_SLOTS * CACHE_LINE);
        status = queues->gates ? COVEY_OK : COVEY_ERROR_MEMORY;
    }
    pthread_mutex_unlock(&queues->creation);
    return status;
}

covey_status queue_create(struct node *node, const covey_queue_spec *spec, covey_queue **result)
{
    covey_memory device = COVEY_HOST;
    covey_status status = spec->stream ? locate_stream(node, spec->stream, &device) : COVEY_OK;
    if (!status)
        status = start_warden_and_gates(node);
    if (status)
        return status;
    char *name = strdup(spec->name);
    if (!name)
        return FAIL(COVEY_ERROR_MEMORY, "there is no memory for it");
    queues_lock(node);
    covey_queue *queue = claim_slot(node, false);
    if (queue) {
        furnish(queue, spec, device);
        queue->name = name;
        *result = queue;
    }
    queues_unlock(node);
    if (queue)
        return COVEY_OK;
    free(name);
    return FAIL(COVEY_ERROR_STATE, "a rank can have at most %d queues", COVEY_MAX_QUEUES);
}

/* Under the lock. */
static covey_queue *find_for_guests(struct node *node, int priority)
{
    covey_queue *idle = NULL;
    EACH_QUEUE (queue, &node->queues) {
        if (queue->is_live && queue->is_for_guests && queue->priority == priority)
            return queue;
        if (queue->is_live && queue->is_for_guests && queue->pending == 0)
            idle = queue;
    }
    if (idle) {
        idle->priority = idle->standing = priority;
        return idle;
    }
    covey_queue *fresh = claim_slot(node, true);
    if (fresh)
        furnish(fresh, &COVEY_QUEUE(.level = COVEY_LEVEL_BLOCK, .priority = priority, .share = 1),
                COVEY_HOST);
    return fresh;
}

covey_queue *queue_for_guests(struct node *node, int priority)
{
    if (atomic_load(&node->queues.slot_count) == 0)
        return NULL;
    queues_lock(node);
    covey_queue *queue =
        node->queues.schedule == COVEY_SCHEDULER_PRIORITY ? find_for_guests(node, priority) : NULL;
    queues_unlock(node);
    return queue;
}

static bool has_no_channels(void *queue)
{
    return atomic_load(&((covey_queue *)queue)->channels) == 0;
}

void queue_vacate(covey_queue *queue, bool is_opener)
{
    struct node *node = queue->node;
    queue_set_paused(queue, false);
    atomic_fetch_or(&node->queues.ending, queue_bit(queue));
    for (int i = 0; i < node->gpu_count; i++)
        worker_wake(node_gpu_worker(node, COVEY_GPU(i)));
    seat_wait(node, &(struct wait){.kind = WAIT_FOR_GPUS,
                                   .is_opener = is_opener,
                                   .is_over = has_no_channels,
                                   .context = queue});
    atomic_fetch_and(&node->queues.ending, ~queue_bit(queue));
    queues_lock(node);
    memset(queue->needs, 0, sizeof queue->needs);
    node->queues.is_stale = true;
    vacate(queue);
    queues_unlock(node);
}

void queue_set_paused(covey_queue *queue, bool is_paused)
{
    struct node *node = queue->node;
    pid_t thread = is_paused && !this_worker ? gettid() : 0;
    queues_lock(node);
    is_paused &= !node->queues.is_closing;
    /* Like a hold, it may be what every pending job is waiting for. */
    atomic_fetch_add(&node->holds, (int)is_paused - (int)queue->is_paused);
    node->queues.is_stale |= is_paused != queue->is_paused;
    node->queues.wakes_callers |= is_paused;
    queue->is_paused = is_paused;
    queue->suspender = thread;
    queues_unlock(node);
}

void queue_open_gate(covey_queue *queue)
{
    if (queue->gate && atomic_exchange(queue->gate, 1) == 0)
        queue->counts.drains++;
}
