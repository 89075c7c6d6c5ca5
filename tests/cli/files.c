/* Tests HDF5 as input and output, `hepcl convert`, and reading and writing on several threads. */
#include "support/fixture.h"

#define TRACKS "x=np.array([40,90,140]*2,'f8'); y=np.array([1,2.25,3.5]*2); z=np.array([4,9,14]*2)"

/* Runs a Python program with h5py, json and numpy (as np) imported, and returns its output. It uses
   Debian's Python, which is the one that has those packages. */
static const char *python(const char *program)
{
    scratch_file("program.py", text_of("import h5py, json, numpy as np\n%s\n", program));
    return succeed("PATH=/usr/bin:$PATH python3 program.py").output;
}

/* Runs statements that fill `f`, the new file a.h5. They can use the arrays x, y and z. */
static void make_file(const char *statements)
{
    python(text_of(TRACKS "\nf = h5py.File('a.h5', 'w')\n%s", statements));
}

static void expect_same_output(const char *first, const char *second)
{
    succeed(text_of("%s >first.out && %s >second.out && cmp first.out second.out && test $(wc -l "
                    "<first.out) -gt 2",
                    first, second));
}

Test(files, seeds_are_the_same_from_and_to_hdf5)
{
    succeed("hepcl simulate tracker --events 5 --pileup 15 -o . && hepcl convert *-hits.csv -o "
            "hits.h5");
    const char *const commands[] = {"triplet --preset itk-pixel --volumes 8,9",
                                    "triplet --preset itk-pixel --id-column hit_id",
                                    "gbts --preset trackml"};
    for (size_t i = 0; i < HEPCL_LENGTH(commands); i++) {
        succeed(text_of("hepcl %s hits.h5 -o seeds.h5", commands[i]));
        expect_same_output(text_of("hepcl %s *-hits.csv | tee seeds.csv", commands[i]),
                           "hepcl convert seeds.h5 -o -");
        if (!strstr(commands[i], "hit_id"))
            expect_same_output("hepcl score seeds.csv *-hits.csv",
                               "hepcl score seeds.h5 *-hits.csv");
        expect_same_output("cat seeds.csv",
                           "hepcl convert seeds.csv -o again.h5 && hepcl convert again.h5 -o -");
    }
    expect_same_output("hepcl convert *-hits.csv -o -", "hepcl convert hits.h5 -o -");
}

Test(files, digis_keep_their_faults_in_hdf5)
{
    const char *folder = own_data("mahi/mixed");
    succeed(text_of("awk -F, -v OFS=, 'NR == 1 {for (i = 1; i <= NF; i++) at[$i] = i} NR == 3 "
                    "{$at[\"adc2\"] = 300} "
                    "NR == 4 {$at[\"id\"] = -5} 1' %s/digis.csv >digis.csv && hepcl convert "
                    "digis.csv -o digis.h5",
                    folder));
    const char *fit = text_of("hepcl mahi --conditions %s", folder);
    expect_same_output(text_of("%s digis.csv", fit),
                       text_of("%s digis.h5 -o hits.h5 && hepcl convert hits.h5 -o -", fit));
    cr_assert(strstr(succeed(text_of("%s digis.h5", fit)).messages, "digis.h5:2: digi not fitted"));
    /* Saves the digis as numpy would, with a column of 64 bits for each field. */
    python("d = np.genfromtxt('digis.csv', delimiter=',', names=True, dtype=None)\nf = "
           "h5py.File('plain.h5', 'w')\n"
           "for name in d.dtype.names: f[name] = d[name]");
    expect_same_output(text_of("%s digis.csv", fit), text_of("%s plain.h5", fit));
}

Test(files, h5py_reads_the_columns_the_events_and_the_attributes)
{
    scratch_file("a.csv",
                 "run,event,x,y,z\n3,7,40,1,4\n3,7,90,2.25,9\n3,7,140,3.5,14\n4,9,50,1,1\n");
    succeed("hepcl triplet a.csv --set minPt=0.5 --columns run,top,bottom,qop -o seeds.h5");
    cr_assert_str_eq(
        python("f = h5py.File('seeds.h5'); a = f.attrs\n"
               "print(a['hepcl_format'], a['hepcl_version'], a['algorithm'], "
               "json.loads(a['settings'])['minPt'])\n"
               "for name, d in sorted(f.items()): print(name, d.dtype, *(d[:] if name != "
               "'qop' else d.shape))"),
        text_of("1 %s triplet 0.5\nbottom uint32 0\nevent_numbers uint64 7 9\nevent_offsets uint64 "
                "0 1 1\nevent_runs uint64 3 4\nqop float32 1\ntop uint32 2\n",
                hepcl_version()));
}

Test(files, a_stored_file_of_format_1_opens_whole)
{
    const char *path = own_data("format-1.h5");
    cr_assert_str_eq(succeed(text_of("hepcl convert %s -o -", path)).output,
                     "event,run,lumi,quality,hits\n7,3,1,-10.5,4 2 1 0\n7,3,1,-9.25,3 5 6 7 "
                     "8\n9,4,2,-11,1 2 3 4\n");
}

Test(files, hdf5_is_read_in_any_type_layout_and_compression)
{
    static const char *const files[] = {
        "f['x'], f['y'], f['z'] = x, y, z; f['event'] = [0, 0, 0, 1, 1, 1]",
        "f['X'], f['Y'], f['Z'] = x.astype('>f4'), y.astype('f2'), z.astype('i1'); "
        "f['event_offsets'] = [0, 3, 6]",
        "for n, v in zip(['sp_x', 'sp_y', 'sp_z'], [x, y, z]): f.create_dataset(n, "
        "data=v.astype('f4'), chunks=(4,), compression='gzip')\n"
        "f['event_id'] = np.repeat([0., 1.], 3); f['note'] = 'text'; f.create_group('more'); "
        "f['other'] = [1]",
        "h5py.File('b.h5', 'w')['y'] = y.astype('f4'); f['y'] = h5py.ExternalLink('b.h5', 'y')\n"
        "f['x'], f['z'], f['event_offsets'] = x[:, None], z, [0, 3, 6]",
        "f.close(); f = h5py.File('a.h5', 'w', userblock_size=512); f['x'], f['y'], f['z'] = "
        "np.float32([x, y, z]); f['event_offsets'] = [0, 3, 6]"};
    scratch_file("a.csv", "x,y,z\n40,1,4\n90,2.25,9\n140,3.5,14\n");
    for (size_t i = 0; i < HEPCL_LENGTH(files); i++) {
        make_file(files[i]);
        expect_same_output("hepcl triplet a.csv a.csv", "hepcl triplet a.h5");
    }
}

/* The events begin in chunks 0, 40 and 70, which are looked up in separate turns. The chunks lie in
   the file in another order, and one was never written. */
Test(files, hdf5_is_read_from_many_large_chunks)
{
    make_file("n = 1 << 16; rows = np.arange(72 * n)\n"
              "v = f.create_dataset('volume_id', (72 * n,), 'u1', chunks=(n,))\n"
              "for k in range(71, 0, -1): v[k * n:(k + 1) * n] = np.arange(n) == k\n"
              "f.create_dataset('x', data=(rows // n).astype('u1'), chunks=(n,))\n"
              "f['event_offsets'] = [0, 40 * n + 5, 70 * n, 72 * n]");
    hepcl_reader *reader = NULL;
    const hepcl_reader_options options = {
        .size = sizeof options, .volumes = (const uint32_t[]){1}, .volume_count = 1};
    const hepcl_table_spec spec = {"points", &(hepcl_column_spec){"x", HEPCL_U8}, 1};
    OK(hepcl_reader_open(scratch_path("a.h5"), &spec, &options, &reader, &error));
    const size_t first_chunks[] = {1, 40, 70, 72};
    for (size_t event = 3; event--;) {
        hepcl_table *rows = NULL;
        OK(hepcl_reader_at(reader, event, &rows, &(hepcl_event_id){0}, &error));
        cr_assert_eq(hepcl_table_rows(rows), first_chunks[event + 1] - first_chunks[event]);
        for (size_t row = 0; row < hepcl_table_rows(rows); row++)
            cr_assert_eq(((uint8_t *)hepcl_table_data(rows, "x"))[row], first_chunks[event] + row);
        hepcl_table_release(rows);
    }
    hepcl_reader_release(reader);
}

Test(files, bad_hdf5_is_refused_with_its_cause)
{
    static const char *const faults[][2] = {
        {"del f['z']", "a.h5: no column z; the file's top group has x, y"},
        {"del f['z']; f['z'] = z[:5]", "z has 5 rows, and x has 6"},
        {"f['event_offsets'] = [0, 3]", "must rise from 0 to the 6 rows"},
        {"f['event_offsets'] = [0, 4, 2, 6]", "must rise"},
        {"f['event_offsets'] = [0, 6]; f['event_numbers'] = [1, 2]",
         "event_numbers must be a list of 1 values"},
        {"f['event_offsets'] = [0, 6]; f['run'] = z", "give each event's in event_runs"},
        {"f['event'] = [0, 0, 1, 1, 0, 0]", "a.h5:5: event 0 comes back"},
        {"f['event'] = [0, 0, 0, -1, 0, 0]",
         "a.h5:4: column event: -1 is not an exact whole number"},
        {"f['event'] = y", "column event: 2.25"},
        {"f.attrs['hepcl_format'] = 2", "hepcl_format is 2"},
        {"f.close(); open('a.h5', 'r+b').truncate(1500)", "truncated"},
        {"f.close(); open('a.h5', 'w').write('x,y,z')", "a.h5: cannot open"},
        {"for n in 'xyz': del f[n]; f.create_dataset(n, (2**40,), 'f4', chunks=(1000,))",
         "max-rows"}};
    for (size_t i = 0; i < HEPCL_LENGTH(faults); i++) {
        make_file(text_of("f['x'], f['y'], f['z'] = x, y, z\n%s", faults[i][0]));
        expect_failure("hepcl triplet a.h5 -o out.csv", 3, faults[i][1]);
    }
}

/* Writes long.csv, which has more rows than a block of the writer and than several slices of the
   reader, so that threads share the work on it. */
static void make_long_file(void)
{
    succeed("awk 'BEGIN {print \"event,x,y,z,volume_id\"; for (i = 0; i < 600000; i++) "
            "print int(i / 7001) \",\" i % 977 + 0.5 \",\" i % 31 \",\" i % 9973 \",\" i % 3}' "
            ">long.csv");
}

Test(files, threads_change_no_byte_of_any_format)
{
    make_long_file();
    const char *const endings[] = {"csv", "csv.gz", "h5"};
    for (size_t i = 0; i < HEPCL_LENGTH(endings); i++) {
        succeed(text_of("e=%s; hepcl convert long.csv --threads 1 -o one.$e && hepcl convert "
                        "long.csv -o all.$e && cmp one.$e all.$e",
                        endings[i]));
        expect_same_output("cat long.csv", text_of("hepcl convert all.%s -o -", endings[i]));
    }
    cr_assert_str_eq(python("f = h5py.File('all.h5'); print((f['z'][:] == np.arange(600000) % "
                            "9973).all(), len(f['event_numbers']))"),
                     "True 86\n");
}

Test(files, a_full_disk_leaves_no_hdf5)
{
    make_long_file();
    for (int blocks = 1; blocks <= 10000; blocks *= 10)
        expect_failure(text_of("ulimit -f %d; hepcl convert long.csv -o out.h5", blocks), 5,
                       "too large");
    succeed("test ! -e out.h5 && ln -s /dev/null null.h5");
    expect_failure("hepcl convert long.csv -o null.h5", 5, "regular file");
}

Test(files, the_first_bad_file_is_the_one_named)
{
    make_long_file();
    scratch_file("short.csv", "x,y,z\n1,b,3\n");
    succeed("echo 99,1,a,3,0 >>long.csv");
    expect_failure("hepcl triplet long.csv short.csv absent.csv --volumes 5 -o out.csv", 3,
                   "long.csv:600002: column 3");
}

Test(files, convert_loses_nothing_in_silence)
{
    scratch_file("a.csv", "Title\n,X,y,z,particle_id,module_id,weight,name\n0,1.5,2,3,"
                          "18446744073709551615,-4,0.123456789012,pion\n");
    const command_result run = succeed("hepcl convert a.csv -o a.h5 && hepcl convert a.h5 -o -");
    cr_assert_str_eq(run.output, "event,x,y,z,particle_id,module_id,weight\n0,1.5,2,3,"
                                 "18446744073709551615,-4,0.123456789012\n");
    cr_assert(
        strstr(succeed("hepcl convert a.csv -o -").messages, "no column of numbers: '', 'name'"));
    cr_assert_str_eq(succeed("hepcl convert a.h5 --columns z,event -o -").output, "z,event\n3,0\n");
    cr_assert_str_eq(
        succeed("echo event,x | hepcl convert - -o none.h5 && hepcl convert none.h5 -o -").output,
        "event,x\n");
    cr_assert(strstr(succeed("echo x | hepcl convert - -o -").messages, "1 event without rows"));

    scratch_file("b.csv", "x,y,z\n1,2,3\n");
    scratch_file("c.csv", "x,barcode\n1.5,0.5\n1.5,9007199254740993\n");
    succeed("hepcl triplet b.csv -o s.h5 && hepcl triplet b.csv --set minPt=1 -o t.h5");
    expect_failure("hepcl convert b.csv a.csv -o out.csv", 3,
                   "only one of b.csv and a.csv has the column");
    expect_failure("hepcl convert a.csv b.csv -o out.csv", 3, "particle_id differs or is missing");
    expect_failure("hepcl convert c.csv -o out.csv", 3, "would lose digits");
    expect_failure("hepcl convert s.h5 t.h5 -o out.h5", 3, "attribute settings");
    expect_failure("hepcl convert b.csv --columns w -o out.csv", 3, "no column w");
    expect_failure("hepcl convert b.csv -o b.csv", 2, "would be overwritten");
    expect_failure("hepcl convert b.csv", 2, "-o FILE");
}
