/* Decides where a task can run, ties it to its model, and words its failures. */
#include "node/task.h"
#include "base/hash.h"
#include "node/model_partition.h"
#include "node/sharing/membership.h"
#include "node/tracing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static uint32_t explain_no_worker(const struct node *node, const covey_task *task)
{
    const covey_kernel *kernel = task->kernel;
    bool needs_gpu = task->kind == COVEY_KIND_GPU || task->gpu;
    if (task->kind == COVEY_KIND_CPU)
        return FAIL(0, "it is restricted to CPUs, and its kernel has no cpu function");
    if (needs_gpu && !kernel_suits(kernel, COVEY_KIND_GPU))
        return FAIL(0, "it is restricted to GPUs, and its kernel has no cuda function");
    if (task->gpu)
        return FAIL(0, "it is restricted to GPU %d, and the rank has %d GPUs", task->gpu - 1,
                    node->gpu_count);
    return FAIL(0, "%s, and the rank has no GPU",
                needs_gpu ? "it is restricted to GPUs" : "its kernel has no cpu function");
}

uint32_t task_memories(const struct node *node, const covey_task *task)
{
    const covey_kernel *kernel = task->kernel;
    uint32_t memories = 0;
    if (kernel_suits(kernel, COVEY_KIND_CPU) && task->kind != COVEY_KIND_GPU)
        memories |= memory_bit(COVEY_HOST);
    if (kernel_suits(kernel, COVEY_KIND_GPU) && task->kind != COVEY_KIND_CPU)
        memories |= (memory_bit(node->gpu_count) - 1) << 1;
    if (task->gpu)
        memories &= task->gpu <= node->gpu_count ? memory_bit(task->gpu) : 0;
    if (!memories)
        return explain_no_worker(node, task);
    const covey_context *context = named_context(task);
    if (context && kernel != node->callback_kernel && kernel != node->launch_kernel &&
        !(atomic_load(&context->memories) & memories))
        return FAIL(0, "context \"%.64s\" has no worker that can run it", context->name);
    return memories;
}

static bool make_room(struct scratch *scratch, size_t count)
{
    if (count <= scratch->capacity)
        return true;
    covey_data *data = realloc(scratch->data, 2 * count * sizeof *data);
    if (data)
        *scratch = (struct scratch){data, 2 * count};
    return data != NULL;
}

static bool describes_tasks(const covey_kernel *kernel)
{
    return kernel->spec.work || kernel->spec.category;
}

struct job *task_create(struct node *node, const covey_task *task, uint32_t memories)
{
    if (describes_tasks(task->kernel) && !make_room(&node->scratch, task->use_count))
        return NULL;
    struct job *job = job_create(node, JOB_TASK, scheduler_push, task->use_count, task->args_size);
    if (!job)
        return NULL;
    job->view.priority = task->priority;
    job->kernel = task->kernel;
    job->memories = memories;
    job->restriction = (uint8_t)task->kind;
    job->may_move = task->kernel->spec.is_movable && !task->gpu && node_is_balanced(node);
    if (task->args_size)
        memcpy(job_payload(job), task->args, task->args_size);
    if ((task->context || task->queue || node->contexts.usual) && !membership_create(job, task)) {
        pool_give(&node->pool, job, job_size(task->use_count, task->args_size));
        return NULL;
    }
    if (node->config.trace)
        tracing_submit(job);
    return job;
}

static size_t visible_uses(const struct job *job)
{
    size_t count = job->use_count;
    while (count && job->uses[count - 1].data->shape.form == FORM_EVENT)
        count--;
    return count;
}

static void describe_call(covey_call *call, struct job *job, covey_memory memory, covey_data *data)
{
    size_t count = visible_uses(job);
    for (size_t i = 0; i < count; i++)
        data_describe(job->uses[i].data, memory, &data[i]);
    *call = (covey_call){.data = data,
                         .data_count = count,
                         .args = job->payload_size ? job_payload(job) : NULL,
                         .args_size = job->payload_size,
                         .user = job->kernel->spec.user,
                         .worker = COVEY_NO_WORKER};
}

static void attach_model(struct job *job)
{
    covey_kernel *kernel = job->kernel;
    uint64_t shape = 0;
    size_t bytes = 0;
    for (size_t i = 0, count = visible_uses(job); i < count; i++) {
        shape = hash_add(shape, job->uses[i].data->shape_hash);
        bytes += job->uses[i].data->bytes;
    }
    double work = (double)bytes;
    if (describes_tasks(kernel)) {
        struct invocation invocation;
        invocation_begin(&invocation, NULL, NULL);
        describe_call(&invocation.call, job, NO_MEMORY, job->node->scratch.data);
        if (kernel->spec.work)
            work = kernel->spec.work(&invocation.call);
        if (kernel->spec.category)
            shape = hash_add(shape, kernel->spec.category(&invocation.call));
    }
    job->work = work > 1 && isfinite(work) ? work : 1;
    job->model = model_find(&kernel->models, shape, (double)bytes, job->work);
    if (job->membership && job->membership->context)
        model_add_partitions(job->model, job->node->contexts.sizes, job->node->contexts.size_count);
}

/* Rules out the GPUs whose pool could never hold the task's data. */
static void fit_to_gpus(struct job *job)
{
    for (covey_memory memory = 1; memory <= job->node->gpu_count; memory++) {
        if (!(job->memories & memory_bit(memory)))
            continue;
        size_t bytes = job_pool_bytes(job, memory);
        size_t limit = node_gpu_worker(job->node, memory)->view.memory_bytes;
        if (bytes <= limit)
            continue;
        job->memories &= ~memory_bit(memory);
        if (!job->memories)
            set_error("it needs %zu bytes on the GPU, and cuda.memory allows %zu", bytes, limit);
    }
}

/* A kernel's CPU and CUDA functions may round differently, so timing must not choose. */
static void fix_kind(struct job *job)
{
    const covey_context *context = job->membership ? job->membership->context : NULL;
    uint32_t within = context ? job->memories & atomic_load(&context->memories) : 0;
    uint32_t memories = within ? within : job->memories;
    uint32_t gpus = memories & ~memory_bit(COVEY_HOST);
    job->memories = gpus ? gpus : memories;
    job->restriction = gpus ? COVEY_KIND_GPU : COVEY_KIND_CPU;
}

bool task_enqueue(struct job *job)
{
    struct node *node = job->node;
    covey_status refusal = job->memories ? COVEY_ERROR_MEMORY : COVEY_ERROR_ARGUMENT;
    attach_model(job);
    fit_to_gpus(job);
    if (node->config.settings->node.reproducible)
        fix_kind(job);
    for (size_t i = 0; (node->gpu_count || job->may_move) && i < job->use_count; i++)
        data_note_travel(job->uses[i].data);
    if (!job->memories) {
        /* It still takes its turn, to pass the failure on. */
        job->view.order = counter_read(&node->submitted);
        task_fail(job, refusal);
        job->step = job_finish;
    } else if (job->is_guest) {
        /* Its inputs are on their way, so it is work that the rank already has. */
        load_add(job);
    }
    return job_enqueue(job);
}

void task_submit(struct job *job)
{
    if (task_enqueue(job))
        job_wake(job);
}

void task_fail_on(struct job *job, int rank, covey_status status)
{
    const struct data *output = job_first_output(job);
    set_error("a task of kernel \"%.100s\"%s%s failed on rank %d: %s", job->kernel->name,
              output ? " that writes " : "", output ? label_describe(output->label).text : "", rank,
              covey_error());
    job_fail(job, status);
}

void task_fail(struct job *job, covey_status status)
{
    /* Only a guest's home knows the names of its handles. */
    if (job->is_guest)
        job_fail(job, status);
    else
        task_fail_on(job, job->node->config.rank, status);
}

void task_skip_on(struct job *job, int rank)
{
    const struct data *input = job_failed_input(job);
    set_error("a task of kernel \"%.100s\" was skipped on rank %d: it reads %s, which an "
              "earlier failure left without a value",
              job->kernel->name, rank, input ? label_describe(input->label).text : "a handle");
    job_record_failure(job, COVEY_ERROR_TASK, true);
}

bool task_prepare_call(struct job *job, struct worker *worker, struct invocation *invocation)
{
    if (!make_room(&worker->scratch, job->use_count)) {
        task_fail(job, FAIL(COVEY_ERROR_MEMORY, "no memory for its %zu uses", job->use_count));
        return false;
    }
    describe_call(&invocation->call, job, worker->view.memory, worker->scratch.data);
    invocation->call.worker = worker->index;
    return true;
}

void task_note_result(struct job *job, struct worker *worker, int result)
{
    counter_add(&worker->tasks, 1);
    if (result)
        task_fail(job, FAIL(COVEY_ERROR_TASK, "it returned %d on a %s", result,
                            worker->view.kind == COVEY_KIND_GPU ? "GPU" : "CPU"));
    for (size_t i = 0; i < job->use_count; i++)
        if (job->uses[i].mode & COVEY_MODE_WRITE)
            atomic_store_explicit(&job->uses[i].data->last_writer, worker->index,
                                  memory_order_relaxed);
}
