/* Reads and writes plans. */
#include "plan/plan.h"

#include <math.h>

enum { VERSION = 1 };
#define VERSION_KEY "covey_plan_version"

static enum method read_method(struct value value, covey_memory device)
{
    return (enum method)(device ? METHOD_THREAD + value_choice(value, "thread|warp|block")
                                : METHOD_CPU + value_choice(value, "cpu"));
}

static void read_assignment(struct value item, struct plan *plan, struct assignment *assignment)
{
    const struct machine *machine = &plan->setup.machine;
    value_check_keys(item, "rank|gpu|push|pull");
    location_read(item, machine->ranks, &assignment->rank, &assignment->device);
    if (!machine_find(machine, assignment->rank, assignment->device))
        value_refuse(item, "this %s of rank %d is not among the devices",
                     assignment->device ? "GPU" : "CPU", assignment->rank);
    enum method push = read_method(value_get(item, "push"), assignment->device);
    for (enum step_kind kind = 0; kind < STEP_KINDS; kind++)
        assignment->methods[kind] = push;
    if (value_has(item, "pull")) {
        plan->has_pulls = true;
        assignment->methods[STEP_PULL] = read_method(value_get(item, "pull"), assignment->device);
    }
}

outcome plan_read(const char *name, struct plan *plan)
{
    struct document document;
    struct value root = document_open(&document, name, VERSION_KEY, VERSION);
    value_check_keys(root, VERSION_KEY "|" SETUP_KEYS "|predicted_us|assignments");
    setup_read(root, &plan->setup);
    plan->predicted = value_number(value_get(root, "predicted_us"), 0, LARGEST_FIGURE);
    plan->has_pulls = false;
    size_t segments = plan->setup.subject.segments;
    struct value assignments = value_get(root, "assignments");
    for (size_t i = 0; i < value_length(assignments, segments, segments); i++)
        read_assignment(value_item(assignments, i), plan, &plan->assignments[i]);
    return document_close(&document);
}

static json_t *assignment_tree(const struct assignment *assignment, bool has_pulls)
{
    json_t *tree = location_tree(assignment->rank, assignment->device);
    tree = tree_set(tree, "push", json_string(method_name(assignment->methods[STEP_PUSH])));
    if (has_pulls)
        tree = tree_set(tree, "pull", json_string(method_name(assignment->methods[STEP_PULL])));
    return tree;
}

json_t *plan_tree(const struct plan *plan)
{
    json_t *assignments = json_array();
    for (size_t i = 0; i < plan->setup.subject.segments; i++)
        assignments =
            tree_append(assignments, assignment_tree(&plan->assignments[i], plan->has_pulls));
    double predicted = fmin(round(plan->predicted * 10) / 10, LARGEST_FIGURE);
    json_t *tree = setup_tree(&plan->setup, VERSION_KEY, VERSION);
    tree = tree_set(tree, "predicted_us", json_real(predicted));
    return tree_set(tree, "assignments", assignments);
}
