/* What must hold for any job, checked on seeded random ones. */
#include "placement/hosts.h"

#include <stdio.h>
#include <stdlib.h>

enum { JOBS = 3000, QUOTA_GROUPS = 2 };

static int below(unsigned *seed, int limit)
{
    return rand_r(seed) % limit;
}

static void add_random_rank(struct job *job, unsigned *seed, const int *quotas)
{
    static const char *const views[] = {"", "0123", "3210", "0", "2", "01", "13", "023"};
    char threads[32] = "0-31";
    if (below(seed, 3)) {
        int first = below(seed, 2 * HOST_CORES);
        snprintf(threads, sizeof threads, "%d-%d", first,
                 first + below(seed, 2 * HOST_CORES - first));
    }
    struct claim *claim = job_add(job, 1, threads, views[below(seed, 8)]);
    claim->bind = below(seed, 2);
    if (!below(seed, 5))
        claim->workers = 1 + below(seed, 5);
    if (!below(seed, 5))
        claim->devices = below(seed, claim->visible_count + 1);
    claim->quota_id = (uint64_t)below(seed, QUOTA_GROUPS);
    claim->quota = quotas[claim->quota_id];
}

static void make_random_job(struct job *job, unsigned *seed)
{
    int quotas[QUOTA_GROUPS];
    for (int group = 0; group < QUOTA_GROUPS; group++)
        quotas[group] = below(seed, 3) ? 0 : 1 + below(seed, 8);
    job->count = 0;
    for (int left = 1 + below(seed, below(seed, 8) ? 6 : MOST_RANKS); left > 0; left--)
        add_random_rank(job, seed, quotas);
}

/* The cores that a set of this host's threads touches, each as the bit of its first thread. */
static unsigned long cores_of(unsigned long threads)
{
    return (threads | threads >> 1) & 0x55555555;
}

static unsigned long cores_taken(const struct placement *placement)
{
    unsigned long cores = 0;
    for (int i = 0; i < placement->core_count; i++)
        cores |= cores_of(hwloc_bitmap_to_ulong(placement->cores[i]));
    return cores;
}

static void check_rank(const struct claim *claim, const struct placement *placement)
{
    assert_in_range(placement->cpu_workers, 1, placement->core_count);
    if (claim->workers != SETTING_AUTO)
        assert_int_equal(placement->cpu_workers, claim->workers);
    if (claim->devices != SETTING_AUTO)
        assert_int_equal(placement->device_count, claim->devices);
    else
        assert_int_equal(placement->device_count > 0, claim->visible_count > 0);
    for (int i = 0; i < placement->core_count; i++) {
        unsigned long threads = hwloc_bitmap_to_ulong(placement->cores[i]);
        assert_int_not_equal(threads, 0);
        assert_int_equal(threads & ~claim->cpus[0], 0);
    }
    int kept = 0;
    for (int i = 0; i < placement->device_count; i++)
        if (placement->devices[i].core != -1) {
            assert_in_range(placement->devices[i].core, placement->cpu_workers,
                            placement->core_count - 1);
            kept++;
        }
    assert_int_equal(placement->cpu_workers + kept, placement->core_count);
}

static void check_uncrowded_threads_are_alone(const struct job *job, int rank)
{
    const struct placement *placement = &job->placements[rank];
    const struct claim *claim = &job->claims[rank];
    unsigned long taken = 0;
    int on_quota = 0;
    for (int other = 0; other < job->count; other++) {
        taken |= other == rank ? 0 : cores_taken(&job->placements[other]);
        if (job->claims[other].quota_id == claim->quota_id)
            on_quota += job->placements[other].core_count;
    }
    assert_true(claim->quota == 0 || on_quota <= claim->quota);
    for (int i = 0; i < placement->core_count; i++) {
        unsigned long cores = cores_of(hwloc_bitmap_to_ulong(placement->cores[i]));
        assert_int_equal(cores & taken, 0);
        taken |= cores;
    }
}

static void check_gpus(const struct job *job, int rank, const int *users)
{
    const struct placement *placement = &job->placements[rank];
    const struct claim *claim = &job->claims[rank];
    bool shares = false;
    for (int i = 0; i < placement->device_count; i++) {
        assert_int_equal(placement->devices[i].sharers, users[job_gpu(job, rank, i)]);
        shares |= placement->devices[i].sharers > 1;
    }
    assert_true(!shares || placement->device_count == 1);
    if (shares || claim->devices == SETTING_AUTO)
        for (int i = 0; i < claim->visible_count; i++)
            assert_int_not_equal(users[claim->visible[i].uuid[15]], 0);
}

static void check_job(const struct job *job)
{
    int users[HOST_GPUS] = {0};
    unsigned long taken = 0;
    for (int rank = 0; rank < job->count; rank++) {
        taken |= cores_taken(&job->placements[rank]);
        for (int i = 0; i < job->placements[rank].device_count; i++)
            users[job_gpu(job, rank, i)]++;
    }
    for (int rank = 0; rank < job->count; rank++) {
        const struct claim *claim = &job->claims[rank];
        check_rank(claim, &job->placements[rank]);
        check_gpus(job, rank, users);
        if (!job->placements[rank].crowded)
            check_uncrowded_threads_are_alone(job, rank);
        if (claim->workers == SETTING_AUTO)
            assert_int_equal(cores_of(claim->cpus[0]) & ~taken, 0);
    }
}

static bool asks_for_several(const struct job *job)
{
    for (const struct claim *claim = job->claims; claim < job->claims + job->count; claim++)
        if ((claim->bind && claim->workers > 1) || claim->devices > 1)
            return true;
    return false;
}

static void random_jobs_neither_overlap_nor_waste(void **state)
{
    struct job *job = *state;
    unsigned seed = 1;
    int placed = 0;
    for (int i = 0; i < JOBS; i++) {
        make_random_job(job, &seed);
        covey_status status = job_decide(job);
        if (status) {
            assert_int_equal(status, COVEY_ERROR_SETTING);
            assert_true(asks_for_several(job));
        } else {
            check_job(job);
            placed++;
        }
    }
    assert_in_range(placed, JOBS / 2, JOBS - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {JOB_TEST(random_jobs_neither_overlap_nor_waste)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
