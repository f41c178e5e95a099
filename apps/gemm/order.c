/* The steps done so far fill a box, which grows by one face at a time. A face of a by b steps needs
 * only a + b new tiles, so the box first grows as a cube, until faces take longer to compute than
 * to copy. Then it grows to the full depth, so that from there on tiles of C are finished, and go
 * home, all through the run. */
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

struct box {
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
    if (!box->is_stopped)
        box->is_stopped = !box->visit((struct sides){place[M], place[N], place[K]}, box->context);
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

static struct box empty_box(const struct product *product)
{
    const struct axis *m = &product->c.rows;
    const struct axis *n = &product->c.columns;
    const struct axis *k = &product->a.columns;
    struct box box = {.counts = {axis_tiles(m), axis_tiles(n), axis_tiles(k)},
                      .lengths = {(double)m->tile / (double)m->grid,
                                  (double)n->tile / (double)n->grid, (double)k->tile}};
    double side =
        fmax((double)box.counts[M] * box.lengths[M], (double)box.counts[N] * box.lengths[N]);
    box.cube_side = fmin(AMPLE_SIDE, LARGEST_CUBE_SHARE * side);
    return box;
}

struct sides order_corner(const struct product *product)
{
    struct box box = empty_box(product);
    size_t tiles[AXES];
    bool is_large = true;
    for (int axis = M; axis < AXES; axis++) {
        is_large &= (size_t)ceil(AMPLE_SIDE / box.lengths[axis]) < box.counts[axis];
        tiles[axis] =
            smaller((size_t)ceil(LARGEST_CORNER / box.lengths[axis]), box.counts[axis] - 1);
    }
    return is_large ? (struct sides){tiles[M], tiles[N], box.counts[K]} : (struct sides){0};
}

void order_visit(const struct product *product, bool reads_corner, step_visitor *visit,
                 void *context)
{
    struct box box = empty_box(product);
    box.visit = visit;
    box.context = context;
    /* Without C to copy, the first layer of steps is as cheap as any other, so it comes whole. */
    if (!reads_corner)
        box.lengths[K] = box.cube_side;
    for (int axis = next_axis(&box); axis < AXES && !box.is_stopped; axis = next_axis(&box))
        add_face(&box, axis);
}
