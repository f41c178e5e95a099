/* Lists the knobs, and narrows them to what a first run shows to be worth trying. */
#include "tune/space.h"
#include "common/arithmetic.h"

#include <ctype.h>
#include <string.h>

#define SAVING "models.save"

/* Room in a trial for what it has besides the knobs. */
enum { TRIAL_SPARE = 64 };

static const struct {
    const char *text;
    unsigned needs;
} usual[] = {
    {"cluster.balancer=steal,diffuse,none", NEEDS_RANKS},
    {"node.policy=steal,priority,dmdap,eager,dmdas,dmda", NEEDS_NO_GPU},
    {"node.policy=dmdap,dmdas,dmda,affinity,priority,steal", NEEDS_GPU},
    {"cluster.horizon=1ms,10ms,50ms", NEEDS_RANKS},
    {"cluster.batch=2ms,20ms,100ms", NEEDS_RANKS},
    {"policy.caution=0,1,4", NEEDS_GPU},
    {"policy.transfer_weight=0.3,1,3", NEEDS_GPU},
    {"policy.gpu_tasks=32", NEEDS_GPU},
    {"cuda.pipeline=4,8,32", NEEDS_GPU},
    {"cuda.prefetch=2,8,32", NEEDS_GPU},
    {"cuda.streams=2,4,8", NEEDS_GPU},
    {"node.window=1024,8192,65536", 0},
    {"cluster.transport=auto,host", NEEDS_RANKS | NEEDS_GPU},
    {"cluster.eager=3KiB,64KiB", NEEDS_RANKS},
    {"cluster.chunk=512KiB,4MiB", NEEDS_RANKS},
};

/* Whether it can stand in a trial, and in a comment of the config file. */
static bool is_plain(const char *text)
{
    json_t *string = json_string(text);
    bool is = string && !strstr(text, TRIAL_SEPARATOR);
    json_decref(string);
    for (; *text && is; text++)
        is = !iscntrl((unsigned char)*text);
    return is;
}

static outcome add_values(struct knob *knob, char *values)
{
    for (const char *value; (value = strsep(&values, ","));) {
        if (!*value)
            return FAILURE(OUTCOME_USAGE, "--try %s has an empty value", knob->name);
        if (knob->value_count == MOST_VALUES)
            return FAILURE(OUTCOME_USAGE, "--try %s has more than the limit of %d values",
                           knob->name, MOST_VALUES);
        if (settings_assign(NULL, knob->name, value, ""))
            return FAILURE(OUTCOME_USAGE, "--try: %s", covey_error());
        knob->values[knob->value_count++] = value;
    }
    return OUTCOME_OK;
}

static outcome add_knob(struct space *space, const char *text, unsigned needs)
{
    size_t size = strlen(text) + 1;
    if (!strchr(text, '=') || !is_plain(text))
        return FAILURE(OUTCOME_USAGE, "write --try as section.key=one,other, in UTF-8 and without "
                                      "semicolons or control characters");
    if (space->knob_count == MOST_KNOBS || space->text_size + size > TRIAL_CAPACITY - TRIAL_SPARE)
        return FAILURE(OUTCOME_USAGE, "--try is limited to %d settings and %d characters in all",
                       MOST_KNOBS, TRIAL_CAPACITY - TRIAL_SPARE);
    char *rest = memcpy(space->text + space->text_size, text, size);
    space->text_size += size;
    struct knob *knob = &space->knobs[space->knob_count++];
    knob->needs = needs;
    snprintf(knob->name, sizeof knob->name, "%s", strsep(&rest, "="));
    for (const struct knob *other = space->knobs; other < knob; other++)
        if (strcmp(other->name, knob->name) == 0 && other->needs == needs)
            return FAILURE(OUTCOME_USAGE, "--try names %s twice: give its values in one list",
                           knob->name);
    return add_values(knob, rest);
}

outcome space_open(struct space *space, struct text_list tries)
{
    outcome result = OUTCOME_OK;
    for (size_t i = 0; i < tries.count && !result; i++)
        result = add_knob(space, tries.items[i], 0);
    for (size_t i = 0; i < COUNT_OF(usual) && !tries.count && !result; i++)
        result = add_knob(space, usual[i].text, usual[i].needs);
    return result;
}

static json_int_t number_in(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static const char *text_in(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static const json_t *setting_in(const json_t *report, const char *name)
{
    return json_object_get(json_object_get(report, "settings"), name);
}

static void drop_value(struct knob *knob, const char *value)
{
    size_t kept = 0;
    for (size_t i = 0; i < knob->value_count; i++)
        if (strcmp(knob->values[i], value) != 0)
            knob->values[kept++] = knob->values[i];
    knob->value_count = kept;
}

/* The baseline has these already. A report has only rank 0's values, so the ranks must be alike. */
static void drop_own_values(struct knob *knob, const json_t *report)
{
    json_int_t gpu_ranks = number_in(report, "gpu_ranks");
    drop_value(knob, text_in(setting_in(report, knob->name), "value"));
    if (strcmp(knob->name, "node.policy") == 0 &&
        (gpu_ranks == 0 || gpu_ranks == number_in(report, "ranks")))
        drop_value(knob, text_in(report, "policy"));
}

static const char *origin_of(const json_t *setting)
{
    const char *origin = text_in(setting, "origin");
    return strcmp(origin, "program") == 0 ? "--set or the program" : origin;
}

static bool keep_knob(struct knob *knob, const json_t *report, json_t *notes)
{
    const json_t *setting = setting_in(report, knob->name);
    json_int_t ranks = number_in(report, "ranks");
    json_int_t takers = number_in(setting, "takers");
    unsigned has =
        (ranks > 1 ? NEEDS_RANKS : 0) | (number_in(report, "gpu_ranks") ? NEEDS_GPU : NEEDS_NO_GPU);
    if (knob->needs & ~has)
        return false;
    if (takers == 0) {
        json_array_append_new(notes,
                              json_sprintf("%s is not tuned: it is fixed at %s by %s", knob->name,
                                           text_in(setting, "value"), origin_of(setting)));
        return false;
    }
    if (takers < ranks)
        json_array_append_new(notes, json_sprintf("%s is tuned on %d of the %d ranks: the others "
                                                  "have a value of their own",
                                                  knob->name, (int)takers, (int)ranks));
    else
        drop_own_values(knob, report);
    return knob->value_count > 0;
}

void space_narrow(struct space *space, const json_t *report, json_t *notes)
{
    size_t kept = 0;
    for (size_t i = 0; i < space->knob_count; i++)
        if (keep_knob(&space->knobs[i], report, notes))
            space->knobs[kept++] = space->knobs[i];
    space->knob_count = kept;

    const json_t *saving = setting_in(report, SAVING);
    if (number_in(saving, "takers") == 0 && strcmp(text_in(saving, "value"), "true") == 0)
        json_array_append_new(notes, json_sprintf("the saved models change from run to run, since "
                                                  "%s is turned on by %s",
                                                  SAVING, origin_of(saving)));
}

const char *choice_value(const struct space *space, const struct choice *choice, size_t knob)
{
    return choice->values[knob] ? space->knobs[knob].values[choice->values[knob] - 1] : NULL;
}

size_t choice_size(const struct choice *choice)
{
    size_t size = 0;
    for (size_t i = 0; i < MOST_KNOBS; i++)
        size += choice->values[i] != 0;
    return size;
}

static void append(char text[TRIAL_CAPACITY], const char *separator, const char *name,
                   const char *value)
{
    size_t length = strlen(text);
    snprintf(text + length, TRIAL_CAPACITY - length, "%s%s%s%s", length ? separator : "", name,
             value ? "=" : "", value ? value : "");
}

void choice_describe(const struct space *space, const struct choice *choice,
                     char text[TRIAL_CAPACITY])
{
    text[0] = '\0';
    for (size_t i = 0; i < space->knob_count; i++)
        if (choice->values[i])
            append(text, " ", space->knobs[i].name, choice_value(space, choice, i));
}

void choice_trial(const struct space *space, const struct choice *choice, bool saves_models,
                  char text[TRIAL_CAPACITY])
{
    text[0] = '\0';
    append(text, TRIAL_SEPARATOR, SAVING, saves_models ? NULL : "false");
    for (size_t i = 0; i < space->knob_count; i++)
        append(text, TRIAL_SEPARATOR, space->knobs[i].name, choice_value(space, choice, i));
}
