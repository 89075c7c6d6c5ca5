/* Arrays that grow as items are appended. */
#ifndef HEPCL_BASE_ARRAY_H
#define HEPCL_BASE_ARRAY_H

#include <hepcl/status.h>

#include <stdlib.h>
#include <string.h>

/* Does the work of ARRAY_RESERVE. `address` is that of the pointer to the items, which is left as
   it was after a failure. */
static inline hepcl_status array_reserve(void *address, size_t *capacity, size_t wanted,
                                         size_t item_bytes, hepcl_error *err)
{
    if (wanted <= *capacity) return HEPCL_OK;
    /* Doubling keeps the time of many appends in proportion to their number. */
    const size_t room = wanted > 2 * *capacity ? wanted : 2 * *capacity;
    void *items = NULL;
    memcpy(&items, address, sizeof items);
    items = room <= SIZE_MAX / item_bytes ? realloc(items, room * item_bytes) : NULL;
    if (!items) return HEPCL_FAIL(err, HEPCL_E_MEMORY, "out of host memory for %zu items", wanted);
    memcpy(address, &items, sizeof items);
    *capacity = room;
    return HEPCL_OK;
}

/* Makes room for at least `wanted` items. `items` and `capacity` are variables that start at zero.
   The new items are not initialised. */
#define ARRAY_RESERVE(items, capacity, wanted, err) \
    array_reserve((void *)&(items), &(capacity), wanted, sizeof *(items), err)

#endif
