/* Finds an algorithm's importer among those that the build has listed. */
#include "io/conditions/importer.h"

#include "catalog/lists.h"

#define DECLARE(name) extern const conditions_importer name##_importer;
FOR_EACH_IMPORT(DECLARE)

static bool serves(const conditions_importer *importer, const hepcl_algorithm *algorithm)
{
    return importer->algorithm() == algorithm ||
           (importer->chain && importer->chain() == algorithm);
}

const conditions_importer *importer_of(const hepcl_algorithm *algorithm)
{
#define LIST(name) &name##_importer,
    static const conditions_importer none = {0}, *const all[] = {FOR_EACH_IMPORT(LIST) & none};
    const conditions_importer *const *importer = all;
    while (*importer != &none && !serves(*importer, algorithm)) importer++;
    return *importer;
}
