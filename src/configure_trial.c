/* The trial comes in a variable and the report leaves on standard error, which every launcher
 * carries between hosts. So tuning needs no shared file system, and no knowledge of the command. */
#include "base/clock.h"
#include "runtime.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

void trial_receive(covey_runtime *runtime, struct settings_sources *sources)
{
    struct trial *trial = &runtime->trial;
    const char *text = getenv(TRIAL_VARIABLE);
    snprintf(trial->text, sizeof trial->text, "%s", text ? text : "");
    MPI_Bcast(trial->text, sizeof trial->text, MPI_CHAR, 0, runtime->comm);
    sources->trial = trial->text;
    if (!trial->text[0] || sources->rank != 0 || !sources->file_name)
        return;
    if (!realpath(sources->file_name, trial->config))
        snprintf(trial->config, sizeof trial->config, "%s", sources->file_name);
    trial->config_hash = trial_hash(sources->file_text, sources->file_size);
}

static json_t *describe_settings(const covey_runtime *runtime)
{
    json_t *settings = json_object();
    const char *rest = runtime->trial.text;
    struct trial_item item;
    for (int i = 0; i < MOST_TRIAL_ITEMS && trial_next(&rest, &item); i++) {
        const struct setting_value *value = settings_value(&runtime->settings, item.name);
        json_t *entry = json_pack("{si}", "takers", runtime->trial.counts.takers[i]);
        if (value)
            json_object_set_new(entry, "value", json_string(value->text));
        if (value && runtime->trial.counts.takers[i] == 0)
            json_object_set_new(entry, "origin", json_string(value->origin));
        json_object_set_new(settings, item.name, entry);
    }
    return settings;
}

void trial_report(const covey_runtime *runtime)
{
    const struct trial *trial = &runtime->trial;
    if (!trial->text[0] || runtime->cluster.rank != 0)
        return;
    double seconds = clock_now() - runtime->opened_at;
    json_t *all =
        json_pack("{sf si si ss so}", "seconds", seconds, "ranks", runtime->cluster.rank_count,
                  "gpu_ranks", trial->counts.gpu_ranks, "policy", runtime->node.config.policy->name,
                  "settings", describe_settings(runtime));
    if (trial->config[0]) {
        json_object_set_new(all, "config", json_string(trial->config));
        json_object_set_new(all, "config_hash", json_integer(trial->config_hash));
    }
    char *line = json_dumps(all, JSON_COMPACT);
    if (line)
        fprintf(stderr, TRIAL_MARKER "%s\n", line);
    free(line);
    json_decref(all);
}

void trial_begin(covey_runtime *runtime)
{
    struct trial *trial = &runtime->trial;
    if (!trial->text[0])
        return;
    trial->counts.gpu_ranks = runtime->placement.device_count > 0;
    const char *rest = trial->text;
    struct trial_item item;
    for (int i = 0; i < MOST_TRIAL_ITEMS && trial_next(&rest, &item); i++) {
        const struct setting_value *value = settings_value(&runtime->settings, item.name);
        trial->counts.takers[i] = !value || value->is_on_trial;
    }
    MPI_Allreduce(MPI_IN_PLACE, &trial->counts, sizeof trial->counts / sizeof(int), MPI_INT,
                  MPI_SUM, runtime->comm);
}
