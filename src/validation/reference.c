/* Lists the references of the library's algorithms. */
#include "validation/reference.h"

#include "catalog/lists.h"

#include <string.h>

#define DECLARE(name) extern const algorithm_reference name##_reference;
FOR_EACH_REFERENCE(DECLARE)

const algorithm_reference *reference_at(size_t index)
{
#define ADDRESS(name) &name##_reference,
    static const algorithm_reference *const references[] = {FOR_EACH_REFERENCE(ADDRESS) NULL};
    return index < HEPCL_LENGTH(references) ? references[index] : NULL;
}

const algorithm_reference *reference_named(const char *name)
{
    size_t index = 0;
    while (reference_at(index) && strcmp(reference_at(index)->algorithm()->name, name) != 0)
        index++;
    return reference_at(index);
}
