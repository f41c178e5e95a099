/* The product as StarPU-MPI tasks over block-cyclic tiles, with serial BLAS. */
#include "gemm_case/contenders.h"
#include "starpu_session.h"

#include <cblas.h>
#include <starpu_mpi.h>
#include <stdlib.h>
#include <string.h>

enum { MATRIX_A, MATRIX_B, MATRIX_C, MATRIX_COUNT };

struct tiles {
    size_t side; /* Tiles along each side of each matrix. */
    starpu_data_handle_t *handles;
};

static void multiply_tiles(void *buffers[], void *arguments)
{
    (void)arguments;
    const struct starpu_matrix_interface *a = buffers[MATRIX_A];
    const struct starpu_matrix_interface *b = buffers[MATRIX_B];
    const struct starpu_matrix_interface *c = buffers[MATRIX_C];
    /* NOLINTBEGIN(performance-no-int-to-ptr): StarPU keeps addresses as integers. */
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, (int)c->nx, (int)c->ny, (int)a->ny, 1,
                (const double *)a->ptr, (int)a->ld, (const double *)b->ptr, (int)b->ld, 1,
                (double *)c->ptr, (int)c->ld);
    /* NOLINTEND(performance-no-int-to-ptr) */
}

static struct starpu_codelet codelet = {.name = "gemm",
                                        .cpu_funcs = {multiply_tiles},
                                        .nbuffers = MATRIX_COUNT,
                                        .modes = {STARPU_R, STARPU_R, STARPU_RW}};

static starpu_data_handle_t *handle_at(const struct tiles *tiles, size_t matrix, size_t i, size_t j)
{
    return &tiles->handles[(matrix * tiles->side + i) * tiles->side + j];
}

static void register_tiles(const struct tiles *tiles, size_t which, const struct matrix *matrix)
{
    for (size_t i = 0; i < tiles->side; i++) {
        for (size_t j = 0; j < tiles->side; j++) {
            starpu_data_handle_t *handle = handle_at(tiles, which, i, j);
            int owner = matrix_owner(matrix, i, j);
            bool is_own = owner == matrix->rank;
            uint32_t rows = (uint32_t)axis_length(&matrix->rows, i);
            uint32_t columns = (uint32_t)axis_length(&matrix->columns, j);
            starpu_matrix_data_register(handle, is_own ? STARPU_MAIN_RAM : -1,
                                        is_own ? (uintptr_t)matrix_tile(matrix, i, j).ptr : 0, rows,
                                        rows, columns, sizeof(double));
            starpu_mpi_data_register(*handle, handle - tiles->handles, owner);
        }
    }
}

/* As in Covey's version, a tile's steps begin with one whose operand from A is local. */
static int submit(const struct tiles *tiles)
{
    int error = 0;
    for (size_t i = 0; i < tiles->side; i++) {
        for (size_t j = 0; j < tiles->side; j++) {
            for (size_t step = 0; step < tiles->side && !error; step++) {
                size_t l = (j + step) % tiles->side;
                error = starpu_mpi_task_insert(MPI_COMM_WORLD, &codelet, STARPU_R,
                                               *handle_at(tiles, MATRIX_A, i, l), STARPU_R,
                                               *handle_at(tiles, MATRIX_B, l, j), STARPU_RW,
                                               *handle_at(tiles, MATRIX_C, i, j), 0);
            }
        }
    }
    return error;
}

static outcome time_once(const struct tiles *tiles, double *seconds)
{
    double start = job_clock_start();
    int error = submit(tiles);
    starpu_mpi_wait_for_all(MPI_COMM_WORLD);
    *seconds = job_clock_stop(start);
    /* The next run must fetch its remote tiles again. */
    starpu_mpi_cache_flush_all_data(MPI_COMM_WORLD);
    starpu_mpi_wait_for_all(MPI_COMM_WORLD);
    if (error)
        return job_agree(FAILURE(OUTCOME_FAILED, "StarPU refused a task: %s", strerror(-error)));
    return job_agree(OUTCOME_OK);
}

static outcome multiply(const struct gemm_run *run, const struct tiles *tiles, double *seconds)
{
    register_tiles(tiles, MATRIX_A, &run->product.a);
    register_tiles(tiles, MATRIX_B, &run->product.b);
    register_tiles(tiles, MATRIX_C, &run->product.c);
    outcome result = time_once(tiles, seconds);
    /* Like Covey, StarPU is timed on the second run after it starts. */
    if (!result && run->counts && !run->app->cold) {
        product_reset(&run->product);
        result = time_once(tiles, seconds);
    }
    for (size_t i = 0; i < MATRIX_COUNT * tiles->side * tiles->side; i++)
        starpu_data_unregister(tiles->handles[i]);
    return result;
}

outcome gemm_starpu(struct gemm_run *run, double *seconds)
{
    struct tiles tiles = {.side = axis_tiles(&run->product.c.rows)};
    tiles.handles = calloc(MATRIX_COUNT * tiles.side * tiles.side, sizeof(starpu_data_handle_t));
    struct starpu_session session;
    outcome result = job_agree(tiles.handles ? OUTCOME_OK : OUT_OF_MEMORY());
    if (!result)
        result = starpu_session_open(&session, &run->machine->own, STARPU_WITH_MPI);
    if (!result) {
        result = multiply(run, &tiles, seconds);
        starpu_session_close(&session);
    }
    free(tiles.handles);
    return result;
}
