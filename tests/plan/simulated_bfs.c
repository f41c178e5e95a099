/* covey-bfs on test devices, whose methods all run the CPU's steps. */
#include "bfs/bfs.h"
#include "bfs/steps.h"
#include "plan/simulated_covey.h"
#include "search/joins.h"

/* In place of the real ones, which a build with CUDA would launch on a test device. */
const struct joins joins_cuda = {0};

static int start(const covey_call *call)
{
    return simulated_launch(call, bfs_start);
}

static int push(const covey_call *call)
{
    return simulated_launch(call, bfs_push);
}

static int pull(const covey_call *call)
{
    return simulated_launch(call, bfs_pull);
}

int main(int argc, char **argv)
{
    static const struct cuda_steps steps = {{{start}, {push, push, push}, {pull, pull, pull}}};
    struct algorithm simulated = bfs;
    simulated.cuda = &steps;
    return search_main(&simulated, argc, argv);
}
