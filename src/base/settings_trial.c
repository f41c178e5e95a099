/* Reads a trial, and applies it to the settings. */
#include "base/settings_trial.h"
#include "base/hash.h"
#include "base/status.h"

#include <stdio.h>
#include <string.h>

bool trial_next(const char **trial, struct trial_item *item)
{
    const char *start = *trial + strspn(*trial, TRIAL_SEPARATOR);
    int length = (int)strcspn(start, TRIAL_SEPARATOR);
    int name_length = (int)strcspn(start, "=" TRIAL_SEPARATOR);
    item->has_value = name_length < length;
    int value_start = name_length + item->has_value;
    snprintf(item->name, sizeof item->name, "%.*s", name_length, start);
    snprintf(item->value, sizeof item->value, "%.*s", length - value_start, start + value_start);
    *trial = start + length;
    return length > 0;
}

covey_status settings_apply_trial(const char *trial, struct settings *settings)
{
    struct trial_item item;
    while (trial && trial_next(&trial, &item)) {
        covey_status status = item.has_value
                                  ? settings_assign(settings, item.name, item.value, "covey-tune")
                                  : COVEY_OK;
        if (status)
            return FAIL(status, "covey-tune: %s", covey_error());
        struct setting_value *value = (struct setting_value *)settings_value(settings, item.name);
        if (value)
            value->is_on_trial = true;
    }
    return COVEY_OK;
}

uint32_t trial_hash(const char *text, size_t size)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < size; i++)
        hash = hash_add(hash, (unsigned char)text[i]);
    return (uint32_t)hash;
}
