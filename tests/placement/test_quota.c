/* Reading CPU quotas from imitations of /proc and /sys/fs/cgroup. */
#include "node/placement_quota.h"
#include "placement/hosts.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define DISK_MOUNT "22 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw\n"
#define V2_MOUNT "30 22 0:26 / /cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
#define QUOTA_TEST(function) cmocka_unit_test_setup_teardown(function, make_root, remove_root)

static int make_root(void **state)
{
    *state = strdup("root-XXXXXX");
    return !*state || !mkdtemp(*state);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

static int remove_root(void **state)
{
    int result = nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return result;
}

static void put(const char *root, const char *name, const char *text)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

static void v2_takes_the_tightest_ancestor(void **state)
{
    const char *root = *state;
    put(root, "proc/self/mountinfo", DISK_MOUNT V2_MOUNT);
    put(root, "proc/self/cgroup", "0::/job/step/task\n");
    put(root, "cgroup/job/step/task/cpu.max", "max 100000\n");
    assert_true(quota_read(root).cores == 0);
    put(root, "cgroup/job/cpu.max", "800000 100000\n");
    put(root, "cgroup/job/step/cpu.max", "125000 50000\n");
    assert_true(quota_read(root).cores == 2.5);
    put(root, "cgroup/cpu.max", "50000 100000\n");
    assert_true(quota_read(root).cores == 0.5);
}

static void id_is_that_of_the_limiting_group(void **state)
{
    const char *root = *state;
    put(root, "proc/self/mountinfo", V2_MOUNT);
    put(root, "cgroup/job/cpu.max", "400000 100000\n");
    put(root, "cgroup/job/a/cpu.max", "400000 100000\n");
    put(root, "cgroup/job/b/cpu.max", "max 100000\n");
    put(root, "proc/self/cgroup", "0::/job/a\n");
    uint64_t first = quota_read(root).id;
    put(root, "proc/self/cgroup", "0::/job/b\n");
    assert_int_equal(quota_read(root).id, first);
    put(root, "cgroup/job/b/cpu.max", "100000 100000\n");
    assert_int_not_equal(quota_read(root).id, first);
}

static void v1_finds_the_cpu_controller(void **state)
{
    const char *root = *state;
    put(root, "proc/self/mountinfo",
        "31 22 0:27 / /cpuset rw - cgroup cgroup rw,cpuset\n"
        "32 22 0:28 / /cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n" V2_MOUNT);
    put(root, "proc/self/cgroup", "4:cpu,cpuacct:/job\n3:cpuset:/other\n0::/\n");
    put(root, "cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
    put(root, "cpu,cpuacct/job/cpu.cfs_quota_us", "-1\n");
    assert_true(quota_read(root).cores == 0);
    put(root, "cpu,cpuacct/job/cpu.cfs_quota_us", "300000\n");
    assert_true(quota_read(root).cores == 3);
}

static void container_sees_its_group_at_the_mount(void **state)
{
    const char *root = *state;
    put(root, "proc/self/mountinfo", "32 22 0:28 /docker/1f /cpu ro - cgroup cgroup rw,cpu\n");
    put(root, "cpu/cpu.cfs_period_us", "100000\n");
    put(root, "cpu/cpu.cfs_quota_us", "200000\n");
    put(root, "cpu/inner/cpu.cfs_period_us", "100000\n");
    put(root, "cpu/inner/cpu.cfs_quota_us", "100000\n");
    put(root, "proc/self/cgroup", "4:cpu:/docker/1f\n");
    assert_true(quota_read(root).cores == 2);
    put(root, "proc/self/cgroup", "4:cpu:/docker/1f/inner\n");
    assert_true(quota_read(root).cores == 1);
    put(root, "proc/self/cgroup", "4:cpu:/inner\n");
    assert_true(quota_read(root).cores == 2);
}

static void missing_or_garbled_files_mean_no_limit(void **state)
{
    const char *root = *state;
    assert_true(quota_read(root).cores == 0);
    put(root, "proc/self/mountinfo", "\n - \n1 - cgroup2\n1 2 3 / /x - cgroup\n" V2_MOUNT);
    put(root, "proc/self/cgroup", "\n:\nnonsense\n0::/\n");
    const char *const texts[] = {"", "100000\n", "100000 0\n", "many 100000\n"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        put(root, "cgroup/cpu.max", texts[i]);
        assert_true(quota_read(root).cores == 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        QUOTA_TEST(v2_takes_the_tightest_ancestor),
        QUOTA_TEST(id_is_that_of_the_limiting_group),
        QUOTA_TEST(v1_finds_the_cpu_controller),
        QUOTA_TEST(container_sees_its_group_at_the_mount),
        QUOTA_TEST(missing_or_garbled_files_mean_no_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
