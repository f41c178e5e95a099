/* Any bytes, as a profile, give a refusal or figures that the planner can work with. */
#include "fuzz.h"
#include "plan/planner.h"
#include "plan/request.h"

#include <math.h>

static void check_planning(const struct profile *profile)
{
    static struct plan plan;
    struct forecast forecast;
    REQUIRE(!request_machine(profile, (struct text_list){0}, 0, &plan.setup.machine));
    /* The segments may not fit. */
    if (planner_run(profile, &plan, &forecast) == OUTCOME_OK)
        REQUIRE(isfinite(plan.predicted) && plan.predicted >= 0);
    failure_forget();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *name = fuzz_file(bytes, size);
    struct profile *profile = NULL;
    outcome result = profile_read(&name, 1, &profile);
    require_answer(result, name);
    if (!result)
        check_planning(profile);
    profile_free(profile);
    return 0;
}
