/* The product by Covey, as covey-gemm computes it. Each trial opens its own runtime, so that none
 * holds threads or GPU memory while a baseline runs. */
#include "common/job.h"
#include "gemm/multiply.h"
#include "gemm_case/contenders.h"

static outcome multiply(struct gemm_run *run, bool warms_up, bool counts, double *seconds)
{
    struct app *app = run->app;
    struct multiplication multiplication;
    struct workload workload;
    outcome result = app_open(app);
    if (!result)
        result = product_share(&run->product, app->runtime);
    if (!result)
        result = multiply_prepare(&multiplication, app->runtime, &run->product, &workload);
    if (!result && warms_up)
        result = measure_uncounted(app, &workload, seconds);
    if (!result)
        result = (counts ? measure_once : measure_uncounted)(app, &workload, seconds);
    return app_close(app, result);
}

outcome gemm_covey(struct gemm_run *run, double *seconds)
{
    return multiply(run, run->counts && !run->app->cold, run->counts, seconds);
}

outcome gemm_covey_cold(struct gemm_run *run, double *seconds)
{
    struct text_list *settings = &run->app->settings;
    outcome result = job_agree(text_list_append(settings, "models.load=false"));
    if (result)
        return result;
    result = multiply(run, false, false, seconds);
    settings->count--;
    return result;
}
