/* Where a matrix's tiles are, among the ranks and in a rank's memory. */
#include "matrix/matrix.h"
#include "common/app.h"
#include "common/arithmetic.h"
#include "common/parallel.h"

enum { MOST_TILES = 1 << 22 };

size_t axis_tiles(const struct axis *axis)
{
    return divide_up(axis->extent, axis->tile);
}

size_t axis_length(const struct axis *axis, size_t tile)
{
    return smaller(axis->tile, axis->extent - tile * axis->tile);
}

/* How many tiles belong to one position of the grid. */
static size_t own_tiles(const struct axis *axis, size_t position)
{
    size_t tiles = axis_tiles(axis);
    return position < axis->grid && position < tiles ? divide_up(tiles - position, axis->grid) : 0;
}

static size_t own_extent(const struct axis *axis, size_t position)
{
    size_t tiles = own_tiles(axis, position);
    if (tiles == 0)
        return 0;
    return (tiles - 1) * axis->tile + axis_length(axis, position + (tiles - 1) * axis->grid);
}

static size_t grid_row(const struct matrix *matrix)
{
    return (size_t)matrix->rank / matrix->columns.grid;
}

static size_t grid_column(const struct matrix *matrix)
{
    return (size_t)matrix->rank % matrix->columns.grid;
}

int matrix_owner(const struct matrix *matrix, size_t tile_row, size_t tile_column)
{
    return (int)(tile_row % matrix->rows.grid * matrix->columns.grid +
                 tile_column % matrix->columns.grid);
}

size_t matrix_local_rows(const struct matrix *matrix)
{
    return own_extent(&matrix->rows, grid_row(matrix));
}

static size_t local_columns(const struct matrix *matrix)
{
    return own_extent(&matrix->columns, grid_column(matrix));
}

double matrix_bytes(const struct matrix *matrix)
{
    return (double)matrix_local_rows(matrix) * (double)local_columns(matrix) *
           (double)matrix->element_size;
}

struct block matrix_tile(const struct matrix *matrix, size_t tile_row, size_t tile_column)
{
    struct block block = {.row = tile_row * matrix->rows.tile,
                          .column = tile_column * matrix->columns.tile,
                          .rows = axis_length(&matrix->rows, tile_row),
                          .columns = axis_length(&matrix->columns, tile_column),
                          .element_size = matrix->element_size};
    size_t local_rows = matrix_local_rows(matrix);
    size_t rows_above = tile_row / matrix->rows.grid * matrix->rows.tile;
    size_t columns_before = tile_column / matrix->columns.grid * matrix->columns.tile;
    size_t offset = columns_before * local_rows +
                    (matrix->is_interleaved ? rows_above : rows_above * block.columns);
    block.stride = matrix->is_interleaved ? local_rows : block.rows;
    block.ptr = (char *)matrix->storage + offset * matrix->element_size;
    return block;
}

outcome matrix_check_tiles(const struct matrix *matrix)
{
    size_t tiles = axis_tiles(&matrix->rows) * axis_tiles(&matrix->columns);
    if (tiles > MOST_TILES)
        return FAILURE(OUTCOME_USAGE, "tiles of %zu x %zu cut %s into %zu pieces; the limit is %d",
                       matrix->rows.tile, matrix->columns.tile, matrix->name, tiles, MOST_TILES);
    return OUTCOME_OK;
}

static int tile_owner(size_t tile_row, size_t tile_column, void *context)
{
    return matrix_owner(context, tile_row, tile_column);
}

static void *tile_memory(size_t tile_row, size_t tile_column, size_t *stride, void *context)
{
    struct block block = matrix_tile(context, tile_row, tile_column);
    *stride = block.stride;
    return block.ptr;
}

outcome matrix_share(struct matrix *matrix, covey_runtime *runtime)
{
    size_t bytes = (size_t)matrix_bytes(matrix);
    covey_status status = COVEY_OK;
    if (!matrix->storage && bytes > 0)
        status = covey_allocate(runtime, COVEY_HOST, bytes, &matrix->storage);
    outcome result = job_agree(covey_outcome(status));
    if (result)
        return result;
    covey_array_spec spec =
        COVEY_ARRAY(.name = matrix->name, .rows = matrix->rows.extent,
                    .columns = matrix->columns.extent, .tile_rows = axis_length(&matrix->rows, 0),
                    .tile_columns = axis_length(&matrix->columns, 0),
                    .element_size = matrix->element_size, .owner = tile_owner,
                    .tile_ptr = tile_memory, .user = matrix);
    return job_agree(covey_outcome(covey_array_create(runtime, &spec, &matrix->array)));
}

/* A walk over this rank's tiles in strips, so that even one large tile keeps many threads busy. */
struct walk {
    const struct matrix *matrix;
    block_visitor *visit;
    const void *context;
    size_t width;  /* Of a strip. */
    size_t strips; /* In a whole tile. */
};

static void visit_column_strip(size_t index, const void *context)
{
    const struct walk *walk = context;
    const struct matrix *matrix = walk->matrix;
    size_t tile_column = grid_column(matrix) + index / walk->strips * matrix->columns.grid;
    size_t skipped = index % walk->strips * walk->width;
    for (size_t i = grid_row(matrix); i < axis_tiles(&matrix->rows); i += matrix->rows.grid) {
        struct block block = matrix_tile(matrix, i, tile_column);
        if (skipped >= block.columns)
            return;
        block.column += skipped;
        block.columns = smaller(block.columns - skipped, walk->width);
        block.ptr = (char *)block.ptr + skipped * block.stride * block.element_size;
        walk->visit(&block, walk->context);
    }
}

static void visit_row_strip(size_t index, const void *context)
{
    const struct walk *walk = context;
    const struct matrix *matrix = walk->matrix;
    size_t tile_row = grid_row(matrix) + index / walk->strips * matrix->rows.grid;
    size_t skipped = index % walk->strips * walk->width;
    size_t across = axis_tiles(&matrix->columns);
    for (size_t j = grid_column(matrix); j < across; j += matrix->columns.grid) {
        struct block block = matrix_tile(matrix, tile_row, j);
        if (skipped >= block.rows)
            return;
        block.row += skipped;
        block.rows = smaller(block.rows - skipped, walk->width);
        block.ptr = (char *)block.ptr + skipped * block.element_size;
        walk->visit(&block, walk->context);
    }
}

void matrix_visit(const struct matrix *matrix, block_visitor *visit, const void *context)
{
    const size_t width = 64;
    const struct axis *axis = &matrix->columns;
    struct walk walk = {matrix, visit, context, width, divide_up(axis_length(axis, 0), width)};
    if (matrix_local_rows(matrix) > 0)
        parallel_for(own_tiles(axis, grid_column(matrix)) * walk.strips, visit_column_strip, &walk);
}

void matrix_visit_by_rows(const struct matrix *matrix, block_visitor *visit, const void *context)
{
    const size_t height = 512;
    const struct axis *axis = &matrix->rows;
    struct walk walk = {matrix, visit, context, height, divide_up(axis_length(axis, 0), height)};
    parallel_for(own_tiles(axis, grid_row(matrix)) * walk.strips, visit_row_strip, &walk);
}
