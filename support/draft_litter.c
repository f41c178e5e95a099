/* A draft is named .covey-draft-PID.NUMBER@HOST, so that no pattern for results matches it. Its
 * writer holds a lock on it, which ends with the process. */
#include "draft_litter.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#define PREFIX ".covey-draft-"

enum { MOST_ATTEMPTS = 1000, DAY_SECONDS = 24 * 60 * 60 };

/* False if a sweep got there first. A file system without locks is no obstacle. */
static bool claim(int descriptor, const char *name)
{
    bool is_taken = flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    return !is_taken && access(name, F_OK) == 0;
}

int litter_create(const char *folder, char name[PATH_MAX])
{
    struct utsname host = {0};
    uname(&host);
    for (int number = 0; number < MOST_ATTEMPTS; number++) {
        if (snprintf(name, PATH_MAX, "%s" PREFIX "%ld.%d@%s", folder, (long)getpid(), number,
                     host.nodename) >= PATH_MAX) {
            errno = ENAMETOOLONG;
            return -1;
        }
        int descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor < 0 ? errno != EEXIST : claim(descriptor, name))
            return descriptor;
        if (descriptor >= 0)
            close(descriptor);
    }
    errno = EEXIST;
    return -1;
}

static bool is_from_this_host(const char *name)
{
    struct utsname host = {0};
    uname(&host);
    const char *at = strchr(name, '@');
    return at && strcmp(at + 1, host.nodename) == 0;
}

/* Some cluster file systems have no locks, or only within a host. Then only age can tell. */
static bool is_abandoned(int descriptor, const char *name)
{
    bool is_free = flock(descriptor, LOCK_SH | LOCK_NB) == 0;
    struct stat facts;
    if ((!is_free && errno == EWOULDBLOCK) || fstat(descriptor, &facts) != 0)
        return false;
    return (is_free && is_from_this_host(name)) || time(NULL) - facts.st_mtime > DAY_SECONDS;
}

/* While it was being opened, its writer may have committed it and begun another of that name. */
static bool still_has_name(int descriptor, int folder, const char *name)
{
    struct stat opened;
    struct stat named;
    return fstat(descriptor, &opened) == 0 && fstatat(folder, name, &named, 0) == 0 &&
           opened.st_ino == named.st_ino;
}

static void remove_if_abandoned(int folder, const char *name)
{
    int descriptor = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return;
    if (is_abandoned(descriptor, name) && still_has_name(descriptor, folder, name))
        unlinkat(folder, name, 0);
    close(descriptor);
}

void litter_sweep(const char *folder)
{
    DIR *listing = opendir(*folder ? folder : ".");
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (strncmp(entry->d_name, PREFIX, strlen(PREFIX)) == 0)
            remove_if_abandoned(dirfd(listing), entry->d_name);
    closedir(listing);
}
