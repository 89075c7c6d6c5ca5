/* What an algorithm's experiment adds to the generic files of conditions: its text tables, the
   names of its files, and special cases. The folder src/algorithms/NAME/import defines
   NAME_importer. An algorithm without one gets its records from CSV files and conditions.json. */
#ifndef HEPCL_IO_IMPORTER_H
#define HEPCL_IO_IMPORTER_H

#include "io/conditions/conditions_names.h"
#include "io/conditions/interval.h"

/* All but `algorithm` may be left zero. */
typedef struct conditions_importer {
    const hepcl_algorithm *(*algorithm)(void);
    /* The declaration of a whole chain, whose folders it reads too. */
    const hepcl_algorithm *(*chain)(void);

    /* Whether read_table is to read this file of a record, which is otherwise read as CSV. */
    bool (*takes_table)(const char *record, const char *path, bool is_named_as_csv);
    hepcl_status (*read_table)(interval_files *files, const char *path, size_t record,
                               hepcl_error *err);

    /* The name of a CSV file that gives every record whose columns it has, and the column with
       which such records begin. */
    const char *joint_table, *joint_key;
    /* May add columns to what one CSV file has given. There is a store for each record, without
       columns if the file does not give that record. */
    hepcl_status (*complete_csv)(const interval_files *files, row_store *stores, hepcl_error *err);
    /* Whether a CSV file with this table of a record would be read as something else. */
    bool (*needs_json)(const char *record, const hepcl_table *table);

    /* A word that the experiment's files may have before the name of their record. */
    const char *name_prefix;
    /* Whether the words of a file's name mean a record, the joint table or "conditions". By default
       they do if they include that name. */
    bool (*names_subject)(const name_words *words, const char *subject);
    /* The experiment has many text tables, so one that is not read deserves a warning. */
    bool warns_of_other_text;
} conditions_importer;

/* Never null: an algorithm without an importer gets one of zeros. */
const conditions_importer *importer_of(const hepcl_algorithm *algorithm);

#endif
