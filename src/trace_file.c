/* Gathers the ranks' traces into one file, which appears whole or not at all. */
#include "draft.h"
#include "runtime.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum { TAG_TRACE = 2, PIECE_BYTES = 1 << 16 };

static covey_status cannot_write(covey_status status, const char *path, int error)
{
    return FAIL(status, "cannot write the trace \"%s\": %s", path, strerror(error));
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
    bool exists = stat(path, &existing) == 0;
    if (exists && S_ISDIR(existing.st_mode))
        return FAIL(COVEY_ERROR_SETTING, "trace.file \"%s\" is a folder, not a regular file", path);
    if (exists && S_ISREG(existing.st_mode) && !is_standard_output(path) && holds_other_data(path))
        return FAIL(COVEY_ERROR_SETTING, "trace.file would overwrite \"%s\", which is not a trace",
                    path);
    int error = draft_probe(path);
    return error ? cannot_write(COVEY_ERROR_SETTING, path, error) : COVEY_OK;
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

/* The draft has a file afterwards only if it could be opened. */
static covey_status write_draft(covey_runtime *runtime, const char *path, struct draft *draft)
{
    int error = draft_open(draft, path);
    struct trace_writer writer = {.stream = draft->file, .origin = runtime->opened_at};
    if (error) {
        receive_parts(runtime, &writer);
        return cannot_write(COVEY_ERROR_SYSTEM, path, error);
    }
    trace_write_head(&writer);
    node_write_trace(&runtime->node, &writer);
    receive_parts(runtime, &writer);
    trace_write_tail(&writer);
    if (fflush(writer.stream) || writer.failed)
        return cannot_write(COVEY_ERROR_SYSTEM, path, errno);
    return COVEY_OK;
}

covey_status trace_file_write(covey_runtime *runtime)
{
    if (!runtime->node.config.is_traced)
        return COVEY_OK;
    const char *path = runtime->settings.trace.file;
    struct draft draft = {0};
    covey_status status =
        runtime_agree(runtime->comm, runtime->cluster.rank == 0 ? write_draft(runtime, path, &draft)
                                                                : send_part(runtime));
    if (draft.file && status)
        draft_discard(&draft);
    int error = draft.file && !status ? draft_commit(&draft) : 0;
    return runtime_agree(runtime->comm,
                         error ? cannot_write(COVEY_ERROR_SYSTEM, path, error) : status);
}
