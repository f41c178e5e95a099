/* Any bytes, as a plan, give a refusal or segments that are all on its devices. */
#include "fuzz.h"
#include "plan/plan.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static struct plan plan;
    const char *name = fuzz_file(bytes, size);
    outcome result = plan_read(name, &plan);
    require_answer(result, name);
    if (result)
        return 0;
    for (size_t i = 0; i < plan.setup.subject.segments; i++) {
        const struct assignment *assignment = &plan.assignments[i];
        REQUIRE(machine_find(&plan.setup.machine, assignment->rank, assignment->device));
        REQUIRE((assignment->methods[STEP_PULL] == METHOD_CPU) == !assignment->device);
    }
    json_t *tree = plan_tree(&plan);
    REQUIRE(tree);
    json_decref(tree);
    return 0;
}
