/* Lists the saved models: a folder for each type of hardware, and in it a file for each kernel. */
#include "base/hash.h"
#include "common/text.h"
#include "info/facts.h"
#include "node/model_saved.h"
#include "runtime.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ENDING ".yaml"

typedef json_t *entry_describer(const char *folder, const char *name);

/* A list of what `describe` makes of a folder's entries, by name. NULL sets errno. */
static json_t *describe_entries(const char *folder, entry_describer *describe)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    json_t *list = count < 0 ? NULL : json_array();
    for (int i = 0; i < count; i++) {
        json_array_append_new(list, describe(folder, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return list;
}

static json_t *describe_kernel(const char *folder, const char *file)
{
    const char *ending = strrchr(file, '.');
    if (!ending || strcmp(ending, ENDING) != 0)
        return NULL;
    char stem[NAME_MAX + 1];
    snprintf(stem, sizeof stem, "%.*s", (int)(ending - file), file);
    struct model_table table = {0};
    set_error("%s", "");
    model_store_load(folder, stem, false, &table);
    double least = INFINITY;
    double most = 0;
    for (size_t i = 0; i < table.count; i++) {
        least = fmin(least, 1e-9 * (double)table.rows[i].nanoseconds);
        most = fmax(most, 1e-9 * (double)table.rows[i].nanoseconds);
    }
    bool has_rows = table.count > 0;
    json_t *kernel =
        json_pack("{so si so? so? so?}", "name", text_to_json(stem), "timings", (int)table.count,
                  "least_seconds", has_rows ? json_real(least) : NULL, "most_seconds",
                  has_rows ? json_real(most) : NULL, "problem",
                  !has_rows && covey_error()[0] ? text_to_json(covey_error()) : NULL);
    model_table_free(&table);
    return kernel;
}

static json_t *describe_hardware(const char *root, const char *name)
{
    char folder[PATH_MAX];
    if (name[0] == '.' || snprintf(folder, sizeof folder, "%s/%s", root, name) >= PATH_MAX)
        return NULL;
    json_t *kernels = describe_entries(folder, describe_kernel);
    return kernels ? json_pack("{so so}", "name", text_to_json(name), "kernels", kernels) : NULL;
}

static void mark_use(json_t *hardware, const struct node *node)
{
    char cpu[PATH_MAX] = "/";
    char gpu[PATH_MAX] = "/";
    saved_models_folder(node, COVEY_KIND_CPU, cpu);
    if (node->gpu_count > 0)
        saved_models_folder(node, COVEY_KIND_GPU, gpu);
    for (size_t i = 0; i < json_array_size(hardware); i++) {
        json_t *entry = json_array_get(hardware, i);
        const char *name = json_string_value(json_object_get(entry, "name"));
        bool suits = strcmp(name, basename(cpu)) == 0 || strcmp(name, basename(gpu)) == 0;
        json_object_set_new(entry, "suits", json_boolean(suits));
    }
}

/* Collective. Ranks of one host with the same folders would only read the same files. */
static bool is_first_with(const covey_runtime *runtime, const char *folder)
{
    MPI_Comm host;
    MPI_Comm alike;
    int place = 0;
    uint64_t hash = hash_add(hash_text(folder), runtime->node.gpu_count > 0);
    MPI_Comm_split_type(runtime->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_split(host, (int)(hash % INT_MAX), 0, &alike);
    MPI_Comm_rank(alike, &place);
    MPI_Comm_free(&alike);
    MPI_Comm_free(&host);
    return place == 0;
}

json_t *facts_of_models(const covey_runtime *runtime)
{
    char root[PATH_MAX];
    bool has_root = saved_models_folder(&runtime->node, COVEY_KIND_CPU, root);
    if (!is_first_with(runtime, has_root ? root : ""))
        return NULL;
    if (!has_root)
        return json_pack("{sn s[] so}", "folder", "hardware", "problem",
                         text_to_json(covey_error()));
    *strrchr(root, '/') = '\0';
    json_t *hardware = describe_entries(root, describe_hardware);
    json_t *problem = hardware || errno == ENOENT ? NULL : text_to_json(strerror(errno));
    mark_use(hardware, &runtime->node);
    return json_pack("{so so so?}", "folder", text_to_json(root), "hardware",
                     hardware ? hardware : json_array(), "problem", problem);
}
