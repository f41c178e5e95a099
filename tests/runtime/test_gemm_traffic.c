/* How many tiles cross to a test device that cannot hold a product, in covey-gemm's order. */
#include "gemm/order.h"
#include "runtime/harness.h"

#include <stdio.h>
#include <string.h>

/* The order is made for tiles of SIDE by SIDE doubles, for which handles of BYTES stand in. */
enum { SIDE = 2048, BYTES = 256, MOST_TILES = 64 };

static struct {
    covey_handle *a[MOST_TILES][MOST_TILES];
    covey_handle *b[MOST_TILES][MOST_TILES];
    covey_handle *c[MOST_TILES][MOST_TILES];
    size_t steps[MOST_TILES][MOST_TILES];
} tiles;

static covey_handle *tile(covey_handle **handle)
{
    if (!*handle)
        *handle = HANDLE(.rows = BYTES / sizeof(int64_t));
    return *handle;
}

static bool submit_step(struct sides place, void *context)
{
    (void)context;
    assert_int_equal(place.k, tiles.steps[place.m][place.n]++);
    SUBMIT(increment,
           COVEY_USES(COVEY_READ(tile(&tiles.a[place.m][place.k])),
                      COVEY_READ(tile(&tiles.b[place.k][place.n])),
                      COVEY_UPDATE(tile(&tiles.c[place.m][place.n]))),
           ON_GPU);
    return true;
}

/* All counts are in tiles. */
static void multiply(struct sides counts, size_t pool, size_t most_in, size_t most_out)
{
    char settings[64];
    snprintf(settings, sizeof settings, "cuda.memory=%zu", pool * BYTES);
    start_with_gpus(1, settings);
    memset(&tiles, 0, sizeof tiles);
    const struct product product = {.a.columns = {counts.k * SIDE, SIDE, 1},
                                    .c = {.rows = {counts.m * SIDE, SIDE, 1},
                                          .columns = {counts.n * SIDE, SIDE, 1},
                                          .element_size = sizeof(double)}};
    /* A real GPU is far slower than submission. */
    test_devices_pause(true);
    order_visit(&product, pool * SIDE * SIDE * sizeof(double), true, submit_step, NULL);
    test_devices_pause(false);
    WAIT();
    for (size_t i = 0; i < counts.m; i++)
        for (size_t j = 0; j < counts.n; j++)
            assert_int_equal(value_of(tiles.c[i][j]), counts.k);
    assert_in_range(stats().bytes_to_device / BYTES, 1, most_in);
    assert_in_range(stats().bytes_from_device / BYTES, 1, most_out);
    assert_in_range(test_devices_peak(), 1, pool * BYTES);
}

TEST(a_product_that_fits_crosses_once)
{
    multiply((struct sides){8, 8, 8}, 192, 192, 64);
}

TEST(a_third_of_the_room_adds_under_half_to_the_copies)
{
    multiply((struct sides){16, 16, 16}, 256, 1100, 270);
}

TEST(any_shape_is_covered_and_reuses_its_tiles)
{
    multiply((struct sides){16, 16, 16}, 64, 2400, 650);
    multiply((struct sides){7, 9, 50}, 128, 1200, 250);
    multiply((struct sides){41, 3, 11}, 128, 700, 150);
    multiply((struct sides){3, 41, 11}, 128, 700, 150);
    multiply((struct sides){4, 5, 3}, 4, 180, 60);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {CASE(a_product_that_fits_crosses_once),
                                       CASE(a_third_of_the_room_adds_under_half_to_the_copies),
                                       CASE(any_shape_is_covered_and_reuses_its_tiles)};
    return RUN_TESTS(tests);
}
