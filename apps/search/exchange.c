/* The tasks only say which handles they read. Covey sends them. */
#include "search/exchange.h"
#include "common/app.h"

#include <stdlib.h>

struct making {
    struct exchange *exchange;
    bool has_distances;
    uint64_t next_key;
};

/* With room for a note from each segment. Without an owner it is private. */
static covey_status create_frontier(struct making *making, const char *name, size_t vertices,
                                    int owner, struct frontier *frontier)
{
    const struct exchange *exchange = making->exchange;
    covey_handle_spec list =
        COVEY_HANDLE(.name = name, .rows = vertices + exchange->order->segment_count,
                     .element_size = entry_bytes(making->has_distances), .is_counted = true);
    covey_handle_spec bitmap =
        COVEY_HANDLE(.name = name, .rows = vertices / WORD_BITS, .element_size = sizeof(uint32_t));
    if (owner != COVEY_NO_RANK && exchange->rank_count > 1) {
        list.is_shared = bitmap.is_shared = true;
        list.owner = bitmap.owner = owner;
        list.key = making->next_key++;
        bitmap.key = making->next_key++;
    }
    covey_status status = covey_handle_create(exchange->runtime, &list, &frontier->of[FORM_LIST]);
    return status || making->has_distances
               ? status
               : covey_handle_create(exchange->runtime, &bitmap, &frontier->of[FORM_BITMAP]);
}

static covey_status create_handles(struct making *making)
{
    struct exchange *exchange = making->exchange;
    const struct order *order = exchange->order;
    covey_status status = covey_handle_create(
        exchange->runtime,
        &COVEY_HANDLE(.name = "summary", .rows = sizeof(struct summary), .element_size = 1),
        &exchange->summary);
    if (!status)
        status =
            create_frontier(making, "frontier", order->covered, COVEY_NO_RANK, &exchange->whole);
    for (size_t i = 0; i < order->segment_count && !status; i++)
        status = create_frontier(making, "found", order->cuts[i + 1] - order->cuts[i],
                                 exchange->owners[i], &exchange->found[i]);
    for (int i = 0; i < exchange->rounds * exchange->rank_count && !status; i++)
        status = create_frontier(making, "known", order->covered, i % exchange->rank_count,
                                 &exchange->known[i]);
    return status;
}

static covey_status create_kernels(struct exchange *exchange)
{
    static const char *const joins[FORMS] = {"frontier.join_lists", "frontier.join_bitmaps"};
    static const char *const conversions[FORMS] = {"frontier.make_list", "frontier.make_bitmap"};
    covey_status status = COVEY_OK;
    for (enum form form = 0; form < FORMS && !status; form++) {
        status = covey_kernel_create(exchange->runtime,
                                     &COVEY_KERNEL(.name = joins[form], .cpu = joins_cpu.join[form],
                                                   .cuda = joins_cuda.join[form]),
                                     &exchange->joins[form]);
        if (!status)
            status = covey_kernel_create(exchange->runtime,
                                         &COVEY_KERNEL(.name = conversions[form],
                                                       .cpu = joins_cpu.convert[form],
                                                       .cuda = joins_cuda.convert[form]),
                                         &exchange->conversions[form]);
    }
    return status;
}

outcome exchange_create(struct exchange *exchange, covey_runtime *runtime,
                        const struct order *order, const int *owners, bool has_distances,
                        enum pattern pattern)
{
    size_t segments = order->segment_count;
    int ranks = covey_rank_count(runtime);
    int rounds = 0;
    while (pattern == PATTERN_BUTTERFLY && 1 << rounds < ranks)
        rounds++;
    size_t most_parts = segments + 2;
    *exchange = (struct exchange){
        .runtime = runtime,
        .rank = covey_rank(runtime),
        .rank_count = ranks,
        .order = order,
        .owners = calloc(segments, sizeof *exchange->owners),
        .found = calloc(segments, sizeof *exchange->found),
        .rounds = rounds,
        .known = calloc((size_t)rounds * (size_t)ranks + 1, sizeof *exchange->known),
        .uses = calloc(JOIN_PARTS + most_parts, sizeof *exchange->uses),
        .args = calloc(DEGREE_CLASSES + most_parts, sizeof *exchange->args)};
    if (!exchange->owners || !exchange->found || !exchange->known || !exchange->uses ||
        !exchange->args)
        return OUT_OF_MEMORY();
    memcpy(exchange->owners, owners, segments * sizeof *owners);
    memcpy(exchange->args, &order->degrees, sizeof order->degrees);
    covey_status status = create_handles(&(struct making){exchange, has_distances, 0});
    return covey_outcome(status ? status : create_kernels(exchange));
}

void exchange_free(struct exchange *exchange)
{
    free(exchange->owners);
    free(exchange->found);
    free(exchange->known);
    free(exchange->uses);
    free(exchange->args);
}

static covey_handle *private_of(const struct exchange *exchange, covey_handle *handle, int rank)
{
    return rank == exchange->rank ? handle : covey_placeholder(exchange->runtime, rank);
}

covey_handle *exchange_frontier(const struct exchange *exchange, enum form form, int rank)
{
    return private_of(exchange, exchange->whole.of[form], rank);
}

static covey_handle *known_by(const struct exchange *exchange, int round, int rank)
{
    return round == exchange->rounds
               ? exchange_frontier(exchange, exchange->form, rank)
               : exchange->known[round * exchange->rank_count + rank].of[exchange->form];
}

static void set_part(const struct exchange *exchange, size_t part, covey_handle *handle,
                     uint32_t first)
{
    exchange->uses[JOIN_PARTS + part] = COVEY_READ(handle);
    exchange->args[DEGREE_CLASSES + part] = first / WORD_BITS;
}

static covey_status submit_join(const struct exchange *exchange, int round, int rank, size_t parts)
{
    exchange->uses[JOIN_WHOLE] = COVEY_WRITE(known_by(exchange, round, rank));
    exchange->uses[JOIN_SUMMARY] = COVEY_WRITE(private_of(exchange, exchange->summary, rank));
    return covey_submit(exchange->runtime,
                        &COVEY_TASK(exchange->joins[exchange->form], .uses = exchange->uses,
                                    .use_count = JOIN_PARTS + parts, .args = exchange->args,
                                    .args_size = (DEGREE_CLASSES + parts) * sizeof *exchange->args,
                                    .kind = exchange->kind));
}

static covey_status join_findings(const struct exchange *exchange, int rank)
{
    size_t parts = 0;
    for (size_t i = 0; i < exchange->order->segment_count; i++)
        if (exchange->rounds == 0 || exchange->owners[i] == rank)
            set_part(exchange, parts++, exchange->found[i].of[exchange->form],
                     exchange->order->cuts[i]);
    return submit_join(exchange, 0, rank, parts);
}

/* Before round r, the ranks of each aligned group of 2^r know the same. So where the job ends
 * inside the other group, its last rank stands in for those that are missing. */
static covey_status join_groups(const struct exchange *exchange, int round, int rank)
{
    int last = exchange->rank_count - 1;
    int partner = rank ^ (1 << round);
    size_t parts = 0;
    set_part(exchange, parts++, known_by(exchange, round, rank), 0);
    if (partner >> round <= last >> round)
        set_part(exchange, parts++, known_by(exchange, round, partner < last ? partner : last), 0);
    return submit_join(exchange, round + 1, rank, parts);
}

covey_status exchange_run(struct exchange *exchange, enum form form)
{
    exchange->form = form;
    covey_status status = COVEY_OK;
    for (int rank = 0; rank < exchange->rank_count && !status; rank++)
        status = join_findings(exchange, rank);
    for (int round = 0; round < exchange->rounds; round++)
        for (int rank = 0; rank < exchange->rank_count && !status; rank++)
            status = join_groups(exchange, round, rank);
    return status;
}

covey_status exchange_wait(const struct exchange *exchange, struct summary *summary)
{
    covey_hold *hold = NULL;
    covey_status status = covey_acquire(exchange->summary, NULL, &hold);
    if (status)
        return status;
    memcpy(summary, covey_hold_data(hold)->ptr, sizeof *summary);
    return covey_release(hold);
}

covey_status exchange_convert(struct exchange *exchange, enum form form)
{
    enum form old = exchange->form;
    exchange->form = form;
    covey_handle *const *whole = exchange->whole.of;
    return old == form
               ? COVEY_OK
               : covey_submit(exchange->runtime, &COVEY_TASK(exchange->conversions[form],
                                                             COVEY_USES(COVEY_WRITE(whole[form]),
                                                                        COVEY_READ(whole[old])),
                                                             .kind = exchange->kind));
}
