/* Rank 0 hears each rank's facts in turn. What several share is kept once, with their list. */
#include "info/gather.h"
#include "info/facts.h"

#include <stdlib.h>
#include <string.h>

/* `groups` has a key for each distinct fact, so that many ranks do not take quadratic time. */
static bool add_to_group(json_t *groups, json_t *fact, int rank)
{
    char *key = json_dumps(fact, JSON_COMPACT);
    if (key && !json_object_get(groups, key) &&
        json_object_set_new(fact, "ranks", json_array()) == 0)
        json_object_set(groups, key, fact);
    json_t *ranks = json_object_get(json_object_get(groups, key), "ranks");
    free(key);
    return json_array_append_new(ranks, json_integer(rank)) == 0;
}

static json_t *list_groups(json_t *groups)
{
    json_t *list = json_array();
    const char *key = NULL;
    json_t *group = NULL;
    json_object_foreach (groups, key, group) {
        json_array_append(list, group);
    }
    return list;
}

static bool add_rank(json_t *all, json_t *facts, int rank)
{
    json_t *settings = json_object_get(all, "settings");
    json_t *models = json_object_get(facts, "models");
    bool is_whole =
        json_array_append(json_object_get(all, "by_rank"), json_object_get(facts, "rank")) == 0 &&
        (!models || add_to_group(json_object_get(all, "models"), models, rank));
    const char *name = NULL;
    json_t *setting = NULL;
    json_object_foreach (json_object_get(facts, "settings"), name, setting) {
        if (!json_object_get(settings, name))
            json_object_set_new(settings, name, json_object());
        is_whole = is_whole && add_to_group(json_object_get(settings, name), setting, rank);
    }
    return is_whole;
}

static void finish_groups(json_t *all)
{
    json_t *settings = json_object_get(all, "settings");
    for (void *at = json_object_iter(settings); at; at = json_object_iter_next(settings, at))
        json_object_iter_set_new(settings, at, list_groups(json_object_iter_value(at)));
    json_object_set_new(all, "models", list_groups(json_object_get(all, "models")));
}

/* `room` holds the longest text of any rank. */
static outcome receive_all(struct app *app, json_t *own, char *room, int size)
{
    json_t *all =
        json_pack("{ss si s[] s{} so so s{}}", "version", covey_version(), "ranks",
                  job_rank_count(), "by_rank", "settings", "policies",
                  facts_of_policies(app->runtime), "balancers", facts_of_balancers(), "models");
    bool is_whole = add_rank(all, own, 0);
    for (int rank = 1; rank < job_rank_count(); rank++) {
        MPI_Recv(room, size, MPI_CHAR, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        json_t *facts = json_loads(room, 0, NULL);
        is_whole = add_rank(all, facts, rank) && is_whole;
        json_decref(facts);
    }
    finish_groups(all);
    return json_object_update_new(app->fields, all) == 0 && is_whole ? OUTCOME_OK : OUT_OF_MEMORY();
}

outcome gather_facts(struct app *app)
{
    json_t *own =
        json_pack("{so so so*}", "rank", facts_of_rank(app->runtime), "settings",
                  facts_of_settings(app->runtime), "models", facts_of_models(app->runtime));
    char *text = json_dumps(own, JSON_COMPACT);
    int size = text ? (int)strlen(text) + 1 : 1;
    int longest = size;
    MPI_Allreduce(MPI_IN_PLACE, &longest, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    char *room = malloc((size_t)longest);
    outcome result = job_agree(text && room ? OUTCOME_OK : OUT_OF_MEMORY());
    if (!result && job_rank() == 0)
        result = receive_all(app, own, room, longest);
    else if (!result)
        MPI_Ssend(text, size, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
    free(room);
    free(text);
    json_decref(own);
    return job_agree(result);
}
