/* Finding the process's control groups through /proc, and reading their CPU limits. */
#include "node/placement_quota.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum version { CGROUP_NONE, CGROUP_V1, CGROUP_V2 };

/* A line of /proc/self/mountinfo. */
struct mount {
    enum version version; /* CGROUP_NONE unless it may hold CPU limits. */
    const char *group;    /* The group that appears at `point`. */
    const char *point;
};

static FILE *open_in(const char *folder, const char *name)
{
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/%s", folder, name);
    return length < PATH_MAX ? fopen(path, "re") : NULL;
}

/* Zeros stand for what is missing or is no number, such as "max". */
static void read_numbers(const char *folder, const char *name, long long *numbers, int count)
{
    char line[64] = "";
    FILE *file = open_in(folder, name);
    if (file) {
        if (!fgets(line, sizeof line, file))
            line[0] = '\0';
        fclose(file);
    }
    char *rest = line;
    for (int i = 0; i < count; i++)
        numbers[i] = strtoll(rest, &rest, 10);
}

static void consider_group(const char *folder, enum version version, struct quota *quota)
{
    long long time_and_period[2];
    if (version == CGROUP_V2) {
        read_numbers(folder, "cpu.max", time_and_period, 2);
    } else {
        read_numbers(folder, "cpu.cfs_quota_us", &time_and_period[0], 1);
        read_numbers(folder, "cpu.cfs_period_us", &time_and_period[1], 1);
    }
    struct stat identity;
    if (time_and_period[0] <= 0 || time_and_period[1] <= 0 || stat(folder, &identity))
        return;
    double cores = (double)time_and_period[0] / (double)time_and_period[1];
    /* A tie goes to the ancestor, which is read later and may have more ranks under it. */
    if (quota->cores == 0 || cores <= quota->cores)
        *quota = (struct quota){cores, (uint64_t)identity.st_dev << 32 ^ identity.st_ino};
}

/* Whether a list such as "cpu,cpuacct" has the cpu controller. It consumes the list. */
static bool lists_cpu(char *list)
{
    while (list)
        if (strcmp(strsep(&list, ","), "cpu") == 0)
            return true;
    return false;
}

/* "36 27 0:33 GROUP POINT options [tags] - TYPE source CONTROLLERS" */
static struct mount parse_mount(char *line)
{
    struct mount mount = {0};
    char *tail = strstr(line, " - ");
    if (!tail)
        return mount;
    *tail = '\0';
    tail += strlen(" - ");
    for (int skipped = 0; skipped < 3; skipped++)
        strsep(&line, " ");
    mount.group = strsep(&line, " ");
    mount.point = strsep(&line, " ");
    const char *type = strsep(&tail, " ");
    strsep(&tail, " ");
    if (mount.point && strcmp(type, "cgroup2") == 0)
        mount.version = CGROUP_V2;
    else if (mount.point && strcmp(type, "cgroup") == 0 && lists_cpu(strsep(&tail, "\n")))
        mount.version = CGROUP_V1;
    return mount;
}

/* From the lines "ID:CONTROLLERS:GROUP", where v2 has no controllers. Empty if there is none. */
static void find_own_group(const char *root, enum version version, char group[PATH_MAX])
{
    group[0] = '\0';
    FILE *file = open_in(root, "proc/self/cgroup");
    if (!file)
        return;
    char line[PATH_MAX];
    while (fgets(line, sizeof line, file)) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        if (rest && (version == CGROUP_V2 ? !*controllers : lists_cpu(controllers)))
            snprintf(group, PATH_MAX, "%s", strsep(&rest, "\n"));
    }
    fclose(file);
}

/* The part of a group's path below the mounted group. A container may know its group by a name
 * that is outside the mount, and then the mount itself is the group. */
static const char *path_below(const char *group, const char *mounted)
{
    size_t length = strcmp(mounted, "/") == 0 ? 0 : strlen(mounted);
    bool is_below = strncmp(group, mounted, length) == 0 && group[length] == '/';
    return is_below && !strstr(group, "/..") ? group + length : "";
}

static void consider_mount(const char *root, struct mount mount, struct quota *quota)
{
    char group[PATH_MAX];
    char folder[PATH_MAX];
    find_own_group(root, mount.version, group);
    const char *below = path_below(group, mount.group);
    if (snprintf(folder, sizeof folder, "%s%s%s", root, mount.point, below) >= PATH_MAX)
        return;
    char *top = folder + strlen(root) + strlen(mount.point);
    for (char *end = strchr(top, '\0'); end; end = strrchr(top, '/')) {
        *end = '\0';
        consider_group(folder, mount.version, quota);
    }
}

struct quota quota_read(const char *root)
{
    struct quota quota = {0};
    FILE *mounts = open_in(root, "proc/self/mountinfo");
    if (!mounts)
        return quota;
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, mounts) > 0) {
        struct mount mount = parse_mount(line);
        if (mount.version != CGROUP_NONE)
            consider_mount(root, mount, &quota);
    }
    free(line);
    fclose(mounts);
    return quota;
}
