#include "cli/run.h"

run_command triplet_command(void)
{
    return (run_command){
        .algorithm = hepcl_triplet(),
        .introduction =
            "usage: hepcl triplet HITS... [OPTION]...\n"
            "Finds track seeds as Acts' triplet seeder does. HITS are files of CSV or HDF5,\n"
            "with x, y and z in mm; - is standard input.\n\n" SEEDER_HELP
            "  --strips             strip mode; the same as --set useStripInfo=true\n",
        .strips_key = "useStripInfo",
        .bad_row = "row",
        .fate = "left out",
    };
}

hepcl_status command_triplet(int argc, char **argv, hepcl_error *err)
{
    const run_command command = triplet_command();
    return run_algorithm(&command, argc, argv, err);
}
