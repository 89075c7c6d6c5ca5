/* Checks the declaration of an algorithm, and looks up its keys by name or alias. */
#include "runtime/data/declaration.h"

#include "base/checks.h"
#include "base/column_specs.h"
#include "base/launch_sizes.h"

#define FAULT(...) HEPCL_FAIL(err, HEPCL_E_ARGUMENT, __VA_ARGS__)

/* Checks that an array has from `least` to `most` entries, with names that are all different. An
   entry is a name, or a struct that starts with one. */
#define CHECK_NAMES(array, count, least, most, what) \
    HEPCL_TRY(check_names(array, sizeof *(array), count, least, most, what, err))

static const char *name_at(const void *array, size_t size, size_t index)
{
    return *(const char *const *)((const char *)array + index * size);
}

static hepcl_status check_names(const void *array, size_t size, size_t count, size_t least,
                                size_t most, const char *what, hepcl_error *err)
{
    if (count < least || count > most)
        return FAULT("it has %zu %s, and may have %zu to %zu", count, what, least, most);
    if (count && !array) return FAULT("its %s are counted, but null", what);
    for (size_t i = 0; i < count; i++) {
        const char *name = name_at(array, size, i);
        if (!name || !*name) return FAULT("number %zu of its %s has no name", i, what);
        for (size_t k = 0; k < i; k++)
            if (!strcmp(name, name_at(array, size, k)))
                return FAULT("two of its %s are named %s", what, name);
    }
    return HEPCL_OK;
}

static hepcl_status check_columns(const hepcl_column_spec *columns, size_t count, hepcl_error *err)
{
    CHECK_NAMES(columns, count, 0, HEPCL_MAX_SPEC_COLUMNS, "columns");
    for (size_t i = 0; i < count; i++)
        if (!hepcl_type_size(columns[i].type))
            return FAULT("column %s has no type", columns[i].name);
    return HEPCL_OK;
}

static hepcl_status check_tables(const hepcl_table_spec *tables, size_t count, const char *what,
                                 hepcl_error *err)
{
    CHECK_NAMES(tables, count, 1, HEPCL_MAX_TABLES, what);
    for (size_t i = 0; i < count; i++)
        HEPCL_TRY(failed_in(check_columns(tables[i].columns, tables[i].column_count, err), err,
                            "table %s", tables[i].name));
    return HEPCL_OK;
}

/* An algorithm that was compiled against the headers of version 0.1 ends here. */
enum { FIRST_RELEASED_SIZE = offsetof(hepcl_algorithm, key_aliases) };

/* Every look-up of a key comes here, so it does not copy the declaration. */
static const char *const *aliases_of(const hepcl_algorithm *algorithm)
{
    return algorithm->size > FIRST_RELEASED_SIZE ? algorithm->key_aliases : NULL;
}

const hepcl_key *key_named(const hepcl_algorithm *algorithm, const char *name)
{
    for (const char *const *alias = aliases_of(algorithm); alias && *alias; alias += 2)
        if (!strcmp(alias[0], name)) return declared_key(algorithm, alias[1]);
    return declared_key(algorithm, name);
}

static hepcl_status check_aliases(const hepcl_algorithm *algorithm, hepcl_error *err)
{
    for (const char *const *alias = aliases_of(algorithm); alias && *alias; alias += 2)
        if (!alias[1] || !declared_key(algorithm, alias[1]) || declared_key(algorithm, alias[0]))
            return FAULT("the alias %s must be no key, and be followed by one", alias[0]);
    return HEPCL_OK;
}

static hepcl_status check_key(const hepcl_algorithm *algorithm, const hepcl_key *key,
                              hepcl_error *err)
{
    if (key->mode && !key_named(algorithm, key->mode))
        return FAULT("its mode %s is no key", key->mode);
    size_t steps = 0;
    for (const hepcl_key *next = key; next->fallback;) {
        next = key_named(algorithm, next->fallback);
        if (!next || ++steps > algorithm->key_count)
            return FAULT("its fallback leads to no default");
    }
    if (key->fallback || key->type == HEPCL_KEY_FLAG) return HEPCL_OK;
    const double *initial = key->list_width ? key->initial_list : &key->initial;
    const size_t count = key->list_width ? key->initial_count : 1;
    if (count && !initial) return FAULT("its default list is counted, but null");
    for (size_t i = 0; i < count; i++)
        if (!(initial[i] >= key->minimum && initial[i] <= key->maximum))
            return FAULT("its default %g is outside its range, %g to %g", initial[i], key->minimum,
                         key->maximum);
    return HEPCL_OK;
}

static hepcl_status check_shortcuts(const hepcl_algorithm *algorithm, hepcl_error *err)
{
    CHECK_NAMES(algorithm->shortcuts, algorithm->shortcut_count, 0, HEPCL_MAX_SHORTCUTS,
                "shortcuts");
    for (size_t i = 0; i < algorithm->shortcut_count; i++) {
        const hepcl_shortcut *shortcut = &algorithm->shortcuts[i];
        const hepcl_key *key = shortcut->key ? key_named(algorithm, shortcut->key) : NULL;
        bool has_target = key && key->type == HEPCL_KEY_FLAG && !shortcut->record;
        for (size_t k = 0; !shortcut->key && shortcut->record && k < algorithm->record_count; k++)
            has_target |= !strcmp(algorithm->records[k].name, shortcut->record);
        if (!has_target)
            return FAULT("the shortcut %s must name either a flag or a record", shortcut->option);
    }
    return HEPCL_OK;
}

static hepcl_status check_roles(const hepcl_algorithm *algorithm, hepcl_error *err)
{
    const char *id = algorithm->id_column;
    if (id && !(declared_column(algorithm->inputs, id) && declared_column(algorithm->outputs, id)))
        return FAULT("its first input and first output must both have the id_column %s", id);
    if (algorithm->role_count && !algorithm->roles) return FAULT("its roles are counted, but null");
    const size_t inputs = algorithm->input_count, outputs = algorithm->output_count;
    for (size_t i = 0; i < algorithm->role_count; i++) {
        const hepcl_column_role *role = &algorithm->roles[i];
        const size_t output =
            role->output ? table_named(algorithm->outputs, outputs, role->output) : outputs;
        if (output == outputs || !role->column ||
            !declared_column(&algorithm->outputs[output], role->column))
            return FAULT("role %zu names no column of an output", i);
        if (role->rows_of && table_named(algorithm->inputs, inputs, role->rows_of) == inputs)
            return FAULT("column %s has rows of %s, which is no input", role->column,
                         role->rows_of);
        const size_t input =
            role->rows_of ? table_named(algorithm->inputs, inputs, role->rows_of) : 0;
        if (role->through && !declared_column(&algorithm->inputs[input], role->through))
            return FAULT("column %s has rows through %s, which its input lacks", role->column,
                         role->through);
    }
    return HEPCL_OK;
}

static hepcl_status check_input_keys(const hepcl_algorithm *algorithm, hepcl_error *err)
{
    for (size_t i = 0; i < algorithm->input_count; i++) {
        const char *name = key_of_input(algorithm, i);
        bool is_flag = false;
        for (size_t k = 0; name && k < algorithm->key_count; k++)
            is_flag |=
                !strcmp(algorithm->keys[k].name, name) && algorithm->keys[k].type == HEPCL_KEY_FLAG;
        if (name && !(is_flag && is_optional_input(algorithm, i)))
            return FAULT("input %s must be optional, and its key %s a flag",
                         algorithm->inputs[i].name, name);
    }
    return HEPCL_OK;
}

static hepcl_status check_parts(const hepcl_algorithm *algorithm, hepcl_error *err)
{
    if (!algorithm->configure || !algorithm->enqueue)
        return FAULT("it needs both configure and enqueue");
    HEPCL_TRY(check_tables(algorithm->inputs, algorithm->input_count, "inputs", err));
    HEPCL_TRY(check_tables(algorithm->outputs, algorithm->output_count, "outputs", err));
    if (algorithm->optional_input_count >= algorithm->input_count)
        return FAULT("its first input may not be optional");
    CHECK_NAMES(algorithm->counters, algorithm->counter_count, 0, HEPCL_MAX_COUNTERS, "counters");
    CHECK_NAMES(algorithm->presets, algorithm->preset_count, 0, SIZE_MAX, "presets");
    CHECK_NAMES(algorithm->keys, algorithm->key_count, 0, SIZE_MAX, "keys");
    HEPCL_TRY(check_aliases(algorithm, err));
    for (size_t i = 0; i < algorithm->key_count; i++)
        HEPCL_TRY(failed_in(check_key(algorithm, &algorithm->keys[i], err), err, "key %s",
                            algorithm->keys[i].name));
    CHECK_NAMES(algorithm->records, algorithm->record_count, 0, SIZE_MAX, "records");
    for (size_t i = 0; i < algorithm->record_count; i++) {
        const hepcl_record_spec *record = &algorithm->records[i];
        if (!record->column_count && !record_has_keys(record))
            return FAULT("record %s has no columns", record->name);
        HEPCL_TRY(failed_in(check_columns(record->columns, record->column_count, err), err,
                            "record %s", record->name));
    }
    for (size_t i = 0; i < algorithm->code_count; i++)
        if (!algorithm->codes || !algorithm->codes[i].text)
            return FAULT("log code %zu has no text", i);
    size_t sizes = 0;
    while (algorithm->launch_sizes && algorithm->launch_sizes[sizes].name) sizes++;
    CHECK_NAMES(algorithm->launch_sizes, sizes, 0, MOST_LAUNCH_SIZES, "launch sizes");
    HEPCL_TRY(check_shortcuts(algorithm, err));
    HEPCL_TRY(check_input_keys(algorithm, err));
    return check_roles(algorithm, err);
}

hepcl_status declaration_check(const hepcl_algorithm *algorithm, hepcl_error *err)
{
    if (algorithm->size != sizeof *algorithm && algorithm->size != FIRST_RELEASED_SIZE)
        return FAULT("the algorithm's size is not sizeof(hepcl_algorithm) of hepcl %s",
                     hepcl_version());
    if (!algorithm->name) return FAULT("the algorithm has no name");
    const hepcl_algorithm full = full_declaration(algorithm);
    return failed_in(check_parts(&full, err), err, "algorithm %s", algorithm->name);
}
