/* hepcl train-beamspot: its options, and its report. */
#include "base/file_names.h"
#include "base/json_file.h"
#include "cli/feedback.h"
#include "training/beam_spots.h"

static const char introduction[] =
    "usage: hepcl train-beamspot TRACKS... [OPTION]... -o DIR\n"
    "Measures the beam spot of each run from its tracks, and writes it as conditions for\n"
    "hepcl vertices and hepcl tracks. Other conditions in that folder stay.\n";

static void print_spots(const json_t *spots)
{
    static const char *const keys[] = {"beamPosX", "beamPosY", "beamPosZ", "beamSigmaX",
                                       "beamSigmaY"};
    printf("%10s %9s", "run", "vertices");
    for (size_t k = 0; k < HEPCL_LENGTH(keys); k++) printf(" %10s", keys[k]);
    printf(" %10s\n", "error, mm");
    for (size_t i = 0; i < json_array_size(spots); i++) {
        const json_t *spot = json_array_get(spots, i);
        printf("%10.0f %9.0f", json_number_value(json_object_get(spot, "run")),
               json_number_value(json_object_get(spot, "vertices")));
        for (size_t k = 0; k < HEPCL_LENGTH(keys); k++)
            printf(" %10.4f",
                   json_real_value(json_object_get(json_object_get(spot, "beamSpot"), keys[k])));
        printf(" %10.4f\n", json_real_value(json_object_get(spot, "error")));
    }
}

static hepcl_status check_can_be_read_again(const hepcl_stream_input *tracks, hepcl_error *err)
{
    for (size_t i = 0; i < tracks->file_count; i++) {
        const char *path = tracks->files[i];
        struct stat about;
        if (!strcmp(path, "-") ||
            (!stat(path, &about) && !S_ISREG(about.st_mode) && !S_ISDIR(about.st_mode)))
            return FAIL_USAGE("%s: the tracks are read several times, so they must be in files",
                              path);
    }
    return HEPCL_OK;
}

hepcl_status command_train_beamspot(int argc, char **argv, hepcl_error *err)
{
    hepcl_context_options device = {.size = sizeof device};
    hepcl_stream_options reading = {0};
    const char *folder = "";
    bool wants_json = false;
    command_line line = {.introduction = introduction};
    ADD_OPTIONS(&line, folder_option(&folder), device_option(&device.device),
                event_column_option(&reading.event_column), rename_option(&reading.rename),
                units_option(&reading.units), json_option(&wants_json));
    HEPCL_TRY(parse_options(&line, argc, argv, err));
    if (line.wants_help) return print_help(&line);
    if (!line.operand_count) return FAIL_USAGE("name at least one file of tracks");
    if (!*folder) return FAIL_USAGE("name a folder with -o DIR");
    const hepcl_stream_input tracks = {.files = (const char *const *)line.operands,
                                       .file_count = line.operand_count};
    HEPCL_TRY(check_can_be_read_again(&tracks, err));

    hepcl_context *context = NULL;
    json_t *spots = NULL;
    hepcl_status status = open_context(&device, &context, err);
    if (status == HEPCL_OK)
        status = measure_beam_spots(context, &tracks, reading, terminal_feedback(), &spots, err);
    hepcl_context_release(context);
    if (status == HEPCL_OK) status = write_beam_spots(spots, folder, err);
    end_progress();
    if (status == HEPCL_OK && wants_json)
        return write_json(spots, JSON_INDENT(2) | JSON_REAL_PRECISION(15), "-", err);
    if (status == HEPCL_OK) print_spots(spots);
    json_decref(spots);
    return status;
}
