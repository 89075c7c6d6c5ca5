#include "validation/truth_names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *truth_file_beside(const char *hits, const hepcl_table_spec *spec)
{
    static const char *const link_words[] = {"truth", "hits", NULL};
    static const char *const particle_words[] = {"particles", "particles_initial",
                                                 "particles_simulated", NULL};
    const char *const *words = spec == &truth_links_spec ? link_words : particle_words;
    const char *slash = strrchr(hits, '/'), *name = slash ? slash + 1 : hits,
               *dash = strrchr(name, '-');
    const int kept = (int)((dash ? dash + 1 : name) - hits);
    for (; *words; words++)
        for (int zipped = 0; zipped < 2; zipped++) {
            char *path = NULL;
            if (asprintf(&path, "%.*s%s.csv%s", kept, hits, *words, zipped ? ".gz" : "") < 0)
                return NULL;
            if (strcmp(path, hits) != 0 && !access(path, F_OK)) return path;
            free(path);
        }
    return NULL;
}
