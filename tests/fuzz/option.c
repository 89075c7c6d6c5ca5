/* The fuzzing target for the value of a command's option. */
#include "cli/cli.h"
#include "fuzz/targets.h"
#include "model/volumes.h"
#include "validation/compare.h"

#include <stdlib.h>
#include <string.h>

void fuzz_option(fuzz_input input)
{
    uint64_t count = 0, bytes = 0;
    double real = 0;
    volume_list volumes = {0};
    if (!parse_count("n", input.bytes, 1, 1000, &count, &fuzz_error))
        fuzz_expect(count >= 1 && count <= 1000, "a count is in its range");
    parse_count("n", input.bytes, 0, UINT64_MAX, &count, &fuzz_error);
    if (!parse_size("n", input.bytes, &bytes, &fuzz_error)) fuzz_expect(bytes, "a size is not 0");
    if (!parse_real("n", input.bytes, 0, 1, &real, &fuzz_error))
        fuzz_expect(real >= 0 && real <= 1, "a number is in its range");
    tolerance allowed;
    if (!parse_tolerance(input.bytes, &allowed, &fuzz_error))
        fuzz_expect(allowed.absolute >= 0 && allowed.relative >= 0 && allowed.sigmas >= 0,
                    "a tolerance is not negative");
    if (parse_volumes(input.bytes, &volumes, &fuzz_error)) return;
    const char *text = input.bytes;
    for (size_t i = 0; i < volumes.count; i++, text += strcspn(text, ",") + 1)
        fuzz_expect(strtold(text, NULL) == volume_of_entry(volumes.at[i]),
                    "a volume is the number given");
}
