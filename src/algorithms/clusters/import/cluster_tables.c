/* Reads the modules from a file with more columns, such as TrackML's detectors.csv. */
#include "io/conditions/importer.h"

#include <hepcl/clusters.h>

static bool takes_table(const char *record, const char *path, bool is_named_as_csv)
{
    (void)path, (void)is_named_as_csv;
    return !strcmp(record, "modules");
}

static hepcl_status read_table(interval_files *files, const char *path, size_t record,
                               hepcl_error *err)
{
    return interval_read_wider_csv(files, path, record, NULL, err);
}

static bool names_subject(const name_words *words, const char *subject)
{
    return has_words(words, subject) ||
           (!strcmp(subject, "modules") && !strcmp(words->letters, "detectors"));
}

const conditions_importer clusters_importer = {.algorithm = hepcl_clusters,
                                               .takes_table = takes_table,
                                               .read_table = read_table,
                                               .names_subject = names_subject};
