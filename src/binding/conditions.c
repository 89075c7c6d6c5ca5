/* Tells Python in which form a record of conditions can be saved. */
#include "binding/binding.h"
#include "io/conditions/importer.h"

bool hepcl_binding_needs_json(const hepcl_algorithm *algorithm, const char *record,
                              const hepcl_table *table)
{
    const conditions_importer *importer = importer_of(algorithm);
    return importer->needs_json && importer->needs_json(record, table);
}
