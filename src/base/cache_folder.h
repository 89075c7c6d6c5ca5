/* Finds the folder in which hepcl keeps what it has learnt about devices. */
#ifndef HEPCL_BASE_CACHE_FOLDER_H
#define HEPCL_BASE_CACHE_FOLDER_H

#include <hepcl/algorithm.h>

#include <stdio.h>
#include <stdlib.h>

/* Writes the path of a file in that folder. Returns false if no variable names a folder, or the
   path does not fit. */
static inline bool path_in_cache(const char *name, char *path, size_t room)
{
    static const struct {
        const char *variable, *below;
    } places[] = {{"HEPCL_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/hepcl"}, {"HOME", "/.cache/hepcl"}};
    for (size_t i = 0; i < HEPCL_LENGTH(places); i++) {
        const char *folder = getenv(places[i].variable);
        if (folder && *folder)
            return (size_t)snprintf(path, room, "%s%s/%s", folder, places[i].below, name) < room;
    }
    return false;
}

#endif
