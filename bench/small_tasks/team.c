/* Starts and binds OpenMP's threads, and ends them so that they spin against no other contender. */
#include "small_tasks/team.h"

#include <omp.h>

outcome team_open(struct session *session)
{
    const struct cores *cores = &session->machine->own;
    int started = 0;
    omp_set_dynamic(0);
    omp_set_num_threads(cores->threads);
#pragma omp parallel reduction(+ : started)
    {
        cores_enter_as(cores, omp_get_thread_num());
        started++;
    }
    outcome result = OUTCOME_OK;
    if (started != cores->threads)
        result =
            FAILURE(OUTCOME_FAILED, "OpenMP started %d threads of %d: is OMP_THREAD_LIMIT set?",
                    started, cores->threads);
    result = job_agree(result);
    return result ? team_close(session, result) : result;
}

outcome team_close(struct session *session, outcome so_far)
{
    (void)session;
    omp_pause_resource_all(omp_pause_soft);
    cores_leave();
    return so_far;
}
