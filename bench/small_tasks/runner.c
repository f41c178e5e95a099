/* What a trial does with any runner. */
#include "small_tasks/runner.h"

struct contender runner_contender(const struct session *session, const char *name,
                                  const struct runner *runner)
{
    struct contender contender = {
        .name = name, .method = runner, .missing = runner ? NULL : NOT_INSTALLED};
    if (runner && runner->list_blocks)
        runner->list_blocks(session, contender.blocks);
    return contender;
}

outcome runner_run(struct session *session, const struct trial *trial, double *seconds)
{
    const struct runner *runner = trial->contender->method;
    graph_reset(session->graph);
    outcome result = runner->run(session, seconds);
    if (!result)
        graph_check(session->graph, session->app, trial->contender->name);
    return result;
}

outcome runner_trial(struct session *session, const struct trial *trial, runner_measure *measure,
                     double *seconds)
{
    const struct runner *runner = trial->contender->method;
    session->block = trial->block;
    session->counts = false;
    session->graph->length = 0;
    outcome result = runner->open ? runner->open(session) : OUTCOME_OK;
    if (result)
        return result;
    if (trial->counts && !session->app->cold)
        result = runner_run(session, trial, seconds);
    session->counts = trial->counts;
    if (!result)
        result = measure(session, trial, seconds);
    return runner->close ? runner->close(session, result) : result;
}
