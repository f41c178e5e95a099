/* Any bytes, as a trace, give a refusal or figures with a finding, in which the shares add up. */
#include "fuzz.h"
#include "report/figures.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static struct analysis analysis;
    const char *name = fuzz_file(bytes, size);
    outcome result = analyse(name, &analysis);
    require_answer(result, name);
    if (!result) {
        json_t *summary = summary_tree(&analysis);
        json_t *figures = figures_tree(&analysis, summary);
        REQUIRE(figures && json_array_size(json_object_get(summary, "findings")) > 0);
        double total = 0;
        for (int cause = 0; cause < CAUSES; cause++)
            total += analysis.usage.shares[cause];
        REQUIRE(total > 0.99 && total < 1.01);
        json_decref(figures);
        json_decref(summary);
    }
    analysis_free(&analysis);
    return 0;
}
