#include "cli/companions.h"

#include "base/file_names.h"

hepcl_status open_reader_with_optional_event_column(const char *path, const hepcl_table_spec *spec,
                                                    hepcl_reader_options options,
                                                    hepcl_reader **out, hepcl_error *err)
{
    const hepcl_status status = hepcl_reader_open(path, spec, &options, out, err);
    struct stat about;
    if (status != HEPCL_E_INPUT || !options.event_column || !is_regular_input(path, &about))
        return status;
    options.event_column = NULL;
    return hepcl_reader_open(path, spec, &options, out, err);
}
