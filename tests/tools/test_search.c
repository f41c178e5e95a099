/* The search and its statistics, on seeded made-up times. */
#include "common/arithmetic.h"
#include "common/random.h"
#include "tune/search.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { KNOBS = 6, VALUES = 4 };

enum noise { NOISE_NONE, NOISE_BELL, NOISE_OUTLIERS, NOISE_DRIFT, NOISE_SEESAW, NOISE_TICKS };

/* A program of one second, on a machine with a clock of its own. */
struct machine {
    uint64_t seed;
    enum noise noise;
    double left;
    double gains[KNOBS][VALUES + 1]; /* The share of the time that each value saves. */
    struct {
        size_t knob;
        unsigned char value;
        size_t from_run;
        enum run_end end;
    } trouble;
    size_t interrupted_run; /* From 1. */
    size_t runs;
};

static double bell(const struct machine *machine)
{
    double sum = 0;
    for (uint64_t i = 0; i < 3; i++)
        sum += random_signed(machine->seed, 4 * machine->runs + i);
    return sum;
}

static double disturbance(const struct machine *machine)
{
    double usual = exp(0.05 * bell(machine));
    switch (machine->noise) {
    case NOISE_BELL:
        return usual;
    case NOISE_OUTLIERS:
        return random_signed(machine->seed, 4 * machine->runs + 3) > 0.7 ? 2 * usual : usual;
    case NOISE_DRIFT:
        return exp(0.001 * bell(machine) - 0.005 * (double)machine->runs);
    case NOISE_SEESAW:
        return machine->runs % 2 ? usual : 1.3 * usual;
    case NOISE_TICKS:
        return round(10 * usual) / 10;
    default:
        return 1;
    }
}

static struct run run_once(void *context, const struct choice *choice, double limit,
                           const char *stage)
{
    (void)stage;
    struct machine *machine = context;
    assert_true(limit > 0 && limit <= machine->left);
    assert_true(!machine->interrupted_run || machine->runs < machine->interrupted_run);
    machine->runs++;
    struct run run = {.seconds = disturbance(machine), .reason = "broken"};
    for (size_t knob = 0; knob < KNOBS; knob++)
        run.seconds *= 1 - machine->gains[knob][choice->values[knob]];
    if (choice->values[machine->trouble.knob] == machine->trouble.value &&
        machine->runs >= machine->trouble.from_run)
        run.end = machine->trouble.end;
    if (run.seconds > limit)
        run.end = RUN_OVERDUE;
    if (machine->runs == machine->interrupted_run)
        run.end = RUN_INTERRUPTED;
    machine->left -= run.end == RUN_OVERDUE ? limit : run.seconds;
    return run;
}

static double seconds_left(void *context)
{
    return ((const struct machine *)context)->left;
}

/* The result lives until the next call. */
static const struct search *tune(struct machine *machine)
{
    static struct space space = {.knob_count = KNOBS};
    static struct search search;
    for (size_t knob = 0; knob < KNOBS; knob++)
        space.knobs[knob].value_count = VALUES;
    search = (struct search){.space = &space,
                             .runner = {run_once, seconds_left, machine},
                             .seed = ~machine->seed,
                             .cost = 1};
    search_run(&search);
    return &search;
}

/* Whether a gain shows if the candidate loses the pairs whose ranks are the bits of `lost`. */
static bool shows_gain(size_t pairs, unsigned lost)
{
    double ratios[MOST_PAIRS];
    for (size_t i = 0; i < pairs; i++)
        ratios[i] = exp((lost >> i & 1 ? -0.01 : 0.01) * (double)(i + 1));
    return speedup_of(ratios, pairs).least > 1;
}

/* The one-sided critical sums at 1% are 0 for 7 pairs, 5 for 10, and 43 for 20. */
static void the_test_has_wilcoxons_critical_values(void **state)
{
    (void)state;
    assert_false(shows_gain(LEAST_PAIRS - 1, 0));
    assert_true(shows_gain(LEAST_PAIRS, 0));
    assert_false(shows_gain(7, 1));
    assert_true(shows_gain(10, 1 << 4));
    assert_false(shows_gain(10, 1 << 5));
    assert_true(shows_gain(20, 1 << 19 | 1 << 18 | 1 << 3));
    assert_false(shows_gain(20, 1 << 19 | 1 << 18 | 1 << 4));
    unsigned gains = 0;
    for (unsigned lost = 0; lost < 1 << 10; lost++)
        gains += shows_gain(10, lost);
    assert_int_equal(gains, 10);
}

/* The race finds a leader in most of these jobs, so it is the confirming that refuses them. */
static void noise_alone_is_no_gain(void **state)
{
    (void)state;
    enum { JOBS = 300, MOST_CLAIMS = 9 }; /* 3 are expected at most. */
    static const double budgets[] = {LEAST_RUNS, 60, 200};
    for (enum noise noise = NOISE_BELL; noise <= NOISE_TICKS; noise++) {
        int leaders = 0;
        int claims = 0;
        for (uint64_t job = 0; job < JOBS; job++) {
            const struct search *search = tune(&(struct machine){
                .seed = job, .noise = noise, .left = budgets[job % COUNT_OF(budgets)]});
            leaders += search->pairs > 0;
            claims += search->verdict == VERDICT_GAIN;
        }
        print_message("noise %d: %d leaders, %d claims\n", noise, leaders, claims);
        assert_true(leaders > 5 * MOST_CLAIMS);
        assert_true(claims <= MOST_CLAIMS);
    }
}

static void a_real_gain_is_found_and_not_overstated(void **state)
{
    (void)state;
    enum { JOBS = 100 };
    int found = 0;
    int overstated = 0;
    for (uint64_t job = 0; job < JOBS; job++) {
        const struct search *search = tune(
            &(struct machine){.seed = job, .noise = NOISE_BELL, .left = 200, .gains[3][2] = 0.15});
        found += search->verdict == VERDICT_GAIN && search->leader->choice.values[3] == 2;
        overstated += search->speedup.least > 1 / 0.85;
    }
    print_message("%d found, %d overstated\n", found, overstated);
    assert_true(found >= 90);
    assert_true(overstated <= 4);
}

static void gains_are_combined_and_nothing_else_is_changed(void **state)
{
    (void)state;
    struct machine machine = {.left = 1000};
    machine.gains[0][1] = machine.gains[2][4] = 0.2;
    machine.gains[0][2] = machine.gains[5][3] = 0.1;
    machine.gains[1][1] = 0.005;
    machine.gains[4][1] = -0.5;
    const struct search *search = tune(&machine);
    assert_int_equal(search->verdict, VERDICT_GAIN);
    const struct choice best = {{1, 0, 4, 0, 0, 3}};
    assert_memory_equal(&search->leader->choice, &best, sizeof best);
    assert_true(fabs(search->speedup.estimate * 0.8 * 0.8 * 0.9 - 1) < 1e-9);
    assert_true(machine.left > 800);
}

static void the_least_budget_is_enough_for_a_verdict(void **state)
{
    (void)state;
    struct machine machine = {.left = LEAST_RUNS, .gains[0][2] = 0.1};
    const struct search *search = tune(&machine);
    assert_int_equal(search->verdict, VERDICT_GAIN);
    assert_int_equal(search->candidates[search->candidate_count - 1].runs, 0);
}

static void a_hung_or_failing_candidate_is_run_once(void **state)
{
    (void)state;
    for (enum run_end end = RUN_FAILED; end <= RUN_OVERDUE; end++) {
        struct machine machine = {.left = 200, .trouble = {0, 1, 0, end}};
        machine.gains[0][1] = 0.5;
        machine.gains[1][1] = 0.1;
        const struct search *search = tune(&machine);
        assert_string_equal(search->candidates[1].failure,
                            end == RUN_FAILED ? "broken" : "stopped after 4.0 s");
        assert_int_equal(search->candidates[1].runs, 0);
        assert_int_equal(search->verdict, VERDICT_GAIN);
        assert_int_equal(search->leader->choice.values[0], 0);
    }
}

/* At whichever run it comes, and even if enough pairs have been won before. */
static void a_late_failure_spoils_the_gain(void **state)
{
    (void)state;
    struct machine sound = {.left = 200, .gains[0][1] = 0.5};
    assert_int_equal(tune(&sound)->verdict, VERDICT_GAIN);
    for (size_t run = 1; run < sound.runs; run++)
        for (unsigned char value = 0; value <= 1; value++) {
            struct machine machine = {
                .left = 200, .gains[0][1] = 0.5, .trouble = {0, value, run, RUN_FAILED}};
            assert_int_not_equal(tune(&machine)->verdict, VERDICT_GAIN);
        }
}

static void an_interruption_keeps_the_leader_and_claims_nothing(void **state)
{
    (void)state;
    struct machine machine = {.left = 200, .gains[0][1] = 0.5, .interrupted_run = 30};
    const struct search *search = tune(&machine);
    assert_int_equal(machine.runs, 30);
    assert_int_equal(search->verdict, VERDICT_UNDECIDED);
    assert_int_equal(search->leader->choice.values[0], 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_test_has_wilcoxons_critical_values),
        cmocka_unit_test(noise_alone_is_no_gain),
        cmocka_unit_test(a_real_gain_is_found_and_not_overstated),
        cmocka_unit_test(gains_are_combined_and_nothing_else_is_changed),
        cmocka_unit_test(the_least_budget_is_enough_for_a_verdict),
        cmocka_unit_test(a_hung_or_failing_candidate_is_run_once),
        cmocka_unit_test(a_late_failure_spoils_the_gain),
        cmocka_unit_test(an_interruption_keeps_the_leader_and_claims_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
