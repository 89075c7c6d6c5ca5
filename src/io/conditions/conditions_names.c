/* Compares a file's name with those of an algorithm's records, exactly, by words and for slips. */
#include "io/conditions/conditions_names.h"

#include "base/column_specs.h"
#include "base/spelling.h"
#include "base/words.h"
#include "io/conditions/importer.h"

#include <hepcl/catalog.h>

#include <ctype.h>

static const char *without_prefix(const char *name, const char *prefix)
{
    return prefix && !strncasecmp(name, prefix, strlen(prefix)) ? name + strlen(prefix) : name;
}

/* What a file may be named for: each record of rows, then the joint table, then the keys. Null if
   the algorithm has nothing at that index. */
static const char *subject_at(const hepcl_algorithm *algorithm, size_t index,
                              conditions_name *meaning)
{
    const size_t records = algorithm->record_count;
    meaning->gives = index < records    ? GIVES_RECORD
                     : index == records ? GIVES_JOINT_TABLE
                                        : GIVES_KEYS;
    meaning->record = index;
    if (index < records)
        return record_has_keys(&algorithm->records[index]) ? NULL : algorithm->records[index].name;
    if (index == records) return importer_of(algorithm)->joint_table;
    return "conditions";
}

static name_words words_of(const char *name)
{
    name_words words = {.is_boundary = {true}};
    size_t count = 0;
    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        words.is_boundary[count] |= !isalpha(*at) || (count && isupper(*at) && islower(at[-1]));
        if (isalpha(*at)) words.letters[count++] = (char)tolower(*at);
    }
    words.is_boundary[count] = true;
    return words;
}

bool has_words(const name_words *words, const char *subject)
{
    const size_t length = strlen(subject), stem = length - (subject[length - 1] == 's');
    for (size_t start = 0; words->letters[start]; start++) {
        const char *at = words->letters + start;
        if (!words->is_boundary[start] || strncasecmp(at, subject, stem) != 0) continue;
        if (words->is_boundary[start + stem] ||
            (at[stem] == 's' && words->is_boundary[start + stem + 1]))
            return true;
    }
    return false;
}

static conditions_name nearest_subject(const hepcl_algorithm *algorithm, const char *stem,
                                       conditions_name meaning)
{
    const conditions_importer *importer = importer_of(algorithm);
    const name_words words = words_of(stem);
    conditions_name best = {.gives = GIVES_NOTHING, .form = meaning.form};
    size_t best_merit = 0;
    for (size_t i = 0; i < algorithm->record_count + 2; i++) {
        const char *subject = subject_at(algorithm, i, &meaning);
        /* Only JSON gives the keys, and only CSV the joint table. */
        if (!subject || (meaning.gives == GIVES_KEYS && meaning.form != FORM_JSON) ||
            (meaning.gives == GIVES_JOINT_TABLE && meaning.form != FORM_CSV))
            continue;
        const bool is_near = importer->names_subject ? importer->names_subject(&words, subject)
                                                     : has_words(&words, subject);
        const bool is_slip =
            strlen(stem) >= 5 && spelling_distance(stem, subject) <= most_slips_in(stem);
        /* A record's name says more than the joint table's name or the word conditions beside it.
         */
        const size_t merit =
            is_near ? 2 + (meaning.gives == GIVES_RECORD ? strlen(subject) : 0) : is_slip;
        if (merit <= best_merit) continue;
        best_merit = merit;
        best = meaning;
        const bool can_be_read = meaning.form != FORM_OTHER &&
                                 (meaning.form != FORM_JSON || meaning.gives == GIVES_KEYS);
        best.match = is_near && can_be_read ? NAMED_NEARLY : NAMED_DOUBTFULLY;
    }
    return best;
}

conditions_name conditions_name_of(const hepcl_algorithm *algorithm, const char *file_name)
{
    char name[LONGEST_NAME];
    snprintf(name, sizeof name, "%s", file_name);
    if (!strcasecmp(name, "conditions.json"))
        return (conditions_name){GIVES_KEYS, 0, NAMED_PROPERLY, FORM_JSON};
    for (size_t i = 0; i < algorithm->record_count; i++) {
        const hepcl_record_spec *record = &algorithm->records[i];
        if (record->role == HEPCL_RECORD_STARTING_KEYS &&
            !strcasecmp(without_prefix(name, record->name), ".json") && *name != '.')
            return (conditions_name){GIVES_STARTING_KEYS, i, NAMED_PROPERLY, FORM_JSON};
    }
    cut_ending(name, ".gz");
    conditions_name meaning = {.gives = GIVES_NOTHING, .match = NAMED_PROPERLY};
    /* Editors on Windows add .txt to a name, and its file manager hides that ending. */
    if (cut_any_ending(name, WORDS(".csv.txt", ".tsv")))
        meaning.form = FORM_CSV, meaning.match = NAMED_NEARLY;
    else if (cut_any_ending(name, WORDS(".json.txt", ".json")))
        meaning.form = FORM_JSON, meaning.match = NAMED_NEARLY;
    else if (cut_ending(name, ".csv")) meaning.form = FORM_CSV;
    else if (cut_ending(name, ".txt")) meaning.form = FORM_TEXT;
    else if (cut_ending(name, ".dat") || !strchr(name, '.'))
        meaning.form = FORM_TEXT, meaning.match = NAMED_NEARLY;
    else if (cut_any_ending(name, WORDS(".xlsx", ".xls", ".ods", ".parquet", ".csv.bz2", ".csv.xz",
                                        ".txt.bz2", ".txt.xz", ".csv.zst", ".zip")))
        meaning.match = NAMED_NEARLY;
    else return (conditions_name){.gives = GIVES_NOTHING};
    if (strcasestr(name, "readme") || strcasestr(name, "notes"))
        return (conditions_name){.gives = GIVES_NOTHING};

    /* A dump of a database has a name such as DumpGains_Run1.txt. */
    char *run = strcasestr(name, "_Run");
    if (run) *run = '\0';
    const char *stem =
        without_prefix(without_prefix(name, "Dump"), importer_of(algorithm)->name_prefix);
    for (size_t i = 0; meaning.match == NAMED_PROPERLY && i <= algorithm->record_count; i++) {
        const char *subject = subject_at(algorithm, i, &meaning);
        if (subject && !strcasecmp(stem, subject) &&
            (meaning.gives == GIVES_RECORD || meaning.form == FORM_CSV))
            return meaning;
    }
    if (run) *run = '_';
    conditions_name nearest = nearest_subject(algorithm, stem, meaning);
    /* Only a file that calls itself text is worth a warning for being no table. */
    if (nearest.gives == GIVES_NOTHING && meaning.form == FORM_TEXT &&
        meaning.match != NAMED_PROPERLY)
        nearest.form = FORM_OTHER;
    return nearest;
}

static bool have_a_record_in_common(const hepcl_algorithm *first, const hepcl_algorithm *second)
{
    for (size_t i = 0; i < first->record_count; i++)
        for (size_t k = 0; k < second->record_count; k++)
            if (!strcmp(first->records[i].name, second->records[k].name)) return true;
    return false;
}

const hepcl_algorithm *folder_sharer_at(const hepcl_algorithm *algorithm, size_t index)
{
    const hepcl_algorithm *other = NULL;
    for (size_t i = 0; (other = hepcl_catalog_at(i)); i++)
        if (other != algorithm && have_a_record_in_common(algorithm, other) && !index--) break;
    return other;
}
