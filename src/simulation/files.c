/* Writes tables into the folder of a simulation. */
#include "simulation/files.h"

#include "base/folders.h"

#include <stdlib.h>

hepcl_status simulation_open(const simulation *wanted, const char *name, hepcl_writer **out,
                             hepcl_error *err)
{
    char *path = NULL;
    HEPCL_TRY(path_in_folder(wanted->folder, name, &path, err));
    const hepcl_status status = hepcl_writer_open(path, NULL, out, err);
    free(path);
    return status;
}

hepcl_status simulation_write(const simulation *wanted, const char *name, const hepcl_table *table,
                              hepcl_error *err)
{
    hepcl_writer *writer = NULL;
    HEPCL_TRY(simulation_open(wanted, name, &writer, err));
    hepcl_status status = hepcl_writer_write(writer, table, NULL, err);
    if (status == HEPCL_OK) status = hepcl_writer_finish(writer, err);
    hepcl_writer_release(writer);
    return status;
}
