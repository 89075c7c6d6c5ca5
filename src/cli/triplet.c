#include "cli/run.h"

hepcl_status command_triplet(int argc, char **argv, hepcl_error *err)
{
    const run_command command = {
        .algorithm = hepcl_triplet(),
        .introduction =
            "usage: hepcl triplet HITS... [OPTION]...\n"
            "Finds track seeds as Acts' triplet seeder does. HITS are CSV files, plain "
            "or gzipped,\n"
            "with x, y and z in mm; - is standard input.\n\n"
            "  --volumes 7,8,9      use only the hits of these volumes\n"
            "  --id-column NAME     name hits by this input column, not by their row in the event\n"
            "  --strips             strip mode; the same as --set useStripInfo=true\n",
        .strips_key = "useStripInfo",
        .bad_row = "row",
        .fate = "left out",
    };
    return run_algorithm(&command, argc, argv, err);
}
