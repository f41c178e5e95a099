/* Gathers the ranks' traces into one file, which appears whole or not at all. */
#include "runtime.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TAG_TRACE = 2, PIECE_BYTES = 1 << 16 };

static covey_status cannot_write(const char *path)
{
    return FAIL(COVEY_ERROR_SYSTEM, "cannot write the trace \"%s\": %s", path, strerror(errno));
}

/* Beside the trace, so that it can be renamed. The caller frees `*name`. */
static FILE *open_draft(const char *path, char **name)
{
    if (asprintf(name, "%s.%ld.tmp", path, (long)getpid()) < 0) {
        *name = NULL;
        return NULL;
    }
    return fopen(*name, "w");
}

static bool holds_other_data(const char *path)
{
    FILE *file = fopen(path, "rb");
    bool does = file && !trace_may_replace(file);
    if (file)
        fclose(file);
    return does;
}

static covey_status try_path(const char *path)
{
    struct stat existing;
    if (stat(path, &existing) == 0 && !S_ISREG(existing.st_mode))
        return FAIL(COVEY_ERROR_SETTING, "trace.file \"%s\" is not a regular file", path);
    if (holds_other_data(path))
        return FAIL(COVEY_ERROR_SETTING, "trace.file would overwrite \"%s\", which is not a trace",
                    path);
    char *name;
    FILE *draft = open_draft(path, &name);
    covey_status status = draft ? COVEY_OK : COVEY_ERROR_SETTING;
    if (draft) {
        fclose(draft);
        unlink(name);
    } else {
        cannot_write(path);
    }
    free(name);
    return status;
}

covey_status trace_file_check(covey_runtime *runtime, bool *is_traced)
{
    const char *path = runtime->settings.trace.file;
    int rank;
    MPI_Comm_rank(runtime->comm, &rank);
    *is_traced = path[0];
    MPI_Bcast(is_traced, 1, MPI_C_BOOL, 0, runtime->comm);
    return runtime_agree(runtime->comm, rank == 0 && *is_traced ? try_path(path) : COVEY_OK);
}

static ssize_t send_pieces(void *cookie, const char *bytes, size_t size)
{
    const covey_runtime *runtime = cookie;
    for (size_t offset = 0; offset < size; offset += PIECE_BYTES)
        MPI_Ssend(bytes + offset, (int)(size - offset < PIECE_BYTES ? size - offset : PIECE_BYTES),
                  MPI_CHAR, 0, TAG_TRACE, runtime->comm);
    return (ssize_t)size;
}

/* An empty piece ends a rank's part. */
static covey_status send_part(covey_runtime *runtime)
{
    struct trace_writer writer = {
        .stream = fopencookie(runtime, "w", (cookie_io_functions_t){.write = send_pieces}),
        .rank = runtime->cluster.rank,
        .origin = runtime->opened_at};
    if (writer.stream) {
        node_write_trace(&runtime->node, &writer);
        fclose(writer.stream);
    }
    MPI_Send(NULL, 0, MPI_CHAR, 0, TAG_TRACE, runtime->comm);
    if (!writer.stream || writer.failed)
        return FAIL(COVEY_ERROR_MEMORY, "rank %d had no memory for its trace", writer.rank);
    return COVEY_OK;
}

static void receive_parts(const covey_runtime *runtime, struct trace_writer *writer)
{
    char piece[PIECE_BYTES];
    for (int rank = 1; rank < runtime->cluster.rank_count;) {
        MPI_Status status;
        int size;
        MPI_Recv(piece, PIECE_BYTES, MPI_CHAR, rank, TAG_TRACE, runtime->comm, &status);
        MPI_Get_count(&status, MPI_CHAR, &size);
        if (writer->stream)
            writer->failed |= fwrite(piece, 1, (size_t)size, writer->stream) != (size_t)size;
        rank += size == 0;
    }
}

static covey_status write_draft(covey_runtime *runtime, const char *path, char **name)
{
    struct trace_writer writer = {.stream = open_draft(path, name), .origin = runtime->opened_at};
    if (!writer.stream) {
        covey_status status = cannot_write(path);
        receive_parts(runtime, &writer);
        return status;
    }
    trace_write_head(&writer);
    node_write_trace(&runtime->node, &writer);
    receive_parts(runtime, &writer);
    trace_write_tail(&writer);
    return fclose(writer.stream) || writer.failed ? cannot_write(path) : COVEY_OK;
}

covey_status trace_file_write(covey_runtime *runtime)
{
    if (!runtime->node.config.is_traced)
        return COVEY_OK;
    const char *path = runtime->settings.trace.file;
    char *draft = NULL;
    covey_status status =
        runtime_agree(runtime->comm, runtime->cluster.rank == 0 ? write_draft(runtime, path, &draft)
                                                                : send_part(runtime));
    if (draft && !status && rename(draft, path))
        status = cannot_write(path);
    if (draft && status)
        unlink(draft);
    free(draft);
    return runtime_agree(runtime->comm, status);
}
