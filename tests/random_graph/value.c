/* Values of random shapes, in random places. */
#include "random_graph/graph.h"

#include <stdlib.h>
#include <string.h>

static size_t span(covey_data data)
{
    return data.stride * data.columns * sizeof(word);
}

static void *zeroed(size_t bytes)
{
    void *ptr = calloc(1, bytes + 1);
    if (!ptr)
        abort();
    return ptr;
}

covey_data model_create(covey_data shape, bool is_counted)
{
    covey_data model = {.rows = shape.rows,
                        .columns = shape.columns,
                        .stride = shape.rows,
                        .element_size = sizeof(word)};
    size_t counts = span(model) / sizeof *model.used + 1;
    model.ptr = zeroed((counts + 1) * sizeof *model.used);
    model.used = is_counted ? (uint64_t *)model.ptr + counts : NULL;
    return model;
}

static size_t smaller(size_t one, size_t other)
{
    return one < other ? one : other;
}

static void copy_overlap(covey_data to, covey_data from)
{
    size_t rows = smaller(to.rows, from.rows);
    if (to.used && from.used)
        *to.used = smaller(*from.used, rows);
    for (size_t i = 0; i < smaller(to.columns, from.columns); i++)
        memcpy((word *)to.ptr + i * to.stride, (word *)from.ptr + i * from.stride,
               rows * sizeof(word));
}

covey_data value_copy_model(const struct value *value)
{
    covey_data copy = model_create(value->model, value->model.used);
    copy_overlap(copy, value->model);
    return copy;
}

void value_scramble(struct graph *graph, covey_data model)
{
    word salt = (word)draw(graph, UINT32_MAX);
    write_count(model, COVEY_MODE_WRITE, salt);
    for (size_t i = 0; i < word_count(model); i++)
        write_word(model, COVEY_MODE_WRITE, salt, i);
}

void value_compare(const struct graph *graph, covey_data expected, covey_data data)
{
    graph_expect(graph, data.rows == expected.rows && data.columns == expected.columns,
                 "a value has the wrong shape");
    uint64_t rows = data.rows;
    if (data.used)
        graph->copy(&rows, data.used, sizeof rows);
    graph_expect(graph, rows * data.columns == word_count(expected), "a value has the wrong count");
    size_t bytes = rows * sizeof(word);
    void *column = zeroed(bytes);
    for (size_t first = 0; first < word_count(expected); first += data.rows) {
        graph->copy(column, word_at(data, first), bytes);
        graph_expect(graph, memcmp(column, word_at(expected, first), bytes) == 0,
                     "a value differs from sequential execution");
    }
    free(column);
}

void value_store(const struct graph *graph, covey_data model, covey_data data)
{
    if (data.used)
        graph->copy(data.used, model.used, sizeof *data.used);
    for (size_t i = 0; word_count(model) > 0 && i < model.columns; i++)
        graph->copy((word *)data.ptr + i * data.stride, (word *)model.ptr + i * model.stride,
                    data.rows * sizeof(word));
}

static covey_data draw_model(struct graph *graph, bool is_tiny, bool is_counted)
{
    static const size_t most_rows[] = {0, 1, 8, 8, 40, 40, 400, 1000};
    size_t most = is_tiny ? 2 : most_rows[draw(graph, sizeof most_rows / sizeof *most_rows)];
    size_t rows = most ? 1 + draw(graph, most) : 0;
    size_t columns = 1 + draw(graph, is_tiny ? 1 : 4);
    return model_create(is_counted ? (covey_data){.rows = rows * columns, .columns = 1}
                                   : (covey_data){.rows = rows, .columns = columns},
                        is_counted);
}

static void place_in_user_memory(struct graph *graph, struct value *value)
{
    value->memory = (covey_memory)draw(graph, (size_t)graph->gpus[value->owner] + 1);
    value->is_from_covey = draw(graph, 2) || value->memory != COVEY_HOST;
    value->buffer = value->model;
    value->buffer.ptr = NULL;
    value->buffer.stride += draw(graph, 3);
    value_scramble(graph, value->model);
    if (value->owner != graph->rank)
        return;
    if (value->is_from_covey)
        graph_check(graph, covey_allocate(graph->runtime, value->memory, span(value->buffer),
                                          &value->buffer.ptr));
    else
        value->buffer.ptr = zeroed(span(value->buffer));
    value_store(graph, value->model, value->buffer);
}

void value_create(struct graph *graph, struct value *value, bool is_tiny)
{
    *value = (struct value){0};
    value->is_shared = is_tiny || draw(graph, 4);
    value->owner = (int)draw(graph, (size_t)graph->rank_count);
    value->homes = 1U << value->owner;
    if (value->is_shared)
        value->homes |= is_tiny || draw(graph, 2) ? ~0U : (unsigned)draw(graph, 1U << MOST_RANKS);
    bool is_counted = !is_tiny && draw(graph, 6) == 0;
    bool is_biased = draw(graph, 2);
    value->model = draw_model(graph, is_tiny, is_counted);
    value->is_reducible = !is_tiny && !is_counted && draw(graph, 3) == 0;
    value->is_in_user_memory = !is_tiny && !is_counted && draw(graph, 2);
    if (value->is_in_user_memory)
        place_in_user_memory(graph, value);
    uint64_t key = graph->keys++;
    if (!value->is_shared && value->owner != graph->rank)
        return;
    covey_handle_spec spec =
        COVEY_HANDLE(.rows = value->model.rows, .columns = value->model.columns,
                     .element_size = sizeof(word), .ptr = value->buffer.ptr,
                     .stride = value->buffer.stride, .memory = value->memory,
                     .is_shared = value->is_shared, .key = value->is_shared ? key : 0,
                     .owner = value->is_shared ? value->owner : 0, .is_counted = is_counted);
    if (value->is_reducible) {
        spec.combine = graph->combiners[is_biased];
        spec.identity = is_biased ? graph->identity : NULL;
    }
    graph_check(graph, covey_handle_create(graph->runtime, &spec, &value->handle));
}

void value_reshape(struct graph *graph, struct value *value, bool keeps_value)
{
    covey_data old = value->model;
    *value = (struct value){.handle = value->handle,
                            .is_shared = value->is_shared,
                            .owner = value->owner,
                            .homes = value->homes,
                            .is_reducible = value->is_reducible};
    value->model = draw_model(graph, false, old.used);
    value->is_in_user_memory = !old.used && draw(graph, 2);
    if (value->is_in_user_memory)
        place_in_user_memory(graph, value);
    if (keeps_value) {
        memset(value->model.ptr, 0, span(value->model));
        copy_overlap(value->model, old);
    }
    covey_handle_spec spec = COVEY_HANDLE(.rows = value->model.rows,
                                          .columns = value->model.columns, .ptr = value->buffer.ptr,
                                          .stride = value->buffer.stride, .memory = value->memory);
    if (value->handle)
        graph_check(
            graph, (keeps_value ? covey_handle_resize : covey_handle_rebind)(value->handle, &spec));
}

void value_free(struct graph *graph, struct value *value)
{
    if (value->is_from_covey)
        graph_check(graph, covey_free(graph->runtime, value->buffer.ptr));
    else
        free(value->buffer.ptr);
    free(value->model.ptr);
}
