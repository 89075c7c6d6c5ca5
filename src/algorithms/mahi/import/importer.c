/* What is special about CMS's files of conditions: their names, the joint table of channels, and
   the effective pedestals of HPDs. */
#include "io/conditions/importer.h"

#include "algorithms/mahi/import/cms_tables.h"
#include "base/checks.h"
#include "base/words.h"

#include <hepcl/mahi.h>

#include <stdlib.h>

static bool has_any_words(const name_words *words, const char *const *subjects)
{
    while (*subjects && !has_words(words, *subjects)) subjects++;
    return *subjects;
}

/* CMS has many tables whose names differ by a word, and shortens them in many ways. */
static bool names_cms_subject(const name_words *words, const char *subject)
{
    const bool has_pedestals =
        has_any_words(words, WORDS("pedestals", "peds", "pedestalWidths", "pedWidths",
                                   "effectivePedestals", "effectivePedestalWidths"));
    const bool has_widths = strstr(words->letters, "width");
    const bool is_effective = has_words(words, "eff") || strstr(words->letters, "effective");
    if (strcasestr(subject, "pedestal"))
        return has_pedestals && has_widths == (strstr(subject, "Widths") != NULL) &&
               is_effective == (strstr(subject, "effective") != NULL);
    if (has_widths || has_any_words(words, WORDS("long", "zdc", "castor", "tp", "extended")))
        return false;
    if (!strcmp(subject, "channelQuality"))
        return has_any_words(words, WORDS(subject, "chanQual", "chanQuality", "channelStatus"));
    return has_words(words, subject);
}

/* An HPD's effective pedestal follows its pedestal, in later intervals too, unless a file gives the
   two different values. The column forHPD marks the channels for which this file does. */
static hepcl_status mark_separate_pedestals(const interval_files *files, row_store *stores,
                                            hepcl_error *err)
{
    row_store *effective = &stores[interval_record(files, "effectivePedestals")];
    if (!effective->column_count ||
        !strcmp(effective->columns[effective->column_count - 1].name, "forHPD"))
        return HEPCL_OK;
    uint32_t *differs = calloc(effective->rows + 1, sizeof *differs);
    if (!differs) return FAIL_HOST_MEMORY(err);
    effective->columns[rows_add_column(effective, "forHPD", HEPCL_U32, 1)].data = differs;
    const char *pedestals = stores[interval_record(files, "pedestals")].columns[1].data;
    const hepcl_column *values = &effective->columns[1];
    for (size_t row = 0, at = 0; row < effective->rows; row++, at += values->stride)
        differs[row] = !pedestals ||
                       memcmp(pedestals + at, (const char *)values->data + at, values->stride) != 0;
    return HEPCL_OK;
}

static bool needs_json(const char *record, const hepcl_table *table)
{
    return !strcmp(record, "effectivePedestals") && !hepcl_table_find(table, "forHPD");
}

const conditions_importer mahi_importer = {.algorithm = hepcl_mahi,
                                           .takes_table = is_cms_table,
                                           .read_table = read_cms_table,
                                           .joint_table = "channels",
                                           .joint_key = "id",
                                           .complete_csv = mark_separate_pedestals,
                                           .needs_json = needs_json,
                                           .name_prefix = "Hcal",
                                           .names_subject = names_cms_subject,
                                           .warns_of_other_text = true};
