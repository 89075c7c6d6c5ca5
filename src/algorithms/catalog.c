/* The list of the algorithms that can be found by name, and the loading of plugins into it. */
#include "base/checks.h"
#include "catalog/lists.h"

#include <hepcl/algorithm.h>
#include <hepcl/catalog.h>

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>

#define DECLARE(name) HEPCL_API const hepcl_algorithm *hepcl_##name(void);
#define LIST(name) hepcl_##name,
FOR_EACH_ALGORITHM(DECLARE)

static const hepcl_algorithm *(*const built_in[])(void) = {FOR_EACH_ALGORITHM(LIST)};

enum { BUILT_IN_COUNT = HEPCL_LENGTH(built_in), MOST_LOADED = 256 };

/* An entry never changes once the count covers it, so only loading takes the lock. */
static const hepcl_algorithm *loaded[MOST_LOADED];
static atomic_size_t loaded_count;
static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;

typedef const hepcl_algorithm *plugin_function(size_t index);

const hepcl_algorithm *hepcl_catalog_at(size_t index)
{
    if (index < BUILT_IN_COUNT) return built_in[index]();
    return index - BUILT_IN_COUNT < loaded_count ? loaded[index - BUILT_IN_COUNT] : NULL;
}

hepcl_status hepcl_catalog_find(const char *name, const hepcl_algorithm **out, hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(name);
    for (size_t i = 0; (*out = hepcl_catalog_at(i)); i++)
        if (!strcmp((*out)->name, name)) return HEPCL_OK;
    hepcl_error_set(err, HEPCL_E_SETTINGS, "no algorithm is named '%s'; the catalog has", name);
    for (size_t i = 0; err && hepcl_catalog_at(i); i++)
        hepcl_error_set(err, HEPCL_E_SETTINGS, "%s%s %s", err->message, i ? "," : "",
                        hepcl_catalog_at(i)->name);
    return HEPCL_E_SETTINGS;
}

/* Creating settings is what checks a declaration. */
static hepcl_status check_declaration(const hepcl_algorithm *algorithm, hepcl_error *err)
{
    hepcl_settings *settings = NULL;
    const hepcl_status status = hepcl_settings_create(algorithm, &settings, err);
    hepcl_settings_release(settings);
    if (status != HEPCL_E_ARGUMENT) return status;
    return HEPCL_FAIL(err, HEPCL_E_INPUT, "%s", err ? err->message : "");
}

/* Puts the plugin's algorithms behind the entries in use, without counting them yet. */
static hepcl_status stage_algorithms(plugin_function *algorithm_at, size_t *count, hepcl_error *err)
{
    const hepcl_algorithm **staged = loaded + loaded_count, *algorithm = NULL, *namesake = NULL;
    for (*count = 0; (algorithm = algorithm_at(*count)); ++*count) {
        if (loaded_count + *count == MOST_LOADED)
            return HEPCL_FAIL(err, HEPCL_E_LIMIT, "plugins may add at most %d algorithms",
                              MOST_LOADED);
        HEPCL_TRY(check_declaration(algorithm, err));
        bool is_taken = hepcl_catalog_find(algorithm->name, &namesake, NULL) == HEPCL_OK;
        for (size_t i = 0; i < *count; i++) is_taken |= !strcmp(staged[i]->name, algorithm->name);
        if (is_taken)
            return HEPCL_FAIL(err, HEPCL_E_INPUT, "another algorithm is already named %s",
                              algorithm->name);
        staged[*count] = algorithm;
    }
    return *count ? HEPCL_OK : HEPCL_FAIL(err, HEPCL_E_INPUT, "it has no algorithm");
}

static hepcl_status add_algorithms(plugin_function *algorithm_at, size_t *first, size_t *count,
                                   hepcl_error *err)
{
    size_t place = 0;
    while (place < loaded_count && loaded[place] != algorithm_at(0)) place++;
    *first = BUILT_IN_COUNT + place;
    if (place < loaded_count) {
        while (algorithm_at(*count)) ++*count;
        return HEPCL_OK;
    }
    HEPCL_TRY(stage_algorithms(algorithm_at, count, err));
    loaded_count += *count;
    return HEPCL_OK;
}

hepcl_status hepcl_catalog_load(const char *path, size_t *first, size_t *count, hepcl_error *err)
{
    REQUIRE(path);
    /* Without a slash, dlopen would search the system's folders and not the current one. */
    char file[PATH_MAX + 2];
    snprintf(file, sizeof file, "%s%s", strchr(path, '/') ? "" : "./", path);
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (!library) return HEPCL_FAIL(err, HEPCL_E_INPUT, "cannot load the plugin: %s", dlerror());
    plugin_function *algorithm_at = (plugin_function *)dlsym(library, "hepcl_plugin_algorithm");

    size_t place = 0, added = 0;
    pthread_mutex_lock(&loading);
    const hepcl_status status =
        algorithm_at ? add_algorithms(algorithm_at, &place, &added, err)
                     : HEPCL_FAIL(err, HEPCL_E_INPUT, "it does not export hepcl_plugin_algorithm");
    pthread_mutex_unlock(&loading);
    if (status != HEPCL_OK) dlclose(library);
    if (status == HEPCL_OK && first) *first = place;
    if (status == HEPCL_OK && count) *count = added;
    return failed_in(status, err, "the plugin %s", path);
}
