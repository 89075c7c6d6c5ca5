/* Chooses a context's launch sizes, and reads the words that name them. */
#include "runtime/device/chosen_sizes.h"

#include <hepcl/catalog.h>

#include <stdio.h>
#include <stdlib.h>

#define SEPARATORS " ,\t\r\n"
#define FAULT(...) HEPCL_FAIL(err, HEPCL_E_ARGUMENT, __VA_ARGS__)

uint32_t sizes_value(const chosen_sizes *sizes, const hepcl_launch_size *size)
{
    for (size_t i = sizes->count; i--;)
        if (sizes->replaced[i].size == size) return sizes->replaced[i].value;
    return size->built_in[sizes->kind];
}

/* One variable may serve devices of both shapes, so a GPU's name leaves the CPU shape as it is. */
static hepcl_status take_kind(const char *word, chosen_sizes *sizes, hepcl_error *err)
{
    if (!strcmp(word, "built-in")) return HEPCL_OK;
    for (device_kind kind = KIND_NVIDIA_GPU; kind < DEVICE_KINDS; kind++) {
        if (strcmp(word, kind_name(kind)) != 0) continue;
        if (sizes->kind != KIND_CPU) sizes->kind = kind;
        return HEPCL_OK;
    }
    return FAULT("'%s' is not built-in, nvidia, amd, intel, other or ALGORITHM.SIZE=VALUE", word);
}

static hepcl_status take_word(char *word, chosen_sizes *sizes, hepcl_error *err)
{
    char *name = strchr(word, '.'), *digits = name ? strchr(name, '=') : NULL, *end = NULL;
    if (!digits) return take_kind(word, sizes, err);
    *name++ = *digits++ = '\0';
    const hepcl_algorithm *algorithm = NULL;
    if (hepcl_catalog_find(word, &algorithm, NULL) != HEPCL_OK)
        return FAULT("there is no algorithm '%s'", word);
    const hepcl_launch_size *size = launch_size_named(algorithm, name);
    if (!size) return FAULT("%s has no launch size '%s'", word, name);
    const uint64_t value = strtoull(digits, &end, 10);
    if (end == digits || *end || !is_allowed_size(size, sizes->kind, value))
        return FAULT("'%s' is not among the candidates for %s.%s", digits, word, name);
    if (sizes->count == MOST_REPLACED_SIZES)
        return FAULT("it has more than %d sizes", MOST_REPLACED_SIZES);
    sizes->replaced[sizes->count++] = (struct replaced_size){size, (uint32_t)value};
    return HEPCL_OK;
}

hepcl_status sizes_parse(const char *text, device_kind kind, chosen_sizes *out, hepcl_error *err)
{
    chosen_sizes sizes = {.kind = kind};
    while (*(text += strspn(text, SEPARATORS))) {
        char word[128];
        const size_t length = strcspn(text, SEPARATORS);
        if (length >= sizeof word) return FAULT("the word '%.20s...' is too long", text);
        snprintf(word, sizeof word, "%.*s", (int)length, text);
        HEPCL_TRY(take_word(word, &sizes, err));
        text += length;
    }
    *out = sizes;
    return HEPCL_OK;
}

hepcl_status sizes_choose_at_start(hepcl_device *device, hepcl_shape shape, chosen_sizes *out,
                                   hepcl_error *err)
{
    const char *forced = getenv("HEPCL_TUNING");
    *out = (chosen_sizes){.kind = kind_in_shape(device, shape)};
    if (forced && *forced)
        return failed_in(sizes_parse(forced, out->kind, out, err), err, "HEPCL_TUNING");
    sizes_take_stored(device, shape, out);
    return HEPCL_OK;
}
