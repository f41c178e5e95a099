/* Starts named threads on their cores. */
#include "node/thread.h"
#include "node/node.h"

#include <string.h>

covey_status thread_start(struct thread *thread, const struct node *node, int core,
                          const char *name, void *(*main)(void *), void *argument)
{
    const struct node_config *config = &node->config;
    int error = pthread_create(&thread->id, NULL, main, argument);
    if (error)
        return FAIL(COVEY_ERROR_SYSTEM, "cannot start a thread: %s", strerror(error));
    thread->is_running = true;
    pthread_setname_np(thread->id, name);
    /* Where binding is forbidden the thread still runs, only less predictably. */
    if (core != NO_CORE && config->settings->cpu.bind && !config->placement->crowded)
        hwloc_set_thread_cpubind(config->topology, thread->id, config->placement->cores[core], 0);
    return COVEY_OK;
}

void thread_join(struct thread *thread)
{
    if (thread->is_running)
        pthread_join(thread->id, NULL);
    thread->is_running = false;
}
