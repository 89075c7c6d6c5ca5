/* Lets Python measure beam spots from tracks that it has in memory. */
#include "base/checks.h"
#include "binding/binding.h"
#include "training/beam_spots.h"

hepcl_status hepcl_binding_train_beam_spots(hepcl_context *context,
                                            const hepcl_stream_input *tracks, const char *folder,
                                            hepcl_warning_handler *handler, char **out,
                                            hepcl_error *err)
{
    json_t *spots = NULL;
    hepcl_status status = measure_beam_spots(context, tracks, (hepcl_stream_options){0},
                                             (feedback){.warnings.handler = handler}, &spots, err);
    if (status == HEPCL_OK && folder) status = write_beam_spots(spots, folder, err);
    if (status == HEPCL_OK && !(*out = json_dumps(spots, 0))) status = FAIL_HOST_MEMORY(err);
    json_decref(spots);
    return status;
}
