#include "cli/run.h"

hepcl_status command_mahi(int argc, char **argv, hepcl_error *err)
{
    const run_command command = {
        .algorithm = hepcl_mahi(),
        .introduction =
            "usage: hepcl mahi DIGIS... --conditions DIR [OPTION]...\n"
            "Fits calorimeter pulses as CMS's MAHI does. DIGIS are files of CSV or HDF5, with\n"
            "id, capid, soi and adc0 to adc7 or adc9; - is standard input. The keys in "
            "a folder's\n"
            "conditions.json override --preset, but not --config or --set.\n\n",
        .id_column = "id",
        .bad_row = "digi",
        .fate = "not fitted",
    };
    return run_algorithm(&command, argc, argv, err);
}
