/* For commands that match the events of one file with those of another. */
#ifndef HEPCL_CLI_COMPANIONS_H
#define HEPCL_CLI_COMPANIONS_H

#include "cli/cli.h"

/* The reader counts from here in a file of results whose events have no numbers. */
#define UNNUMBERED (UINT64_MAX - UINT32_MAX)

/* Of two files, only one may need --event-column. So one without that column is opened as usual. */
hepcl_status open_reader_with_optional_event_column(const char *path, const hepcl_table_spec *spec,
                                                    hepcl_reader_options options,
                                                    hepcl_reader **out, hepcl_error *err);

#endif
