/* A payload is an immutable copy of a table, with a hash of its contents and the place that it came
   from. */
#include "runtime/data/payload.h"

#include "base/checks.h"
#include "runtime/data/table.h"
#include "runtime/data/table_copy.h"
#include "runtime/device/identity.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct hepcl_payload {
    atomic_size_t references;
    hepcl_table *table;
    hepcl_identity identity;
    char *origin;
    uint64_t *lines;
};

/* Hashes the names and shapes of the columns, and the whole block. table_copy zeroes the padding,
   so equal contents give equal blocks. */
static hepcl_identity identify(const hepcl_table *table)
{
    hepcl_identity identity = {0};
    for (size_t i = 0; i < table->column_count; i++) {
        const hepcl_column *column = &table->columns[i];
        const uint64_t shape[] = {column->type, column->width};
        identity = identity_extended(identity, column->name, strlen(column->name));
        identity = identity_extended(identity, shape, sizeof shape);
    }
    return identity_extended(identity, table->block->address, table->bytes);
}

hepcl_status hepcl_payload_create(const hepcl_table *table, hepcl_payload **out, hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(table);
    hepcl_table *copy = NULL;
    HEPCL_TRY(table_copy(NULL, table, table->columns, table->column_count, &copy, err));
    hepcl_payload *payload = calloc(1, sizeof *payload);
    if (!payload) {
        hepcl_table_release(copy);
        return FAIL_HOST_MEMORY(err);
    }
    atomic_init(&payload->references, 1);
    payload->table = copy;
    payload->identity = identify(copy);
    *out = payload;
    return HEPCL_OK;
}

hepcl_status hepcl_payload_create_with_origin(const hepcl_table *table, const char *origin,
                                              const uint64_t *lines, hepcl_payload **out,
                                              hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(origin);
    hepcl_payload *payload = NULL;
    HEPCL_TRY(hepcl_payload_create(table, &payload, err));
    payload->origin = strdup(origin);
    payload->lines = lines ? calloc(table->rows + 1, sizeof *lines) : NULL;
    if (!payload->origin || (lines && !payload->lines)) {
        hepcl_payload_release(payload);
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it cannot count references */
        return FAIL_HOST_MEMORY(err);
    }
    if (lines) memcpy(payload->lines, lines, table->rows * sizeof *lines);
    *out = payload;
    return HEPCL_OK;
}

hepcl_payload *hepcl_payload_retain(hepcl_payload *payload)
{
    if (payload) payload->references++;
    return payload;
}

void hepcl_payload_release(hepcl_payload *payload)
{
    if (!payload || --payload->references) return;
    hepcl_table_release(payload->table);
    free(payload->origin);
    free(payload->lines);
    free(payload);
}

const hepcl_table *hepcl_payload_table(const hepcl_payload *payload)
{
    return payload->table;
}

hepcl_identity hepcl_payload_identity(const hepcl_payload *payload)
{
    return payload->identity;
}

hepcl_identity identity_with_payloads(hepcl_identity so_far, hepcl_payload *const *payloads,
                                      size_t count)
{
    for (size_t i = 0; i < count; i++)
        so_far = identity_joined(so_far, payloads[i] ? payloads[i]->identity : (hepcl_identity){0});
    return so_far;
}

const char *hepcl_payload_origin(const hepcl_payload *payload)
{
    return payload->origin;
}

hepcl_status hepcl_payload_blame(const hepcl_payload *payload, const char *record, size_t row,
                                 hepcl_error *err)
{
    if (err && payload->lines)
        hepcl_error_set(err, HEPCL_E_CONDITIONS, "%s:%" PRIu64 ": %s", payload->origin,
                        payload->lines[row], err->message);
    else if (err)
        hepcl_error_set(err, HEPCL_E_CONDITIONS, "%s%s%s[%zu]: %s",
                        payload->origin ? payload->origin : "record", payload->origin ? ": " : " ",
                        record, row, err->message);
    return HEPCL_E_CONDITIONS;
}
