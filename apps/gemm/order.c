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

void order_visit(struct sides counts, struct sides tile, struct grid grid, step_visitor *visit,
                 void *context)
{
    struct box box = {.counts = {counts.m, counts.n, counts.k},
                      .lengths = {(double)tile.m / (double)grid.rows,
                                  (double)tile.n / (double)grid.columns, (double)tile.k},
                      .visit = visit,
                      .context = context};
    double side = fmax((double)counts.m * box.lengths[M], (double)counts.n * box.lengths[N]);
    box.cube_side = fmin(AMPLE_SIDE, LARGEST_CUBE_SHARE * side);
    for (int axis = next_axis(&box); axis < AXES && !box.is_stopped; axis = next_axis(&box))
        add_face(&box, axis);
}
