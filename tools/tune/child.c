/* Forks a keeper for each run, and watches the run's output, the clock and the user's signals. */
#include "tune/child.h"
#include "base/clock.h"
#include "common/arithmetic.h"
#include "tune/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_LINE = 1 << 18, PIECE_BYTES = 1 << 16, OUTPUT = 0, ERRORS, STREAMS };

static const double TICK = 0.25;

struct stream {
    int ends[2];
    size_t length;
    char line[LONGEST_LINE];
};

static int signals = -1;
static int interruption;
static off_t input_start = -1; /* Where every run begins to read, if the input is a file. */
static struct stream streams[STREAMS];

outcome child_prepare(void)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    sigset_t watched;
    sigemptyset(&watched);
    sigaddset(&watched, SIGCHLD);
    signal(SIGCHLD, SIG_DFL);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct sigaction action;
        /* What nohup has had ignored stays so. */
        if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&watched, endings[i]);
    }
    signals = signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK);
    if (signals < 0)
        return FAILURE(OUTCOME_FAILED, "cannot watch for signals: %s", strerror(errno));
    sigaddset(&watched, SIGTERM);
    sigprocmask(SIG_BLOCK, &watched, NULL);
    struct stat input;
    if (fstat(STDIN_FILENO, &input) == 0 && S_ISREG(input.st_mode))
        input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    return OUTCOME_OK;
}

int child_interruption(void)
{
    struct signalfd_siginfo about;
    while (read(signals, &about, sizeof about) == sizeof about)
        if (about.ssi_signo != SIGCHLD)
            interruption = (int)about.ssi_signo;
    return interruption;
}

void child_pass_on_interruption(void)
{
    if (interruption)
        end_by_signal(interruption);
}

static void end_line(const struct child *child, struct stream *stream)
{
    stream->line[stream->length] = '\0';
    if (stream->length > 0)
        child->hear(child->context, stream->line, stream == &streams[ERRORS]);
    stream->length = 0;
}

/* False if there was nothing to read. */
static bool read_piece(const struct child *child, struct stream *stream)
{
    char piece[PIECE_BYTES];
    ssize_t size = read(stream->ends[0], piece, sizeof piece);
    for (ssize_t i = 0; i < size; i++) {
        if (piece[i] == '\n' || piece[i] == '\r' || piece[i] == '\0')
            end_line(child, stream);
        else if (stream->length < LONGEST_LINE - 1)
            stream->line[stream->length++] = piece[i];
    }
    return size > 0;
}

/* The tuner keeps the pipes' other ends open too, so poll reports nothing but data. */
static void read_for(const struct child *child, double seconds)
{
    struct pollfd sources[] = {{.fd = streams[OUTPUT].ends[0], .events = POLLIN},
                               {.fd = streams[ERRORS].ends[0], .events = POLLIN},
                               {.fd = signals, .events = POLLIN}};
    poll(sources, COUNT_OF(sources), (int)ceil(1000 * fmax(seconds, 0)));
    for (int i = 0; i < STREAMS; i++)
        read_piece(child, &streams[i]);
}

static void read_rest(const struct child *child, struct stream *stream)
{
    /* A pipe holds no more, unless something beyond the keeper's reach still writes to it. */
    int pieces = 16;
    while (pieces > 0 && read_piece(child, stream))
        pieces--;
    end_line(child, stream);
}

static void watch(struct child *child, pid_t keeper)
{
    double deadline = clock_now() + child->limit;
    double next_tick = 0;
    bool is_stopping = false;
    int status = 0;
    /* The signals are taken first, so that a SIGCHLD after waitpid ends the next poll. */
    for (child_interruption(); waitpid(keeper, &status, WNOHANG) == 0; child_interruption()) {
        double now = clock_now();
        if (!is_stopping && (interruption || now >= deadline)) {
            is_stopping = true;
            child->is_overdue = !interruption;
            kill(keeper, SIGTERM);
        }
        if (now >= next_tick) {
            child->tick(child->context);
            next_tick = now + TICK;
        }
        read_for(child, is_stopping ? TICK : fmin(TICK, deadline - now));
    }
    child->status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    child->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    for (int i = 0; i < STREAMS; i++)
        read_rest(child, &streams[i]);
}

static _Noreturn void become_keeper(const struct child *child, pid_t tuner)
{
    if (input_start >= 0)
        lseek(STDIN_FILENO, input_start, SEEK_SET);
    else if (!freopen("/dev/null", "r", stdin))
        _exit(EXIT_NOT_STARTED);
    dup2(streams[OUTPUT].ends[1], STDOUT_FILENO);
    dup2(streams[ERRORS].ends[1], STDERR_FILENO);
    keeper_run(child->command, tuner, child->grace);
}

static bool open_stream(struct stream *stream)
{
    return pipe2(stream->ends, O_CLOEXEC) == 0 && fcntl(stream->ends[0], F_SETFL, O_NONBLOCK) == 0;
}

bool child_run(struct child *child)
{
    for (int i = 0; i < STREAMS; i++)
        streams[i].ends[0] = streams[i].ends[1] = -1;
    pid_t tuner = getpid();
    pid_t keeper = open_stream(&streams[OUTPUT]) && open_stream(&streams[ERRORS]) ? fork() : -1;
    int error = errno;
    if (keeper == 0)
        become_keeper(child, tuner);
    if (keeper > 0)
        watch(child, keeper);
    for (int i = 0; i < STREAMS; i++) {
        close(streams[i].ends[0]);
        close(streams[i].ends[1]);
    }
    errno = error;
    return keeper > 0;
}
