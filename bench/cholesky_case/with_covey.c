/* The factorisation as in covey-cholesky. Each trial opens its own runtime, so that none holds
 * threads or GPU memory while a baseline runs. */
#include "cholesky/factor.h"
#include "cholesky_case/contenders.h"

outcome cholesky_covey(struct cholesky_run *run, double *seconds)
{
    struct app *app = run->app;
    struct factorisation factorisation;
    struct workload workload;
    outcome result = matrix_check_tiles(&run->problem.factor);
    if (!result)
        result = app_open(app);
    if (!result)
        result = matrix_share(&run->problem.factor, app->runtime);
    if (!result)
        result = factor_prepare(&factorisation, app->runtime, &run->problem, &workload);
    if (!result && run->counts && !app->cold)
        result = measure_uncounted(app, &workload, seconds);
    if (!result)
        result = (run->counts ? measure_once : measure_uncounted)(app, &workload, seconds);
    return app_close(app, result);
}
