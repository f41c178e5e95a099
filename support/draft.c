/* Writes a hidden file beside the target, and renames it over the target. */
#include "draft.h"
#include "draft_litter.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

bool is_standard_output(const char *path)
{
    struct stat named;
    struct stat output;
    return stat(path, &named) == 0 && fstat(STDOUT_FILENO, &output) == 0 &&
           named.st_dev == output.st_dev && named.st_ino == output.st_ino;
}

/* With its last slash. */
static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* Unlike realpath, it also finds a file that is yet to be made. */
static int follow_links(const char *path, char target[PATH_MAX])
{
    if (snprintf(target, PATH_MAX, "%s", path) >= PATH_MAX)
        return ENAMETOOLONG;
    for (int count = 0; count < MOST_LINKS; count++) {
        char link[PATH_MAX];
        ssize_t length = readlink(target, link, sizeof link);
        if (length <= 0)
            return 0;
        int kept = link[0] == '/' ? 0 : folder_length(target);
        if (kept + length >= PATH_MAX)
            return ENAMETOOLONG;
        memcpy(target + kept, link, (size_t)length);
        target[kept + length] = '\0';
    }
    return ELOOP;
}

static void release(const struct draft *draft, bool removes)
{
    if (!draft->name[0])
        return;
    if (removes)
        unlink(draft->name);
    close(draft->lock);
}

/* The stream gets a descriptor of its own, so that closing it does not end a lock. */
static int open_stream(struct draft *draft, int descriptor)
{
    int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    if (copy < 0)
        return errno;
    draft->file = fdopen(copy, "wb");
    if (draft->file)
        return 0;
    close(copy);
    return ENOMEM;
}

int draft_open_exactly(struct draft *draft, const char *path)
{
    *draft = (struct draft){0};
    if (snprintf(draft->target, PATH_MAX, "%s", path) >= PATH_MAX)
        return ENAMETOOLONG;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", folder_length(path), path);
    litter_sweep(folder);
    draft->lock = litter_create(folder, draft->name);
    if (draft->lock < 0)
        return errno;
    int error = open_stream(draft, draft->lock);
    if (error)
        release(draft, true);
    return error;
}

/* `mode` becomes 0 if there is nothing at the path yet. */
static int inspect(const char *path, mode_t *mode)
{
    struct stat facts;
    *mode = 0;
    if (stat(path, &facts) != 0)
        return errno == ENOENT ? 0 : errno;
    *mode = facts.st_mode;
    if (S_ISDIR(facts.st_mode))
        return EISDIR;
    return is_standard_output(path) || access(path, W_OK) == 0 ? 0 : errno;
}

static bool is_stream(const char *path, mode_t mode)
{
    return mode && (!S_ISREG(mode) || is_standard_output(path));
}

static int open_directly(struct draft *draft, const char *path)
{
    *draft = (struct draft){0};
    /* Opened anew, a redirected output would be written from its start. */
    if (is_standard_output(path))
        return fflush(stdout) == 0 ? open_stream(draft, STDOUT_FILENO) : errno;
    draft->file = fopen(path, "wbe");
    return draft->file ? 0 : errno;
}

static int open_replacement(struct draft *draft, const char *path, mode_t mode)
{
    char target[PATH_MAX];
    int error = follow_links(path, target);
    if (!error)
        error = draft_open_exactly(draft, target);
    /* Some file systems have no permissions, and the data matters more. */
    if (!error && mode)
        (void)fchmod(draft->lock, mode & 0777);
    return error;
}

int draft_open(struct draft *draft, const char *path)
{
    mode_t mode;
    int error = inspect(path, &mode);
    if (error)
        return error;
    return is_stream(path, mode) ? open_directly(draft, path) : open_replacement(draft, path, mode);
}

int draft_probe(const char *path)
{
    mode_t mode;
    int error = inspect(path, &mode);
    if (error || is_stream(path, mode))
        return error;
    struct draft draft;
    error = open_replacement(&draft, path, mode);
    if (!error)
        draft_discard(&draft);
    return error;
}

int draft_commit(struct draft *draft)
{
    int error = ferror(draft->file) ? EIO : 0;
    if (fclose(draft->file) != 0)
        error = errno;
    if (!error && draft->name[0] && rename(draft->name, draft->target) != 0)
        error = errno;
    release(draft, error != 0);
    return error;
}

void draft_discard(struct draft *draft)
{
    fclose(draft->file);
    release(draft, true);
}
