/* Rank 0 has a picture of the Mandelbrot set to draw, and submits every task. The other ranks only
 * create the kernel and wait, and Covey gives them work. */
#include "check.h"

#include <covey/covey.h>
#include <stdio.h>

enum { SIDE = 384, TILE = 32, MOST_STEPS = 2000 };

static int steps_to_escape(size_t row, size_t column)
{
    double start_x = 2.5 * (double)column / SIDE - 2;
    double start_y = 2.5 * (double)row / SIDE - 1.25;
    double x = 0;
    double y = 0;
    int steps = 0;
    for (; steps < MOST_STEPS && x * x + y * y <= 4; steps++) {
        double next_x = x * x - y * y + start_x;
        y = 2 * x * y + start_y;
        x = next_x;
    }
    return steps;
}

/* It is movable because it uses only its tile and its arguments. On another rank the tile is a
 * buffer of Covey's, with another stride. */
static int draw_tile(const covey_call *call)
{
    const covey_position *at = call->args;
    const covey_data *tile = &call->data[0];
    int *pixels = tile->ptr;
    for (size_t j = 0; j < tile->columns; j++)
        for (size_t i = 0; i < tile->rows; i++)
            pixels[i + j * tile->stride] = steps_to_escape(at->row + i, at->column + j);
    return 0;
}

static void submit_picture(covey_runtime *runtime, covey_kernel *draw, int *picture)
{
    covey_array *tiles;
    check(covey_array_create(runtime,
                             &COVEY_ARRAY(.ptr = picture, .rows = SIDE, .columns = SIDE,
                                          .tile_rows = TILE, .tile_columns = TILE,
                                          .element_size = sizeof *picture, .is_private = true),
                             &tiles));
    covey_position at;
    check(covey_submit_each(
        runtime, &COVEY_TASK(draw, COVEY_USES(COVEY_WRITE(covey_each(tiles))), COVEY_ARGS(at)),
        &at));
}

static int count_wrong_pixels(const int *picture)
{
    int wrong = 0;
    for (size_t j = 0; j < SIDE; j++)
        for (size_t i = 0; i < SIDE; i++)
            wrong += picture[i + j * SIDE] != steps_to_escape(i, j);
    printf("%d pixels are wrong\n", wrong);
    return wrong;
}

int main(int argc, char **argv)
{
    /* At this level rank 0 hands out tasks even while it runs one. */
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    covey_runtime *runtime;
    covey_kernel *draw;
    check(covey_open(MPI_COMM_WORLD, NULL, &runtime));
    check(covey_kernel_create(
        runtime, &COVEY_KERNEL(.name = "draw", .cpu = draw_tile, .is_movable = true), &draw));

    static int picture[SIDE * SIDE];
    int rank = covey_rank(runtime);
    if (rank == 0)
        submit_picture(runtime, draw, picture);
    check(covey_wait(runtime, COVEY_WAIT_DEFAULT));

    covey_stats stats = COVEY_STATS();
    check(covey_stats_query(runtime, &stats));
    printf("rank %d ran %d tasks, %d of them for others\n", rank, (int)stats.tasks,
           (int)stats.tasks_migrated);
    check(covey_close(runtime));
    MPI_Finalize();
    return rank == 0 && count_wrong_pixels(picture) > 0;
}
