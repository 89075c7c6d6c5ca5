/* The tables of dialects and aliases, and the comparison of spellings. */
#include "model/column_names.h"

#include <ctype.h>
#include <string.h>

static bool is_filler(char letter)
{
    return letter == '_' || letter == ' ' || letter == '[' || letter == ']';
}

bool is_spelling_of(const char *text, size_t length, const char *name)
{
    for (const char *end = text + length;; text++, name++) {
        while (text < end && is_filler(*text)) text++;
        while (is_filler(*name)) name++;
        if (text == end || !*name) return text == end && !*name;
        if (tolower((unsigned char)*text) != tolower((unsigned char)*name)) return false;
    }
}

bool is_same_name(const char *a, const char *b)
{
    return is_spelling_of(a, strlen(a), b);
}

enum { DIALECT_NAMES = 7 };

/* A name that is left out is the same as ours. */
static const char *const dialects[DIALECTS][DIALECT_NAMES] = {
    {"x", "y", "z", "var_r", "var_z", "ch0", "ch1"},
    {"sp_x", "sp_y", "sp_z", "sp_covr", "sp_covz"}, /* ATLAS dumps for Acts */
    {"global_x", "global_y", "global_z", "var_r", "var_z", "channel0",
     "channel1"},                               /* Acts' measurements and cells */
    {"tx", "ty", "tz", "var_r", "var_z"},       /* Acts' simulated hits */
    {"position.x", "position.y", "position.z"}, /* EDM4hep and EDM4eic */
};

const char *name_in_dialect(size_t dialect, const char *name)
{
    for (size_t i = 0; i < DIALECT_NAMES; i++)
        if (dialects[dialect][i] && !strcmp(dialects[0][i], name)) return dialects[dialect][i];
    return name;
}

const char *our_name_for(const char *name)
{
    const size_t length = strlen(name);
    for (size_t dialect = 1; dialect < DIALECTS; dialect++)
        for (size_t i = 0; i < DIALECT_NAMES; i++)
            if (dialects[dialect][i] && is_spelling_of(name, length, dialects[dialect][i]))
                return dialects[0][i];
    return NULL;
}

/* clang-format off */
#define BITS(column, mask, shift, ...) {column, {__VA_ARGS__}, mask, shift, ALIAS_BITS}
#define STRIP_VECTOR(column, vector, factor) \
    {column "x", {vector "_0", factor}, 0, 0, ALIAS_PRODUCT}, \
    {column "y", {vector "_1", factor}, 0, 0, ALIAS_PRODUCT}, \
    {column "z", {vector "_2", factor}, 0, 0, ALIAS_PRODUCT}

static const alias aliases[] = {
    /* Acts' geometry identifiers */
    BITS("volume_id", 0xFF, 56, "geometry_id"),
    BITS("volume_id", 0xFF, 56, "geometry_id_1"),
    BITS("layer_id", 0xFFF, 36, "geometry_id"),
    BITS("layer_id", 0xFFF, 36, "geometry_id_1"),
    BITS("module_id", 0xFFFFF, 8, "geometry_id"),
    BITS("geometry_id", UINT64_MAX, 0, "geometry_id_1"),
    /* Acts' particles from version 44 on */
    BITS("particle_id", UINT64_MAX, 0,
         "particle_id_pv", "particle_id_sv", "particle_id_part", "particle_id_gen", "particle_id_subpart"),
    /* ColliderML */
    BITS("module_id", UINT32_MAX, 0, "surface_id"),
    {"q", {"charge"}, 0, 0, ALIAS_PRODUCT},
    {"particle_type", {"pdg_id"}, 0, 0, ALIAS_PRODUCT},
    /* Seeds of three hits, and Acts' files of seeds */
    {"hits", {"bottom", "middle", "top"}, 0, 0, ALIAS_LIST},
    {"hits", {ACTS_HIT_LIST}, 0, 0, ALIAS_BRACKETED},
    /* ATLAS's dumps of strips */
    STRIP_VECTOR("top_half_", "sp_topStripDirection", "sp_topHalfStripLength"),
    STRIP_VECTOR("bottom_half_", "sp_bottomStripDirection", "sp_bottomHalfStripLength"),
    STRIP_VECTOR("separation_", "sp_stripCenterDistance", NULL),
    STRIP_VECTOR("top_centre_", "sp_topStripCenterPosition", NULL),
};
/* clang-format on */

const alias *alias_for(const char *column, size_t index)
{
    for (size_t i = 0; i < sizeof aliases / sizeof *aliases; i++)
        if (!strcmp(aliases[i].column, column) && index-- == 0) return &aliases[i];
    return NULL;
}

const char *other_id_column(const char *id_column)
{
    return is_same_name(id_column, "measurement_id") ? "measurement_id_1" : NULL;
}

bool is_label_column(const char *name)
{
    return !strcmp(name, "particle_id");
}
