/* Names the rank's hardware, and turns histories into rows and back. */
#include "node/model_saved.h"
#include "base/model_yaml.h"
#include "node/model_partition.h"
#include "node/node.h"
#include "spelling.h"

#include <math.h>
#include <string.h>
#include <sys/utsname.h>

enum { HARDWARE_CAPACITY = 256 };

static void name_cpu(const struct node *node, char name[HARDWARE_CAPACITY])
{
    hwloc_obj_t package = hwloc_get_obj_by_type(node->config.topology, HWLOC_OBJ_PACKAGE, 0);
    const char *model = hwloc_obj_get_info_by_name(
        package ? package : hwloc_get_root_obj(node->config.topology), "CPUModel");
    struct utsname system = {0};
    uname(&system);
    snprintf(name, HARDWARE_CAPACITY, "cpu %s", model ? model : system.machine);
}

/* A rank's GPUs share their models, so a mix of them is a type of its own. */
static void name_gpus(const struct node *node, char name[HARDWARE_CAPACITY])
{
    snprintf(name, HARDWARE_CAPACITY, "gpu");
    for (int i = 0; i < node->gpu_count; i++) {
        const char *product = node_gpu_worker(node, COVEY_GPU(i))->view.name;
        size_t length = strlen(name);
        if (!strstr(name, product))
            snprintf(name + length, HARDWARE_CAPACITY - length, " %s", product);
    }
}

bool saved_models_folder(const struct node *node, covey_kind kind, char folder[PATH_MAX])
{
    char hardware[HARDWARE_CAPACITY];
    (kind == COVEY_KIND_GPU ? name_gpus : name_cpu)(node, hardware);
    return model_store_folder(node->config.settings->models.dir, hardware, folder);
}

static void restore(covey_kernel *kernel, covey_kind kind, const struct model_row *row)
{
    struct model_set *set =
        row->sms ? model_set_of_partition(&kernel->models, (int)row->sms) : &kernel->models;
    if (!set || set->work_is_flops != (row->flops > 0))
        return;
    struct saved_timing saved = {.shape = row->shape,
                                 .bytes = (double)row->bytes,
                                 .work = fmax((double)(row->flops ? row->flops : row->bytes), 1),
                                 .seconds = 1e-9 * (double)row->nanoseconds};
    for (int i = 0; i < set->counts[side_of(kind)]; i++)
        if (spelling_compare(kernel->implementation_names[side_of(kind)][i], row->implementation) ==
            0)
            model_set_restore(set, kind, i, saved);
}

static void load_kind(covey_kernel *kernel, covey_kind kind)
{
    char folder[PATH_MAX];
    if (!kernel_suits(kernel, kind) || !saved_models_folder(kernel->node, kind, folder))
        return;
    char stem[MODEL_STEM_CAPACITY];
    struct model_table table = {0};
    model_store_stem(kernel->name, stem);
    kernel->has_damaged_models[side_of(kind)] =
        model_store_load(folder, stem, kernel->node->config.rank == 0, &table);
    for (size_t i = 0; i < table.count; i++)
        restore(kernel, kind, &table.rows[i]);
    model_table_free(&table);
}

void saved_models_load(covey_kernel *kernel)
{
    if (!kernel->node->config.settings->models.load)
        return;
    load_kind(kernel, COVEY_KIND_CPU);
    if (kernel->node->gpu_count)
        load_kind(kernel, COVEY_KIND_GPU);
}

static uint64_t whole(double number, double most)
{
    return (uint64_t)fmin(fmax(round(number), 1), most);
}

static void collect_shape(const covey_kernel *kernel, covey_kind kind, const struct model *model,
                          struct model_table *table)
{
    const struct model_set *set = model->set;
    struct model_row row = {
        .shape = model->shape, .sms = (uint64_t)set->sms, .bytes = (uint64_t)model->bytes};
    model_store_stem(kernel->name, row.stem);
    row.flops = set->work_is_flops ? whole(model->work, 0x1p63) : 0;
    double work = row.flops ? (double)row.flops : model->work;
    for (int i = 0; i < set->counts[side_of(kind)]; i++) {
        const struct history *history = &model->histories[model_slot(set, kind, i)];
        memcpy(row.implementation, kernel->implementation_names[side_of(kind)][i],
               sizeof row.implementation);
        row.nanoseconds =
            whole(1e9 * timing_estimate(&history->per_work) * work, MOST_SAVED_NANOSECONDS);
        row.samples = timing_count(&history->per_work);
        if (row.samples || history->saved_per_work > 0)
            model_table_add(table, &row);
    }
}

static void collect_kernel(const covey_kernel *kernel, covey_kind kind, struct model_table *table)
{
    for (const struct model_set *set = &kernel->models; set; set = set->sibling)
        for (size_t i = 0; i < set->shapes.capacity; i++) {
            const struct model *model = set->shapes.slots[i].value;
            if (model && model->has_tasks)
                collect_shape(kernel, kind, model, table);
        }
    /* A row without samples is not saved, but has the file replaced even if no task has run. */
    if (kernel->has_damaged_models[side_of(kind)]) {
        struct model_row row = {0};
        model_store_stem(kernel->name, row.stem);
        model_table_add(table, &row);
    }
}

void saved_models_collect(const struct node *node, covey_kind kind, struct model_table *table)
{
    for (size_t i = 0; i < node->kernels.capacity; i++) {
        const covey_kernel *kernel = node->kernels.slots[i].value;
        if (kernel)
            collect_kernel(kernel, kind, table);
    }
}
