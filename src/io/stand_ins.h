/* Fields that a column is made from when a file lacks the column itself. */
#ifndef HEPCL_IO_STAND_INS_H
#define HEPCL_IO_STAND_INS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { MOST_PARTS = 5 };
#define ACTS_HIT_LIST "Hits_ID"

/* Several fields are the values of a list, or else are hashed into one. */
typedef struct stand_in {
    const char *column, *fields[MOST_PARTS];
    uint64_t mask;
    unsigned shift;
    bool is_bracketed; /* its one field is a whole list, such as [4,17,52,] */
} stand_in;

/* The hash of the fields so far, with one more. After none it is that field's part itself. */
static inline uint64_t stand_in_extended(const stand_in *own, uint64_t hash, uint64_t field)
{
    return hash * UINT64_C(0x9E3779B97F4A7C15) + (field >> own->shift & own->mask);
}

/* The column's stand-ins, the preferred one first; null past the last. */
static inline const stand_in *stand_in_for(const char *column, size_t index)
{
    static const stand_in all[] = {
        /* Acts' geometry identifiers */
        {"volume_id", {"geometry_id"}, 0xFF, 56, false},
        {"volume_id", {"geometry_id_1"}, 0xFF, 56, false},
        {"layer_id", {"geometry_id"}, 0xFFF, 36, false},
        {"layer_id", {"geometry_id_1"}, 0xFFF, 36, false},
        {"geometry_id", {"geometry_id_1"}, UINT64_MAX, 0, false},
        /* Acts' particles from version 44 on */
        {"particle_id",
         {"particle_id_pv", "particle_id_sv", "particle_id_part", "particle_id_gen",
          "particle_id_subpart"},
         UINT64_MAX,
         0,
         false},
        /* Triplet seeds */
        {"hits", {"bottom", "middle", "top"}, UINT64_MAX, 0, false},
        /* Acts' own files of seeds */
        {"hits", {ACTS_HIT_LIST}, UINT64_MAX, 0, true},
    };
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        if (!strcmp(all[i].column, column) && index-- == 0) return &all[i];
    return NULL;
}

#endif
