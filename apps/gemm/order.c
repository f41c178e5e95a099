/* The steps done so far fill a box, which grows by one face at a time. A face of a by b steps needs
 * only a + b new tiles, so the box first grows as a cube, until faces take longer to compute than
 * to copy. Then it grows to the full depth, so that from there on tiles of C are finished, and go
 * home, all through the run.
 *
 * A product that a GPU cannot hold is cut into boxes that it can. The first grows as above. Each of
 * the others adjoins the one before, whose tiles are still there, and is swept away from it. */
#include "gemm/order.h"
#include "common/arithmetic.h"

#include <math.h>

enum { M, N, K, AXES };

/* In elements. A current GPU takes longer over a face of this side than PCIe takes to deliver it,
 * even while it carries results back. */
static const double AMPLE_SIDE = 12288;
/* Past this side even a link that carries one way at a time keeps up. */
static const double LARGEST_CORNER = 16384;
/* Of a smaller product's side, so that there is still work to hide the results' way home. */
static const double LARGEST_CUBE_SHARE = 0.75;
/* Of a GPU's pool. The rest is for tiles on their way in and out. */
static const double BOX_SHARE = 0.9;

struct box {
    size_t origin[AXES];
    size_t counts[AXES];
    size_t filled[AXES];
    double lengths[AXES]; /* The elements that a tile adds to one rank's side. */
    double cube_side;
    step_visitor *visit;
    void *context;
    bool is_stopped;
};

static void visit_place(struct box *box, int axis, size_t first, size_t second)
{
    size_t place[AXES];
    place[axis] = box->filled[axis];
    place[(axis + 1) % AXES] = first;
    place[(axis + 2) % AXES] = second;
    struct sides step = {box->origin[M] + place[M], box->origin[N] + place[N],
                         box->origin[K] + place[K]};
    if (!box->is_stopped)
        box->is_stopped = !box->visit(step, box->context);
}

/* In square shells, which spreads the face's copies along it. */
static void add_face(struct box *box, int axis)
{
    size_t height = box->filled[(axis + 1) % AXES];
    size_t width = box->filled[(axis + 2) % AXES];
    for (size_t shell = 0; height && width && shell < larger(height, width); shell++) {
        for (size_t i = 0; shell < width && i < smaller(shell, height); i++)
            visit_place(box, axis, i, shell);
        for (size_t j = 0; shell < height && j < smaller(shell + 1, width); j++)
            visit_place(box, axis, shell, j);
    }
    box->filled[axis]++;
}

/* AXES when the box is full. */
static int next_axis(const struct box *box)
{
    int shortest = AXES;
    double side = 0;
    for (int axis = M; axis < AXES; axis++) {
        double own = (double)box->filled[axis] * box->lengths[axis];
        if (box->filled[axis] < box->counts[axis] && (shortest == AXES || own < side)) {
            shortest = axis;
            side = own;
        }
    }
    return side >= box->cube_side && box->filled[K] < box->counts[K] ? K : shortest;
}

static double side_of(const struct box *box, int axis)
{
    return (double)box->counts[axis] * box->lengths[axis];
}

static struct box whole_box(const struct product *product)
{
    const struct axis *m = &product->c.rows;
    const struct axis *n = &product->c.columns;
    const struct axis *k = &product->a.columns;
    return (struct box){.counts = {divide_up(m->extent, m->tile), divide_up(n->extent, n->tile),
                                   divide_up(k->extent, k->tile)},
                        .lengths = {(double)m->tile / (double)m->grid,
                                    (double)n->tile / (double)n->grid, (double)k->tile}};
}

/* Of the three matrices, on one rank. */
static double elements_of(const struct box *box)
{
    return side_of(box, M) * side_of(box, N) +
           (side_of(box, M) + side_of(box, N)) * side_of(box, K);
}

static double pool_elements(const struct product *product, size_t pool_bytes)
{
    return (double)pool_bytes / (double)product->c.element_size;
}

/* Into how many parts each axis is cut. A face of a sweep along C brings in a column of B and one
 * of C, and sends the latter out, so the cut is the one with the fewest copies for each step. */
static void cut_to_fit(const struct box *whole, double elements, size_t parts[AXES])
{
    double least_copies = INFINITY;
    parts[M] = parts[N] = parts[K] = 1;
    if (elements_of(whole) <= elements)
        return;
    for (size_t layers = 1; layers <= whole->counts[K]; layers++) {
        double depth = (double)divide_up(whole->counts[K], layers) * whole->lengths[K];
        double side = sqrt(depth * depth + BOX_SHARE * elements) - depth;
        size_t tiles[] = {(size_t)(side / whole->lengths[M]), (size_t)(side / whole->lengths[N])};
        bool fits = tiles[M] > 0 && tiles[N] > 0;
        double copies = fits ? 1 / ((double)tiles[M] * whole->lengths[M]) + 2 / depth : INFINITY;
        if (copies >= least_copies)
            continue;
        least_copies = copies;
        parts[M] = divide_up(whole->counts[M], tiles[M]);
        parts[N] = divide_up(whole->counts[N], tiles[N]);
        parts[K] = layers;
    }
}

/* Makes `box` the part of the whole that comes `index`th on a path that turns back at each edge.
 * Returns the axis along which the path reaches it. */
static int enter_part(struct box *box, const struct box *whole, const size_t parts[AXES],
                      size_t index)
{
    static const int FASTEST_FIRST[AXES] = {N, M, K};
    int heading = AXES;
    for (int i = 0; i < AXES; i++) {
        int axis = FASTEST_FIRST[i];
        size_t along = index % parts[axis];
        index /= parts[axis];
        if (heading == AXES && along > 0)
            heading = axis;
        size_t part = index % 2 ? parts[axis] - 1 - along : along;
        box->origin[axis] = part * whole->counts[axis] / parts[axis];
        box->counts[axis] = (part + 1) * whole->counts[axis] / parts[axis] - box->origin[axis];
    }
    return heading;
}

static void grow(struct box *box, bool reads_corner)
{
    box->cube_side = fmin(AMPLE_SIDE, LARGEST_CUBE_SHARE * fmax(side_of(box, M), side_of(box, N)));
    /* Without C to copy, the first layer of steps is as cheap as any other, so it comes whole. */
    if (!reads_corner)
        box->lengths[K] = box->cube_side;
    for (int axis = next_axis(box); axis < AXES && !box->is_stopped; axis = next_axis(box))
        add_face(box, axis);
}

static void sweep(struct box *box, int heading)
{
    for (int axis = M; axis < AXES; axis++)
        box->filled[axis] = axis == heading ? 0 : box->counts[axis];
    while (box->filled[heading] < box->counts[heading] && !box->is_stopped)
        add_face(box, heading);
}

struct sides order_corner(const struct product *product, size_t pool_bytes)
{
    struct box box = whole_box(product);
    size_t tiles[AXES];
    bool has_corner = elements_of(&box) <= pool_elements(product, pool_bytes);
    for (int axis = M; axis < AXES; axis++) {
        has_corner &= (size_t)ceil(AMPLE_SIDE / box.lengths[axis]) < box.counts[axis];
        tiles[axis] =
            smaller((size_t)ceil(LARGEST_CORNER / box.lengths[axis]), box.counts[axis] - 1);
    }
    return has_corner ? (struct sides){tiles[M], tiles[N], box.counts[K]} : (struct sides){0};
}

void order_visit(const struct product *product, size_t pool_bytes, bool reads_corner,
                 step_visitor *visit, void *context)
{
    const struct box whole = whole_box(product);
    size_t parts[AXES];
    cut_to_fit(&whole, pool_elements(product, pool_bytes), parts);
    struct box box = whole;
    box.visit = visit;
    box.context = context;
    enter_part(&box, &whole, parts, 0);
    grow(&box, reads_corner);
    for (size_t index = 1; index < parts[M] * parts[N] * parts[K] && !box.is_stopped; index++)
        sweep(&box, enter_part(&box, &whole, parts, index));
}
