/* What libFuzzer and the replay feed to our parsers. A target aborts if a promise is broken. */
#ifndef HEPCL_TESTS_FUZZ_TARGETS_H
#define HEPCL_TESTS_FUZZ_TARGETS_H

#include <hepcl/hepcl.h>
#include <hepcl/io.h>

#include <limits.h>

/* A case ends with a zero that its size does not count, and a target may change it. */
typedef struct fuzz_input {
    char *bytes;
    size_t size;
    const char *folder; /* empty, and the target leaves it so */
} fuzz_input;

typedef struct fuzz_target {
    const char *name; /* that of its cases in tests/data/fuzz */
    void (*run)(fuzz_input input);
} fuzz_target;

/* Null past the last. */
const fuzz_target *fuzz_target_at(size_t index);
void fuzz_run(const fuzz_target *target, const void *bytes, size_t size, const char *folder);

/* A CSV file of hits, digis or results. */
void fuzz_csv(fuzz_input input);
/* The layout of an HDF5 file: a line for each dataset, with its name, type, width and values. */
void fuzz_hdf5(fuzz_input input);
/* A JSON file, whose lines are assignments for --set too. */
void fuzz_settings(fuzz_input input);
/* Files of conditions. Each begins with a form feed and a line with its name. */
void fuzz_gbts_tables(fuzz_input input);
void fuzz_mahi_channels(fuzz_input input);
/* The same, as changes to a sound folder. */
void fuzz_cms_tables(fuzz_input input);
/* The JSON file of a chain. */
void fuzz_chain(fuzz_input input);
/* The value of an option. */
void fuzz_option(fuzz_input input);

/* The rest are helpers for the targets. */

extern hepcl_error fuzz_error;

void fuzz_expect(bool holds, const char *promise);
/* Returns whether a call succeeded. A failure must have a message, and must not blame the caller.
 */
bool fuzz_accepted(hepcl_status status);

typedef struct fuzz_path {
    char text[PATH_MAX];
} fuzz_path;

fuzz_path fuzz_path_in(const char *folder, const char *name);
fuzz_path fuzz_file(const char *folder, const char *name, const void *bytes, size_t size);

/* Reads a file of events in every way that the program does. */
void fuzz_read_events(const char *path, const char *folder);

#endif
