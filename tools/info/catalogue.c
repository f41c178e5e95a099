/* The policies and balancers that a runtime offers, each with a line on what it does. */
#include "common/text.h"
#include "info/facts.h"
#include "runtime.h"

#include <covey/balancer.h>
#include <string.h>

/* A table of them ends with one that has no name, whose text serves for any other. */
struct description {
    const char *name;
    const char *text;
};

static const struct description policies[] = {
    {"eager", "an idle worker takes the oldest task"},
    {"priority", "an idle worker takes the most urgent task"},
    {"steal", "a task stays with the worker that made it ready, and idle workers steal"},
    {"dmda", "a task goes where the models say that it would end first, copies counted"},
    {"dmdap", "dmda, with each queue sorted by priority"},
    {"dmdas", "dmdap, and among equal priorities the shortest copies go first"},
    {"affinity", "the kernels in policy.kernels go to the GPUs, and the rest to the CPUs"},
    {NULL, "from policy.library"}};

static const struct description balancers[] = {
    {"steal", "a rank that is running out of work asks a loaded one"},
    {"diffuse", "a loaded rank invites the lightest that it knows"},
    {"none", "the rank neither gives nor takes tasks"},
    {NULL, ""}};

static void add(json_t *list, const struct description *table, const char *name)
{
    while (table->name && strcmp(table->name, name) != 0)
        table++;
    json_array_append_new(
        list, json_pack("{so ss}", "name", text_to_json(name), "description", table->text));
}

json_t *facts_of_policies(const covey_runtime *runtime)
{
    json_t *list = json_array();
    for (size_t i = 0; i < runtime->policy_count; i++)
        add(list, policies, runtime->policies[i].name);
    return list;
}

json_t *facts_of_balancers(void)
{
    json_t *list = json_array();
    for (const covey_balancer *const *balancer = built_in_balancers; *balancer; balancer++)
        add(list, balancers, (*balancer)->name);
    return list;
}
