#include "cli/run.h"

hepcl_status command_triplet(int argc, char **argv, hepcl_error *err)
{
    const run_command command = {
        .algorithm = hepcl_triplet(),
        .introduction =
            "usage: hepcl triplet HITS... [OPTION]...\n"
            "Finds track seeds as Acts' triplet seeder does. HITS are files of CSV or HDF5,\n"
            "with x, y and z in mm; - is standard input.\n\n" SEEDER_HELP
            "  --strips             strip mode; the same as --set useStripInfo=true\n",
        .rows_an_item = 1,
        .strips_key = "useStripInfo",
        .bad_row = "row",
        .fate = "left out",
    };
    return run_algorithm(&command, argc, argv, err);
}
