/* Feeds the reader of chains' files. */
#include "fuzz/targets.h"

#include <hepcl/stream.h>

#include <stdio.h>
#include <string.h>

void fuzz_chain(fuzz_input input)
{
    /* Conditions could lead outside the folder, and have targets of their own. */
    if (memchr(input.bytes, '/', input.size) || strstr(input.bytes, "..") ||
        memchr(input.bytes, '\\', input.size))
        return;
    const fuzz_path path = fuzz_file(input.folder, "chain.json", input.bytes, input.size);
    hepcl_chain *chain = NULL;
    if (fuzz_accepted(hepcl_chain_read(path.text, NULL, NULL, &chain, &fuzz_error))) {
        fuzz_expect(hepcl_chain_step(chain, 0) && hepcl_chain_input(chain, 0),
                    "a chain has a step and an input");
        const hepcl_chain_output *output = NULL, *found = NULL;
        for (size_t i = 0; (output = hepcl_chain_output_at(chain, i)); i++)
            fuzz_expect(!hepcl_chain_find_output(chain, output->spec.name, &found, &fuzz_error) &&
                            found == output,
                        "an output is found by its name");
    }
    hepcl_chain_release(chain);
    remove(path.text);
}
