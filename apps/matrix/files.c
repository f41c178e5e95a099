/* Connects the file formats to the tiles of a distributed matrix. */
#include "matrix/files.h"
#include "common/arithmetic.h"
#include "common/files.h"
#include "common/job.h"
#include "common/progress.h"
#include "matrix/fill.h"
#include "matrix/npy.h"

#include <float.h>
#include <stdlib.h>

/* Rank 0 gathers about this many elements, in whole columns, for each write. */
enum { GATHERED_ELEMENTS = 1 << 19 };

outcome matrix_open(struct reader *reader, const char *name)
{
    outcome result = job_agree(reader_open(reader, name));
    if (result || job_rank_count() == 1)
        return result;
    size_t shape[] = {reader->rows, reader->columns};
    MPI_Bcast(shape, sizeof shape, MPI_BYTE, 0, MPI_COMM_WORLD);
    if (!reader->input.is_regular || shape[0] != reader->rows || shape[1] != reader->columns)
        result = FAILURE(OUTCOME_USAGE, "%s must be the same regular file on every rank", name);
    return job_agree(result);
}

static void add_overlap(const struct block *tile, const struct panel *panel)
{
    size_t top = larger(tile->row, panel->row);
    size_t bottom = smaller(tile->row + tile->rows, panel->row + panel->rows);
    size_t left = larger(tile->column, panel->column);
    size_t right = smaller(tile->column + tile->columns, panel->column + panel->columns);
    for (size_t column = left; column < right; column++) {
        const double *values = panel->values + (column - panel->column) * panel->column_step;
        size_t j = column - tile->column;
        for (size_t row = top; row < bottom; row++) {
            size_t i = row - tile->row;
            double value = values[(row - panel->row) * panel->row_step];
            block_set(tile, i, j, block_get(tile, i, j) + value);
        }
    }
}

static void add_panel(const struct panel *panel, const void *context)
{
    const struct matrix *matrix = context;
    size_t last_row = (panel->row + panel->rows - 1) / matrix->rows.tile;
    size_t last_column = (panel->column + panel->columns - 1) / matrix->columns.tile;
    for (size_t j = panel->column / matrix->columns.tile; j <= last_column; j++) {
        for (size_t i = panel->row / matrix->rows.tile; i <= last_row; i++) {
            if (matrix_owner(matrix, i, j) != matrix->rank)
                continue;
            struct block tile = matrix_tile(matrix, i, j);
            add_overlap(&tile, panel);
        }
    }
}

static void add_both_ways(const struct panel *panel, const void *context)
{
    const struct matrix *const *matrices = context;
    add_panel(panel, matrices[0]);
    add_panel(&(struct panel){.row = panel->column,
                              .column = panel->row,
                              .rows = panel->columns,
                              .columns = panel->rows,
                              .row_step = panel->column_step,
                              .column_step = panel->row_step,
                              .values = panel->values},
              matrices[1]);
}

static outcome load(const struct matrix *matrix, struct reader *reader, struct sink sink)
{
    progress_show("reading %s", reader->input.name);
    matrix_fill_constant(matrix, 0);
    sink.largest = matrix->element_size == sizeof(float) ? FLT_MAX : DBL_MAX;
    outcome result = job_agree(matrix_bytes(matrix) > 0 ? reader_read(reader, &sink) : OUTCOME_OK);
    /* Editors save whole files without a last line feed too, so this cannot be an error. */
    if (!result && reader->may_be_cut && job_rank() == 0)
        fprintf(stderr,
                "warning: %s has no line feed after its last number, so it may have been truncated "
                "inside that number\n",
                reader->input.name);
    return result;
}

outcome matrix_load(const struct matrix *matrix, struct reader *reader)
{
    return load(matrix, reader, (struct sink){.add = add_panel, .context = matrix});
}

outcome matrix_load_both_ways(const struct matrix *matrix, const struct matrix *transpose,
                              struct reader *reader)
{
    const struct matrix *both[] = {matrix, transpose};
    matrix_fill_constant(transpose, 0);
    return load(matrix, reader, (struct sink){.add = add_both_ways, .context = both});
}

outcome matrix_can_save(const char *name)
{
    const char *const others[] = {".mtx", ".mm", ".csv", ".tsv", ".txt", ".npz", ".mat", ".gz"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (has_extension(name, others[i]))
            return job_agree(FAILURE(
                OUTCOME_USAGE, "--out writes a NumPy .npy file, which %s would misname", name));
    return job_agree(job_rank() == 0 ? output_probe(name) : OUTCOME_OK);
}

/* Some of a tile column's columns, on their way to rank 0. */
struct slab {
    size_t tile_column;
    size_t first; /* Within the tile. */
    size_t columns;
    char *gathered; /* On rank 0: whole columns of the matrix. */
};

static MPI_Datatype strided_type(const struct matrix *matrix, size_t rows, size_t columns,
                                 size_t stride)
{
    MPI_Datatype type;
    MPI_Type_vector((int)columns, (int)rows, (int)stride,
                    matrix->element_size == sizeof(float) ? MPI_FLOAT : MPI_DOUBLE, &type);
    MPI_Type_commit(&type);
    return type;
}

static void send_part(const struct matrix *matrix, const struct slab *slab, size_t tile_row)
{
    struct block tile = matrix_tile(matrix, tile_row, slab->tile_column);
    MPI_Datatype type = strided_type(matrix, tile.rows, slab->columns, tile.stride);
    /* Synchronous, or small parts would pile up in rank 0's memory. */
    MPI_Ssend((char *)tile.ptr + slab->first * tile.stride * tile.element_size, 1, type, 0, 0,
              MPI_COMM_WORLD);
    MPI_Type_free(&type);
}

static void gather_part(const struct matrix *matrix, const struct slab *slab, size_t tile_row)
{
    int owner = matrix_owner(matrix, tile_row, slab->tile_column);
    if (matrix->rank != 0) {
        if (owner == matrix->rank)
            send_part(matrix, slab, tile_row);
        return;
    }
    size_t rows = axis_length(&matrix->rows, tile_row);
    MPI_Datatype type = strided_type(matrix, rows, slab->columns, matrix->rows.extent);
    MPI_Request request;
    MPI_Irecv(slab->gathered + tile_row * matrix->rows.tile * matrix->element_size, 1, type, owner,
              0, MPI_COMM_WORLD, &request);
    if (owner == 0)
        send_part(matrix, slab, tile_row);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Type_free(&type);
}

static void write_values(const struct matrix *matrix, struct slab slab, size_t most_columns,
                         struct output *output)
{
    for (; slab.tile_column < axis_tiles(&matrix->columns); slab.tile_column++) {
        size_t width = axis_length(&matrix->columns, slab.tile_column);
        for (slab.first = 0; slab.first < width; slab.first += most_columns) {
            slab.columns = smaller(most_columns, width - slab.first);
            for (size_t i = 0; i < axis_tiles(&matrix->rows); i++)
                gather_part(matrix, &slab, i);
            if (matrix->rank == 0)
                output_write(output, slab.gathered,
                             slab.columns * matrix->rows.extent * matrix->element_size);
        }
    }
}

outcome matrix_save(const struct matrix *matrix, const char *name)
{
    progress_show("writing %s", name);
    bool writes = matrix->rank == 0;
    size_t most_columns = divide_up(GATHERED_ELEMENTS, matrix->rows.extent);
    struct slab slab = {0};
    struct output output;
    outcome result = OUTCOME_OK;
    if (writes) {
        slab.gathered = malloc(most_columns * matrix->rows.extent * matrix->element_size);
        result = slab.gathered ? output_open(&output, name) : OUT_OF_MEMORY();
    }
    result = job_agree(result);
    if (!result) {
        if (writes)
            npy_write_header(&output, matrix->rows.extent, matrix->columns.extent,
                             matrix->element_size);
        write_values(matrix, slab, most_columns, &output);
        result = job_agree(writes ? output_commit(&output) : OUTCOME_OK);
    }
    free(slab.gathered);
    return result;
}
