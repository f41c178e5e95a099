/* The ranks that would save in one folder merge their timings up a tree, and its root writes. */
#include "save_models.h"
#include "base/hash.h"
#include "node/model_saved.h"
#include "node/node.h"

enum { PIECE_ROWS = 64 };

/* A piece that is not full is the last. In pieces, a rank without memory can still receive. */
static void send_rows(const struct model_table *table, int peer, MPI_Comm group)
{
    for (size_t first = 0; first <= table->count; first += PIECE_ROWS) {
        size_t count = table->count - first < PIECE_ROWS ? table->count - first : PIECE_ROWS;
        MPI_Send(&table->rows[first], (int)(count * sizeof *table->rows), MPI_BYTE, peer, 0, group);
    }
}

static void receive_rows(struct model_table *table, int peer, MPI_Comm group)
{
    struct model_row piece[PIECE_ROWS];
    for (int size = sizeof piece; size == sizeof piece;) {
        MPI_Status status;
        MPI_Recv(piece, sizeof piece, MPI_BYTE, peer, 0, group, &status);
        MPI_Get_count(&status, MPI_BYTE, &size);
        for (size_t i = 0; i < (size_t)size / sizeof *piece; i++)
            model_table_add(table, &piece[i]);
    }
}

/* True on the rank that ends up with all. */
static bool merge_over(MPI_Comm group, struct model_table *table)
{
    int member;
    int count;
    MPI_Comm_rank(group, &member);
    MPI_Comm_size(group, &count);
    model_table_merge(table);
    for (int distance = 1; distance < count; distance *= 2) {
        if (member & distance) {
            send_rows(table, member - distance, group);
            return false;
        }
        if (member + distance < count) {
            receive_rows(table, member + distance, group);
            model_table_merge(table);
        }
    }
    return true;
}

/* False, with the error message set, on a rank that should have written and could not. */
static bool save_kind(const struct node *node, MPI_Comm comm, covey_kind kind,
                      struct model_table *table)
{
    char folder[PATH_MAX];
    bool has_folder = saved_models_folder(node, kind, folder);
    int colour = has_folder ? (int)(hash_text(folder) % INT_MAX) : 0;
    MPI_Comm group;
    MPI_Comm_split(comm, table->count ? colour : MPI_UNDEFINED, 0, &group);
    if (group == MPI_COMM_NULL)
        return true;
    bool is_writer = merge_over(group, table);
    MPI_Comm_free(&group);
    bool has_warned = node->config.rank == 0 && node->config.settings->models.load;
    return !is_writer || (has_folder && model_store_save(folder, table, has_warned));
}

void save_models(const struct node *node, MPI_Comm comm)
{
    struct model_table tables[SIDES] = {{0}};
    int has_rows[SIDES];
    for (covey_kind kind = COVEY_KIND_CPU; kind <= COVEY_KIND_GPU; kind++) {
        if (node->config.settings->models.save)
            saved_models_collect(node, kind, &tables[side_of(kind)]);
        has_rows[side_of(kind)] = tables[side_of(kind)].count > 0;
    }
    MPI_Allreduce(MPI_IN_PLACE, has_rows, SIDES, MPI_INT, MPI_LOR, comm);
    bool has_failed = false;
    for (covey_kind kind = COVEY_KIND_CPU; kind <= COVEY_KIND_GPU; kind++) {
        struct model_table *table = &tables[side_of(kind)];
        if (has_rows[side_of(kind)] && !save_kind(node, comm, kind, table) && !has_failed) {
            warn("cannot save models: %s (set models.dir, or models.save=false)", covey_error());
            has_failed = true;
        }
        model_table_free(table);
    }
}
