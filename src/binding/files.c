/* Gives Python the library's way of writing a file whole, for the formats that it writes itself. */
#include "base/atomic_file.h"
#include "base/checks.h"
#include "binding/binding.h"

#include <stdlib.h>

void hepcl_binding_output_release(struct atomic_file *file)
{
    atomic_file_close(file);
    free(file);
}

hepcl_status hepcl_binding_output_open(const char *path, struct atomic_file **out, hepcl_error *err)
{
    atomic_file *file = malloc(sizeof *file);
    if (!file) return FAIL_HOST_MEMORY(err);
    hepcl_status status = atomic_file_open(file, path, err);
    if (status == HEPCL_OK && !file->temporary)
        status = HEPCL_FAIL(err, HEPCL_E_OUTPUT, "%s: this format needs a regular file", path);
    if (status == HEPCL_OK) *out = file;
    else hepcl_binding_output_release(file);
    return status;
}

const char *hepcl_binding_output_temporary(const struct atomic_file *file)
{
    return file->temporary;
}

hepcl_status hepcl_binding_output_finish(struct atomic_file *file, hepcl_error *err)
{
    return atomic_file_finish(file, err);
}
