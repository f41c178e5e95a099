/* mpirun puts each rank in a process group of its own, so a signal to one group would not reach
 * them all. But the keeper inherits every orphan below it, and has no other children. A child's id
 * cannot be reused before it is reaped, so no signal goes astray. */
#include "tune/keeper.h"
#include "base/clock.h"

#include <dirent.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

void end_by_signal(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    prctl(PR_SET_DUMPABLE, 0L);
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    _exit(EXIT_FAILURE);
}

static bool is_child(long process)
{
    siginfo_t unused;
    return process > 0 && waitid(P_PID, (id_t)process, &unused, WEXITED | WNOHANG | WNOWAIT) == 0;
}

static void signal_children(int number)
{
    DIR *processes = opendir("/proc");
    if (!processes)
        return;
    for (const struct dirent *entry; (entry = readdir(processes));) {
        long process = strtol(entry->d_name, NULL, 10);
        /* With its group, if it leads one. */
        if (is_child(process) && kill(-(pid_t)process, number) != 0)
            kill((pid_t)process, number);
    }
    closedir(processes);
}

/* Whether all children have gone within the time. `repeated` is a signal for them, or 0. */
static bool await_children(double seconds, int repeated)
{
    for (double end = clock_now() + seconds; clock_now() < end;) {
        pid_t reaped = waitpid(-1, NULL, WNOHANG);
        if (reaped < 0)
            return true;
        if (reaped == 0 && repeated)
            signal_children(repeated);
        if (reaped == 0)
            nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    }
    return false;
}

/* A launcher needs a moment to end its ranks on other hosts, and to remove its files. */
static void end_children(double grace)
{
    signal_children(SIGTERM);
    if (!await_children(grace * 0.6, 0))
        await_children(grace * 0.2, SIGKILL);
}

static int start(char *const *command, pid_t *process)
{
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    int error = posix_spawnp(process, command[0], NULL, &attributes, command, environ);
    posix_spawnattr_destroy(&attributes);
    return error;
}

/* False if the keeper is told to stop first. */
static bool await_command(pid_t process, int *status)
{
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    sigaddset(&awaited, SIGTERM);
    while (sigwaitinfo(&awaited, NULL) != SIGTERM)
        for (pid_t reaped; (reaped = waitpid(-1, status, WNOHANG)) > 0;)
            if (reaped == process)
                return true;
    return false;
}

void keeper_run(char *const *command, pid_t tuner, double grace)
{
    /* Away from the terminal, the command gets no Ctrl-C and draws no progress of its own. */
    setsid();
    prctl(PR_SET_CHILD_SUBREAPER, 1L);
    prctl(PR_SET_PDEATHSIG, (long)SIGTERM);
    if (getppid() != tuner)
        end_by_signal(SIGTERM);
    pid_t process;
    int error = start(command, &process);
    if (error) {
        dprintf(STDERR_FILENO, "cannot run %s: %s\n", command[0], strerror(error));
        _exit(EXIT_NOT_STARTED);
    }
    int status = 0;
    bool has_ended = await_command(process, &status);
    /* The daemon of a program without mpirun ends by itself, a little after the program. */
    if (!has_ended || !await_children(grace * 0.1, 0))
        end_children(grace);
    if (has_ended && WIFEXITED(status))
        _exit(WEXITSTATUS(status));
    end_by_signal(has_ended ? WTERMSIG(status) : SIGTERM);
}
