/* covey-tune: runs a program under candidate settings, and writes the best as a config file. */
#include "base/clock.h"
#include "common/output.h"
#include "common/progress.h"
#include "common/text.h"
#include "tune/child.h"
#include "tune/command.h"
#include "tune/config.h"
#include "tune/ranking.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char HELP[] =
    "Usage: covey-tune [FLAGS] -- [mpirun -np RANKS] PROGRAM [ARGUMENT...]\n\n"
    "Runs a Covey program many times under other policies, balancers and parameters, and\n"
    "writes the best as a config file, along with the program's own config. A candidate wins\n"
    "only if fresh runs show it to be faster than the baseline by more than the noise.\n\n"
    "What is timed is the \"seconds\" in JSON lines that the program prints, as the apps do\n"
    "with --json, or else the time from covey_open to covey_close.\n";

struct tuner {
    size_t budget;
    struct text_list tries;
    const char *out;
    bool force;
    bool json;

    struct space space;
    struct command command;
    struct config config;
    struct search search;
    json_t *notes;
};

static outcome parse(struct tuner *tuner, int argc, char **argv)
{
    bool help = false;
    bool version = false;
    const struct flag flags[] = {
        {"budget", "SECONDS", "end within this time (default 300)", .count = &tuner->budget},
        {"try", "SECTION.KEY=A,B", "try only these values; may be repeated", .list = &tuner->tries},
        {"out", "FILE", "the config to write (default covey-tuned.yaml)", .text = &tuner->out},
        {"force", NULL, "replace that file if it exists", .given = &tuner->force},
        {"json", NULL, "print one JSON object instead of a table", .given = &tuner->json},
        {"help", NULL, "print this text", .given = &help},
        {"version", NULL, "print the version", .given = &version},
        {0}};
    const struct flag *const tables[] = {flags, NULL};
    int own = 1;
    while (own < argc && strcmp(argv[own], "--") != 0)
        own++;
    outcome result = options_parse(tables, own, argv);
    if (result && own == argc) {
        fprintf(stderr, "Usage: covey-tune [FLAGS] -- COMMAND...\n");
    } else if (!result && help) {
        fputs(HELP, stdout);
        options_print(tables);
    } else if (!result && version) {
        puts("covey-tune " COVEY_VERSION);
    }
    if (result || help || version)
        return result ? result : OUTCOME_ANSWERED;
    if (own + 1 >= argc)
        return FAILURE(OUTCOME_USAGE, "give a command after --; see --help");
    tuner->command = (struct command){
        .words = argv + own + 1, .space = &tuner->space, .budget = (double)tuner->budget};
    return OUTCOME_OK;
}

/* As the mpirun of Open MPI or MPICH has it, or -1. A shell from srun may have PMI_RANK too. */
static long launcher_rank(void)
{
    const char *rank = getenv("OMPI_COMM_WORLD_RANK");
    if (!rank && getenv("MPI_LOCALRANKID"))
        rank = getenv("PMI_RANK");
    return rank ? strtol(rank, NULL, 10) : -1;
}

static bool would_replace(const char *name)
{
    struct stat existing;
    return stat(name, &existing) == 0 && S_ISREG(existing.st_mode) && !is_standard_output(name);
}

/* Before the runs, and again after them. */
static outcome check_out(const struct tuner *tuner)
{
    if (output_would_replace(tuner->out, tuner->config.document.name))
        return FAILURE(OUTCOME_USAGE, "%s is the command's own config: give another --out",
                       tuner->out);
    if (!tuner->force && would_replace(tuner->out))
        return FAILURE(OUTCOME_USAGE, "%s exists: give another --out, or --force to replace it",
                       tuner->out);
    outcome result = tuner->json ? output_spare_json(tuner->out) : OUTCOME_OK;
    return result ? result : output_probe(tuner->out);
}

static outcome prepare(struct tuner *tuner)
{
    if (launcher_rank() == 0)
        return FAILURE(OUTCOME_USAGE, "put the launcher in the command: covey-tune -- mpirun ...");
    outcome result = space_open(&tuner->space, tuner->tries);
    if (!result)
        result = check_out(tuner);
    if (!result)
        result = child_prepare();
    if (!result && !tuner->json)
        progress_open();
    if (!result)
        result = command_survey(&tuner->command, &tuner->search.cost);
    if (!result)
        result = config_read(&tuner->config, tuner->command.report);
    if (!result)
        result = check_out(tuner);
    if (result)
        return result;
    space_narrow(&tuner->space, tuner->command.report, tuner->notes);
    const char *note = json_string_value(json_array_get(tuner->notes, 0));
    if (tuner->space.knob_count == 0)
        return FAILURE(OUTCOME_USAGE, "there is nothing to try: %s",
                       note ? note : "the command has those values already");
    return OUTCOME_OK;
}

static outcome save(const struct tuner *tuner)
{
    char verdict[VERDICT_CAPACITY];
    char comment[VERDICT_CAPACITY + 64];
    ranking_verdict(&tuner->search, verdict);
    snprintf(comment, sizeof comment, "Written by covey-tune %s.\n%s", COVEY_VERSION, verdict);
    outcome result = check_out(tuner);
    return result ? result
                  : config_write(&tuner->config, &tuner->space, ranking_winner(&tuner->search),
                                 comment, tuner->out);
}

static void print_table(const struct tuner *tuner, bool is_saved)
{
    printf("%zu runs, timed %s.\n", tuner->command.runs,
           tuner->command.prints_seconds ? "by the \"seconds\" that they printed"
                                         : "from covey_open to covey_close");
    for (size_t i = 0; i < json_array_size(tuner->notes); i++) {
        text_print("Note: ");
        text_print(json_string_value(json_array_get(tuner->notes, i)));
        puts(".");
    }
    putchar('\n');
    ranking_print(&tuner->search);
    if (!is_saved) {
        puts("No file is written.");
        return;
    }
    text_print("Wrote ");
    text_print(tuner->out);
    if (tuner->search.verdict != VERDICT_GAIN) {
        puts(", which changes nothing.");
        return;
    }
    text_print(". Give it as --config or COVEY_CONFIG");
    text_print(tuner->config.document.name ? ", in place of " : "");
    text_print(tuner->config.document.name);
    puts(".");
}

static outcome print_json(const struct tuner *tuner, bool is_saved)
{
    json_t *all = ranking_json(&tuner->search);
    json_t *more = json_pack("{ss sO so?}", "timed",
                             tuner->command.prints_seconds ? "printed" : "open_to_close", "notes",
                             tuner->notes, "out", is_saved ? text_to_json(tuner->out) : NULL);
    bool is_printed = json_object_update(all, more) == 0 &&
                      json_dumpf(all, stdout, JSON_REAL_PRECISION(6)) == 0 && putchar('\n') != EOF;
    json_decref(all);
    json_decref(more);
    return is_printed ? OUTCOME_OK : FAILURE(OUTCOME_FAILED, "cannot write to standard output");
}

static bool have_all_failed(const struct search *search)
{
    for (size_t i = 1; i < search->candidate_count; i++)
        if (!search->candidates[i].failure[0])
            return false;
    return true;
}

static outcome tune(struct tuner *tuner)
{
    struct search *search = &tuner->search;
    search->space = &tuner->space;
    search->runner = command_runner(&tuner->command);
    search->seed = (uint64_t)(clock_now() * 1e9);
    search_run(search);
    progress_close();

    const char *failure = search->candidates[0].failure;
    outcome result = OUTCOME_OK;
    if (failure[0])
        result = FAILURE(OUTCOME_FAILED, "a run of the baseline failed: %s", failure);
    else if (search->candidate_count > 1 && have_all_failed(search))
        result = FAILURE(OUTCOME_FAILED, "every candidate failed");
    /* What an earlier tuning found is worth more than no verdict. */
    bool saves = !result && !(search->verdict == VERDICT_UNDECIDED && would_replace(tuner->out));
    if (saves)
        result = save(tuner);
    if (!tuner->json)
        print_table(tuner, saves && !result);
    outcome printed = tuner->json ? print_json(tuner, saves && !result) : OUTCOME_OK;
    return result ? result : printed;
}

int main(int argc, char **argv)
{
    /* Rank 0 speaks for a job that was started by mistake. */
    if (launcher_rank() > 0)
        return OUTCOME_OK;
    static struct tuner tuner = {.budget = 300, .out = "covey-tuned.yaml"};
    tuner.notes = json_array();
    outcome result = parse(&tuner, argc, argv);
    if (!result)
        result = prepare(&tuner);
    if (!result)
        result = tune(&tuner);
    progress_close();
    if (result == OUTCOME_ANSWERED)
        result = OUTCOME_OK;
    if (fflush(stdout) != 0 && !result)
        result = FAILURE(OUTCOME_FAILED, "cannot write to standard output");
    if (result)
        fprintf(stderr, "covey-tune: %s\n", failure_message());
    config_free(&tuner.config);
    json_decref(tuner.command.report);
    json_decref(tuner.notes);
    free(tuner.tries.items);
    child_pass_on_interruption();
    return (int)result;
}
