/* Arrays with ragged edges, spread over the ranks in the user's memory. */
#include "runtime/harness.h"

enum { ROWS = 11, COLUMNS = 8, TILE_ROWS = 2, TILE_COLUMNS = 3, DOWN = 6, ACROSS = 3, STRIDE = 13 };

#define MATRIX(...)                                                                                \
    create(COVEY_ARRAY(.rows = ROWS, .columns = COLUMNS, .tile_rows = TILE_ROWS,                   \
                       .tile_columns = TILE_COLUMNS, .element_size = sizeof(int64_t),              \
                       __VA_ARGS__))

static covey_array *create(covey_array_spec spec)
{
    covey_array *array = NULL;
    assert_ok(covey_array_create(runtime, &spec, &array));
    return array;
}

static int add_positions(const covey_call *call)
{
    int64_t corner = *(const int64_t *)call->args;
    size_t rows = call->data->rows;
    for (size_t i = 0; i < rows * call->data->columns; i++)
        *element(call->data, i) += corner + (int64_t)(100 * (i % rows) + i / rows);
    return 0;
}

static int64_t position(int row, int column)
{
    return 1 + 100 * row + column;
}

/* On a rank other than each tile's owner, so that every tile crosses both ways. */
static void number_elements(covey_array *array)
{
    assert_int_equal(covey_array_tiles_down(array), DOWN);
    assert_int_equal(covey_array_tiles_across(array), ACROSS);
    for (int i = 0; i < DOWN * ACROSS; i++) {
        covey_handle *tile = covey_tile(array, (size_t)(i % DOWN), (size_t)(i / DOWN));
        SUBMIT(add_positions, COVEY_USES(COVEY_UPDATE(tile)),
               NUMBER(position(i % DOWN * TILE_ROWS, i / DOWN * TILE_COLUMNS)),
               .home = COVEY_RANK((covey_handle_owner(tile) + 1) % rank_count));
    }
    assert_ok(covey_array_destroy(array));
    WAIT();
}

/* A stride of zero asks for the default, which leaves no gaps. */
static void check_block_cyclic(int grid_rows, int grid_columns, int stride)
{
    int64_t actual[STRIDE * COLUMNS] = {0};
    int64_t expected[STRIDE * COLUMNS] = {0};
    int next = 0;
    for (int column = 0, stored = 0; column < COLUMNS; column++) {
        if (column / TILE_COLUMNS % grid_columns != rank % grid_columns)
            continue;
        next = stride ? stride * stored++ : next;
        for (int row = 0; row < ROWS; row++)
            if (row / TILE_ROWS % grid_rows == rank / grid_columns)
                expected[next++] = position(row, column);
    }
    number_elements(MATRIX(.grid_rows = grid_rows, .grid_columns = grid_columns, .ptr = actual,
                           .stride = (size_t)stride));
    assert_memory_equal(actual, expected, sizeof actual);
}

TEST(every_grid_packs_its_tiles_as_scalapack_does)
{
    start("");
    for (int rows = 1; rows <= rank_count; rows++) {
        for (int columns = 1; rows * columns <= rank_count; columns++) {
            check_block_cyclic(rows, columns, 0);
            check_block_cyclic(rows, columns, STRIDE);
        }
    }
}

TEST(the_default_grid_is_the_squarest_or_a_line)
{
    start("");
    covey_array *matrix = MATRIX(.name = "matrix");
    covey_array *column = create(COVEY_ARRAY(.element_size = 1, .rows = DOWN, .tile_rows = 1));
    covey_array *row =
        create(COVEY_ARRAY(.element_size = 1, .rows = 1, .columns = DOWN, .tile_columns = 1));
    int grid_rows = rank_count == 4 ? 2 : 1;
    int grid_columns = rank_count / grid_rows;
    for (int i = 0; i < DOWN; i++) {
        assert_int_equal(covey_handle_owner(covey_tile(column, (size_t)i, 0)), i % rank_count);
        assert_int_equal(covey_handle_owner(covey_tile(row, 0, (size_t)i)), i % rank_count);
        for (int j = 0; j < ACROSS; j++)
            assert_int_equal(covey_handle_owner(covey_tile(matrix, (size_t)i, (size_t)j)),
                             i % grid_rows * grid_columns + j % grid_columns);
    }
}

static int diagonal_owner(size_t row, size_t column, void *context)
{
    (void)context;
    return (int)(row + column) % rank_count;
}

static void *tile_within(size_t row, size_t column, size_t *stride, void *matrix)
{
    assert_int_equal(diagonal_owner(row, column, NULL), rank);
    assert_int_equal(*stride, row == DOWN - 1 ? ROWS % TILE_ROWS : TILE_ROWS);
    *stride = ROWS;
    return (int64_t *)matrix + row * TILE_ROWS + column * TILE_COLUMNS * ROWS;
}

TEST(a_users_mapping_takes_a_whole_matrix_or_a_buffer_for_each_tile)
{
    int64_t whole[ROWS * COLUMNS] = {0};
    int64_t by_tile[ROWS * COLUMNS] = {0};
    start("");
    number_elements(MATRIX(.owner = diagonal_owner, .ptr = whole));
    number_elements(MATRIX(.owner = diagonal_owner, .tile_ptr = tile_within, .user = by_tile));
    for (int i = 0; i < ROWS * COLUMNS; i++) {
        int owner =
            diagonal_owner((size_t)(i % ROWS / TILE_ROWS), (size_t)(i / ROWS / TILE_COLUMNS), NULL);
        assert_int_equal(whole[i], owner == rank ? position(i % ROWS, i / ROWS) : 0);
    }
    assert_memory_equal(by_tile, whole, sizeof whole);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        CASE(every_grid_packs_its_tiles_as_scalapack_does),
        CASE(the_default_grid_is_the_squarest_or_a_line),
        CASE(a_users_mapping_takes_a_whole_matrix_or_a_buffer_for_each_tile),
    };
    return RUN_TESTS(tests);
}
