/* Lists the uses that are queued on each handle, and whatever the first of those wait for. */
#include "dump.h"
#include "array.h"
#include "cluster/transfer.h"
#include "event.h"
#include "node/kernel.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A signal is the process's, so all its runtimes share these. */
static atomic_uint signals_seen;
static pthread_mutex_t handlers_lock = PTHREAD_MUTEX_INITIALIZER;
static int listeners[NSIG];

static void note_signal(int number)
{
    (void)number;
    atomic_fetch_add(&signals_seen, 1);
}

static bool is_handled_by(int number, void (*handler)(int))
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == handler;
}

void dump_open(covey_runtime *runtime)
{
    const char *name = runtime->settings.node.dump_signal;
    if (strcmp(name, "none") == 0)
        return;
    int number = strcmp(name, "usr1") == 0 ? SIGUSR1 : SIGUSR2;
    runtime->dump_signal = number;
    runtime->signals_seen = atomic_load(&signals_seen);
    pthread_mutex_lock(&handlers_lock);
    listeners[number]++;
    if (is_handled_by(number, SIG_DFL))
        sigaction(number, &(struct sigaction){.sa_handler = note_signal, .sa_flags = SA_RESTART},
                  NULL);
    pthread_mutex_unlock(&handlers_lock);
}

void dump_close(covey_runtime *runtime)
{
    int number = runtime->dump_signal;
    pthread_mutex_lock(&handlers_lock);
    if (number && --listeners[number] == 0 && is_handled_by(number, note_signal))
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    pthread_mutex_unlock(&handlers_lock);
}

void dump_if_signalled(covey_runtime *runtime)
{
    unsigned seen = atomic_load(&signals_seen);
    if (!runtime->dump_signal || seen == runtime->signals_seen)
        return;
    runtime->signals_seen = seen;
    covey_dump(runtime);
}

static void print_use(FILE *out, const struct use *use)
{
    const struct job *job = use->job;
    fprintf(out, "    job %llu, ", (unsigned long long)job->view.order);
    if (job->kind == JOB_TASK)
        fprintf(out, "a task of kernel \"%.100s\",", job->kernel->name);
    else
        fputs(job->kind == JOB_DROP ? "its destruction," : "an acquire or a transfer,", out);
    fprintf(out, " waits to %s it\n",
            use->mode == COVEY_MODE_READ    ? "read"
            : use->mode == COVEY_MODE_WRITE ? "write"
                                            : "update");
}

static void print_handle(void *out, const covey_handle *handle)
{
    struct data *data = handle->data;
    if (!data)
        return;
    spin_lock(&data->lock);
    if (data->queue.first && data->has_writer)
        fprintf(out, "  %s is being written\n", label_describe(data->label).text);
    else if (data->queue.first)
        fprintf(out, "  %s is being read by %u\n", label_describe(data->label).text, data->readers);
    for (const struct chain *link = data->queue.first; link; link = link->next)
        print_use(out, CONTAINER(link, struct use, link));
    spin_unlock(&data->lock);
}

static void print_queues(FILE *out, struct node *node)
{
    queues_lock(node);
    EACH_QUEUE (queue, &node->queues)
        if (queue_is_suspended(queue))
            fprintf(out, "  queue \"%.64s\" is suspended by the %s, with %zu tasks\n",
                    queue->name ? queue->name : "of guests",
                    queue->is_paused ? "program" : "scheduler", atomic_load(&queue->pending));
    queues_unlock(node);
}

static void print_all(FILE *out, covey_runtime *runtime)
{
    struct node *node = &runtime->node;
    fprintf(out, "covey: rank %d has %llu jobs pending\n", runtime->cluster.rank,
            (unsigned long long)node_pending(node));
    spin_lock(&runtime->cluster.lock);
    transfer_print_waiting(&runtime->cluster, out);
    spin_unlock(&runtime->cluster.lock);
    print_queues(out, node);
    spin_lock(&node->submission);
    holds_print(runtime, out);
    handles_visit(runtime, print_handle, out);
    LIST_EACH (link, &runtime->arrays) {
        const covey_array *array = CONTAINER(link, covey_array, link);
        for (size_t i = 0; i < array->open_tiles; i++)
            print_handle(out, &array->tiles[i]);
    }
    LIST_EACH (link, &runtime->events)
        print_handle(out, &CONTAINER(link, covey_event, link)->handle);
    spin_unlock(&node->submission);
}

/* In one piece and without a lock held, since standard error may block and has other ranks' too. */
covey_status covey_dump(covey_runtime *runtime)
{
    covey_status status = runtime_check(runtime, __func__);
    if (status)
        return status;
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (out)
        print_all(out, runtime);
    bool is_whole = out && fclose(out) == 0 && text;
    if (is_whole)
        fputs(text, stderr);
    free(text);
    return is_whole ? COVEY_OK : (covey_status)FAIL(COVEY_ERROR_MEMORY, "no memory for the dump");
}
