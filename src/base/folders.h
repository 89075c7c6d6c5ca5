/* Makes the folders that the tools fill, and the paths of files in them. */
#ifndef HEPCL_BASE_FOLDERS_H
#define HEPCL_BASE_FOLDERS_H

#include <hepcl/status.h>

/* Also makes its parents. A folder that exists is no error. */
hepcl_status make_folder(const char *folder, hepcl_error *err);

/* The caller frees the path, which is null after a failure. */
hepcl_status path_in_folder(const char *folder, const char *name, char **out, hepcl_error *err);

#endif
