/* While a value is split, the models of its pieces are views of its own. */
#include "random_graph/backend.h"
#include "random_graph/graph.h"

#include <stdlib.h>

enum { MOST_DOWN = 3, MOST_ACROSS = MOST_PIECES / MOST_DOWN };

static size_t draw_tile(struct graph *graph, size_t length, size_t most_tiles)
{
    size_t tiles = 1 + draw(graph, most_tiles);
    return (length + tiles - 1) / tiles;
}

static size_t clip(size_t tile, size_t rest)
{
    return tile < rest ? tile : rest;
}

static covey_array *split(struct graph *graph, struct value *value)
{
    covey_data model = value->model;
    size_t rows = draw_tile(graph, model.rows, MOST_DOWN);
    size_t columns = draw_tile(graph, model.columns, MOST_ACROSS);
    covey_array *array = NULL;
    if (value->handle)
        graph_check(graph, covey_handle_split(value->handle, rows, columns, &array));
    graph->whole = value;
    graph->piece_count = 0;
    for (size_t column = 0; column < model.columns; column += columns)
        for (size_t row = 0; row < model.rows; row += rows) {
            struct value *piece = &graph->pieces[graph->piece_count++];
            *piece = *value;
            piece->handle = covey_tile(array, row / rows, column / columns);
            piece->model.ptr = (word *)model.ptr + row + column * model.stride;
            piece->model.rows = clip(rows, model.rows - row);
            piece->model.columns = clip(columns, model.columns - column);
        }
    return array;
}

static void move_a_piece(struct graph *graph)
{
    struct value *piece = &graph->pieces[draw(graph, graph->piece_count)];
    piece->owner = (int)draw(graph, (size_t)graph->rank_count);
    piece->homes |= 1U << piece->owner;
    graph_check(graph, covey_handle_move(piece->handle, piece->owner));
}

static void update_each(struct graph *graph, covey_array *array)
{
    word arguments[] = {(word)draw(graph, DOOMED_SALT), COVEY_MODE_UPDATE};
    for (size_t i = 0; i < graph->piece_count; i++)
        compute_on_cpu(
            &(covey_call){.data = &graph->pieces[i].model, .data_count = 1, .args = arguments});
    if (array)
        graph_check(graph,
                    covey_submit_each(graph->runtime,
                                      &COVEY_TASK(graph->kernel,
                                                  COVEY_USES(COVEY_UPDATE(covey_each(array))),
                                                  COVEY_ARGS(arguments)),
                                      NULL));
}

void step_split(struct graph *graph)
{
    struct value *value = &graph->values[draw(graph, BUSY_VALUES)];
    if (value->model.used || value->model.rows == 0)
        return;
    covey_data before = value_copy_model(value);
    covey_array *array = split(graph, value);
    for (size_t steps = draw(graph, 16); steps > 0; steps--) {
        size_t choice = draw(graph, 8);
        if (choice == 0 && value->is_shared)
            move_a_piece(graph);
        else if (choice == 1)
            update_each(graph, array);
        else
            step_task(graph);
    }
    graph->whole = NULL;
    bool joins = draw(graph, 4);
    if (array)
        graph_check(graph, joins ? covey_array_join(array) : covey_array_destroy(array));
    free(joins ? before.ptr : value->model.ptr);
    if (!joins)
        value->model = before;
}
