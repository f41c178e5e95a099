/* Chooses which replicas leave a GPU next: those that no job wants, and then those wanted last. */
#include "node/gpu_state.h"

/* Replicas are sorted into grades, of which the highest leaves first. Those up to GRADE_BUSY leave
 * only for a job that cannot start otherwise. Above it, a grade is a step in an octave of
 * distances. */
enum { STEP_BITS = 4, OCTAVES = 24 };
enum {
    GRADE_LINED_UP,
    GRADE_BUSY,
    GRADE_NEAREST,
    GRADE_UNWANTED = GRADE_NEAREST + (OCTAVES << STEP_BITS),
    GRADE_OUTDATED,
    GRADES,
    NO_GRADE = -1
};

void gpu_spare(struct gpu *gpu, struct gpu_replica *own)
{
    if (!list_is_linked(&own->age))
        return;
    if (own->is_victim)
        gpu->victim_bytes -= own->replica.block->size;
    own->is_victim = false;
    list_remove(&own->age);
    list_append(&gpu->ages, &own->age);
}

static int grade_of_distance(uint64_t distance)
{
    int octave = 63 - __builtin_clzll(distance | 1);
    if (octave >= OCTAVES)
        return GRADE_UNWANTED - 1;
    uint64_t step = ((distance << STEP_BITS) >> octave) % (1 << STEP_BITS);
    return GRADE_NEAREST + (octave << STEP_BITS) + (int)step;
}

static int grade_of(const struct gpu *gpu, const struct gpu_replica *own)
{
    struct data *data = own->data;
    spin_lock(&data->lock);
    bool is_held = own->holds > 0;
    bool is_valid = data->valid & memory_bit(gpu_memory(gpu));
    bool is_sole = data->valid == memory_bit(gpu_memory(gpu));
    bool is_on_its_way_out = data->host.writes > 0;
    bool is_busy = own->replica.writes > 0 || own->replica.reads > (unsigned)is_on_its_way_out;
    spin_unlock(&data->lock);
    if (is_held || own->reservation == gpu->reservation)
        return NO_GRADE;
    if (own->due == gpu->now)
        return GRADE_LINED_UP;
    if (is_busy && gpu->suspended && gpu_is_gated(gpu, data, COVEY_MODE_WRITE, NULL))
        return GRADE_LINED_UP;
    if (own->due == NEVER)
        return is_valid ? GRADE_UNWANTED : GRADE_OUTDATED;
    /* The only copy has to cross the link twice. */
    return is_busy ? GRADE_BUSY : grade_of_distance((own->due - gpu->now) >> is_sole);
}

/* Their priorities may put these tasks anywhere in the submission order. */
static void mark_lined_up(struct gpu *gpu)
{
    for (struct chain *link = gpu->ahead; link; link = link->next) {
        const struct job *job = job_of_link(link);
        for (size_t i = 0; i < job->use_count; i++)
            gpu_replica(gpu, job->uses[i].data)->due = gpu->now;
    }
}

/* Empties `ages` but for the replicas that cannot leave. */
static void sort(struct gpu *gpu, struct list grades[GRADES])
{
    for (int grade = 0; grade < GRADES; grade++)
        list_init(&grades[grade]);
    LIST_EACH (link, &gpu->ages) {
        int grade = grade_of(gpu, CONTAINER(link, struct gpu_replica, age));
        if (grade == NO_GRADE)
            continue;
        list_remove(link);
        list_append(&grades[grade], link);
    }
}

/* As the oldest, so that among equals those that have been written back are chosen again. */
static void take_victims_back(struct gpu *gpu)
{
    while (!list_is_empty(&gpu->victims)) {
        struct list *link = gpu->victims.previous;
        CONTAINER(link, struct gpu_replica, age)->is_victim = false;
        list_remove(link);
        list_insert_after(&gpu->ages, link);
    }
    gpu->victim_bytes = 0;
}

void gpu_choose_victims(struct gpu *gpu, const struct job *job, size_t needed, size_t wanted)
{
    take_victims_back(gpu);
    gpu_forecast(gpu, job);
    mark_lined_up(gpu);
    struct list grades[GRADES];
    sort(gpu, grades);
    for (int grade = GRADES - 1; grade >= 0; grade--) {
        size_t enough = grade > GRADE_BUSY && wanted > needed ? wanted : needed;
        LIST_EACH (link, &grades[grade]) {
            struct gpu_replica *own = CONTAINER(link, struct gpu_replica, age);
            own->is_victim = gpu->victim_bytes < enough;
            gpu->victim_bytes += own->is_victim ? own->replica.block->size : 0;
            list_remove(link);
            list_append(own->is_victim ? &gpu->victims : &gpu->ages, link);
        }
    }
}
