/* A particle shower on each rank, kept in blocks that grow, split and vanish. Rank 0's shower is
 * the largest, and its blocks may be advanced on any rank. */
#include "check.h"

#include <covey/covey.h>
#include <stdio.h>
#include <string.h>

enum { STEPS = 40, LEAST_ENERGY = 10, LARGEST_BLOCK = 1000, MOST_BLOCKS = 256 };

struct particle {
    uint64_t energy;
    uint64_t seed;
};

struct shower {
    covey_runtime *runtime;
    covey_kernel *advance;
    covey_kernel *halve;
    covey_handle *blocks[MOST_BLOCKS];
    int block_count;
    int splits;
    int vanished;
};

/* A particle scatters many times, and is then absorbed or becomes two. Returns how many. */
static size_t collide(struct particle particle, struct particle products[2])
{
    uint64_t seed = particle.seed;
    for (int i = 0; i < 1000; i++)
        seed = (seed ^ seed >> 31) * 6364136223846793005U + 1;
    uint64_t part = particle.energy / 4 + (seed >> 32) % (particle.energy / 2 + 1);
    products[0] = (struct particle){part, seed};
    products[1] = (struct particle){particle.energy - part, ~seed};
    return particle.energy < LEAST_ENERGY ? 0 : 2;
}

/* Only a counted handle's `used` rows are kept and moved, and the kernel says how many they are. */
static int advance(const covey_call *call)
{
    struct particle *particles = call->data[0].ptr;
    uint64_t *used = call->data[0].used;
    for (size_t i = *used; i-- > 0;) {
        struct particle products[2];
        size_t count = collide(particles[i], products);
        particles[i] = particles[--*used];
        for (size_t j = 0; j < count; j++)
            particles[(*used)++] = products[j];
    }
    return 0;
}

/* covey_handle_split is for pieces that are joined again. These two halves go their own ways. */
static int halve(const covey_call *call)
{
    const covey_data *from = &call->data[0];
    const covey_data *to = &call->data[1];
    *to->used = *from->used / 2;
    *from->used -= *to->used;
    memcpy(to->ptr, (struct particle *)from->ptr + *from->used, *to->used * to->element_size);
    return 0;
}

static covey_handle *add_block(struct shower *shower, size_t room)
{
    covey_handle *block;
    check(covey_handle_create(
        shower->runtime,
        &COVEY_HANDLE(.rows = room, .element_size = sizeof(struct particle), .is_counted = true),
        &block));
    shower->blocks[shower->block_count++] = block;
    return block;
}

static size_t count_particles(covey_handle *block)
{
    covey_hold *hold;
    check(covey_acquire(block, NULL, &hold));
    size_t count = *covey_hold_data(hold)->used;
    check(covey_release(hold));
    return count;
}

/* Splits, resizes and destroys take their turn among the tasks, so none of them waits. Returns the
 * number of particles before the step. */
static size_t step_shower(struct shower *shower)
{
    size_t total = 0;
    for (int i = shower->block_count; i-- > 0;) {
        covey_handle *block = shower->blocks[i];
        size_t count = count_particles(block);
        total += count;
        if (count == 0) {
            check(covey_handle_destroy(block));
            shower->blocks[i] = shower->blocks[--shower->block_count];
            shower->vanished++;
            continue;
        }
        if (count > LARGEST_BLOCK && shower->block_count < MOST_BLOCKS) {
            covey_handle *half = add_block(shower, count);
            check(covey_submit(
                shower->runtime,
                &COVEY_TASK(shower->halve, COVEY_USES(COVEY_UPDATE(block), COVEY_WRITE(half)))));
            count -= count / 2;
            shower->splits++;
        }
        /* Room for every particle to become two. */
        check(covey_handle_resize(block, &COVEY_HANDLE(.rows = 2 * count)));
    }
    for (int i = 0; i < shower->block_count; i++)
        check(covey_submit(shower->runtime, &COVEY_TASK(shower->advance, COVEY_USES(COVEY_UPDATE(
                                                                             shower->blocks[i])))));
    check(covey_wait(shower->runtime, COVEY_WAIT_COMPLETION));
    return total;
}

static void start_shower(struct shower *shower, struct particle first)
{
    covey_hold *hold;
    check(covey_acquire(add_block(shower, 1), &COVEY_ACCESS(.mode = COVEY_MODE_WRITE), &hold));
    *(struct particle *)covey_hold_data(hold)->ptr = first;
    *covey_hold_data(hold)->used = 1;
    check(covey_release(hold));
}

/* The plain computation: counts a particle and all its descendants, by step. */
static void follow(struct particle particle, int step, size_t census[STEPS])
{
    struct particle products[2];
    census[step]++;
    for (size_t i = collide(particle, products); step + 1 < STEPS && i-- > 0;)
        follow(products[i], step + 1, census);
}

int main(int argc, char **argv)
{
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    struct shower shower = {0};
    check(covey_open(MPI_COMM_WORLD, NULL, &shower.runtime));
    check(covey_kernel_create(shower.runtime,
                              &COVEY_KERNEL(.name = "advance", .cpu = advance, .is_movable = true),
                              &shower.advance));
    check(covey_kernel_create(shower.runtime, &COVEY_KERNEL(.name = "halve", .cpu = halve),
                              &shower.halve));

    int rank = covey_rank(shower.runtime);
    struct particle first = {.energy = rank == 0 ? 160000 : 20000, .seed = (uint64_t)rank};
    size_t census[STEPS];
    start_shower(&shower, first);
    for (int step = 0; step < STEPS; step++)
        census[step] = step_shower(&shower);
    check(covey_close(shower.runtime));
    MPI_Finalize();

    size_t expected[STEPS] = {0};
    follow(first, 0, expected);
    bool is_right = memcmp(census, expected, sizeof census) == 0;
    printf("rank %d: %d blocks split and %d vanished; the result is %s\n", rank, shower.splits,
           shower.vanished, is_right ? "right" : "wrong");
    return !is_right;
}
