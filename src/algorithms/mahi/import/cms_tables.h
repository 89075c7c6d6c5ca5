/* CMS's text tables of conditions; docs/conditions.md has their forms. */
#ifndef HEPCL_MAHI_CMS_TABLES_H
#define HEPCL_MAHI_CMS_TABLES_H

#include "io/conditions/interval.h"

/* These are takes_table and read_table of importer.h. */
bool is_cms_table(const char *record, const char *path, bool is_named_as_csv);
hepcl_status read_cms_table(interval_files *files, const char *path, size_t record,
                            hepcl_error *err);

#endif
