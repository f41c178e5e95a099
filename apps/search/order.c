/* Vertices of equal degree keep the input's order, and with that its locality. */
#include "search/order.h"
#include "common/arithmetic.h"
#include "common/job.h"
#include "graph/ranges.h"

#include <stdlib.h>

/* A segment counts its arcs in 32 bits, and MPI in an int. */
static const uint64_t MOST_SEGMENT_ARCS = INT32_MAX;

/* In and out together. */
enum { HUB_DEGREE = 4096 };

/* In an undirected graph the two are one array. */
struct counts {
    const struct edge_list *list;
    uint32_t *in;
    uint32_t *out;
};

static size_t count_range(size_t begin, size_t end, const void *context)
{
    const struct counts *counts = context;
    const struct edge *edges = counts->list->edges;
    for (size_t i = begin; i < end; i++) {
        struct edge ahead = edges[smaller(i + 16, end - 1)];
        __builtin_prefetch(&counts->out[ahead.from], 1);
        __builtin_prefetch(&counts->in[ahead.to], 1);
        if (edges[i].from == edges[i].to)
            continue;
        __atomic_fetch_add(&counts->out[edges[i].from], 1, __ATOMIC_RELAXED);
        __atomic_fetch_add(&counts->in[edges[i].to], 1, __ATOMIC_RELAXED);
    }
    return NOT_FOUND;
}

static void count_degrees(const struct counts *counts)
{
    int vertices = (int)counts->list->vertices;
    ranges_visit(counts->list->count, count_range, counts);
    MPI_Allreduce(MPI_IN_PLACE, counts->in, vertices, MPI_UINT32_T, MPI_SUM, MPI_COMM_WORLD);
    if (counts->out != counts->in)
        MPI_Allreduce(MPI_IN_PLACE, counts->out, vertices, MPI_UINT32_T, MPI_SUM, MPI_COMM_WORLD);
}

static uint32_t degree_of(const struct counts *counts, uint32_t vertex)
{
    uint64_t both = (uint64_t)counts->in[vertex] + counts->out[vertex];
    return (uint32_t)smaller(both, UINT32_MAX);
}

/* A stable sort by 16 bits of the degree, the highest first. */
static void sort_by_digit(const struct counts *counts, unsigned shift, const uint32_t *from,
                          uint32_t *to)
{
    enum { DIGITS = 1 << 16 };
    static uint32_t next[DIGITS + 1];
    size_t vertices = counts->list->vertices;
    memset(next, 0, sizeof next);
    for (uint32_t vertex = 0; vertex < vertices; vertex++)
        next[(~degree_of(counts, vertex) >> shift) % DIGITS + 1]++;
    for (size_t digit = 0; digit < DIGITS; digit++)
        next[digit + 1] += next[digit];
    for (size_t i = 0; i < vertices; i++)
        to[next[(~degree_of(counts, from[i]) >> shift) % DIGITS]++] = from[i];
}

static void sort_by_degree(struct order *order, const struct counts *counts)
{
    size_t vertices = counts->list->vertices;
    for (uint32_t vertex = 0; vertex < vertices; vertex++)
        order->vertices[vertex] = vertex;
    sort_by_digit(counts, 0, order->vertices, order->places);
    sort_by_digit(counts, 16, order->places, order->vertices);
    size_t connected = 1;
    for (uint32_t place = 0; place < vertices; place++) {
        order->places[order->vertices[place]] = place;
        connected = degree_of(counts, order->vertices[place]) ? (size_t)place + 1 : connected;
    }
    order->covered = (uint32_t)round_up(connected, WORD_BITS);
}

static void describe_degrees(struct order *order, const struct counts *counts)
{
    uint64_t arcs[DEGREE_CLASSES] = {0};
    uint64_t members[DEGREE_CLASSES] = {0};
    double paths = 0;
    for (uint32_t place = 0; place < smaller(order->covered, counts->list->vertices); place++) {
        uint32_t vertex = order->vertices[place];
        arcs[degree_class(place)] += counts->out[vertex];
        members[degree_class(place)]++;
        order->hubs += degree_of(counts, vertex) >= HUB_DEGREE;
        order->arcs += counts->out[vertex];
        paths += (double)counts->in[vertex] * counts->out[vertex];
    }
    for (size_t i = 0; i < DEGREE_CLASSES; i++)
        if (members[i])
            order->degrees.of_class[i] = (uint32_t)((arcs[i] + members[i] / 2) / members[i]);
    order->branching = order->arcs ? paths / (double)order->arcs : 0;
}

static uint64_t arcs_into_word(const struct order *order, const struct counts *counts, size_t word)
{
    uint64_t arcs = 0;
    size_t end = smaller((word + 1) * WORD_BITS, counts->list->vertices);
    for (size_t place = word * WORD_BITS; place < end; place++)
        arcs += counts->in[order->vertices[place]];
    return arcs;
}

/* By arcs alone, the last segment of a scale-free graph would get nearly all the vertices, and with
 * them most of a search's time. So each vertex also counts as the mean degree. */
static outcome cut(struct order *order, const struct counts *counts)
{
    size_t words = order->covered / WORD_BITS;
    double word_cost = (double)order->arcs / (double)words;
    double left = 2 * (double)order->arcs;
    size_t word = 0;
    for (size_t segment = 0; segment < order->segment_count; segment++) {
        size_t later = order->segment_count - segment - 1;
        double enough = left - left / (double)(later + 1);
        uint64_t arcs = 0;
        do {
            uint64_t more = arcs_into_word(order, counts, word++);
            arcs += more;
            left -= (double)more + word_cost;
        } while (word + later < words && (left > enough || !later));
        order->cuts[segment + 1] = (uint32_t)(word * WORD_BITS);
        if (arcs > MOST_SEGMENT_ARCS)
            return FAILURE(OUTCOME_USAGE, "more than 2^31 edges enter one segment's vertices");
    }
    return OUTCOME_OK;
}

static outcome arrange(struct order *order, const struct counts *counts, size_t wanted)
{
    count_degrees(counts);
    sort_by_degree(order, counts);
    describe_degrees(order, counts);
    size_t fewest = divide_up(order->arcs, MOST_SEGMENT_ARCS / 4);
    order->segment_count = smaller(larger(wanted, fewest), order->covered / WORD_BITS);
    order->cuts = calloc(order->segment_count + 1, sizeof *order->cuts);
    return job_agree(order->cuts ? cut(order, counts) : OUT_OF_MEMORY());
}

outcome order_create(struct order *order, const struct edge_list *list, size_t wanted)
{
    size_t room = list->vertices + 1;
    uint32_t *degrees = calloc(list->is_undirected ? room : 2 * room, sizeof *degrees);
    *order = (struct order){.places = calloc(room, sizeof *order->places),
                            .vertices = calloc(room, sizeof *order->vertices)};
    outcome result =
        job_agree(degrees && order->places && order->vertices ? OUTCOME_OK : OUT_OF_MEMORY());
    if (!result)
        result = arrange(
            order, &(struct counts){list, degrees, degrees + (list->is_undirected ? 0 : room)},
            wanted);
    free(degrees);
    return result;
}

void order_free(struct order *order)
{
    free(order->places);
    free(order->vertices);
    free(order->cuts);
}
