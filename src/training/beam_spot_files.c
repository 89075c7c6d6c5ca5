/* Puts measured beam spots into a folder of conditions, which may hold other conditions already. */
#include "base/folders.h"
#include "base/json_file.h"
#include "io/json/json.h"
#include "training/beam_spots.h"

#include <unistd.h>

/* Without `writes`, it only checks that an earlier file can be read. */
static hepcl_status update_file(const json_t *spot, const char *folder, bool writes,
                                hepcl_error *err)
{
    char *path = NULL;
    json_t *keys = NULL;
    HEPCL_TRY(path_in_folder(folder, "conditions.json", &path, err));
    hepcl_status status = HEPCL_OK;
    if (access(path, F_OK)) keys = json_object();
    else status = json_read_object(path, HEPCL_E_CONDITIONS, &keys, err);
    if (status == HEPCL_OK && json_object_update(keys, json_object_get(spot, "beamSpot")))
        status = FAIL_HOST_MEMORY(err);
    if (status == HEPCL_OK && writes) status = make_folder(folder, err);
    if (status == HEPCL_OK && writes)
        status = write_json(json_incref(keys), JSON_INDENT(2) | JSON_REAL_PRECISION(15), path, err);
    json_decref(keys);
    free(path);
    return status;
}

static hepcl_status update_interval(const json_t *spot, const char *folder, bool writes,
                                    hepcl_error *err)
{
    const json_int_t run = json_integer_value(json_object_get(spot, "run"));
    if (!run) return update_file(spot, folder, writes, err);
    char name[32], *subfolder = NULL;
    snprintf(name, sizeof name, "from-run-%" JSON_INTEGER_FORMAT, run);
    HEPCL_TRY(path_in_folder(folder, name, &subfolder, err));
    const hepcl_status status = update_file(spot, subfolder, writes, err);
    free(subfolder);
    return status;
}

hepcl_status write_beam_spots(const json_t *spots, const char *folder, hepcl_error *err)
{
    for (int writes = 0; writes < 2; writes++)
        for (size_t i = 0; i < json_array_size(spots); i++)
            HEPCL_TRY(update_interval(json_array_get(spots, i), folder, writes, err));
    return HEPCL_OK;
}
