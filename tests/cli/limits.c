/* Tests that input past a limit is refused with a message that names the limit, and within 4 GiB of
   memory, even if the input never ends. */
#include "support/fixture.h"

/* AddressSanitizer maps terabytes of address space, so a program built with it gets no cap. */
#ifdef __SANITIZE_ADDRESS__
#define CAP ""
#else
#define CAP "ulimit -v 4194304; "
#endif

static void expect_refused(const char *command, const char *words)
{
    expect_failure(text_of(CAP "%s --device cpu -o out.csv", command), 3, words);
}

Test(limits, endless_lines_and_json_are_refused)
{
    expect_refused("tr '\\0' 1 </dev/zero | hepcl triplet -",
                   ":1: the line is past the limit of 1 MiB");
    expect_refused("{ echo x,y,z; echo '1,2,\"'; yes; } | gzip -1 | hepcl triplet -",
                   "a quote is never closed");
    expect_refused("yes ' ' | hepcl triplet - --config /dev/stdin", "past the limit of 64 MiB");
}

Test(limits, an_endless_event_is_refused)
{
    expect_refused("{ echo x,y,z; yes 30,1,2; } | hepcl triplet -",
                   ":16000002: event 0 is past the max-rows limit of 16000000");
}

/* Chunks that were never written take no room, so these files are small. */
Test(limits, hdf5_that_declares_too_many_rows_or_events_is_refused)
{
    static const char *const cases[][2] = {
        {"x=10**12, y=10**12, z=10**12", "max-rows limit"},
        {"x=10**12, y=10**12, z=10**12, event=10**12", "max-rows limit"},
        {"x=9, y=9, z=9, event_offsets=2**32", "events, whose limit is 50000000"}};
    for (size_t i = 0; i < HEPCL_LENGTH(cases); i++) {
        succeed(
            text_of("/usr/bin/python3 -c 'import h5py\nwith h5py.File(\"a.h5\", \"w\") as file:\n"
                    "  for name, rows in dict(%s).items():\n"
                    "    file.create_dataset(name, (rows,), \"i4\", chunks=True)'",
                    cases[i][0]));
        expect_refused("hepcl triplet a.h5", cases[i][1]);
    }
}

static const char *in_shape(hepcl_shape shape, const char *arguments)
{
    return text_of("HEPCL_SHAPE=%s hepcl %s", shape == HEPCL_SHAPE_GPU ? "gpu" : "cpu", arguments);
}

TestShapes(limits, too_many_hits_in_one_cell_are_refused)
{
    const char *const spreads[] = {"0", "0.1"};
    for (size_t i = 0; i < HEPCL_LENGTH(spreads); i++) {
        succeed(text_of(
            "awk -v s=%s 'BEGIN {split(\"32 72 116 172\", r); print \"x y z volume_id layer_id\"; "
            "for (i = 0; i < 300000; i++) {k = i %% 4 + 1; "
            "print r[k] + s * rand(), s * rand(), 0.3 * r[k] + s * rand(), 8, 2 * k}}' >a.csv",
            spreads[i]));
        expect_refused(in_shape(shape, "triplet a.csv --preset generic"),
                       "--max-work raises the limit");
        expect_refused(in_shape(shape, "gbts a.csv --preset trackml"),
                       "--max-work raises the limit");
    }
}

/* Eight hits on each of 17 layers make 8^17 paths. */
TestShapes(limits, exponentially_many_paths_are_refused)
{
    succeed("awk 'BEGIN {print \"volume_id layer_id gbts_id type ref_coord min_bound max_bound\" "
            ">\"layers.csv\"; "
            "print 16, 0.2 >\"connections.txt\"; print \"x y z volume_id layer_id\" >\"a.csv\"; "
            "for (k = 1; k <= 17; k++) {print 1, k, 80000 + k, \"barrel\", 30 * k, -900, 900 "
            ">\"layers.csv\"; "
            "if (k > 1) print k, 1, 80000 + k, 79999 + k, 0, 0, 0 >\"connections.txt\"; "
            "for (i = 0; i < 8; i++) print 30 * k, i / 1e4, 9 * k, 1, k >\"a.csv\"}}'");
    expect_refused(in_shape(shape, "gbts a.csv --layers layers.csv --connections connections.txt"),
                   "paths");
}

Test(limits, too_many_digis_are_refused)
{
    const char *folder = own_data("mahi/run3");
    expect_refused(
        text_of("{ head -n 1 %s/digis.csv; yes $(sed -n 2p %s/digis.csv) | head -n 8100000; } | "
                "hepcl mahi - --conditions %s",
                folder, folder, folder),
        "--max-work raises the limit");
}
