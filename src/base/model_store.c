/* A file is replaced by renaming, so readers need no lock. Writers take one for the folder, and
 * read a file again under it, so that none undoes what another job has just saved. */
#include "base/model_store.h"
#include "base/hash.h"
#include "base/model_yaml.h"
#include "base/settings_yaml.h"
#include "draft.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { LONGEST_SPELLING = 64, LOCK_ATTEMPTS = 400, LOCK_NAP_NANOSECONDS = 5000000 };

/* What is safe in a file name, with a dash for each run of other bytes. */
static void spell(const char *name, char spelling[LONGEST_SPELLING + 1])
{
    static const char safe[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.";
    size_t length = 0;
    for (; *name && length < LONGEST_SPELLING; name++) {
        if (strchr(safe, *name))
            spelling[length++] = *name;
        else if (length && spelling[length - 1] != '-')
            spelling[length++] = '-';
    }
    spelling[length] = '\0';
}

void model_store_stem(const char *kernel, char stem[MODEL_STEM_CAPACITY])
{
    char spelling[LONGEST_SPELLING + 1];
    spell(kernel, spelling);
    if (strcmp(spelling, kernel) == 0)
        snprintf(stem, MODEL_STEM_CAPACITY, "%s", spelling);
    else
        snprintf(stem, MODEL_STEM_CAPACITY, "%s+%016" PRIx64, spelling, hash_text(kernel));
}

bool model_store_folder(const char *setting, const char *hardware, char folder[PATH_MAX])
{
    const char *cache = getenv("XDG_CACHE_HOME");
    const char *root = setting;
    const char *inner = "";
    if (!setting[0]) {
        /* The XDG specification has relative paths ignored. */
        bool has_cache = cache && cache[0] == '/';
        root = has_cache ? cache : getenv("HOME");
        inner = has_cache ? "/covey/models" : "/.cache/covey/models";
    }
    if (!root || !root[0])
        return FAIL(false, "none of models.dir, XDG_CACHE_HOME and HOME is set");
    char spelling[LONGEST_SPELLING + 1];
    spell(hardware, spelling);
    if (snprintf(folder, PATH_MAX, "%s%s/%s", root, inner, spelling) >=
        PATH_MAX - 2 * MODEL_STEM_CAPACITY)
        return FAIL(false, "the path %.100s... is too long", root);
    return true;
}

static enum model_reading read_open_file(const char *path, int file, struct model_table *table)
{
    struct stat about;
    if (fstat(file, &about) || !S_ISREG(about.st_mode))
        return FAIL(MODELS_FOREIGN, "%s is not a regular file", path);
    if (document_check_size(path, (size_t)about.st_size))
        return MODELS_DAMAGED;
    char *text = malloc((size_t)about.st_size + 1);
    enum model_reading reading = MODELS_FOREIGN;
    if (text && read(file, text, (size_t)about.st_size) == about.st_size)
        reading = model_yaml_read(path, text, (size_t)about.st_size, table);
    else
        set_error("cannot read %s: %s", path, strerror(errno));
    free(text);
    return reading;
}

static enum model_reading read_file(const char *path, struct model_table *table)
{
    /* Opening a pipe would otherwise wait for a writer. */
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0 && (errno == ENOENT || errno == ENOTDIR))
        return MODELS_WHOLE;
    if (file < 0)
        return FAIL(MODELS_FOREIGN, "cannot read %s: %s", path, strerror(errno));
    enum model_reading reading = read_open_file(path, file, table);
    close(file);
    return reading;
}

static void warn_of(enum model_reading reading)
{
    warn("%s: %s",
         reading == MODELS_DAMAGED ? "damaged saved models are ignored"
                                   : "saved models are neither used nor replaced",
         covey_error());
}

/* model_store_folder has left room for this. */
static void path_of(const char *folder, const char *stem, const char *ending, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/%s%s", folder, stem, ending);
}

bool model_store_load(const char *folder, const char *stem, bool warns, struct model_table *table)
{
    char path[PATH_MAX];
    path_of(folder, stem, ".yaml", path);
    enum model_reading reading = read_file(path, table);
    if (reading != MODELS_WHOLE && warns)
        warn_of(reading);
    return reading == MODELS_DAMAGED;
}

/* These leave the reason for a failure in errno. */

static bool make_folders(const char *folder)
{
    char path[PATH_MAX];
    path_of(folder, "", "", path);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (access(path, F_OK) && mkdir(path, 0777) && errno != EEXIST)
            return false;
        *slash = '/';
    }
    return true;
}

/* Where the file system has no locks it goes on without: at worst one job's news is lost. */
static bool take_lock(int lock)
{
    for (int attempt = 0; attempt < LOCK_ATTEMPTS; attempt++) {
        if (flock(lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            return true;
        nanosleep(&(struct timespec){.tv_nsec = LOCK_NAP_NANOSECONDS}, NULL);
    }
    return false;
}

static bool replace_file(const char *path, const struct model_table *table)
{
    struct draft draft;
    int error = draft_open_exactly(&draft, path);
    if (error) {
        errno = error;
        return false;
    }
    errno = EIO;
    if (model_yaml_write(draft.file, table)) {
        error = draft_commit(&draft);
    } else {
        error = errno;
        draft_discard(&draft);
    }
    errno = error;
    return !error;
}

static bool update_file(const char *folder, const struct model_row *rows, size_t count,
                        bool *has_warned)
{
    char path[PATH_MAX];
    path_of(folder, rows->stem, ".yaml", path);
    struct model_table old = {0};
    struct model_table updated = {0};
    enum model_reading reading = read_file(path, &old);
    if (reading != MODELS_WHOLE && !*has_warned) {
        warn_of(reading);
        *has_warned = true;
    }
    bool is_done = reading == MODELS_FOREIGN || (model_table_update(&old, rows, count, &updated) &&
                                                 replace_file(path, &updated));
    model_table_free(&old);
    model_table_free(&updated);
    return is_done;
}

static bool update_files(const char *folder, const struct model_table *table, bool has_warned)
{
    for (size_t first = 0, end = 0; first < table->count; first = end) {
        while (end < table->count && strcmp(table->rows[end].stem, table->rows[first].stem) == 0)
            end++;
        if (!update_file(folder, &table->rows[first], end - first, &has_warned))
            return false;
    }
    return true;
}

bool model_store_save(const char *folder, const struct model_table *table, bool has_warned)
{
    char path[PATH_MAX];
    path_of(folder, ".lock", "", path);
    int lock = make_folders(folder) ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;
    bool is_saved = true;
    if (lock >= 0 && !take_lock(lock))
        is_saved = FAIL(false, "another job keeps %s locked", path);
    else if (lock < 0 || !update_files(folder, table, has_warned))
        is_saved = FAIL(false, "%s: %s", folder, strerror(errno));
    if (lock >= 0)
        close(lock);
    return is_saved;
}
