/* Ranks the names of a table by how surely they mean the event, the run or the block. */
#include "model/event_columns.h"

#include "base/words.h"
#include "model/column_names.h"

#include <hepcl/algorithm.h>

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define CHOICE_TEXT "--event-column NAME (event_column in Python)"

/* How surely a name has its role. Of several columns for a role, the first in this order counts. */
typedef enum likeness {
    CHOSEN_EXACTLY,
    CHOSEN,
    OUR_NAME,
    OUR_NAME_RESPELT,
    USUAL_NAME,
    USUAL_NAME_RESPELT,
    A_NUMBER,   /* such as eventNumber */
    AN_INDEX,   /* such as ievt */
    PREFIXED,   /* such as mcEventNumber */
    TREE_ENTRY, /* entry beside subentry, as awkward and uproot flatten lists */
    UNLIKE
} likeness;

typedef struct name_match {
    event_role role;
    likeness likeness;
} name_match;

typedef struct letters {
    char text[64];
} letters;

/* The letters and digits in lower case. Of EventInfo.eventNumber, only those after the dot. */
static letters letters_of(const char *name)
{
    letters found = {""};
    const char *dot = strrchr(name, '.');
    if (dot) name = dot + 1;
    for (size_t count = 0; *name && count + 1 < sizeof found.text; name++)
        if (isalnum((unsigned char)*name))
            found.text[count++] = (char)tolower((unsigned char)*name);
    return found;
}

/* Takes a name apart into a prefix, a stem and an ending, as in mc-event-number. */
static name_match match_by_parts(const char *name)
{
    letters parts = letters_of(name);
    char *rest = parts.text;
    /* A name such as event_key is unusual, but a second value of it may mean a second event. */
    letters stem = parts;
    if (cut_any_ending(stem.text, WORDS("counter", "count", "key", "uid", "name", "label", "tag",
                                        "code", "seq", "numbers", "ids", "n", "i", "s")) &&
        is_among(stem.text, WORDS("event", "evt")))
        return (name_match){ROLE_DOUBTFUL, PREFIXED};
    const bool is_index = cut_any_ending(rest, WORDS("index", "idx", "ind"));
    const bool has_ending =
        is_index || cut_any_ending(rest, WORDS("number", "numb", "num", "nbr", "nr", "no", "id"));
    const bool is_short = is_among(rest, WORDS("ev", "iev"));
    event_role role = ROLE_EVENT;
    if (is_short) rest[strlen(rest) - 2] = '\0';
    else if (cut_any_ending(rest, WORDS("run"))) role = ROLE_RUN;
    else if (cut_any_ending(rest, WORDS("luminosityblock", "lumiblock", "luminositysection",
                                        "lumisection", "lumisec", "lumi")))
        role = ROLE_LUMI;
    else if (!cut_any_ending(rest, WORDS("event", "evnt", "evt")))
        return (name_match){role, UNLIKE};

    /* Alone, ev may be an energy. */
    if (is_short && !has_ending && !*rest) return (name_match){ROLE_DOUBTFUL, PREFIXED};
    if (!*rest || !strcmp(rest, "i"))
        return (name_match){role, is_index || *rest ? AN_INDEX : A_NUMBER};
    if (is_among(rest, WORDS("f", "m", "mc", "global", "eventinfo", "eventheader")))
        return (name_match){role, PREFIXED};
    /* A name such as pileup_event may number the parts of one event, so it is doubtful. One
       such as hits_in_event is only a count. */
    const bool is_count = !has_ending && cut_any_ending(rest, WORDS("in", "per"));
    return (name_match){ROLE_DOUBTFUL, role == ROLE_EVENT && !is_count ? PREFIXED : UNLIKE};
}

static name_match match_of(const char *name, bool has_subentry)
{
    static const struct {
        const char *name;
        name_match match;
    } known[] = {{"event", {ROLE_EVENT, OUR_NAME}},
                 {"event_id", {ROLE_EVENT, USUAL_NAME}},
                 {"run", {ROLE_RUN, OUR_NAME}},
                 {"lumi", {ROLE_LUMI, OUR_NAME}},
                 {"luminosityBlock", {ROLE_LUMI, USUAL_NAME}},
                 {SERIES_COLUMN, {ROLE_SERIES, OUR_NAME}}};
    for (size_t i = 0; i < HEPCL_LENGTH(known); i++)
        if (is_same_name(name, known[i].name))
            return (name_match){known[i].match.role,
                                known[i].match.likeness + (strcmp(name, known[i].name) != 0)};
    /* In a flat tree, an entry is a hit and no event. */
    if (is_same_name(name, "entry"))
        return (name_match){has_subentry ? ROLE_EVENT : ROLE_DOUBTFUL, TREE_ENTRY};
    return match_by_parts(name);
}

static hepcl_status fail_tie(const char *first, const char *second, event_role role,
                             hepcl_error *err)
{
    if (is_same_name(first, second))
        return HEPCL_FAIL(err, HEPCL_E_INPUT, "two columns are both named %s", first);
    return HEPCL_FAIL(err, HEPCL_E_INPUT, "the columns %s and %s could both give the %s", first,
                      second,
                      role == ROLE_EVENT ? "event; choose with " CHOICE_TEXT
                      : role == ROLE_RUN ? "run; rename the right one to run"
                                         : "luminosity block; rename the right one to lumi");
}

static bool is_our_name(const char *name)
{
    for (const char *const *ours = WORDS("event", "event_id", "run", "lumi", SERIES_COLUMN); *ours;
         ours++)
        if (is_same_name(name, *ours)) return true;
    return false;
}

hepcl_status event_columns_choose(const char *const *names, const bool *is_in_use, size_t count,
                                  const char *event_column, event_columns *out, hepcl_error *err)
{
    bool has_subentry = false;
    for (size_t i = 0; i < count; i++)
        has_subentry |= names[i] && is_same_name(names[i], "subentry");
    likeness best[EVENT_ROLES];
    const char *rivals[EVENT_ROLES] = {0};
    for (size_t role = 0; role < EVENT_ROLES; role++)
        best[role] = UNLIKE, out->place[role] = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        if (!names[i] || (is_in_use && is_in_use[i] && !is_our_name(names[i]))) continue;
        name_match match = match_of(names[i], has_subentry);
        if (event_column && is_same_name(names[i], event_column))
            match = (name_match){ROLE_EVENT,
                                 strcmp(names[i], event_column) != 0 ? CHOSEN : CHOSEN_EXACTLY};
        else if (event_column && (match.role == ROLE_EVENT || match.role == ROLE_DOUBTFUL))
            continue;
        if (match.likeness == UNLIKE || match.likeness > best[match.role]) continue;
        rivals[match.role] = match.likeness == best[match.role] ? names[i] : NULL;
        if (!rivals[match.role]) out->place[match.role] = i;
        best[match.role] = match.likeness;
    }
    for (event_role role = 0; role < ROLE_DOUBTFUL; role++)
        if (rivals[role]) return fail_tie(names[out->place[role]], rivals[role], role, err);
    if (event_column && best[ROLE_EVENT] == UNLIKE && strcmp(event_column, "none") != 0)
        return HEPCL_FAIL(err, HEPCL_E_INPUT, "no column %s to tell the events by", event_column);
    if (best[ROLE_EVENT] != UNLIKE || best[ROLE_SERIES] != UNLIKE)
        out->place[ROLE_DOUBTFUL] = SIZE_MAX;
    for (size_t role = 0; role < EVENT_ROLES; role++)
        out->is_guess[role] = role != ROLE_EVENT && best[role] >= A_NUMBER;
    return HEPCL_OK;
}

hepcl_status event_columns_fail_doubt(const char *name, hepcl_error *err)
{
    return HEPCL_FAIL(err, HEPCL_E_INPUT,
                      "column %s takes another value here, and may number the events; if it does, "
                      "say so with " CHOICE_TEXT ", and else give none as the name",
                      name);
}

uint64_t event_in_file_name(const char *path, uint64_t otherwise)
{
    const char *slash = strrchr(path, '/');
    for (const char *at = slash ? slash : path; (at = strstr(at, "event"));) {
        at += strlen("event");
        if (strspn(at, "0123456789") == 9) return strtoull(at, NULL, 10);
    }
    return otherwise;
}
