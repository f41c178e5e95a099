/* As tasks, copies and callbacks need no rules of their own for order, GPUs or migration. */
#include "node/chore.h"
#include "node/gpu.h"
#include "node/sharing/membership.h"

#include <limits.h>
#include <string.h>

/* A copy task writes its first data, and reads its second if it has one. */
struct block_copy {
    size_t to_row;
    size_t to_column;
    size_t from_row;
    size_t from_column;
    bool clears; /* What the block does not cover. Only a CPU can. */
};

struct call_back {
    covey_callback *callback;
    void *context;
    const struct data *event;
};

static size_t smaller(size_t one, size_t other)
{
    return one < other ? one : other;
}

static struct device_copy describe(const covey_call *call)
{
    const struct block_copy *block = call->args;
    const covey_data *to = &call->data[0];
    const covey_data *from = &call->data[1];
    size_t element = to->element_size;
    return (struct device_copy){
        .to = (char *)to->ptr + (block->to_row + block->to_column * to->stride) * element,
        .from = (char *)from->ptr + (block->from_row + block->from_column * from->stride) * element,
        .to_pitch = to->stride * element,
        .from_pitch = from->stride * element,
        .width = smaller(to->rows, from->rows) * element,
        .height = smaller(to->columns, from->columns)};
}

static void copy_counted(const covey_call *call)
{
    const covey_data *to = &call->data[0];
    const covey_data *from = call->data_count > 1 ? &call->data[1] : NULL;
    *to->used = from ? smaller(*from->used, smaller(to->rows, from->rows)) : 0;
    if (from)
        memcpy(to->ptr, from->ptr, *to->used * to->element_size);
}

static int copy_on_cpu(const covey_call *call)
{
    const covey_data *to = &call->data[0];
    if (to->used) {
        copy_counted(call);
        return 0;
    }
    bool clears = to->rows && ((const struct block_copy *)call->args)->clears;
    for (size_t i = 0; clears && i < to->columns; i++)
        memset((char *)to->ptr + i * to->stride * to->element_size, 0, to->rows * to->element_size);
    if (call->data_count == 1 || !to->rows || !call->data[1].rows)
        return 0;
    struct device_copy copy = describe(call);
    for (size_t i = 0; i < copy.height; i++)
        memcpy((char *)copy.to + i * copy.to_pitch, (const char *)copy.from + i * copy.from_pitch,
               copy.width);
    return 0;
}

static int copy_on_gpu(const covey_call *call)
{
    const struct node *node = call->user;
    struct device_copy copy = describe(call);
    return (int)node->config.driver->copy(call->stream, &copy);
}

static int call_back(const covey_call *call)
{
    const struct call_back *args = call->args;
    args->callback(args->context, data_has_failed(args->event) ? COVEY_ERROR_TASK : COVEY_OK);
    return 0;
}

static int launch(const covey_call *call)
{
    return gpu_job_of_call(call)->membership->launch(call);
}

covey_status chore_create_kernels(struct node *node)
{
    covey_status status = kernel_create(
        node,
        &COVEY_KERNEL(.name = "covey.copy", .cpu = copy_on_cpu, .cuda = copy_on_gpu, .user = node),
        &node->copy_kernel);
    if (!status)
        status = kernel_create(node, &COVEY_KERNEL(.name = "covey.callback", .cpu = call_back),
                               &node->callback_kernel);
    if (!status)
        status = kernel_create(node, &COVEY_KERNEL(.name = "covey.launch", .cuda = launch),
                               &node->launch_kernel);
    return status;
}

size_t chore_footprint(void)
{
    return pool_footprint(job_size(2, sizeof(struct block_copy))) +
           pool_footprint(sizeof(struct membership));
}

/* A copy's step runs where the larger side is, so that only the smaller may have to move. */
static void push_copy(struct job *job)
{
    struct data *to = job->uses[0].data;
    struct data *anchor = job->uses[0].mode & COVEY_MODE_READ ? to : job->uses[1].data;
    spin_lock(&anchor->lock);
    uint32_t memories = job->memories & anchor->valid;
    spin_unlock(&anchor->lock);
    if (memories)
        job->memories = memory_bit(__builtin_ctz(memories));
    scheduler_push(job);
}

/* The program's tasks are waiting for it, and it is short, so it goes before them. */
static void submit(covey_task task, const struct use *uses, job_step *step)
{
    struct node *node = task.kernel->node;
    task.priority = INT_MAX;
    struct job *job = task_create(node, &task, task_memories(node, &task));
    if (!job) {
        set_error("rank %d has no memory for a task of kernel \"%.100s\"", node->config.rank,
                  task.kernel->name);
        failure_record(&node->failures, COVEY_ERROR_MEMORY, false, counter_read(&node->submitted));
        return;
    }
    memcpy(job->uses, uses, task.use_count * sizeof *uses);
    job->step = step;
    job->may_move = false;
    /* A queue waits for its tasks' callbacks, but does not hold them back. */
    if (job->membership)
        job->membership->queue = NULL;
    task_submit(job);
}

void chore_run(covey_kernel *kernel, const struct use *uses, size_t use_count)
{
    submit(COVEY_TASK(kernel, .use_count = use_count), uses, scheduler_push);
}

static void copy(struct use to, struct data *from, struct block_copy block)
{
    submit(COVEY_TASK(to.data->node->copy_kernel, .use_count = from ? 2 : 1, COVEY_ARGS(block),
                      .kind = block.clears ? COVEY_KIND_CPU : COVEY_KIND_ANY),
           (struct use[]){to, {.data = from, .mode = COVEY_MODE_READ}},
           block.clears ? scheduler_push : push_copy);
}

void chore_clear(struct data *data)
{
    copy((struct use){.data = data, .mode = COVEY_MODE_WRITE}, NULL,
         (struct block_copy){.clears = true});
}

void chore_resize(struct data *to, struct data *from)
{
    bool is_covered = to->shape.form == FORM_PLAIN && to->bytes &&
                      to->shape.rows <= from->shape.rows &&
                      to->shape.columns <= from->shape.columns;
    copy((struct use){.data = to, .mode = COVEY_MODE_WRITE}, from,
         (struct block_copy){.clears = !is_covered});
}

void chore_cut(struct data *piece, struct data *whole, size_t row, size_t column)
{
    copy((struct use){.data = piece, .mode = COVEY_MODE_WRITE}, whole,
         (struct block_copy){.from_row = row, .from_column = column});
}

void chore_paste(struct data *piece, struct data *whole, size_t row, size_t column)
{
    copy((struct use){.data = whole, .mode = COVEY_MODE_UPDATE, .commutes = COMMUTES_AS_PIECE},
         piece, (struct block_copy){.to_row = row, .to_column = column});
}

void chore_call_back(struct data *event, covey_callback *callback, void *context)
{
    struct call_back args = {callback, context, event};
    /* A reader would be skipped after a failure. */
    submit(COVEY_TASK(event->node->callback_kernel, .use_count = 1, COVEY_ARGS(args),
                      .queue = event->node->queues.submitter),
           &(struct use){.data = event, .mode = COVEY_MODE_WRITE}, scheduler_push);
}
