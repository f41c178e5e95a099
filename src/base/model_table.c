/* Combines the timings of several ranks, and those of a run with the saved ones. */
#include "base/model_table.h"
#include "spelling.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double DISAGREEMENT = 2; /* The ratio from which two timings are not of one thing. */

bool model_table_add(struct model_table *table, const struct model_row *row)
{
    if (table->count == table->capacity) {
        size_t capacity = 2 * table->capacity + 16;
        struct model_row *rows = realloc(table->rows, capacity * sizeof *rows);
        if (!rows)
            return false;
        table->rows = rows;
        table->capacity = capacity;
    }
    table->rows[table->count++] = *row;
    return true;
}

void model_table_free(struct model_table *table)
{
    free(table->rows);
    *table = (struct model_table){0};
}

static int compare_in_file(const void *left, const void *right)
{
    const struct model_row *one = left;
    const struct model_row *other = right;
    if (one->shape != other->shape)
        return one->shape < other->shape ? -1 : 1;
    if (one->sms != other->sms)
        return one->sms < other->sms ? -1 : 1;
    return spelling_compare(one->implementation, other->implementation);
}

static int compare(const void *left, const void *right)
{
    int order =
        strcmp(((const struct model_row *)left)->stem, ((const struct model_row *)right)->stem);
    return order ? order : compare_in_file(left, right);
}

/* Ranks may have given one shape different amounts of work. */
static double rate_of(const struct model_row *row)
{
    return (double)row->nanoseconds / (double)(row->flops ? row->flops : 1);
}

/* Timings that agree are averaged. Of two that do not, one was disturbed: the one with fewer
 * samples, or else the longer. */
static void absorb(struct model_row *row, const struct model_row *other)
{
    if (!other->samples)
        return;
    double ratio = row->samples ? rate_of(other) / rate_of(row) : 0;
    if (ratio > 1 / DISAGREEMENT && ratio < DISAGREEMENT) {
        row->samples += other->samples;
        double share = (double)other->samples / (double)row->samples;
        row->nanoseconds = (uint64_t)round((double)row->nanoseconds * (1 + share * (ratio - 1)));
    } else if (other->samples > row->samples || (other->samples == row->samples && ratio < 1)) {
        *row = *other;
    }
}

void model_table_merge(struct model_table *table)
{
    if (table->count == 0)
        return;
    qsort(table->rows, table->count, sizeof *table->rows, compare);
    size_t last = 0;
    for (size_t i = 1; i < table->count; i++) {
        if (compare(&table->rows[last], &table->rows[i]) == 0)
            absorb(&table->rows[last], &table->rows[i]);
        else
            table->rows[++last] = table->rows[i];
    }
    table->count = last + 1;
}

static bool keep(struct model_table *table, struct model_row row)
{
    if (row.samples > MOST_SAVED_SAMPLES)
        row.samples = MOST_SAVED_SAMPLES;
    return row.samples == 0 || table->count == MOST_SAVED_ROWS || model_table_add(table, &row);
}

static const struct model_row *find_in_file(const struct model_table *table,
                                            const struct model_row *row)
{
    for (size_t i = 0; i < table->count; i++)
        if (compare_in_file(&table->rows[i], row) == 0)
            return &table->rows[i];
    return NULL;
}

/* A timing that is far too long keeps away the very tasks that would correct it, and a lone long
 * sample may be a spike. So either costs the old row a sample, until it is gone. */
static struct model_row successor(const struct model_row *old, const struct model_row *newer)
{
    if (!old || old->samples == 1 || newer->samples > 1 ||
        (newer->samples == 1 && rate_of(newer) < DISAGREEMENT * rate_of(old)))
        return *newer;
    struct model_row row = *old;
    row.samples--;
    return row;
}

bool model_table_update(const struct model_table *old, const struct model_row *rows, size_t count,
                        struct model_table *result)
{
    bool has_memory = true;
    for (size_t i = 0; has_memory && i < count; i++)
        has_memory = keep(result, successor(find_in_file(old, &rows[i]), &rows[i]));
    for (size_t i = 0; has_memory && i < old->count; i++)
        if (!bsearch(&old->rows[i], rows, count, sizeof *rows, compare_in_file))
            has_memory = keep(result, old->rows[i]);
    return has_memory;
}
