/* Works out a task's geometry, and matches its data and arguments to the function's parameters. */
#include "node/kernel_file.h"
#include "node/node.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEFAULT_BLOCK = 256, STRUCT_ALIGNMENT = 8 };

struct kernel_file {
    const struct device_driver *driver;
    char name[128]; /* The function's, for messages. */
    covey_geometry geometry;
    int (*configure)(const covey_call *call, covey_geometry *geometry);
    int count;
    struct device_function functions[]; /* By GPU. */
};

/* A driver says only that a file is unfit, not why. */
static covey_status check_readable(const char *path)
{
    struct stat about;
    if (stat(path, &about) || access(path, R_OK))
        return FAIL(COVEY_ERROR_ARGUMENT, "%s", strerror(errno));
    if (!S_ISREG(about.st_mode))
        return FAIL(COVEY_ERROR_ARGUMENT, "it is not a regular file");
    return about.st_size ? COVEY_OK : (covey_status)FAIL(COVEY_ERROR_ARGUMENT, "it is empty");
}

static covey_status load_all(struct kernel_file *file, const struct node *node,
                             const covey_implementation *spec)
{
    covey_status status = node->gpu_count ? check_readable(spec->file) : COVEY_OK;
    while (!status && file->count < node->gpu_count) {
        struct device_function *function = &file->functions[file->count];
        function->ordinal = node_gpu_worker(node, COVEY_GPU(file->count))->view.cuda_device;
        status = file->driver->load(spec->file, spec->symbol, function);
        file->count += !status;
    }
    return status;
}

covey_status kernel_file_open(const struct node *node, const covey_implementation *spec,
                              struct kernel_file **result)
{
    struct kernel_file *file =
        calloc(1, sizeof *file + (size_t)node->gpu_count * sizeof *file->functions);
    if (!file)
        return FAIL(COVEY_ERROR_MEMORY, "no memory for function \"%s\"", spec->symbol);
    file->driver = node->config.driver;
    file->geometry = spec->geometry;
    file->configure = spec->configure;
    snprintf(file->name, sizeof file->name, "%s", spec->symbol);
    covey_status status = load_all(file, node, spec);
    if (status) {
        set_error("cannot load \"%s\" from %s: %s", file->name, spec->file, covey_error());
        kernel_file_close(file);
        return status;
    }
    *result = file;
    return COVEY_OK;
}

void kernel_file_close(struct kernel_file *file)
{
    for (int i = 0; file && i < file->count; i++)
        file->driver->unload(&file->functions[i]);
    free(file);
}

static covey_status bind_data(const struct device_function *function, const covey_call *call,
                              void **values)
{
    if (function->parameter_count < call->data_count)
        return FAIL(COVEY_ERROR_ARGUMENT, "it has %zu parameters, but the task has %zu uses",
                    function->parameter_count, call->data_count);
    for (size_t i = 0; i < call->data_count; i++) {
        size_t size = function->parameters[i].size;
        if (size != sizeof(void *) && size != sizeof(covey_data))
            return FAIL(
                COVEY_ERROR_ARGUMENT,
                "its parameter %zu has %zu bytes, but a use needs a pointer or a covey_data", i + 1,
                size);
        const covey_data *data = &call->data[i];
        if (size == sizeof(void *) && data->columns > 1 && data->stride != data->rows)
            return FAIL(COVEY_ERROR_ARGUMENT,
                        "its parameter %zu is a pointer, but strided data needs a covey_data",
                        i + 1);
        /* A covey_data begins with its pointer. */
        values[i] = (void *)data;
    }
    return COVEY_OK;
}

static covey_status bind_arguments(const struct device_function *function, const covey_call *call,
                                   void **values)
{
    const struct device_parameter *first = &function->parameters[call->data_count];
    size_t count = function->parameter_count - call->data_count;
    size_t size = count ? first[count - 1].offset + first[count - 1].size - first->offset : 0;
    /* A struct may end in padding; a single parameter includes its own. */
    size_t padded =
        count > 1 ? (size + STRUCT_ALIGNMENT - 1) / STRUCT_ALIGNMENT * STRUCT_ALIGNMENT : size;
    if (call->args_size < size || call->args_size > padded)
        return FAIL(
            COVEY_ERROR_ARGUMENT,
            "after the task's %zu uses it takes %zu bytes of arguments, but the task has %zu",
            call->data_count, size, call->args_size);
    for (size_t i = 0; i < count; i++)
        values[call->data_count + i] = (char *)call->args + (first[i].offset - first->offset);
    return COVEY_OK;
}

static void fill_in_counts(covey_geometry *geometry)
{
    if (!geometry->block[0])
        geometry->block[0] = DEFAULT_BLOCK;
    for (int axis = 1; axis < 3; axis++) {
        geometry->grid[axis] += !geometry->grid[axis];
        geometry->block[axis] += !geometry->block[axis];
    }
}

static covey_geometry default_geometry(const struct kernel_file *file, const covey_call *call)
{
    covey_geometry geometry = file->geometry;
    fill_in_counts(&geometry);
    size_t elements = call->data_count ? call->data[0].rows * call->data[0].columns : 1;
    if (!geometry.grid[0] && elements)
        geometry.grid[0] = (elements - 1) / geometry.block[0] + 1;
    return geometry;
}

/* Drivers take these numbers as ints. */
static covey_status check_range(const covey_geometry *geometry)
{
    size_t bits = geometry->shared_bytes;
    for (int axis = 0; axis < 3; axis++)
        bits |= geometry->grid[axis] | geometry->block[axis];
    return bits > INT32_MAX
               ? (covey_status)FAIL(COVEY_ERROR_ARGUMENT, "a number is above %d", INT32_MAX)
               : COVEY_OK;
}

static covey_status launch(const struct kernel_file *file, const struct device_function *function,
                           void *stream, const covey_geometry *geometry, void **values)
{
    covey_status status = check_range(geometry);
    if (!status)
        status = file->driver->launch_loaded(stream, function, geometry, values);
    if (!status)
        return COVEY_OK;
    const size_t *grid = geometry->grid;
    const size_t *block = geometry->block;
    return FAIL(status,
                "cannot launch \"%s\" on %zux%zux%zu blocks of %zux%zux%zu threads and %zu shared "
                "bytes: %s",
                file->name, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                geometry->shared_bytes, covey_error());
}

covey_status kernel_file_launch(const struct kernel_file *file, covey_memory memory,
                                const covey_call *call, int *result)
{
    const struct device_function *function = &file->functions[memory - 1];
    void *values[MAX_PARAMETERS];
    covey_status status = bind_data(function, call, values);
    if (!status)
        status = bind_arguments(function, call, values);
    if (status)
        return FAIL(status, "function \"%s\" does not fit: %s", file->name, covey_error());
    covey_geometry geometry = default_geometry(file, call);
    *result = file->configure ? file->configure(call, &geometry) : 0;
    if (*result || !geometry.grid[0])
        return COVEY_OK;
    fill_in_counts(&geometry);
    return launch(file, function, call->stream, &geometry, values);
}
