/* Lists the gemm case's contenders for this build and this machine. */
#include "gemm_case/lineup.h"
#include "common/arithmetic.h"

static const char *missing_peer(const struct gemm_method *method)
{
    return method->multiply ? NULL : NOT_INSTALLED;
}

static struct contender openblas(const struct machine *machine)
{
    static const struct gemm_method method = {gemm_openblas, LAYOUT_WHOLE};
    return (struct contender){"openblas", &method,
                              machine->is_one_host ? NULL : "the job spans several hosts",
                              .on_request = machine->job_has_gpu};
}

static struct contender scalapack(const struct machine *machine, size_t n)
{
    static const struct gemm_method method = {gemm_scalapack, LAYOUT_SCALAPACK};
    struct contender contender = {"scalapack", &method, missing_peer(&method),
                                  .on_request = machine->job_has_gpu};
    size_t block = 1024;
    size_t grid_side = product_grid((struct sides){n, n, n}).columns;
    while (block > 64 && block * grid_side > n)
        block /= 2;
    for (size_t i = 0; i < MOST_BLOCKS; i++)
        contender.blocks[i] = block >> i;
    return contender;
}

/* From the largest tiles, up to 2048, of which all workers get equally many. */
static struct contender starpu(const struct machine *machine, size_t n)
{
    static const struct gemm_method method = {gemm_starpu, LAYOUT_TILES};
    struct contender contender = {"starpu", &method, missing_peer(&method),
                                  .on_request = machine->job_has_gpu};
    size_t parts = divide_up(n, 2048);
    while (parts * parts % (size_t)machine->job_threads != 0)
        parts++;
    for (size_t i = 0; i < 3; i++)
        contender.blocks[i] = divide_up(n, parts << i);
    return contender;
}

static double square_bytes(size_t side)
{
    return (double)side * (double)side * sizeof(double);
}

static struct contender cublasxt(const struct machine *machine, size_t n)
{
    static const struct gemm_method method = {gemm_cublasxt, LAYOUT_WHOLE};
    /* It keeps a few blocks of each matrix on the GPU, to overlap copies with work. */
    const double resident_blocks = 8;
    const size_t smallest = 2048;
    struct contender contender = {
        "cublasxt", &method, machine_missing_gpu(machine, resident_blocks * square_bytes(smallest)),
        .on_request = !machine->job_has_gpu};
    size_t count = 0;
    for (size_t block = smallest << (MOST_BLOCKS - 1); block >= smallest; block /= 2)
        if (block == smallest ||
            (block / 2 < n && resident_blocks * square_bytes(block) <= machine->gpu_bytes))
            contender.blocks[count++] = block;
    return contender;
}

static struct contender cublas_resident(const struct machine *machine, size_t n)
{
    static const struct gemm_method method = {gemm_cublas_resident, LAYOUT_WHOLE};
    return (struct contender){"cublas_resident", &method,
                              machine_missing_gpu(machine, 3 * square_bytes(n)),
                              .on_request = !machine->job_has_gpu};
}

void lineup_fill(struct contender lineup[LINEUP_SIZE], const struct machine *machine, size_t n)
{
    static const struct gemm_method warm = {gemm_covey, LAYOUT_COVEY};
    static const struct gemm_method cold = {gemm_covey_cold, LAYOUT_COVEY};
    lineup[0] = (struct contender){.name = "covey", .method = &warm};
    lineup[1] = (struct contender){.name = "covey_cold", .method = &cold};
    lineup[2] = openblas(machine);
    lineup[3] = scalapack(machine, n);
    lineup[4] = starpu(machine, n);
    lineup[5] = cublasxt(machine, n);
    lineup[6] = cublas_resident(machine, n);
}
