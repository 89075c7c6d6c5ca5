/* Finds an algorithm's importer among those that the build has listed. */
#include "io/conditions/importer.h"

#include "catalog/lists.h"

#define DECLARE(name) extern const conditions_importer name##_importer;
FOR_EACH_IMPORT(DECLARE)

const conditions_importer *importer_of(const hepcl_algorithm *algorithm)
{
#define LIST(name) &name##_importer,
    static const conditions_importer none = {0}, *const all[] = {FOR_EACH_IMPORT(LIST) & none};
    const conditions_importer *const *importer = all;
    while (*importer != &none && (*importer)->algorithm() != algorithm) importer++;
    return *importer;
}
