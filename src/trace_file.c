/* The ranks take turns to send rank 0 their text in pieces, so no rank ever holds a whole part. */
#include "trace_file.h"
#include "draft.h"
#include "runtime.h"

#include <errno.h>
#include <stdio_ext.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIECE_BYTES = 1 << 16 };

struct gathering {
    const struct trace_format *format;
    const char *path;
    MPI_Comm comm;
    const void *context;
    int rank;
};

static covey_status cannot_write(covey_status status, const struct trace_format *format,
                                 const char *path, int error)
{
    return FAIL(status, "cannot write the %s \"%s\": %s", format->noun, path, strerror(error));
}

static bool holds_other_data(const struct trace_format *format, const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    char start[64];
    size_t length = fread(start, 1, strlen(format->mark), file);
    fclose(file);
    return length && (length < strlen(format->mark) || memcmp(start, format->mark, length) != 0);
}

static covey_status check_existing(const struct trace_format *format, const char *path)
{
    struct stat existing;
    if (stat(path, &existing) != 0)
        return COVEY_OK;
    if (S_ISDIR(existing.st_mode))
        return FAIL(COVEY_ERROR_SETTING, "%s \"%s\" is a folder, not a regular file",
                    format->setting, path);
    if (S_ISREG(existing.st_mode) && !is_standard_output(path) && holds_other_data(format, path))
        return FAIL(COVEY_ERROR_SETTING, "%s would overwrite \"%s\", which is not a %s",
                    format->setting, path, format->noun);
    return COVEY_OK;
}

static int make_absolute(const char *path, char absolute[PATH_MAX])
{
    char folder[PATH_MAX] = "";
    if (path[0] != '/' && !getcwd(folder, sizeof folder))
        return errno;
    int length = snprintf(absolute, PATH_MAX, "%s%s%s", folder, folder[0] ? "/" : "", path);
    return length < PATH_MAX ? 0 : ENAMETOOLONG;
}

covey_status trace_file_choose(const struct trace_format *format, const char *path,
                               char chosen[PATH_MAX])
{
    covey_status status = check_existing(format, path);
    if (status)
        return status;
    int error = make_absolute(path, chosen);
    if (!error)
        error = draft_probe(chosen);
    return error ? cannot_write(COVEY_ERROR_SETTING, format, path, error) : COVEY_OK;
}

/* A file that exists, or else the folder in which it would be made and its name there. */
struct identity {
    struct stat facts;
    char name[NAME_MAX + 1];
};

static bool identify(const char *path, struct identity *identity)
{
    *identity = (struct identity){0};
    if (stat(path, &identity->facts) == 0)
        return true;
    /* The path may be a link to a file that is yet to be made, and a draft finds its end. */
    struct draft draft;
    if (draft_open(&draft, path))
        return false;
    draft_discard(&draft);
    char *slash = strrchr(draft.target, '/');
    if (!slash)
        return false;
    snprintf(identity->name, sizeof identity->name, "%s", slash + 1);
    slash[1] = '\0';
    return stat(draft.target, &identity->facts) == 0;
}

bool trace_file_is_same(const char *first, const char *second)
{
    struct identity one;
    struct identity other;
    return identify(first, &one) && identify(second, &other) &&
           one.facts.st_dev == other.facts.st_dev && one.facts.st_ino == other.facts.st_ino &&
           strcmp(one.name, other.name) == 0;
}

static covey_status lack_memory(const struct gathering *gathering)
{
    return FAIL(COVEY_ERROR_MEMORY, "rank %d had no memory for its part of the %s", gathering->rank,
                gathering->format->noun);
}

/* In a process with threads, locking the stream for each call would be much of the time. */
static bool write_part(const struct gathering *gathering, FILE *out)
{
    int locking = __fsetlocking(out, FSETLOCKING_BYCALLER);
    bool is_written = gathering->format->write_part(out, gathering->context);
    __fsetlocking(out, locking);
    return is_written;
}

static ssize_t send_pieces(void *cookie, const char *bytes, size_t size)
{
    const struct gathering *gathering = cookie;
    for (size_t offset = 0; offset < size; offset += PIECE_BYTES)
        MPI_Ssend(bytes + offset, (int)(size - offset < PIECE_BYTES ? size - offset : PIECE_BYTES),
                  MPI_CHAR, 0, TAG_TRACE, gathering->comm);
    return (ssize_t)size;
}

/* An empty piece ends a rank's part. */
static covey_status send_part(struct gathering *gathering)
{
    char buffer[PIECE_BYTES];
    FILE *out = fopencookie(gathering, "w", (cookie_io_functions_t){.write = send_pieces});
    bool is_sent = false;
    if (out) {
        setvbuf(out, buffer, _IOFBF, sizeof buffer);
        is_sent = write_part(gathering, out);
        fclose(out);
    }
    MPI_Send(NULL, 0, MPI_CHAR, 0, TAG_TRACE, gathering->comm);
    return is_sent ? COVEY_OK : lack_memory(gathering);
}

/* Without `out` they are thrown away. */
static void receive_parts(const struct gathering *gathering, FILE *out)
{
    char piece[PIECE_BYTES];
    int count;
    MPI_Comm_size(gathering->comm, &count);
    for (int rank = 1; rank < count;) {
        MPI_Status status;
        int size;
        MPI_Recv(piece, PIECE_BYTES, MPI_CHAR, rank, TAG_TRACE, gathering->comm, &status);
        MPI_Get_count(&status, MPI_CHAR, &size);
        if (out)
            fwrite(piece, 1, (size_t)size, out);
        rank += size == 0;
    }
}

/* The draft has a file afterwards only if it could be opened. */
static covey_status write_draft(const struct gathering *gathering, struct draft *draft)
{
    const struct trace_format *format = gathering->format;
    /* Again, since the program may have written a result there by now. */
    covey_status status = check_existing(format, gathering->path);
    int error = status ? 0 : draft_open(draft, gathering->path);
    if (status || error) {
        receive_parts(gathering, NULL);
        return status ? status : cannot_write(COVEY_ERROR_SYSTEM, format, gathering->path, error);
    }
    format->write_head(draft->file, gathering->context);
    bool is_written = write_part(gathering, draft->file);
    receive_parts(gathering, draft->file);
    format->write_tail(draft->file);
    if (fflush(draft->file) || ferror(draft->file))
        return cannot_write(COVEY_ERROR_SYSTEM, format, gathering->path, errno);
    return is_written ? COVEY_OK : lack_memory(gathering);
}

covey_status trace_file_write(const struct trace_format *format, const char *path, MPI_Comm comm,
                              const void *context)
{
    struct gathering gathering = {format, path, comm, context, 0};
    MPI_Comm_rank(comm, &gathering.rank);
    struct draft draft = {0};
    covey_status status = runtime_agree(comm, gathering.rank == 0 ? write_draft(&gathering, &draft)
                                                                  : send_part(&gathering));
    if (draft.file && status)
        draft_discard(&draft);
    int error = draft.file && !status ? draft_commit(&draft) : 0;
    return runtime_agree(comm,
                         error ? cannot_write(COVEY_ERROR_SYSTEM, format, path, error) : status);
}
