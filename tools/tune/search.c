/* Candidates race in rounds, each of which runs the baseline and the better half of the field in a
 * random order. The fastest of many is partly the luckiest, so the race only picks a leader. That
 * one alone then meets the baseline in fresh pairs of runs, and is tested once. */
#include "tune/search.h"
#include "common/arithmetic.h"
#include "common/random.h"

#include <math.h>
#include <string.h>

enum { SMALLEST_FIELD = 3, BLENDING_ROUNDS = ROUNDS - 3, USUAL_PAIRS = 10 };

/* A setting is not worth changing for less. */
static const double LEAST_GAIN = 1.01;

/* The share of the time that the race leaves for confirming. */
static const double CONFIRMING_SHARE = 0.4;

struct field {
    struct candidate *members[MOST_CANDIDATES];
    size_t count;
};

static double seconds_left(const struct search *search)
{
    return search->runner.seconds_left(search->runner.context);
}

static size_t draw(struct search *search, size_t bound)
{
    return (size_t)(random_bits(search->seed, search->draws++) % bound);
}

static bool is_halted(const struct search *search)
{
    return search->is_interrupted || search->candidates[0].failure[0];
}

static void enter_singles(struct search *search)
{
    search->candidate_count = 1;
    for (size_t knob = 0; knob < search->space->knob_count; knob++)
        for (size_t value = 1; value <= search->space->knobs[knob].value_count; value++)
            search->candidates[search->candidate_count++].choice.values[knob] =
                (unsigned char)value;
}

/* 0 if the run gave no time. It must leave `reserve`, and being stopped for that is no failure. */
static double time_run(struct search *search, struct candidate *candidate, double reserve,
                       const char *stage)
{
    /* One that has been seen to work is given longer: the machine may be what is slow. */
    bool is_trusted = candidate == search->candidates || candidate->runs > 0;
    double patience = (is_trusted ? 10 : 3) * search->cost + (is_trusted ? 10 : 1);
    double before = seconds_left(search);
    double limit = fmin(patience, before - reserve);
    if (limit <= 0)
        return 0;
    struct run run = search->runner.run(search->runner.context, &candidate->choice, limit, stage);
    search->is_interrupted = run.end == RUN_INTERRUPTED;
    if (run.end == RUN_FAILED)
        snprintf(candidate->failure, REASON_CAPACITY, "%s", run.reason);
    if (run.end == RUN_OVERDUE && limit == patience)
        snprintf(candidate->failure, REASON_CAPACITY, "stopped after %.1f s", limit);
    if (run.end != RUN_TIMED)
        return 0;
    if (candidate == search->candidates && !search->leader)
        search->cost = (search->cost + before - seconds_left(search)) / 2;
    return run.seconds;
}

static double score_of(const struct candidate *candidate)
{
    return candidate->median * pow(LEAST_GAIN, (double)choice_size(&candidate->choice));
}

/* The challengers that have so many runs and have not failed, the best first. */
static void rank_challengers(struct search *search, size_t runs, struct field *field)
{
    field->count = 0;
    for (size_t i = 1; i < search->candidate_count; i++) {
        struct candidate *candidate = &search->candidates[i];
        if (candidate->runs < runs || candidate->failure[0])
            continue;
        size_t place = field->count++;
        for (; place > 0 && score_of(field->members[place - 1]) > score_of(candidate); place--)
            field->members[place] = field->members[place - 1];
        field->members[place] = candidate;
    }
}

static bool seems_faster(const struct search *search, const struct candidate *candidate)
{
    return score_of(candidate) < search->candidates[0].median;
}

/* Enters the best choice with what the other adds to it. NULL if that is nothing new. */
static struct candidate *enter_blend(struct search *search, struct choice best,
                                     const struct choice *other)
{
    for (size_t knob = 0; knob < MOST_KNOBS; knob++)
        if (!best.values[knob])
            best.values[knob] = other->values[knob];
    for (size_t i = 0; i < search->candidate_count; i++)
        if (memcmp(&search->candidates[i].choice, &best, sizeof best) == 0)
            return NULL;
    struct candidate *blend = &search->candidates[search->candidate_count++];
    blend->choice = best;
    return blend;
}

static void pick_field(struct search *search, size_t size, size_t blends, struct field *field)
{
    struct field ranked;
    rank_challengers(search, 1, &ranked);
    *field = ranked;
    field->count = smaller(size, ranked.count);
    for (size_t i = 1; i < ranked.count && blends && seems_faster(search, ranked.members[i]); i++) {
        struct candidate *blend =
            enter_blend(search, ranked.members[0]->choice, &ranked.members[i]->choice);
        if (blend) {
            field->members[field->count++] = blend;
            blends--;
        }
    }
}

/* The baseline goes first in the first round, so that even the shortest race has its time. */
static void line_up(struct search *search, struct field *field)
{
    field->members[field->count++] = field->members[0];
    field->members[0] = search->candidates;
    size_t first = search->candidates[0].runs ? 0 : 1;
    for (size_t i = first; i < field->count; i++) {
        size_t other = i + draw(search, field->count - i);
        struct candidate *swapped = field->members[i];
        field->members[i] = field->members[other];
        field->members[other] = swapped;
    }
}

/* False if the race is over. */
static bool run_round(struct search *search, struct field *field, int round, double reserve)
{
    line_up(search, field);
    for (size_t i = 0; i < field->count; i++) {
        if (is_halted(search) || seconds_left(search) < reserve + search->cost)
            return false;
        char stage[64];
        snprintf(stage, sizeof stage, "round %d, %zu of %zu", round, i + 1, field->count);
        struct candidate *candidate = field->members[i];
        double seconds = time_run(search, candidate, reserve, stage);
        if (seconds > 0) {
            candidate->seconds[candidate->runs++] = seconds;
            candidate->median = median(candidate->seconds, candidate->runs);
        }
    }
    return true;
}

static void race(struct search *search)
{
    double left = seconds_left(search);
    double reserve = fmax(fmin(CONFIRMING_SHARE * left, 2 * MOST_PAIRS * search->cost),
                          2 * (LEAST_PAIRS + 1) * search->cost);
    /* Where the time is short, a third of it is kept for running the best again. */
    double affordable = fmax((left - reserve) / search->cost * 2 / 3, SMALLEST_FIELD);
    size_t size = (size_t)fmin(affordable, (double)search->candidate_count - 1);
    struct field field = {.count = size};
    for (size_t i = 0; i < size; i++)
        field.members[i] = &search->candidates[i + 1];
    for (int round = 1; field.count > 0; round++) {
        if (!run_round(search, &field, round, reserve) || round == ROUNDS)
            return;
        size = larger(divide_up(size, 2), SMALLEST_FIELD);
        pick_field(search, size, round < BLENDING_ROUNDS ? BLENDS_A_ROUND : 0, &field);
    }
}

/* One lucky run does not make a leader, unless there was time for no more. */
static struct candidate *find_leader(struct search *search)
{
    struct field field;
    rank_challengers(search, 2, &field);
    if (field.count == 0 || !seems_faster(search, field.members[0]))
        rank_challengers(search, 1, &field);
    return field.count && seems_faster(search, field.members[0]) ? field.members[0] : NULL;
}

/* Of the logarithms of its times. */
static double variance_of(const struct candidate *candidate)
{
    double sum = 0;
    for (size_t i = 0; i < candidate->runs; i++)
        sum += pow(log(candidate->seconds[i] / candidate->median), 2);
    return candidate->runs > 1 ? sum / (double)(candidate->runs - 1) : INFINITY;
}

/* Enough to show, as a rule, half the gain that the race saw. The number is fixed before the first
 * pair, because to stop on a good result would raise the risk. */
static size_t plan_pairs(const struct search *search)
{
    const double deviations = 4; /* 2.3 for RISK, and 1.7 to miss only one such gain in twenty. */
    double gain = log(search->candidates[0].median / search->leader->median) / 2;
    double variance = variance_of(search->candidates) + variance_of(search->leader);
    return (size_t)fmin(fmax(pow(deviations / gain, 2) * variance, USUAL_PAIRS), MOST_PAIRS);
}

/* The baseline's time over the leader's, or 0. */
static double run_pair(struct search *search, const char *stage)
{
    struct candidate *both[] = {search->candidates, search->leader};
    double seconds[2];
    size_t first = draw(search, 2);
    for (size_t turn = 0; turn < 2; turn++) {
        size_t side = first ^ turn;
        seconds[side] = time_run(search, both[side], 0, stage);
        if (seconds[side] <= 0)
            return 0;
    }
    return seconds[0] / seconds[1];
}

/* The budget may end it early. That depends on the sums of pairs, and so not on who won them. */
static enum verdict confirm(struct search *search)
{
    double ratios[MOST_PAIRS];
    size_t planned = plan_pairs(search);
    while (search->pairs < planned && !is_halted(search) && seconds_left(search) > search->cost) {
        char stage[64];
        snprintf(stage, sizeof stage, "confirming, %zu of %zu", search->pairs + 1, planned);
        ratios[search->pairs] = run_pair(search, stage);
        if (ratios[search->pairs] <= 0)
            break;
        search->pairs++;
    }
    if (search->pairs > 0)
        search->speedup = speedup_of(ratios, search->pairs);
    if (search->leader->failure[0])
        return VERDICT_NO_GAIN;
    if (search->pairs < LEAST_PAIRS || search->candidates[0].failure[0])
        return VERDICT_UNDECIDED;
    bool is_gain = search->speedup.least > 1 && search->speedup.estimate >= LEAST_GAIN;
    return is_gain ? VERDICT_GAIN : VERDICT_NO_GAIN;
}

static bool has_compared(const struct search *search)
{
    bool has = false;
    for (size_t i = 1; i < search->candidate_count; i++)
        has |= search->candidates[i].runs > 0 || search->candidates[i].failure[0];
    return has;
}

void search_run(struct search *search)
{
    enter_singles(search);
    race(search);
    search->leader = find_leader(search);
    if (search->leader)
        search->verdict = confirm(search);
    else if (is_halted(search) || !has_compared(search))
        search->verdict = VERDICT_UNDECIDED;
}
