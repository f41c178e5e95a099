/* Block-cyclic and user-defined layouts. */
#include "tiling.h"

/* Each tile costs every rank about 150 bytes. */
#define MOST_TILES ((size_t)1 << 28)

#define REFUSE(spec, ...)                                                                          \
    (set_error(__VA_ARGS__),                                                                       \
     FAIL(COVEY_ERROR_ARGUMENT, "%s%.100s%s: %s", (spec)->name ? "array \"" : "an unnamed array",  \
          (spec)->name ? (spec)->name : "", (spec)->name ? "\"" : "", covey_error()))

static size_t smaller(size_t one, size_t other)
{
    return one < other ? one : other;
}

static size_t tiles_along(size_t length, size_t tile)
{
    return length == 0 ? 0 : (length - 1) / tile + 1;
}

static int squarest_rows(int ranks)
{
    int best = 1;
    for (int rows = 2; rows <= ranks / rows; rows++)
        if (ranks % rows == 0)
            best = rows;
    return best;
}

static covey_status choose_grid(struct tiling *tiling)
{
    covey_array_spec *spec = &tiling->spec;
    int ranks = tiling->runtime->cluster.rank_count;
    if (spec->is_private || spec->owner) {
        if (spec->grid_rows || spec->grid_columns || (spec->is_private && spec->owner))
            return REFUSE(spec, "give only one of a grid, `owner` and `is_private`");
        spec->grid_rows = spec->grid_columns = 1;
        return COVEY_OK;
    }
    if (!spec->grid_rows && !spec->grid_columns)
        spec->grid_rows = tiling->across == 1 ? ranks
                          : tiling->down == 1 ? 1
                                              : squarest_rows(ranks);
    else if (!spec->grid_rows)
        spec->grid_rows = ranks / spec->grid_columns;
    if (spec->grid_rows && !spec->grid_columns)
        spec->grid_columns = ranks / spec->grid_rows;
    if (spec->grid_rows < 1 || spec->grid_columns < 1 ||
        spec->grid_rows > ranks / spec->grid_columns)
        return REFUSE(spec, "a grid of %d by %d does not fit %d ranks", spec->grid_rows,
                      spec->grid_columns, ranks);
    return COVEY_OK;
}

/* How many rows this rank's packed tiles have. */
static size_t stored_rows(const struct tiling *tiling)
{
    const covey_array_spec *spec = &tiling->spec;
    size_t grid_rows = (size_t)spec->grid_rows;
    size_t place =
        grid_rows == 1 ? 0 : (size_t)(tiling->runtime->cluster.rank / spec->grid_columns);
    size_t rows = 0;
    for (size_t row = place; place < grid_rows && row < tiling->down; row += grid_rows)
        rows += smaller(spec->tile_rows, spec->rows - row * spec->tile_rows);
    return rows;
}

static covey_status check_memory(struct tiling *tiling)
{
    covey_array_spec *spec = &tiling->spec;
    if (spec->ptr && spec->tile_ptr)
        return REFUSE(spec, "give `ptr` or `tile_ptr`, not both");
    if (!spec->ptr)
        return COVEY_OK;
    size_t rows = stored_rows(tiling);
    spec->stride = spec->stride ? spec->stride : rows;
    if (spec->stride < rows)
        return REFUSE(spec, "its stride is %zu, less than the %zu rows that rank %d stores",
                      spec->stride, rows, tiling->runtime->cluster.rank);
    return COVEY_OK;
}

covey_status tiling_create(const covey_runtime *runtime, const covey_array_spec *spec,
                           struct tiling *tiling)
{
    *tiling = (struct tiling){.runtime = runtime};
    covey_array_spec *own = &tiling->spec;
    covey_status status = read_options(own, sizeof *own, spec, "covey_array_spec");
    if (status)
        return status;
    own->columns = own->columns ? own->columns : 1;
    own->tile_rows = own->tile_rows ? own->tile_rows : own->rows;
    own->tile_columns = own->tile_columns ? own->tile_columns : own->columns;
    if (own->rows && !own->element_size)
        return REFUSE(own, "it has rows, but no `element_size`");
    own->element_size = own->element_size ? own->element_size : 1;
    tiling->down = tiles_along(own->rows, own->tile_rows);
    tiling->across = tiles_along(own->columns, own->tile_columns);
    if (tiling->down > MOST_TILES / tiling->across)
        return REFUSE(own, "%zu by %zu tiles are more than the limit of %zu", tiling->down,
                      tiling->across, MOST_TILES);
    status = choose_grid(tiling);
    return status ? status : check_memory(tiling);
}

int tiling_owner(const struct tiling *tiling, size_t row, size_t column)
{
    const covey_array_spec *spec = &tiling->spec;
    if (spec->is_private)
        return tiling->runtime->cluster.rank;
    if (spec->owner)
        return spec->owner(row, column, spec->user);
    return (int)(row % (size_t)spec->grid_rows) * spec->grid_columns +
           (int)(column % (size_t)spec->grid_columns);
}

static covey_status locate(const struct tiling *tiling, size_t row, size_t column,
                           struct handle_config *config)
{
    const covey_array_spec *spec = &tiling->spec;
    struct origin *origin = &config->origin;
    if (spec->tile_ptr) {
        origin->ptr = spec->tile_ptr(row, column, &origin->stride, spec->user);
        if (!origin->ptr)
            return FAIL(COVEY_ERROR_ARGUMENT, "tile_ptr gave NULL for %s",
                        label_describe(config->label).text);
    } else {
        size_t first_row = row / (size_t)spec->grid_rows * spec->tile_rows;
        size_t first_column = column / (size_t)spec->grid_columns * spec->tile_columns;
        origin->ptr =
            (char *)spec->ptr + (first_row + first_column * spec->stride) * spec->element_size;
        origin->stride = spec->stride;
    }
    return node_check_memory(&tiling->runtime->node, spec->memory, "covey_array_spec.memory");
}

covey_status tiling_describe(const struct tiling *tiling, size_t row, size_t column,
                             struct handle_config *config)
{
    const covey_array_spec *spec = &tiling->spec;
    const struct cluster *cluster = &tiling->runtime->cluster;
    config->scope = spec->is_private ? SCOPE_PRIVATE : SCOPE_SHARED;
    config->owner = tiling_owner(tiling, row, column);
    config->shape =
        (struct shape){smaller(spec->tile_rows, spec->rows - row * spec->tile_rows),
                       smaller(spec->tile_columns, spec->columns - column * spec->tile_columns),
                       spec->element_size, spec->is_counted ? FORM_COUNTED : FORM_PLAIN};
    config->reducer = (struct reducer){spec->combine, spec->identity};
    config->origin = (struct origin){.stride = config->shape.rows, .memory = spec->memory};
    if (config->owner < 0 || config->owner >= cluster->rank_count)
        return FAIL(COVEY_ERROR_ARGUMENT, "the owner of %s is %d, but there are %d ranks",
                    label_describe(config->label).text, config->owner, cluster->rank_count);
    covey_status status = COVEY_OK;
    if (config->owner == cluster->rank && (spec->ptr || spec->tile_ptr))
        status = locate(tiling, row, column, config);
    return status ? status : handle_check_config(tiling->runtime, config);
}
